// SPDX-License-Identifier: GPL-2.0
/* An instruction that the module performs does what it does on the CPU, and nobody can tell. */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "lib/test.h"

#ifdef __powerpc64__

TEST(instructions_are_performed)
{
	SKIP(return, "the module leaves every instruction to this kernel");
}

#else

#include "kwitness/emulation/samples.h"

#define TRACEFS "/sys/kernel/tracing/"
#define NR_ROUNDS 100
#define MAX_SAMPLES 128

#ifdef __x86_64__
#define PC_IN(context) ((context)->uc_mcontext.gregs[REG_RIP])
enum { STACK_REGISTER = 7, FRAME_SIZE = 0x18 };
#else
#define PC_IN(context) ((context)->uc_mcontext.pc)
enum { STACK_REGISTER = 31, FRAME_SIZE = 0x30 };
#endif

static struct state {
	_Alignas(16) uint64_t memory[256];
	struct cpu cpu;
} now;

/* Half of the values lie where a flag changes. */
static uint64_t next_value(uint64_t *seed)
{
	static const unsigned int widths[] = { 0, 4, 7, 8, 15, 31, 32, 63 };

	*seed = *seed * 6364136223846793005 + 1442695040888963407;
	if (*seed >> 63)
		return *seed ^ *seed << 29 ^ *seed >> 31;
	return ((uint64_t)1 << widths[*seed >> 60]) - (*seed >> 40) % 3;
}

static void prepare(uint64_t seed)
{
	for (size_t i = 0; i < ARRAY_SIZE(now.memory); i++)
		now.memory[i] = next_value(&seed);
	for (size_t i = 0; i < NR_REGISTERS; i++)
		cpu.registers[i] = next_value(&seed);
	cpu.flags = seed >> 20 & ARITHMETIC_FLAGS;
	cpu.registers[POINTER] = (uintptr_t)&now.memory[8];
	cpu.registers[OTHER_POINTER] = (uintptr_t)&now.memory[16];
	cpu.registers[INDEX] %= 8;
	cpu.registers[STACK] = (uintptr_t)&now.memory[128];
	now.memory[128] = (uintptr_t)sample_end;
}

static struct state outcome_of(const void *code, uint64_t seed)
{
	prepare(seed);
	run_sample(code);
	now.cpu = cpu;
	return now;
}

static bool is_same(const struct state *a, const struct state *b)
{
	return !memcmp(a->memory, b->memory, sizeof(a->memory)) &&
	       !memcmp(&a->cpu, &b->cpu, sizeof(a->cpu));
}

/* A return is not performed at an entry, so every sample is a return of one function. */
static void add_probe(const struct session *session, const void *code)
{
	uint64_t offset = offset_in_program(code);
	struct kwitness_probe probe = {
		.kind = KWITNESS_PROBE_USER_CALL,
		.file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC),
		.offset = offset_in_program(unused_entry),
		.returns = (uintptr_t)&offset,
		.nr_returns = 1,
	};

	if (SEND(session->device, ADD, &probe))
		give_up("cannot add a probe: %m");
	close(probe.file);
}

/* The kernel's single steps are the hits of the session's first probe. */
static struct session count_steps(void)
{
	struct session session = open_session();
	struct kwitness_probe probe = {
		.kind = KWITNESS_PROBE_KERNEL_POINT, .symbol = (uintptr_t)"arch_uprobe_pre_xol"
	};

	if (SEND(session.device, ADD, &probe))
		give_up("cannot count single steps: %m");
	start_session(&session);
	return session;
}

static uint64_t steps_of(const struct session *session, const void *code)
{
	uint64_t before = counts_of(session, 1).hits;

	outcome_of(code, 1);
	return counts_of(session, 1).hits - before;
}

static struct session probe_all(void)
{
	struct session session = count_steps();

	for (const struct sample *sample = performed; sample->code; sample++)
		add_probe(&session, sample->code);
	for (const struct sample *sample = stepped; sample->code; sample++)
		add_probe(&session, sample->code);
	return session;
}

