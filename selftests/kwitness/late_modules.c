// SPDX-License-Identifier: GPL-2.0
/* Probes that wait for their module, and follow it from one load to the next. */
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "lib/stack.h"
#include "lib/test.h"

#define LATE(probe) IN("kwlate.ko", probe)
#define AT(member) offsetof(struct kwitness_probe, member)

static int load_file(const char *path, int irq)
{
	int file = open(path, O_RDONLY | O_CLOEXEC);
	int err = syscall(SYS_finit_module, file, text("irq=%d", irq), 0) ? errno : 0;

	close(file);
	return err;
}

static int load(int irq)
{
	return load_file(test_file("kwlate.ko"), irq);
}

static void load_and_unload(int irq)
{
	if (load(irq))
		give_up("cannot load kwlate");
	await_unloading("kwlate");
}

/* The contents of the module's file, and where its build id is in them. */
struct build {
	char *contents, *id;
	size_t size;
};

enum { BUILD_ID_SIZE = 20 };

static struct build read_build(void)
{
	static const char head[] = "\4\0\0\0\24\0\0\0\3\0\0\0GNU";
	FILE *file = fopen(test_file("kwlate.ko"), "r");
	struct build build = { .contents = malloc(4 << 20) };

	build.size = fread(build.contents, 1, 4 << 20, file);
	fclose(file);
	build.id = memmem(build.contents, build.size, head, sizeof(head));
	if (!build.id)
		give_up("kwlate.ko has no build id");
	build.id += sizeof(head);
	return build;
}

static void write_other_build(const char *path)
{
	struct build build = read_build();
	FILE *file = fopen(path, "w");

	build.id[BUILD_ID_SIZE - 1] ^= 1;
	fwrite(build.contents, 1, build.size, file);
	fclose(file);
}

static struct kwitness_probe follower_of(const char *symbol, const struct build *build)
{
	struct kwitness_probe probe = probe_on(symbol);

	probe.symbol = (uintptr_t)symbol;
	probe.request.flags |= KWITNESS_PROBE_FOLLOW_MODULE;
	probe.build_id = (uintptr_t)build->id;
	probe.build_id_size = BUILD_ID_SIZE;
	probe.max_calls = 16;
	return probe;
}

static uint64_t section_address(const char *name)
{
	return strtoull(slurp(text("/sys/module/kwfixture/sections/%s", name)), NULL, 16);
}

/* Older kernels for POWER put a module's init sections among the rest, and never free them. */
static bool keeps_init(void)
{
	return section_address(".init.text") > section_address(".text") &&
	       section_address(".init.text") < section_address(".exit.text");
}

FIXTURE(late) {};

FIXTURE_SETUP(late)
{
}

FIXTURE_TEARDOWN(late)
{
	unload_module("kwlate");
}

static void expect_failing_init(struct __test_metadata *_metadata, const char *hook)
{
	struct run *run = START_TRACE(hook, "--kstack", LATE("init_module"),
				      LATE("kwl_detect *device kwl_early:s32"),
				      LATE("kwl_start device->irq kwl_level:s32 kwl_early:s32"));
	struct trace trace;

	/* The tool reads the records only when the module has gone. */
	kill(run->pid, SIGSTOP);
	EXPECT_EQ(EINVAL, load(-3));
	kill(run->pid, SIGCONT);
	trace = stop_trace(run);
	EXPECT_CONTAINS(run->err, "waiting for the module kwlate");
	EXPECT_JSON(only_call(trace, "kwl_init"), "{'retval':%d}", -EINVAL);
	EXPECT_JSON(only_call(trace, "kwl_detect"),
		    "{'values':{'*device':{'irq':-3,'name':'late0','start':'kwl_start'},"
		    "'kwl_early':11},'retval':%d}", -EINVAL);
	EXPECT_JSON(only_call(trace, "kwl_start"),
		    "{'values':{'device->irq':-3,'kwl_level':-30,'kwl_early':%s}}",
		    keeps_init() ? "11" : UNAVAILABLE);
	EXPECT_MATCH(stack_names(only_call(trace, "kwl_start"), "/kstack"),
		     " kwl_start kwl_detect kwl_init do_one_initcall.*");
	EXPECT_JSON(summary_of(trace, "kwl_start"), "{'hits':1,'gone':true}");
}

