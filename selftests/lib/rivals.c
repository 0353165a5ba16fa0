// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/base.h"
#include "lib/campaign.h"
#include "lib/chores.h"
#include "lib/files.h"
#include "lib/machine.h"
#include "lib/rings.h"
#include "lib/rivals.h"
#include "lib/tool.h"

#ifdef __x86_64__
#define SECOND_ARGUMENT 4
#else
#define SECOND_ARGUMENT (ARGUMENT_REGISTER + 1)
#endif

long __attribute__((noinline)) shared_user_function(long unused, long value)
{
	asm volatile("" : "+r"(value));
	return value;
}

static struct kwitness_probe with_values(struct kwitness_probe probe)
{
	static const struct kwitness_op argument = OP(REG, .dst = 0, .imm = SECOND_ARGUMENT);
	static const struct kwitness_op result = OP(REG, .dst = 1, .imm = RESULT_REGISTER);

	probe.entry_ops = (uintptr_t)&argument;
	probe.return_ops = (uintptr_t)&result;
	probe.nr_entry_ops = 1;
	probe.nr_return_ops = 1;
	probe.nr_slots = 2;
	probe.max_calls = 64;
	return probe;
}

static struct kwitness_probe call_of(const char *function, bool may_wrap)
{
	return (struct kwitness_probe) {
		.request.flags = may_wrap ? KWITNESS_PROBE_ONLY_REGISTERS : 0,
		.kind = KWITNESS_PROBE_KERNEL_CALL,
		.symbol = (uintptr_t)function,
		.max_calls = 64,
	};
}

struct kwitness_probe shared_kernel_call(bool may_wrap)
{
	return with_values(call_of(SHARED_FUNCTION, may_wrap));
}

static const char *own_name(void)
{
	return strrchr(realpath("/proc/self/exe", NULL), '/') + 1;
}

static uint64_t user_offset(void)
{
	static uint64_t offset;

	if (!offset)
		offset = entry_offset(own_name(), "shared_user_function");
	return offset;
}

struct kwitness_probe shared_user_call(void)
{
	return with_values((struct kwitness_probe) {
		.request.flags = KWITNESS_PROBE_OTHER_EXITS,
		.kind = KWITNESS_PROBE_USER_CALL,
		.file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC),
		.offset = user_offset(),
	});
}

static void dawdle(size_t most_ms)
{
	usleep(draw(1000 * most_ms));
}

static struct kwitness_probe any_probe(void)
{
	static const char *const functions[] = {
		"kwfixture:kwf_count", "kwfixture:kwf_recurse", "kwfixture:kwf_in_context",
		"hrtimer_nanosleep", "vfs_write",
	};
	static const char *const tracepoints[] = { "kwf_passing", "sched_switch", "sys_enter" };

	switch (draw(7)) {
	case 0:
	case 1:
		return shared_kernel_call(draw(2));
	case 2:
		return shared_user_call();
	case 3:
		return (struct kwitness_probe) {
			.kind = KWITNESS_PROBE_KERNEL_POINT,
			.symbol = (uintptr_t)(draw(2) ? SHARED_FUNCTION : functions[0]),
		};
	case 4:
		return (struct kwitness_probe) {
			.kind = KWITNESS_PROBE_TRACEPOINT,
			.symbol = (uintptr_t)ONE_OF(tracepoints),
		};
	default:
		return call_of(ONE_OF(functions), draw(2));
	}
}

/* Returns whether it was added. The fixture may be away. */
static bool add_any_probe(const struct session *session)
{
	struct kwitness_probe probe = any_probe();
	const char *name = (const char *)(uintptr_t)probe.symbol ?: "a program";
	int err = SEND(session->device, ADD, &probe);

	if (err && (err != ENOENT || !strstr(name, "kwf_")))
		give_up("%s is refused for reason %u: %s", name, probe.request.reason,
			strerror(err));
	return !err;
}

static uint64_t records_of[16];

static void count_record(const struct kwitness_record *record)
{
	if (record->probe >= ARRAY_SIZE(records_of))
		give_up("a rival has a record of probe %u", record->probe);
	/* Others seek from the end of a file too. */
	if (record->nr_slots && !strcmp(record->comm, CALLER_NAME) &&
	    record->slots[0] != record->slots[1])
		give_up("a rival's probe %u has %ju = %ju", record->probe,
			(uintmax_t)record->slots[0], (uintmax_t)record->slots[1]);
	records_of[record->probe]++;
}

