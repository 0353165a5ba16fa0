// SPDX-License-Identifier: GPL-2.0
/* Other tracers on the same function, whichever comes first: each sees every call. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "lib/test.h"

#define TRACING "/sys/kernel/tracing"
#define INSTANCE TRACING "/instances/kwtest"
#define NR_CALLS 50
/* Nothing else here calls it, and every kernel has it. */
#define FUNCTION "ksys_setsid"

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
	      "mkdir " INSTANCE "; echo 1 >" INSTANCE "/events/kwtest/enable");
	return true;
}

static long stop_kprobes(void)
{
	return strtol(shell("grep -c ' out: ' " INSTANCE "/trace || :; rmdir " INSTANCE "; "
			    "echo -:kwtest/ >>" TRACING "/kprobe_events"), NULL, 10);
}

static bool start_graph(void)
{
	if (!strstr(slurp(TRACING "/available_tracers"), "function_graph"))
		return false;
	shell("cd " TRACING "; echo " FUNCTION " >set_ftrace_filter; "
	      "echo function_graph >current_tracer");
	return true;
}

static long stop_graph(void)
{
	return strtol(shell("cd " TRACING "; grep -cE '" FUNCTION "\\(\\);|}' trace || :; "
			    "echo nop >current_tracer; echo >set_ftrace_filter"), NULL, 10);
}

static int counter, fexit;

static bool start_fexit(void)
{
	int id = libbpf_find_vmlinux_btf_id(FUNCTION, BPF_TRACE_FEXIT);

	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = BPF_TRACE_FEXIT,
		    .attach_btf_id = id);

	counter = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(int), sizeof(long), 1, NULL);
	const struct bpf_insn count[] = {
		{ BPF_LD | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_VALUE, .imm = counter }, {},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, .imm = 1 },
		{ BPF_STX | BPF_DW | BPF_ATOMIC, BPF_REG_1, BPF_REG_0, .imm = BPF_ADD },
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, .imm = 0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int program = bpf_prog_load(BPF_PROG_TYPE_TRACING, NULL, "GPL", count, ARRAY_SIZE(count),
				    &options);

	fexit = bpf_raw_tracepoint_open(NULL, program);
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

static struct session start_kwitness(struct kwitness_probe *probe)
{
	static const struct kwitness_op result = {
		.code = KWITNESS_OP_REG, .imm = RESULT_REGISTER,
	};
	struct session session = open_session();

	*probe = probe_on("");
	probe->symbol = (uintptr_t)FUNCTION;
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

TEST_F(neighbour, in_either_order)
{
	struct kwitness_probe probe;
	struct session session;

	NEEDS_DISPOSABLE();
#ifdef __powerpc__
	SKIP_UNLESS(variant->start != start_graph || expected_hook() == KWITNESS_HOOK_WRAPPER,
		    "this kernel's kretprobes and function_graph do not work together");
#endif
	SKIP_UNLESS(variant->start(), "this kernel lacks that tracer");
	session = start_kwitness(&probe);
	call_function();
	EXPECT_EQ(NR_CALLS, variant->stop());
	expect_all_calls(_metadata, &session, &probe);

	session = start_kwitness(&probe);
	ASSERT_TRUE(variant->start());
	call_function();
	expect_all_calls(_metadata, &session, &probe);
	EXPECT_EQ(NR_CALLS, variant->stop());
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