TEST_F(late, an_init_that_fails)
{
	expect_failing_init(_metadata, "--hook=auto");
	expect_failing_init(_metadata, "--hook=kprobe");
}

static void expect_each_load(struct __test_metadata *_metadata, const char *hook)
{
	struct run *run = START_TRACE(hook, LATE("kwl_*"),
				      text("tracepoint:%s", LATE("kwl_ready irq")));
	struct trace trace;

	load_and_unload(3);
	EXPECT_EQ(EINVAL, load(-5));
	EXPECT_EQ(0, load(4));
	trace = stop_trace(run);
	await_unloading("kwlate");
	EXPECT_STREQ("3=6 -1=-2 -5=-10 4=8", calls_of(trace, "kwl_step", "/values/number"));
	EXPECT_STREQ("1=101 2=202 1=101 2=202 1=101 2=202",
		     calls_of(trace, "kwl_twin", "/values/number"));
	EXPECT_JSON(item(lines_of(trace, "hit", "kwl_ready"), 1), "{'values':{'irq':4}}");
	EXPECT_JSON(summary_of(trace, "kwl_ready"), "{'hits':2}");
	EXPECT_JSON(summary_of(trace, "kwl_init"), "{'hits':3,'delivered':3,'missed':0}");
	EXPECT_JSON(summary_of(trace, "kwl_exit"), "{'hits':1,'delivered':1}");
	EXPECT_FALSE(has_field(summary_of(trace, "kwl_step"), "/gone"));
	EXPECT_FALSE(has_field(summary_of(trace, "kwl_step"), "/stayed_out"));
}

TEST_F(late, a_pattern_sees_each_load)
{
	expect_each_load(_metadata, "--hook=auto");
	expect_each_load(_metadata, "--hook=kprobe");
}

TEST_F(late, a_module_that_was_loaded_at_the_start)
{
	struct trace trace;
	struct run *run;

	use_live_symbols();
	ASSERT_EQ(0, load(2));
	run = START_TRACE(FIXTURE_DWARF, "kwlate:kwl_step number kwl_level", "kwlate:kwl_twin",
			  "kwl_start kwl_level", LATE("kwl_detect"));
	await_unloading("kwlate");
	/* This takes the place that it had. */
	EXPECT_EQ(0, load_module("read_latency"));
	EXPECT_EQ(0, load(9));
	await_unloading("read_latency");
	trace = stop_trace(run);
	EXPECT_EQ(!keeps_init(), !!strstr(run->err, "kwlate to be loaded again"));
	EXPECT_STREQ("1=101 2=202", calls_of(trace, "kwl_twin", "/values/number"));
	EXPECT_JSON(summary_of(trace, "kwl_detect"), "{'hits':1}");
	EXPECT_JSON(summary_of(trace, "kwl_start"), "{'hits':0,'gone':true}");
	/* Without CONFIG_KALLSYMS_ALL, nothing tells where its variables go. */
	EXPECT_STREQ(symbol_address("kwl_level", false) ? "20=-2 90=18" : "20=-2",
		     calls_of(trace, "kwl_step", "/values/kwl_level"));
}

TEST_F(late, a_copy_that_is_inlined_in_the_init)
{
	struct run *run = START_TRACE(LATE("kwl_set_level irq"));
	json_object *hits;

	load_and_unload(3);
	load_and_unload(4);
	hits = lines_of(stop_trace(run), "hit", "kwl_set_level");
	ASSERT_EQ(2, length_of(hits));
	EXPECT_JSON(item(hits, 0), "{'values':{'irq':3}}");
	EXPECT_JSON(item(hits, 1), "{'values':{'irq':4}}");
}

/* kprobes turn these traps into jumps, which it is slow to take out. */
TEST_F(late, an_unloading_right_after_the_stop)
{
	struct build build = read_build();

	for (int round = 0; round < 3; round++) {
		struct kwitness_probe probe = follower_of("kwlate:kwl_exit", &build);
		struct session session = open_session();

		ASSERT_EQ(0, load(1));
		ASSERT_EQ(0, SEND(session.device, ADD, &probe));
		start_session(&session);
		usleep(200000);
		stop_session(&session);
		await_unloading("kwlate");
		EXPECT_EQ(0, counts_of(&session, probe.id).state);
		close_session(&session);
	}
}