static void hold_session(pid_t traced)
{
	struct session session = open_wide_session(64 << 10);
	uint32_t count = 0;

	if (draw(3))
		select_process(&session, traced);
	for (size_t left = draw(8); left; left--)
		count += add_any_probe(&session);
	start_session(&session);
	for (size_t left = 1 + draw(3); left; left--) {
		count += add_any_probe(&session);
		dawdle(50);
		drain_rings(&session, count_record);
	}
	if (!draw(3))
		return;
	stop_session(&session);
	drain_rings(&session, count_record);
	for (uint32_t id = 1; id <= count; id++) {
		struct kwitness_counts counts = counts_of(&session, id);

		/* This is what no other counter has taken, so a slip in any of them shows here. */
		if (counts.delivered != records_of[id] ||
		    counts.lost[KWITNESS_LOSS_UNFINISHED] > (counts.hook == KWITNESS_HOOK_KPROBE ||
			counts.hook == KWITNESS_HOOK_TRACEPOINT ? 0 : 32))
			give_up("hook %u: %ju hits gave %ju of %ju records, %jd unfinished",
				counts.hook, (uintmax_t)counts.hits, records_of[id],
				(uintmax_t)counts.delivered,
				(intmax_t)counts.lost[KWITNESS_LOSS_UNFINISHED]);
	}
}

static void run_session(pid_t traced, bool is_killed)
{
	unsigned int own_seed = draw(1 << 30);
	pid_t child = fork();
	int status;

	if (!child) {
		branch(own_seed);
		hold_session(traced);
		_exit(0);
	}
	if (is_killed) {
		dawdle(1500);
		kill(child, SIGKILL);
	}
	if (waitpid(child, &status, 0) != child || (status && !(is_killed && status == SIGKILL)))
		give_up("a rival's session ended with status %#x", status);
}

static void finish_session(pid_t traced)
{
	run_session(traced, false);
}

static void kill_session(pid_t traced)
{
	run_session(traced, true);
}

static void kill_tool(pid_t traced)
{
	struct run *run = start_tool(WORDS("trace", "--kstack", "--buffer=64K", "-o", "/dev/null",
					   SHARED_FUNCTION " $arg2"), NULL);

	await_output(run, "tracing");
	dawdle(100);
	if (draw(2))
		kill(run->pid, SIGSTOP);
	dawdle(300);
	kill(run->pid, SIGKILL);
	finish_tool(run);
}

/* Its probes are still there when the module is unloaded, but for one that may be wrapped. */
static void use_debugfs(pid_t traced)
{
	const bool may_wrap = one_in(2);

	if (!exists(OURS "probes"))
		return;
	if (replace_in(OURS "probes", text("r%s:call " SHARED_FUNCTION " $arg2 $retval $kstack\n",
					   may_wrap ? "" : "64")))
		give_up("%s", slurp(OURS "error_log"));
	add_probe("r:user %s:%#jx $arg2 $retval", test_file(own_name()), user_offset());
	append_to(OURS "probes", "r64:fixture kwfixture:kwf_count\nt kwf_passing\n");
	for (int i = 0; i < 2; i++) {
		if (replace_in(OURS "pids", draw(2) ? text("%d\n", traced) : "") ||
		    replace_in(OURS "trace", "\n"))
			give_up("cannot change the tasks of debugfs");
		dawdle(100);
	}
	if (!strstr(slurp(OURS "stats"), "hits"))
		give_up("debugfs has no counts");
	if (may_wrap && append_to(OURS "probes", "-:call\n"))
		give_up("%s", slurp(OURS "error_log"));
}

static void reload(const char *module)
{
	int err;

	await_unloading(module);
	dawdle(100);
	err = load_module(module);
	if (err)
		give_up("cannot load %s: %s", module, strerror(err));
	dawdle(500);
}

static void reload_fixture(pid_t traced)
{
	reload("kwfixture");
}

static void use_api(pid_t traced)
{
	int err = load_module("read_latency");

	if (err)
		give_up("cannot load the sample: %s", strerror(err));
	dawdle(200);
	await_unloading("read_latency");
	if (unload_module("kwitness") != EWOULDBLOCK)
		give_up("the module was unloaded under a session");
}

static void replug(pid_t traced)
{
	replug_cpu();
	dawdle(1500);
}

void (*const rivals[])(pid_t traced) = {
	finish_session, finish_session, kill_session, kill_tool, use_debugfs, reload_fixture,
	use_api, replug,
};

const size_t nr_rivals = ARRAY_SIZE(rivals);
