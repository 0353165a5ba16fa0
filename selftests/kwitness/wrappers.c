// SPDX-License-Identifier: GPL-2.0
/* The wrapper hook: where it is chosen, where it gives way, and how long it holds the module. */
#include <sys/syscall.h>

#include "lib/test.h"

#define NEEDS_WRAPPERS() SKIP_UNLESS(has_wrappers(), "calls are not wrapped on this kernel")

/* A live session with one call probe. */
static struct session wrap(struct kwitness_probe *probe)
{
	struct session session = open_session();

	probe->request.flags = KWITNESS_PROBE_ONLY_REGISTERS;
	if (SEND(session.device, ADD, probe))
		give_up("cannot add a probe: %m");
	start_session(&session);
	if (counts_of(&session, probe->id).hook != KWITNESS_HOOK_WRAPPER)
		give_up("the function is not wrapped");
	return session;
}

TEST(only_a_certain_prototype_in_registers_is_wrapped)
{
	struct trace trace;

	NEEDS_WRAPPERS();
	trace = TRACE("--hook=auto", FIXTURE_DWARF, "kwf_widths", "kwf_many", "kwf_variadic",
		      "kwf_spill", "kwf_void %sp", "kwf_error", WORKLOAD("values"));
	EXPECT_STREQ("wrapper", hook_of(trace, "kwf_widths"));
	EXPECT_STREQ("wrapper", hook_of(trace, "kwf_error"));
	EXPECT_STREQ("kretprobe", hook_of(trace, "kwf_many"));
	EXPECT_STREQ("kretprobe", hook_of(trace, "kwf_spill"));
	EXPECT_STREQ("kretprobe", hook_of(trace, "kwf_variadic"));
	EXPECT_STREQ("kretprobe", hook_of(trace, "kwf_void"));
	EXPECT_JSON(only_call(trace, "kwf_variadic"), "{'retval':-10}");
}

TEST(system_calls_are_wrapped)
{
	struct trace trace;

	NEEDS_WRAPPERS();
	trace = TRACE("--hook=auto", "syscall:openat", WORKLOAD("read", "/proc/version"));
	EXPECT_STREQ("wrapper", hook_of(trace, "openat"));
	EXPECT_CONTAINS(calls_of(trace, "openat", "/values/filename"), "/proc/version");
}

TEST(a_patched_function_stays_patched_and_is_traced)
{
	struct kwitness_probe patched = probe_on("kwf_patched"), other = probe_on("kwf_unpatched");
	struct session session;

	NEEDS_WRAPPERS();
	session = open_session();
	patched.request.flags = other.request.flags = KWITNESS_PROBE_ONLY_REGISTERS;
	ASSERT_EQ(0, SEND(session.device, ADD, &patched));
	ASSERT_EQ(0, SEND(session.device, ADD, &other));
	ASSERT_EQ(0, run_scenario("patch", 1, 0));
	start_session(&session);
	EXPECT_EQ(1, run_scenario("patched", 0, 0));
	EXPECT_EQ(0, run_scenario("patch", 0, 0));

#ifndef __x86_64__
	EXPECT_EQ(KWITNESS_HOOK_KRETPROBE, counts_of(&session, patched.id).hook);
#endif
	EXPECT_EQ(KWITNESS_HOOK_WRAPPER, counts_of(&session, other.id).hook);
	EXPECT_EQ(1, counts_of(&session, patched.id).delivered);
	EXPECT_EQ(1, counts_of(&session, other.id).delivered);
}

#ifdef __x86_64__
TEST(a_wrapped_function_can_be_patched)
{
	struct kwitness_probe probe = probe_on("kwf_patched");
	struct session session;

	NEEDS_WRAPPERS();
	session = wrap(&probe);
	ASSERT_EQ(0, run_scenario("patch", 1, 0));
	EXPECT_EQ(1, run_scenario("patched", 0, 0));
	EXPECT_EQ(0, run_scenario("patch", 0, 0));
	EXPECT_EQ(0, run_scenario("patched", 0, 0));
	EXPECT_EQ(2, counts_of(&session, probe.id).delivered);
}
#endif

TEST(a_short_stack_is_not_made_shorter)
{
	struct kwitness_probe probe = probe_on("kwf_plunge");
	struct kwitness_counts counts;
	struct session session;
	long calls;

	NEEDS_WRAPPERS();
	session = wrap(&probe);
	calls = run_scenario("plunge", 0, 0);
	counts = counts_of(&session, probe.id);
	EXPECT_GT(counts.delivered, 0);
	EXPECT_GT(counts.lost[KWITNESS_LOSS_TOO_DEEP], 0);
	EXPECT_EQ(calls, counts.delivered + counts.lost[KWITNESS_LOSS_TOO_DEEP]);
}