TEST_F(late, another_build_is_left_alone)
{
	struct run *run = START_TRACE(LATE("kwl_step"));
	struct trace trace;

	write_other_build("other.ko");
	EXPECT_EQ(0, load_file("other.ko", 5));
	EXPECT_END(TOOL("trace", "--time=1ms", LATE("kwl_st*")), 0, "another build of it is there",
		   "kwl_start and 1 more: stayed out of the module kwlate: another build");
	await_unloading("kwlate");
	EXPECT_EQ(0, load(6));
	trace = stop_trace(run);
	EXPECT_STREQ("6=12", calls_of(trace, "kwl_step", "/values/number"));
	EXPECT_JSON(summary_of(trace, "kwl_step"), "{'stayed_out':'other_build'}");
}

TEST_F(late, a_module_that_never_comes)
{
	EXPECT_END(TOOL("record", "--time=1ms", "-o", "none.data", LATE("kwl_step")), 0,
		   "waiting for the module kwlate", "not loaded while the probe waited");
	EXPECT_END(TOOL("report", "none.data"), 0, "not loaded while the probe waited");
	EXPECT_CONTAINS(TOOL("report", "--json", "none.data")->out,
			"\"stayed_out\":\"not_loaded\"");
}

TEST_F(late, a_place_that_the_kernel_refuses_does_not_fail_the_load)
{
	EXPECT_END(TOOL("trace", LATE("kwl_step+0x1000"), "--", "insmod", test_file("kwlate.ko")),
		   0, "stayed out of the module kwlate: the offset is past the end");
}

TEST_F(late, an_installed_one_in_each_command)
{
	const char *folder, *insmod = text("insmod %s irq=5; rmmod kwlate", test_file("kwlate.ko"));
	struct utsname system;

	uname(&system);
	folder = text("/lib/modules/%s", system.release);
	install_modules("kw-late.ko.gz:\nkwlate.ko.gz:\n");
	shell("gzip -c %s | tee %s/kw-late.ko.gz >%s/kwlate.ko.gz", test_file("kwlate.ko"), folder,
	      folder);
	EXPECT_CONTAINS(TOOL("list", "kw_late:kwl_d*")->out,
			"int kwl_detect(struct kwl_device *device)  [kwlate]");
	EXPECT_CONTAINS(TOOL("stat", "--by=device->start", "kwlate:kwl_detect", "--", "sh", "-c",
			     text("%s; %s", insmod, insmod))->out, "kwl_start");
	EXPECT_EQ(0, TOOL("record", "--kstack", "-o", "init.data", "kwlate:kwl_start device->irq",
			  "--", "sh", "-c", insmod)->status);
	EXPECT_CONTAINS(TOOL("report", "init.data")->out, "kwl_start(device->irq=5) = 0",
			"kwl_detect+");
}

TEST_F(late, mistakes_are_refused_at_once)
{
	EXPECT_END(TOOL("trace", LATE("kwl_stap")), 2, "no function is called kwl_stap",
		   "kwl_step");
	EXPECT_END(TOOL("trace", LATE("kwl_start device->iqr")), 2, "iqr");
	EXPECT_END(TOOL("trace", LATE("perf_trace_kwl_ready")), 2, "it is notrace");
	EXPECT_END(TOOL("trace", "kwlat:kwl_step"), 2, "not loaded, and not installed");
	EXPECT_END(TOOL("trace", "./none.ko:kwl_step"), 2, "cannot open ./none.ko");
	write_text("text.ko", "text");
	EXPECT_END(TOOL("trace", "./text.ko:kwl_step"), 2, "not an ELF file");
}

