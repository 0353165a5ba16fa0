// SPDX-License-Identifier: GPL-2.0
/* Other tracers on the same function, whichever comes first: each sees every call. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <elf.h>
#include <sys/mman.h>

#include "lib/files.h"
#include "lib/stack.h"
#include "lib/test.h"

#define TRACING "/sys/kernel/tracing"
#define INSTANCE TRACING "/instances/kwtest"
/* A full one takes long to read. */
#define SMALL_BUFFER "echo 16 >buffer_size_kb; "
#define NR_CALLS 50
/* Nothing else here calls it, and every kernel has it. */
#define FUNCTION "ksys_setsid"
/* The kernel's own errno for what an architecture lacks. */
#define ENOTSUPP 524

#if defined(__x86_64__)
#define SYSTEM_CALL "__x64_sys_getpgid"
#elif defined(__aarch64__)
#define SYSTEM_CALL "__arm64_sys_getpgid"
#else
#define SYSTEM_CALL "sys_getpgid"
#endif

static void call_function(void)
{
	/* A session's leader cannot lead another. */
	setsid();
	for (int i = 1; i < NR_CALLS; i++)
		if (setsid() != -1 || errno != EPERM)
			give_up("tracing changed a result");
}

static bool start_kprobes(void)
{
	shell("cd " TRACING "; echo 'p:kwtest/in " FUNCTION "' >>kprobe_events; "
	      "echo 'r:kwtest/out " FUNCTION "' >>kprobe_events; "
	      "mkdir " INSTANCE "; cd " INSTANCE "; " SMALL_BUFFER "echo 1 >events/kwtest/enable");
	return true;
}

static long stop_kprobes(void)
{
	return strtol(shell("echo 0 >" INSTANCE "/tracing_on; "
			    "grep -c ' out: ' " INSTANCE "/trace || :; rmdir " INSTANCE "; "
			    ": >" TRACING "/kprobe_events"), NULL, 10);
}

static bool start_graph(void)
{
	if (!strstr(slurp(TRACING "/available_tracers"), "function_graph"))
		return false;
	shell("cd " TRACING "; echo " FUNCTION " >set_ftrace_filter; "
	      SMALL_BUFFER "echo function_graph >current_tracer");
	return true;
}

static long stop_graph(void)
{
	return strtol(shell("cd " TRACING "; echo 0 >tracing_on; "
			    "grep -cE '" FUNCTION "\\(\\);|}' trace || :; echo 1 >tracing_on; "
			    "echo nop >current_tracer; echo >set_ftrace_filter"), NULL, 10);
}

static int counter, fexit;

/* A program that counts its runs and returns @result. -1 if the kernel has no trampolines. */
static int attach_bpf(const char *function, enum bpf_attach_type type, int result)
{
	int id = libbpf_find_vmlinux_btf_id(function, type), program, link;

	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = type, .attach_btf_id = id);

	counter = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(int), sizeof(long), 1, NULL);
	const struct bpf_insn count[] = {
		{ BPF_LD | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_VALUE, .imm = counter }, {},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, .imm = 1 },
		{ BPF_STX | BPF_DW | BPF_ATOMIC, BPF_REG_1, BPF_REG_0, .imm = BPF_ADD },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, .imm = result },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	program = bpf_prog_load(BPF_PROG_TYPE_TRACING, NULL, "GPL", count, ARRAY_SIZE(count),
				&options);
	if (program < 0)
		give_up("cannot load a BPF program for %s: %m", function);
	link = bpf_raw_tracepoint_open(NULL, program);
	if (link < 0 && errno != ENOTSUPP)
		give_up("cannot attach a BPF program to %s: %m", function);
	close(program);
	return link < 0 ? -1 : link;
}

static bool start_fexit(void)
{
	fexit = exists(KERNEL_BTF) ? attach_bpf(FUNCTION, BPF_TRACE_FEXIT, 0) : -1;
	return fexit >= 0;
}

static long stop_fexit(void)
{
	long calls = -1;

	bpf_map_lookup_elem(counter, &(int) { 0 }, &calls);
	close(fexit);
	return calls;
}

FIXTURE(neighbour) { };

