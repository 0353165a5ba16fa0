// SPDX-License-Identifier: GPL-2.0
/* FP, vector and FP control registers. The subject itself checks that tracing changes no bit. */
#include <inttypes.h>

#include "lib/test.h"
#include "subjects/patterns/patterns.h"

/* Another name for part of a register: where that is in struct state, and its size. */
struct view {
	const char *name;
	size_t offset, size;
};

#define VIEW(name, member, size) { name, offsetof(struct state, member), size }

/* No register is available in SWITCHING; in RESTORING one may be, and must then be right. */
#if defined(__x86_64__)
#define VECTOR "ymm"
#define SCALAR "xmm"
#define WHOLE "xmm"
#define SWITCHING "save_fpregs_to_fpstate"
#define RESTORING "switch_fpu_return"
#define HAS_VECTORS __builtin_cpu_supports("avx")
#define HAS_MORE (__builtin_cpu_supports("avx512f") != 0)
static const struct state initial = { .control = { 0x1f80, 0x37f } };
static const struct view views[] = {
	VIEW("mxcsr", control[0], 4), VIEW("fcw", control[1], 2), VIEW("fsw", control[2], 2),
	VIEW("xmm15", vectors[15], 16), VIEW("dwarf20", vectors[3], 16),
};
#elif defined(__aarch64__)
#define VECTOR "v"
#define SCALAR "v"
#define WHOLE "q"
#define SWITCHING "fpsimd_thread_switch"
#define RESTORING "fpsimd_restore_current_state"
#define HAS_VECTORS true
#define HAS_MORE false
static const struct state initial;
static const struct view views[] = {
	VIEW("fpsr", control[0], 4), VIEW("fpcr", control[1], 4), VIEW("q31", vectors[31], 16),
	VIEW("d3", vectors[3], 8), VIEW("s4", vectors[4], 4), VIEW("h5", vectors[5], 2),
	VIEW("b6", vectors[6], 1), VIEW("dwarf71", vectors[7], 16),
};
#else
#define VECTOR "vs"
#define SCALAR "f"
#define WHOLE "vs"
#define SWITCHING "start_thread"
#define RESTORING "schedule"
#define HAS_VECTORS true
#define HAS_MORE false
static const struct state initial;
static const struct view views[] = {
	VIEW("fpscr", control[0], 8), VIEW("vscr", control[2], 4), VIEW("f31", vectors[31][1], 8),
	VIEW("dwarf32", vectors[0][1], 8), VIEW("v3", vectors[35], 16),
	VIEW("vr31", vectors[63], 16), VIEW("dwarf79", vectors[34], 16),
};
#endif

#define NEEDS_VECTORS() SKIP_UNLESS(HAS_VECTORS, "this CPU has no AVX")
#define VECTOR_SIZE (VECTOR_WORDS * sizeof(uint64_t))
#define NR_VIEWS (NR_VECTORS + NR_X87 + ARRAY_SIZE(views))

static struct view view_at(size_t i)
{
	if (i < NR_VECTORS)
		return (struct view) { text(VECTOR "%zu", i), i * VECTOR_SIZE, VECTOR_SIZE };
	i -= NR_VECTORS;
	if (i < ARRAY_SIZE(views))
		return views[i];
	i -= ARRAY_SIZE(views);
	return (struct view) { text("st%zu", i), STATE_X87 + 16 * i, 10 };
}

/* A probe for the seed and all the registers, at the entry or the exit. */
static const char *probe_of(const char *function, bool at_exit)
{
	const char *probe = text("%s%s seed=*(u64*)%#x", function, at_exit ? "" : "%entry",
				 JOB_ADDRESS);

	for (size_t i = 0; i < NR_VIEWS; i++)
		probe = text("%s %s=@%s(%%%s)", probe, view_at(i).name, at_exit ? "exit" : "entry",
			     view_at(i).name);
	return probe;
}

#define AT_ENTRY(function) probe_of(function, false)
#define AT_EXIT(function) probe_of(function, true)