static void expect_cpus_outcomes(struct __test_metadata *_metadata, const struct sample *samples)
{
	static struct state wanted[MAX_SAMPLES][NR_ROUNDS];

	for (size_t i = 0; samples[i].code; i++)
		for (int round = 0; round < NR_ROUNDS; round++)
			wanted[i][round] = outcome_of(samples[i].code, i * NR_ROUNDS + round);
	probe_all();
	for (size_t i = 0; samples[i].code; i++) {
		int nr_wrong = 0;

		for (int round = 0; round < NR_ROUNDS; round++) {
			struct state got = outcome_of(samples[i].code, i * NR_ROUNDS + round);

			nr_wrong += !is_same(&got, &wanted[i][round]);
		}
		EXPECT_EQ(0, nr_wrong) TH_LOG("%s", samples[i].text);
	}
}

/* As the first test after the module was loaded, this has the trial in it too. */
TEST(registers_flags_and_memory_are_the_cpus)
{
	expect_cpus_outcomes(_metadata, performed);
}

TEST(so_are_those_of_similar_instructions)
{
	expect_cpus_outcomes(_metadata, stepped);
}

static const char *first_without(const struct session *session, const struct sample *sample,
				 uint64_t nr_steps)
{
	while (sample->code && steps_of(session, sample->code) == nr_steps)
		sample++;
	return sample->text ?: "";
}

TEST(the_common_instructions_need_no_step)
{
	struct session session = probe_all();

	/* The module needs one step and one trial to learn what the kernel allows. */
	steps_of(&session, load_sample);
	steps_of(&session, load_sample);
	SKIP_UNLESS(!steps_of(&session, load_sample),
		    "the module leaves every instruction to this kernel");
	EXPECT_STREQ("", first_without(&session, performed, 0));
	EXPECT_STREQ("", first_without(&session, stepped, 1));
}

static struct fault {
	uintptr_t address, pc;
	int code, count;
} fault;

static void on_fault(int signal, siginfo_t *info, void *data)
{
	ucontext_t *context = data;

	fault = (struct fault) {
		(uintptr_t)info->si_addr, PC_IN(context), info->si_code, fault.count + 1
	};
	PC_IN(context) = (typeof(PC_IN(context)))sample_end;
}