TEST_F(late, the_abi)
{
	static const char symbols[] = "kwl_level\0kwl_twin";
	const struct kwitness_op ops[] = {
		OP(REG, .dst = 0, .imm = KWITNESS_REG_MODULE_SYMBOL(0)), OP(LOAD, .size = 4),
		OP(REG, .dst = 1, .imm = KWITNESS_REG_MODULE_SYMBOL(1)),
	};
	struct build build = read_build();
	struct kwitness_probe good = follower_of("kwlate:kwl_start", &build), probe;
	struct session session = open_session();
	const struct kwitness_record *record;
	static struct kwitness_loads loads;
	struct kwitness_counts counts = { .id = 1, .loads = (uintptr_t)&loads };

	EXPECT_TRUE(module_info().features & KWITNESS_FEATURE_FOLLOWING);
	probe = follower_of("kwl_start", &build);
	EXPECT_REFUSAL(session.device, ADD, &probe, EINVAL, FIELD, AT(symbol));
	probe = good;
	probe.request.flags = 0;
	EXPECT_REFUSAL(session.device, ADD, &probe, EINVAL, FIELD, AT(request.flags));
	probe = good;
	probe.build_id_size = KWITNESS_MAX_BUILD_ID + 1;
	EXPECT_REFUSAL(session.device, ADD, &probe, E2BIG, LIMIT, AT(build_id_size));
	probe = good;
	probe.entry_ops = (uintptr_t)ops;
	probe.nr_entry_ops = ARRAY_SIZE(ops);
	probe.nr_slots = 2;
	EXPECT_REFUSAL(session.device, ADD, &probe, EINVAL, OP_REGISTER, 0);
	probe.symbols = (uintptr_t)symbols;
	probe.symbols_size = sizeof(symbols) - 1;
	EXPECT_REFUSAL(session.device, ADD, &probe, EINVAL, FIELD, AT(symbols));
	probe.symbols_size++;
	ASSERT_EQ(0, SEND(session.device, ADD, &probe));
	good.distance = 1 << 30;
	ASSERT_EQ(0, SEND(session.device, ADD, &good));
	start_session(&session);
	load_and_unload(8);

	record = next_record(&session);
	ASSERT_NE(NULL, record);
	EXPECT_EQ(80, record->slots[0]);
	EXPECT_EQ(KWITNESS_STATUS_UNAVAILABLE, status_of(record, 1));
	ASSERT_EQ(0, SEND(session.device, COUNTS, &counts));
	EXPECT_EQ(1, loads.count);
	EXPECT_LT(loads.last->loaded_ns, record->time_ns);
	EXPECT_LT(record->time_ns, loads.last->live_ns);
	EXPECT_LT(loads.last->live_ns, loads.last->unloaded_ns);
	EXPECT_EQ(KWITNESS_STATE_STAYED_OUT |
		  KWITNESS_REASON_NO_FUNCTION << KWITNESS_STATE_REASON_SHIFT,
		  counts_of(&session, good.id).state);
}

static void load_for_ever(void)
{
	for (int i = 0;; i++) {
		int err = load(i % 3 ? 1 : -1);

		if (err != (i % 3 ? 0 : EINVAL))
			_exit(err ?: 1);
		if (!err)
			await_unloading("kwlate");
	}
}

TEST_F(late, loads_race_with_starts_and_stops)
{
	static const char *const symbols[] = {
		"kwlate:kwl_step", "kwlate:kwl_init", "kwlate:kwl_detect", "kwlate:kwl_start",
		"kwlate:call_late_twin", "kwlate:kwl_step", "kwlate:kwl_start", "kwlate:kwl_init",
	};
	struct build build = read_build();
	pid_t loader = fork();
	int status;

	if (!loader)
		load_for_ever();
	for (int round = 0; round < 18; round++) {
		struct kwitness_select select = { .pid = loader };
		struct session session = open_session();

		ASSERT_EQ(0, SEND(session.device, SELECT, &select));
		for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
			struct kwitness_probe probe = follower_of(symbols[i], &build);

			if (round % 2)
				probe.request.flags = KWITNESS_PROBE_FOLLOW_MODULE;
			if (i == 6)
				start_session(&session);
			ASSERT_EQ(0, SEND(session.device, ADD, &probe));
		}
		while (round % 3 == 0 && counts_of(&session, 2).delivered < 2 &&
		       !waitpid(loader, &status, WNOHANG))
			usleep(1000);
		usleep(round * 1000);
		if (round % 3 != 1) {
			stop_session(&session);
			for (uint32_t id = 1; id <= ARRAY_SIZE(symbols); id++) {
				struct kwitness_counts counts = counts_of(&session, id);

				EXPECT_LE(counts.lost[KWITNESS_LOSS_UNFINISHED], 1);
				EXPECT_EQ(counts.hits,
					  counts.delivered + counts.lost[KWITNESS_LOSS_UNFINISHED]);
			}
		}
		close_session(&session);
	}
	EXPECT_EQ(0, waitpid(loader, &status, WNOHANG));
	kill(loader, SIGKILL);
	waitpid(loader, &status, 0);
}

TEST_HARNESS_MAIN