static const char *as_number(const struct state *state, struct view view)
{
	const uint8_t *bytes = (const uint8_t *)state + view.offset;
	char digits[2 * VECTOR_SIZE + 1];

	for (size_t i = 0; i < view.size; i++)
		sprintf(digits + 2 * i, "%02x", bytes[view.size - 1 - i]);
	return text("0x%s", digits[strspn(digits, "0")] ? digits + strspn(digits, "0") : "0");
}

/* Gives up at a wrong value. Returns how many were not unavailable. */
static size_t count_known(json_object *line, const struct state *state)
{
	size_t known = 0;

	for (size_t i = 0; i < NR_VIEWS; i++) {
		struct view view = view_at(i);
		json_object *value = field(field(line, "/values"), text("/%s", view.name));
		const char *shown = json_object_get_string(value);

		if (strstr(shown, "unavailable"))
			continue;
		if (strcmp(shown, as_number(state, view)) != 0)
			give_up("%s: %%%s is %s, not %s", string_at(line, "/probe"), view.name,
				shown, as_number(state, view));
		known++;
	}
	return known;
}

struct tally {
	size_t whole, unavailable;
};

/* Of the lines that were written while a pattern was loaded. */
static struct tally tally_of(struct trace trace, const char *type, const char *probe, int step)
{
	json_object *lines = lines_of(trace, type, probe);
	struct tally tally = {};

	for (size_t i = 0; i < length_of(lines); i++) {
		json_object *seed = field(item(lines, i), "/values/seed");
		struct state state;

		if (!json_object_is_type(seed, json_type_int) || !json_object_get_int(seed))
			continue;
		state = pattern_of(json_object_get_int(seed) + step);
		if (count_known(item(lines, i), &state) == NR_VIEWS)
			tally.whole++;
		else
			tally.unavailable++;
	}
	return tally;
}

#define TURN IN("fp-patterns", "patterns_turn")

TEST(user_probes)
{
	struct trace trace;

	NEEDS_VECTORS();
	trace = TRACE(AT_ENTRY(TURN), AT_EXIT(TURN), SUBJECT("fp-patterns", "calls"));
	EXPECT_EQ(ROUNDS, tally_of(trace, "hit", NULL, 0).whole);
	EXPECT_EQ(ROUNDS, tally_of(trace, "call", NULL, SEED_STEP).whole);
}

TEST(types_take_the_low_part_or_the_lanes)
{
	json_object *calls;

	NEEDS_VECTORS();
	calls = lines_of(TRACE(text("%s wide=%%" SCALAR "1:f64 narrow=@exit(%%" SCALAR "2):f32 "
				    "low=%%" WHOLE "3:x64 lanes=%%" WHOLE "3:x64[2] "
				    "bytes=%%" SCALAR "4:bytes[8]", TURN),
			       SUBJECT("fp-patterns", "calls")), "call", NULL);
	ASSERT_EQ(ROUNDS, length_of(calls));
	for (int seed = 1; seed <= ROUNDS; seed++) {
		struct state state = pattern_of(seed);

		EXPECT_JSON(field(item(calls, seed - 1), "/values"),
			    "{'wide':%d.5,'narrow':%d.25,'low':'%#" PRIx64 "',"
			    "'lanes':['%#" PRIx64 "','%#" PRIx64 "'],'bytes':'%016" PRIx64 "'}",
			    seed, seed + SEED_STEP, state.vectors[3][0], state.vectors[3][0],
			    state.vectors[3][1], __builtin_bswap64(state.vectors[4][SCALAR_WORD]));
	}
}

/* The x87 stack starts out empty, and an empty register is unavailable. */
static void expect_initial(struct __test_metadata *_metadata, struct trace trace)
{
	EXPECT_EQ(NR_VIEWS - NR_X87,
		  count_known(only_line(trace, "hit", "hrtimer_nanosleep"), &initial));
	EXPECT_EQ(NR_VIEWS - NR_X87, count_known(only_call(trace, "hrtimer_nanosleep"), &initial));
}