FIXTURE_VARIANT(neighbour) {
	/* False if this kernel has no such tracer. */
	bool (*start)(void);
	/* Returns how many returns it has seen. */
	long (*stop)(void);
};

FIXTURE_VARIANT_ADD(neighbour, kprobes) { start_kprobes, stop_kprobes };
FIXTURE_VARIANT_ADD(neighbour, function_graph) { start_graph, stop_graph };
FIXTURE_VARIANT_ADD(neighbour, bpf_fexit) { start_fexit, stop_fexit };

FIXTURE_SETUP(neighbour) { }

FIXTURE_TEARDOWN(neighbour) { }

static struct session trace_results(const char *function, struct kwitness_probe *probe)
{
	static const struct kwitness_op result = {
		.code = KWITNESS_OP_REG, .imm = RESULT_REGISTER,
	};
	struct session session = open_session();

	*probe = probe_on("");
	probe->symbol = (uintptr_t)function;
	probe->return_ops = (uintptr_t)&result;
	probe->nr_return_ops = probe->nr_slots = 1;
	if (SEND(session.device, ADD, probe))
		give_up("cannot add a probe: %m");
	start_session(&session);
	return session;
}

static void expect_all_calls(struct __test_metadata *_metadata, struct session *session,
			     const struct kwitness_probe *probe)
{
	const struct kwitness_record *record;
	int nr_failures = 0;

	while ((record = next_record(session)))
		nr_failures += (int)record->slots[0] == -EPERM;
	EXPECT_GE(nr_failures, NR_CALLS - 1);
	EXPECT_EQ(NR_CALLS, counts_of(session, probe->id).delivered);
	EXPECT_EQ(expected_hook(), counts_of(session, probe->id).hook);
	close_session(session);
}

/* On POWER, function_graph undoes a kretprobe that is armed after it. */
static bool cannot_come_first(bool (*start)(void))
{
#ifdef __powerpc__
	return start == start_graph && expected_hook() != KWITNESS_HOOK_WRAPPER;
#else
	return false;
#endif
}

/* Alone, with enough others to be armed together, and through debugfs. */
static void expect_refusal(struct __test_metadata *_metadata)
{
	const char *cause = "function_graph is running";

	EXPECT_END(TOOL("trace", "--time=1ms", FUNCTION " $retval"), 1, cause);
	EXPECT_END(TOOL("trace", "--time=1ms", FUNCTION " $retval", "kwf_leaf $retval",
			"kwf_sleep $retval", "kwf_count $retval"), 1, cause);
	reset_ours();
	EXPECT_EQ(EBUSY, append_to(OURS "probes", "r2048:late " FUNCTION "\n"));
	EXPECT_CONTAINS(slurp(OURS "error_log"), cause);
	call_function();
}

TEST_F(neighbour, in_either_order)
{
	struct kwitness_probe probe;
	struct session session;

	NEEDS_DISPOSABLE();
	SKIP_UNLESS(variant->start(), "this kernel lacks that tracer");
	if (cannot_come_first(variant->start)) {
		expect_refusal(_metadata);
		EXPECT_EQ(NR_CALLS, variant->stop());
	} else {
		session = trace_results(FUNCTION, &probe);
		call_function();
		EXPECT_EQ(NR_CALLS, variant->stop());
		expect_all_calls(_metadata, &session, &probe);
	}

	session = trace_results(FUNCTION, &probe);
	ASSERT_TRUE(variant->start());
	call_function();
	expect_all_calls(_metadata, &session, &probe);
	EXPECT_EQ(NR_CALLS, variant->stop());
}

TEST_F(neighbour, no_caller_goes_missing_from_a_stack)
{
	struct run *run;
	const char *names;

	NEEDS_DISPOSABLE();
	SKIP_UNLESS(variant->start(), "this kernel lacks that tracer");
	run = START_TRACE("--kstack", text("-p%d", getpid()), "pid_vnr%entry $pid");
	setsid();
	names = stack_names(item(lines_of(stop_trace(run), "hit", NULL), 0), "/kstack");
	variant->stop();
	EXPECT_MATCH(names,
		     " pid_vnr " FUNCTION "( .*)? ([a-z0-9_]*_)?(sys_setsid|<unavailable>).*");
}