static void catch(int signal, void (*handler)(int, siginfo_t *, void *))
{
	static char stack[1 << 17];
	struct sigaction action = { .sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_ONSTACK };

	sigaltstack(&(stack_t) { .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	sigaction(signal, &action, NULL);
}

static struct fault fault_of(const void *code, const char *address)
{
	prepare(1);
	cpu.registers[POINTER] = cpu.registers[STACK] = (uintptr_t)address;
	fault = (struct fault) {};
	run_sample(code);
	return fault;
}

static void expect_faults_in(struct __test_metadata *_metadata, const char *page)
{
	const char *const codes[] = { load_sample, stack_sample };
	struct fault wanted[ARRAY_SIZE(codes)], got;

	catch(SIGSEGV, on_fault);
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		wanted[i] = fault_of(codes[i], page + 64);
	probe_all();
	for (size_t i = 0; i < ARRAY_SIZE(codes); i++) {
		got = fault_of(codes[i], page + 64);
		EXPECT_EQ(1, got.count);
		EXPECT_EQ((uintptr_t)codes[i], got.pc);
		EXPECT_EQ(wanted[i].address, got.address);
		EXPECT_EQ(wanted[i].code, got.code);
		EXPECT_EQ((uintptr_t)page + 64, cpu.registers[STACK]);
	}
}

static char *new_page(void)
{
	return mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
}

TEST(a_fault_is_the_programs_own)
{
	char *page = new_page();

	mprotect(page, getpagesize(), PROT_NONE);
	expect_faults_in(_metadata, page);
}

#ifdef __x86_64__

TEST(so_is_one_from_a_protection_key)
{
	int key = pkey_alloc(0, PKEY_DISABLE_ACCESS);
	char *page = new_page();

	SKIP_UNLESS(key >= 0, "this CPU has no protection keys");
	ASSERT_EQ(0, pkey_mprotect(page, getpagesize(), PROT_READ | PROT_WRITE, key));
	expect_faults_in(_metadata, page);
}

TEST(and_one_from_a_return_to_no_address)
{
	char *page = new_page();

	catch(SIGSEGV, on_fault);
	probe_all();
	*(uint64_t *)page = (uint64_t)1 << 62;
	EXPECT_EQ(1, fault_of(stack_sample, page).count);
}

static void on_step(int signal, siginfo_t *info, void *data)
{
	fault.count += PC_IN((ucontext_t *)data) == (uintptr_t)sample_end;
}

TEST(a_program_that_steps_itself_stops_after_the_return)
{
	enum { TRAP_FLAG = 0x100 };

	catch(SIGTRAP, on_step);
	probe_all();
	prepare(1);
	cpu.flags |= TRAP_FLAG;
	run_sample(stack_sample);
	EXPECT_EQ(1, fault.count);
}

/* Its address is never touched, because a guest hangs if a watchpoint fires in a single step. */
TEST(a_task_with_a_watchpoint_makes_its_own_accesses)
{
	struct perf_event_attr watch = {
		.type = PERF_TYPE_BREAKPOINT, .size = sizeof(watch), .exclude_kernel = 1,
		.bp_type = HW_BREAKPOINT_RW, .bp_len = HW_BREAKPOINT_LEN_8,
		.bp_addr = (uintptr_t)new_page(),
	};
	int watchpoint = (int)syscall(SYS_perf_event_open, &watch, 0, -1, -1, 0);
	struct session session = probe_all();

	ASSERT_LE(0, watchpoint);
	for (int i = 0; i < 3; i++)
		EXPECT_EQ(1, steps_of(&session, load_sample));
}

#endif

static struct session watch_stack_pointer(const void *code)
{
	struct kwitness_op op = OP(REG, .imm = STACK_REGISTER);
	struct session session = open_session();
	struct kwitness_probe probe = {
		.kind = KWITNESS_PROBE_USER_POINT,
		.file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC),
		.offset = offset_in_program(code),
		.entry_ops = (uintptr_t)&op,
		.nr_entry_ops = 1,
		.nr_slots = 1,
	};

	if (SEND(session.device, ADD, &probe))
		give_up("cannot add a probe: %m");
	start_session(&session);
	return session;
}

/* Runs the sample once, and returns the stack pointer that it began with. */
static uintptr_t expect_one_frame(struct __test_metadata *_metadata, const struct session *sessions,
				  size_t nr_sessions)
{
	uintptr_t before = (uintptr_t)&now.memory[128];

	EXPECT_EQ(before - FRAME_SIZE, outcome_of(frame_sample, 1).cpu.registers[STACK]);
	for (size_t i = 0; i < nr_sessions; i++) {
		const struct kwitness_record *record = next_record(&sessions[i]);

		EXPECT_EQ(before, record ? record->slots[0] : 0);
		EXPECT_EQ(NULL, next_record(&sessions[i]));
	}
	return before;
}

TEST(two_sessions_both_see_the_registers_from_before)
{
	struct session sessions[2] = { watch_stack_pointer(frame_sample) };

	expect_one_frame(_metadata, sessions, 1);
	sessions[1] = watch_stack_pointer(frame_sample);
	expect_one_frame(_metadata, sessions, 2);
	close_session(&sessions[0]);
	expect_one_frame(_metadata, &sessions[1], 1);
}

static void expect_tracefs_undisturbed(struct __test_metadata *_metadata, bool is_first)
{
	struct session session;
	uintptr_t before;

	shell("echo 'p:kw/frame /proc/%d/exe:%#jx top=%%sp' >" TRACEFS "uprobe_events; : >" TRACEFS
	      "trace; echo %d >" TRACEFS "events/kw/enable", getpid(),
	      (uintmax_t)offset_in_program(frame_sample), is_first);
	session = watch_stack_pointer(frame_sample);
	shell("echo 1 >" TRACEFS "events/kw/enable");
	before = expect_one_frame(_metadata, &session, 1);
	EXPECT_STREQ(text("(%p) top=%#jx\n", frame_sample, (uintmax_t)before),
		     shell("sed -n 's/.*: frame: //p' " TRACEFS "trace"));
	shell("echo 0 >" TRACEFS "events/kw/enable; : >" TRACEFS "uprobe_events");
	expect_one_frame(_metadata, &session, 1);
}

TEST(so_does_tracefs_if_it_came_first)
{
	NEEDS_DISPOSABLE();
	expect_tracefs_undisturbed(_metadata, true);
}

TEST(and_if_it_came_second)
{
	NEEDS_DISPOSABLE();
	expect_tracefs_undisturbed(_metadata, false);
}

#endif

TEST_HARNESS_MAIN