FIXTURE(site) { };

/* On x86 the calls of a shared site have their returns hooked instead. */
FIXTURE_VARIANT(site) {
	bool is_shared;
};

FIXTURE_VARIANT_ADD(site, alone) { false };
FIXTURE_VARIANT_ADD(site, shared) { true };

#define KPROBE_EVENTS "/sys/kernel/tracing/kprobe_events"
#define KPROBE_SWITCH "/sys/kernel/tracing/events/kwtest/enable"

FIXTURE_SETUP(site)
{
	NEEDS_WRAPPERS();
	if (!variant->is_shared)
		return;
	NEEDS_DISPOSABLE();
	shell("for f in do_group_exit kwf_sleep kwf_recurse kwf_callee; do "
	      "echo p:kwtest/$f $f; done >>" KPROBE_EVENTS "; echo 1 >" KPROBE_SWITCH);
}

FIXTURE_TEARDOWN(site)
{
	if (exists(KPROBE_SWITCH))
		shell("echo 0 >" KPROBE_SWITCH "; : >" KPROBE_EVENTS);
}

static const char *without_times(struct trace trace)
{
	json_object *calls = lines_of(trace, "call", NULL);
	const char *all = "";

	for (size_t i = 0; i < length_of(calls); i++) {
		json_object *call = item(calls, i);

		for (const char *const *key = WORDS("time_ns", "duration_ns", "cpu", "pid", "tid");
		     *key; key++)
			json_object_object_del(call, *key);
		all = text("%s%s\n", all, json_object_to_json_string(call));
	}
	return all;
}

static struct trace trace_nesting(const char *hook)
{
	return TRACE(hook, FIXTURE_DWARF, "--kstack", "kwf_recurse", "kwf_callee",
		     "kwf_tail_caller", "run_nesting request->scenario", WORKLOAD("nesting"));
}

TEST_F(site, both_hooks_give_the_same_values_and_stacks)
{
	struct trace wrapped, probed;

	wrapped = trace_nesting("--hook=auto");
	probed = trace_nesting("--hook=kprobe");
	EXPECT_STREQ("wrapper", hook_of(wrapped, "kwf_recurse"));
	EXPECT_STREQ("kretprobe", hook_of(probed, "kwf_recurse"));
	EXPECT_EQ(8, length_of(lines_of(wrapped, "call", NULL)));
	EXPECT_STREQ(without_times(probed), without_times(wrapped));
}

TEST_F(site, a_task_that_dies_inside_holds_nothing)
{
	struct kwitness_probe probe = {
		.kind = KWITNESS_PROBE_KERNEL_CALL, .symbol = (uintptr_t)"do_group_exit",
	};
	struct session session;

	session = wrap(&probe);
	for (int i = 0; i < 3; i++) {
		if (!fork())
			syscall(SYS_exit_group, 0);
		wait(NULL);
	}
	/* A parent may be told before its child has announced the exit. */
	while (counts_of(&session, probe.id).lost[KWITNESS_LOSS_ABANDONED] < 3)
		usleep(10000);
	EXPECT_EQ(3, counts_of(&session, probe.id).hits);
	close_session(&session);
	EXPECT_EQ(0, module_info().lingering_calls);
}

TEST_F(site, a_sleeper_holds_the_module_until_it_wakes)
{
	struct kwitness_probe probe = probe_on("kwf_sleep");
	struct session session;
	int go[2], status;
	pid_t sleeper;

	/* It is forked first, so that it does not share the session. */
	ASSERT_EQ(0, pipe(go));
	sleeper = fork();
	if (!sleeper)
		_exit(read(go[0], &status, 1) != 1 || run_scenario("sleep", 5, 0) != 15);
	session = wrap(&probe);
	ASSERT_EQ(0, SEND(session.device, SELECT, &(struct kwitness_select) { .pid = sleeper }));
	ASSERT_EQ(1, write(go[1], "", 1));
	await_sleepers(1);
	close_session(&session);

	EXPECT_EQ(EWOULDBLOCK, unload_module("kwitness"));
	EXPECT_CONTAINS(TOOL("check")->out, "rmmod must wait for 1 call to return", "kwf_sleep");
	run_scenario("wake", 0, 0);
	waitpid(sleeper, &status, 0);
	EXPECT_EQ(0, status);
	await_unloading("kwitness");
	EXPECT_EQ(0, load_module("kwitness"));
}

TEST_HARNESS_MAIN