/* It is not selected, and counts its calls in @nr_calls. */
static pid_t start_bystander(long *nr_calls)
{
	pid_t bystander = fork();

	if (bystander)
		return bystander;
	for (;;) {
		call_function();
		__atomic_add_fetch(nr_calls, NR_CALLS, __ATOMIC_RELAXED);
	}
}

TEST_F(neighbour, coming_and_going_under_load)
{
	long *nr_calls = mmap(NULL, sizeof(*nr_calls), PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kwitness_probe probe;
	struct session session;
	pid_t bystander;
	int status;

	NEEDS_DISPOSABLE();
	SKIP_UNLESS(variant->start(), "this kernel lacks that tracer");
	variant->stop();
	bystander = start_bystander(nr_calls);
	for (int order = 0; order < 4; order++) {
		bool comes_first = order & 1 && !cannot_come_first(variant->start);
		bool goes_first = order & 2;

		if (comes_first)
			ASSERT_TRUE(variant->start());
		session = trace_results(FUNCTION, &probe);
		if (!comes_first)
			ASSERT_TRUE(variant->start());
		for (long before = *nr_calls;
		     __atomic_load_n(nr_calls, __ATOMIC_RELAXED) == before;)
			usleep(1000);
		if (goes_first)
			variant->stop();
		call_function();
		expect_all_calls(_metadata, &session, &probe);
		if (!goes_first)
			variant->stop();
	}
	kill(bystander, SIGKILL);
	waitpid(bystander, &status, 0);
	EXPECT_TRUE(WIFSIGNALED(status));
}

TEST(a_system_call_that_bpf_answers)
{
	const struct kwitness_record *record;
	struct kwitness_counts counts;
	struct kwitness_probe probe;
	struct session session;
	bool is_bypassed;
	int link;

	NEEDS_DISPOSABLE();
	SKIP_UNLESS(exists("/sys/kernel/debug/error_injection"), "errors cannot be injected");
	session = trace_results(SYSTEM_CALL, &probe);
	getpgid(0);
	ASSERT_NE(NULL, next_record(&session));
	link = attach_bpf(SYSTEM_CALL, BPF_MODIFY_RETURN, -EBADSLT);
	ASSERT_LE(0, link);
	EXPECT_ERRNO(EBADSLT, getpgid(0));
	close(link);
	stop_session(&session);

	counts = counts_of(&session, probe.id);
	record = next_record(&session);
	EXPECT_EQ(expected_hook(), counts.hook);
	EXPECT_EQ(2, counts.hits);
	/* Only x86 hooks the return instead, once BPF shares the site. */
	is_bypassed = counts.hook == KWITNESS_HOOK_WRAPPER && module_info().machine != EM_X86_64;
	EXPECT_EQ(is_bypassed, counts.lost[KWITNESS_LOSS_UNFINISHED]);
	EXPECT_EQ(is_bypassed ? 0 : -EBADSLT, record ? (int)record->slots[0] : 0);
	close_session(&session);
	await_unloading("kwitness");
	EXPECT_EQ(0, load_module("kwitness"));
}

/* That many are armed together, by another route than a single one. */
TEST(kretprobes_stay_out_of_the_handler_of_another_kprobe)
{
	const char *const *function = WORDS("kwf_void", "kwf_sleep", "kwf_count", "kwf_unpatched");
	struct session session = open_session();
	struct kwitness_probe probe;

	for (; *function; function++) {
		probe = probe_on(*function);
		probe.request.flags = 0;
		ASSERT_EQ(0, SEND(session.device, ADD, &probe));
	}
	start_session(&session);
	ASSERT_EQ(0, run_scenario("in_kprobe", 0, 0));
	EXPECT_EQ(1, counts_of(&session, probe.id).delivered);
	EXPECT_EQ(1, counts_of(&session, probe.id).missed);
}

TEST(the_module_refuses_its_own_functions)
{
	EXPECT_END(TOOL("trace", "--time=1ms", "module:kwitness:*"), 2, "none of the");
}

TEST_HARNESS_MAIN