static void expect_none(struct __test_metadata *_metadata, json_object *lines)
{
	EXPECT_GT(length_of(lines), 0);
	for (size_t i = 0; i < length_of(lines); i++)
		EXPECT_EQ(0, count_known(item(lines, i), &initial));
}

TEST(kernel_probes)
{
	struct trace trace;
	struct tally switches;

	NEEDS_VECTORS();
	trace = TRACE("--buffer=4M", AT_ENTRY("vfs_read"), AT_EXIT("vfs_read"),
		      AT_EXIT("vfs_write"), AT_EXIT("schedule"), AT_ENTRY("hrtimer_interrupt"),
		      AT_ENTRY(SWITCHING), AT_ENTRY(RESTORING), AT_ENTRY("setup_new_exec"),
		      AT_ENTRY("hrtimer_nanosleep"), AT_EXIT("hrtimer_nanosleep"),
		      SUBJECT("fp-patterns", "switches", test_file("fp-pristine")));

	EXPECT_EQ(2 * ROUNDS, tally_of(trace, "hit", "vfs_read", 0).whole);
	EXPECT_EQ(2 * ROUNDS, tally_of(trace, "call", "vfs_read", 0).whole);
	EXPECT_EQ(2 * ROUNDS, tally_of(trace, "call", "vfs_write", 0).whole);
	/* After a sleep or a preemption, while the CPU has the other task's pattern. */
	switches = tally_of(trace, "call", "schedule", 0);
	EXPECT_GE(switches.whole, ROUNDS);
	EXPECT_EQ(0, switches.unavailable);
	EXPECT_GT(tally_of(trace, "hit", "hrtimer_interrupt", 0).whole, 0);
	switches = tally_of(trace, "hit", RESTORING, 0);
	EXPECT_GT(switches.whole + switches.unavailable, 0);

	expect_none(_metadata, lines_of(trace, "hit", SWITCHING));
	expect_none(_metadata, lines_of(trace, "hit", "setup_new_exec"));
	expect_initial(_metadata, trace);
}

TEST(a_kernel_thread_has_none)
{
	struct trace trace;

	NEEDS_VECTORS();
	trace = TRACE("--count=1", "--time=120s", AT_ENTRY("wq_worker_running"));
	expect_none(_metadata, lines_of(trace, "hit", NULL));
}

static bool module_takes(int device, uint64_t number)
{
	struct kwitness_op op = { .code = KWITNESS_OP_REG, .imm = number };
	struct kwitness_probe probe = probe_on("kwf_count");

	probe.request.flags = KWITNESS_PROBE_DRY_RUN;
	probe.entry_ops = (uintptr_t)&op;
	probe.nr_entry_ops = 1;
	probe.nr_slots = 1;
	SEND(device, ADD, &probe);
	return probe.request.reason != KWITNESS_REASON_OP_REGISTER;
}

TEST(registers_that_the_cpu_lacks_are_refused)
{
	struct kwitness_info info = {};
	int device = open_device();

	ASSERT_EQ(0, SEND(device, INFO, &info));
	EXPECT_TRUE(info.features & KWITNESS_FEATURE_FP_REGISTERS);
	EXPECT_TRUE(module_takes(device, KWITNESS_REG_VECTOR(NR_VECTORS - 1, 1)));
	EXPECT_EQ(HAS_MORE, module_takes(device, KWITNESS_REG_VECTOR(NR_VECTORS, 0)));
	EXPECT_EQ(HAS_MORE, module_takes(device, KWITNESS_REG_VECTOR(0, VECTOR_WORDS)));
	EXPECT_EQ(NR_X87 > 0, module_takes(device, KWITNESS_REG_X87(7, 1)));
	EXPECT_FALSE(module_takes(device, KWITNESS_REG_X87(8, 0)));
	EXPECT_FALSE(module_takes(device, KWITNESS_REG_VECTOR(0, 8)));
	EXPECT_FALSE(module_takes(device, KWITNESS_REG_VECTOR(0, 0) + (1ULL << 32)));
}

TEST_HARNESS_MAIN
