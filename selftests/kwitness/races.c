// SPDX-License-Identifier: GPL-2.0
/* One session counts every call, while rivals attach, die, unload modules and unplug a CPU. */
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "lib/test.h"

#include "fixture/request.h"
#include "lib/campaign.h"
#include "lib/leftovers.h"
#include "lib/rings.h"
#include "lib/rivals.h"

#define CALLERS 2
#define LONG_FORM_SECONDS 600

enum { KERNEL_PROBE = 1, USER_PROBE };

/* Shared with the callers. */
static struct board {
	enum { WAIT, CALL, END } order;
	unsigned int waiting;
	uint64_t calls;
} *board;

static uint64_t records_of[USER_PROBE + 1];

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_SEQ_CST)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_SEQ_CST)
#define ADD_TO(variable, value) __atomic_add_fetch(&(variable), value, __ATOMIC_SEQ_CST)

static pid_t start_child(void)
{
	pid_t child = fork();

	if (!child)
		prctl(PR_SET_PDEATHSIG, SIGKILL);
	return child;
}

static void call_fixture(void)
{
	static const char *const scenarios[] = { "count", "nesting", "events" };
	struct fixture_request request = { .number = 20 };
	int device = open(FIXTURE_DEVICE, O_RDWR);

	if (device < 0)
		return;
	snprintf(request.scenario, sizeof(request.scenario), "%s", ONE_OF(scenarios));
	if (ioctl(device, FIXTURE_RUN, &request) < 0)
		give_up("the fixture's %s failed: %m", request.scenario);
	close(device);
}

/* See docs/testing.md: QEMU may run a breakpoint that is no longer in memory. */
static void on_trap(int number, siginfo_t *info, void *context)
{
#ifdef __powerpc64__
	const uint32_t trap = 0x7fe00008;

	if (info->si_code == TRAP_BRKPT && *(const uint32_t *)info->si_addr != trap) {
		remark("a caller trapped at %p, where there is no breakpoint", info->si_addr);
		usleep(1000);
		return;
	}
#endif
	give_up("a caller trapped at %p, with code %d", info->si_addr, info->si_code);
}

static void call_on_order(void)
{
	const struct sigaction action = { .sa_sigaction = on_trap, .sa_flags = SA_SIGINFO };
	int file = memfd_create("races", 0);

	prctl(PR_SET_NAME, CALLER_NAME);
	sigaction(SIGTRAP, &action, NULL);
	while (LOAD(board->order) != END) {
		if (LOAD(board->order) == WAIT) {
			ADD_TO(board->waiting, 1);
			while (LOAD(board->order) == WAIT)
				usleep(10000);
			ADD_TO(board->waiting, -1);
		}
		for (int i = 0; i < 10; i++) {
			long value = (long)ADD_TO(board->calls, 1);

			if (lseek(file, value, SEEK_SET) != value ||
			    shared_user_function(0, value) != value)
				give_up("tracing changed a result");
		}
		call_fixture();
		usleep(draw(4000));
	}
	_exit(0);
}

static pid_t start_callers(void)
{
	pid_t first = start_child(), second;
	int status = 0;

	if (first)
		return first;
	/* After the selection, which takes in later children. */
	raise(SIGSTOP);
	second = start_child();
	if (second && !start_child())
		call_on_order();
	if (!second)
		call_on_order();
	while (!status && wait(&status) > 0)
		continue;
	if (status)
		give_up("a caller ended with status %#x", status);
	_exit(0);
}

static void give_order(int order)
{
	STORE(board->order, order);
	while (LOAD(board->waiting) != (order == WAIT ? CALLERS : 0))
		usleep(10000);
}

static void check_record(const struct kwitness_record *record)
{
	if (record->probe > USER_PROBE || record->slots[0] != record->slots[1] ||
	    !record->slots[0] || record->slots[0] > LOAD(board->calls))
		give_up("probe %u has %ju = %ju", record->probe, (uintmax_t)record->slots[0],
			(uintmax_t)record->slots[1]);
	records_of[record->probe]++;
}

static void start_rival(size_t which, unsigned int round, pid_t callers, int device)
{
	if (start_child())
		return;
	close(device);
	branch(round << 8 | which);
	for (int left = is_long_form() ? 6 : 1; left; left--)
		rivals[which](callers);
	_exit(0);
}

static void outlast_rivals(const struct session *session, unsigned int round, pid_t callers)
{
	int status;

	for (size_t i = 0; i < nr_rivals; i++)
		start_rival(i, round, callers, session->device);
	for (size_t left = nr_rivals; left;) {
		pid_t ended = waitpid(-1, &status, WNOHANG);

		if (ended && (status || ended == callers))
			give_up("process %d ended with status %#x", ended, status);
		left -= ended > 0;
		drain_rings(session, check_record);
		/* Now and then the reader stops for long enough to lose records. */
		usleep(draw(50) ? 20000 : 2000000);
	}
}

static void expect_exact_counts(struct __test_metadata *_metadata, const struct session *session)
{
	drain_rings(session, check_record);
	for (uint32_t id = KERNEL_PROBE; id <= USER_PROBE; id++) {
		struct kwitness_counts counts = counts_of(session, id);

		EXPECT_EQ(board->calls, counts.hits);
		EXPECT_EQ(records_of[id], counts.delivered);
		EXPECT_EQ(counts.hits, counts.delivered + total_lost(&counts));
		EXPECT_EQ(total_lost(&counts), counts.lost[KWITNESS_LOSS_BUFFER_FULL]);
		records_of[id] = 0;
	}
}

/* Returns how many calls were counted. */
static uint64_t run_round(struct __test_metadata *_metadata, unsigned int round)
{
	struct kwitness_probe in_kernel = shared_kernel_call(round % 2), in_user;
	struct session session;
	uint64_t calls;
	pid_t callers;
	int status;

	*board = (struct board) {};
	callers = start_callers();
	waitpid(callers, &status, WUNTRACED);
	session = open_wide_session(64 << 10);
	select_process(&session, callers);
	in_user = shared_user_call();
	if (SEND(session.device, ADD, &in_kernel) || SEND(session.device, ADD, &in_user))
		give_up("cannot add the probes: %m");
	close(in_user.file);
	start_session(&session);
	kill(callers, SIGCONT);
	give_order(WAIT);

	give_order(CALL);
	outlast_rivals(&session, round, callers);
	give_order(WAIT);
	expect_exact_counts(_metadata, &session);
	calls = board->calls;

	give_order(CALL);
	close_wide_session(&session);
	await_unloading("kwitness");
	give_order(END);
	EXPECT_EQ(callers, waitpid(callers, &status, 0));
	EXPECT_EQ(0, status);
	return calls;
}

TEST(counts_are_exact_and_nothing_is_left)
{
	uint64_t began = now_ns(), calls = 0, seconds;
	const char *hooked, *orphans;
	unsigned int round = 0;

	NEEDS_DISPOSABLE();
	board = mmap(NULL, sizeof(*board), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	await_unloading("kwitness");
	hooked = hooked_functions();
	orphans = orphaned_memory();
	do {
		ASSERT_EQ(0, load_module("kwitness"));
		calls += run_round(_metadata, ++round);
		EXPECT_STREQ(hooked, hooked_functions());
		seconds = (now_ns() - began) / 1000000000;
	} while (is_long_form() && seconds < LONG_FORM_SECONDS);
	/* What was freed through RCU. */
	write_text("/proc/sys/vm/drop_caches", "2");
	sleep(1);
	EXPECT_LE(strlen(orphaned_memory()), strlen(orphans))
		TH_LOG("%s", orphaned_memory());
	/* Loaded while ftrace was in use, it has left its freed init code in kallsyms. */
	EXPECT_EQ(0, unload_module("kwfixture") ?: load_module("kwfixture"));
	EXPECT_EQ(0, load_module("kwitness"));
	remark("%u rounds in %ju s, with %ju calls of each function", round, seconds, calls);
}

TEST_HARNESS_MAIN
