// SPDX-License-Identifier: GPL-2.0
/*
 * Each allocation of an attach fails in turn. It must then be refused for that reason, or trace
 * all the same; and the next try must work. The guest looks for leaks when it ends.
 */
#include <sys/ioctl.h>

#include "lib/files.h"
#include "lib/test.h"

#define FAULTS "/sys/kernel/debug/"
#define API_TRACER "/sys/module/kwattach/parameters/tracer"
#define VALUE 41

long own_function(long n);

long __attribute__((noinline)) own_function(long n)
{
	asm volatile("" : "+r"(n));
	return n + 1;
}

static void call_everything(void)
{
	long (*volatile function)(long) = own_function;

	if (function(VALUE) != VALUE + 1 || run_scenario("count", 1, VALUE) ||
	    run_scenario("events", 0, 0))
		give_up("tracing changed a result");
}

struct way {
	/* Only attach() meets the failure. It returns 0 or an errno. */
	void (*prepare)(const struct way *way);
	int (*attach)(const struct way *way);
	/* Calls what was attached to, and says if that was seen. */
	bool (*traces)(const struct way *way);
	void (*detach)(void);

	const char *words;
	__u32 kind, flags, nr_probes;
	bool is_live, has_stack;
};

/* The device: a session, and probes in it. */

static struct session session;
static struct kwitness_probe probes[4];
static __u32 nr_added;

static int send_checked(int err, const struct kwitness_request *request)
{
	if (err == ENOMEM && request->reason != KWITNESS_REASON_MEMORY)
		give_up("a lack of memory was given the reason %u", request->reason);
	return err;
}

#define TRY(command, argument) \
	send_checked(SEND(session.device, command, argument), &(argument)->request)

static void prepare_probes(const struct way *way)
{
	static const char *const functions[] = { "kwf_count", "kwf_void", "kwf_sleep", "kwf_leaf" };
	static const struct kwitness_op ops[] = {
		OP(REG, .imm = ARGUMENT_REGISTER), OP(USER_STACK, .dst = 1, .size = 64),
	};
	bool is_user = way->kind == KWITNESS_PROBE_USER_CALL ||
		       way->kind == KWITNESS_PROBE_USER_POINT;

	for (__u32 i = 0; i < way->nr_probes; i++) {
		probes[i] = (struct kwitness_probe) {
			.request.flags = way->flags,
			.kind = way->kind,
			.symbol = is_user ? 0 : (uintptr_t)(way->words ?: functions[i]),
			.entry_ops = (uintptr_t)ops,
			.nr_entry_ops = 1 + way->has_stack,
			.nr_slots = 1 + way->has_stack,
			.file = is_user ? open("/proc/self/exe", O_RDONLY) : 0,
			.offset = is_user ? entry_offset("no_memory", "own_function") : 0,
		};
		if (way->kind == KWITNESS_PROBE_KERNEL_CALL ||
		    way->kind == KWITNESS_PROBE_USER_CALL)
			probes[i].max_calls = 2;
	}
	nr_added = 0;
	session = open_session();
	if (way->is_live)
		start_session(&session);
}

static int add_probes(const struct way *way)
{
	struct kwitness_start start = {};

	for (; nr_added < way->nr_probes; nr_added++) {
		struct kwitness_probe probe = probes[nr_added];
		int err = TRY(ADD, &probe);

		if (err)
			return err;
	}
	return way->is_live ? 0 : TRY(START, &start);
}

static bool session_traces(const struct way *way)
{
	const struct kwitness_record *record;

	call_everything();
	do
		record = next_record(&session);
	while (record && record->type == KWITNESS_RECORD_USER_STACK);
	return record && counts_of(&session, 1).delivered == 1 &&
	       (way->kind == KWITNESS_PROBE_TRACEPOINT || record->slots[0] == VALUE);
}

static void end_session(void)
{
	if (probes[0].file)
		close(probes[0].file);
	close_session(&session);
}

#define DEVICE(probe_kind, ...) {							\
	{ prepare_probes, add_probes, session_traces, end_session,			\
	  .kind = KWITNESS_PROBE_##probe_kind, .nr_probes = 1, __VA_ARGS__ } }
#define DEVICE_MANY(...) {								\
	{ prepare_probes, add_probes, session_traces, end_session,			\
	  .kind = KWITNESS_PROBE_KERNEL_CALL, .nr_probes = ARRAY_SIZE(probes), __VA_ARGS__ } }

/* The device: all that comes before a probe. */

static void prepare_nothing(const struct way *way)
{
	session = (struct session) { .device = -1 };
}

static int set_up(const struct way *way)
{
	struct kwitness_setup setup = { .ring_size = 64 << 10, .tally_size = 64 << 10 };
	struct kwitness_select select = { .pid = getpid() };
	int err;

	if (session.device < 0)
		session.device = open(KWITNESS_DEVICE, O_RDWR);
	if (session.device < 0)
		return errno;
	if (!session.setup.map_size) {
		err = TRY(SETUP, &setup);
		if (err)
			return err;
		session.setup = setup;
	}
	return TRY(SELECT, &select);
}

static bool can_start(const struct way *way)
{
	struct kwitness_start start = {};

	return !SEND(session.device, START, &start);
}

static void close_device(void)
{
	close(session.device);
}

/* debugfs and the API: one write. */

static int file = -1;
static const char *line;

static int write_line(const struct way *way)
{
	return write(file, line, strlen(line)) < 0 ? errno : 0;
}

static void prepare_line(const struct way *way)
{
	const char *place = text("%s:%#jx", test_file("no_memory"),
				 (uintmax_t)entry_offset("no_memory", "own_function"));

	reset_ours();
	line = text(way->words, place);
	file = open(OURS "probes", O_WRONLY | O_APPEND);
}

static bool debugfs_traces(const struct way *way)
{
	call_everything();
	return !strcmp(our_values("it"), "n=41\n");
}

static void end_line(void)
{
	close(file);
	reset_ours();
}

#define DEBUGFS(text) { { prepare_line, write_line, debugfs_traces, end_line, text "\n" } }

static void prepare_client(const struct way *way)
{
	if (!exists(API_TRACER) && load_module("kwattach"))
		give_up("cannot load the client");
	line = way->words;
	file = open(API_TRACER, O_WRONLY);
}

static bool client_traces(const struct way *way)
{
	call_everything();
	return !strcmp(slurp(API_TRACER), "1\n");
}

static void end_client(void)
{
	close(file);
	write_text(API_TRACER, "none");
}

#define API(kind) { { prepare_client, write_line, client_traces, end_client, kind } }

FIXTURE(attach) {
	int countdown;
};

FIXTURE_VARIANT(attach) {
	struct way way;
};

FIXTURE_VARIANT_ADD(attach, session) { { prepare_nothing, set_up, can_start, close_device } };
FIXTURE_VARIANT_ADD(attach, wrapper) DEVICE(KERNEL_CALL, .flags = KWITNESS_PROBE_ONLY_REGISTERS);
FIXTURE_VARIANT_ADD(attach, late_wrapper)
	DEVICE(KERNEL_CALL, .flags = KWITNESS_PROBE_ONLY_REGISTERS, .is_live = true);
FIXTURE_VARIANT_ADD(attach, kretprobe) DEVICE(KERNEL_CALL);
FIXTURE_VARIANT_ADD(attach, relayed_kretprobes) DEVICE_MANY();
FIXTURE_VARIANT_ADD(attach, point) DEVICE(KERNEL_POINT, .is_live = true);
FIXTURE_VARIANT_ADD(attach, tracepoint) DEVICE(TRACEPOINT, .words = "kwf_many");
FIXTURE_VARIANT_ADD(attach, user_call) DEVICE(USER_CALL, .flags = KWITNESS_PROBE_OTHER_EXITS);
FIXTURE_VARIANT_ADD(attach, user_point_with_stack) DEVICE(USER_POINT, .has_stack = true);
FIXTURE_VARIANT_ADD(attach, debugfs_point) DEBUGFS("p:it kwf_count n=$arg1:u8");
FIXTURE_VARIANT_ADD(attach, debugfs_call) DEBUGFS("r2:it kwf_count n=$arg1:u8");
FIXTURE_VARIANT_ADD(attach, debugfs_tracepoint) DEBUGFS("t:it kwf_many n=\\41:u8");
FIXTURE_VARIANT_ADD(attach, debugfs_user_point) DEBUGFS("p:it %s n=$arg1:u8");
FIXTURE_VARIANT_ADD(attach, debugfs_user_call) DEBUGFS("r2:it %s n=$arg1:u8");
FIXTURE_VARIANT_ADD(attach, api_point) API("point");
FIXTURE_VARIANT_ADD(attach, api_call) API("call");
FIXTURE_VARIANT_ADD(attach, api_tracepoint) API("tracepoint");

FIXTURE_SETUP(attach)
{
	SKIP_UNLESS(exists(FAULTS "failslab") && exists(FAULTS "fail_page_alloc") &&
		    exists(FAULTS "fail_usercopy"), "this kernel has no fault injection");
	NEEDS_DISPOSABLE();
	shell("cd " FAULTS "; echo N | tee fail*/ignore-gfp-*; "
	      "echo 0 | tee fail*/verbose fail_page_alloc/min-order");
	self->countdown = open("/proc/thread-self/fail-nth", O_RDWR);
	ASSERT_GE(self->countdown, 0);
}

FIXTURE_TEARDOWN(attach)
{
	unload_module("kwattach");
}

/* False if the attach ended before its @nth allocation. A copy from user space counts as one. */
static bool attach_with_failure(int countdown, const struct way *way, int nth, int *err)
{
	const char *number = text("%d", nth);
	char left[16] = "";

	if (pwrite(countdown, number, strlen(number), 0) < 0)
		give_up("cannot ask for a failure: %m");
	*err = way->attach(way);
	/* What is left of the count may run out in either of these. */
	if (pread(countdown, left, sizeof(left) - 1, 0) < 0 || pwrite(countdown, "0", 1, 0) < 0)
		return false;
	return !strcmp(left, "0\n");
}

TEST_F(attach, each_allocation_fails)
{
	const struct way *way = &variant->way;
	int nth = 0, nr_refused = 0, err;
	bool has_failed;

	/* The first round fills caches, such as the list of symbols, that would shift the count. */
	do {
		way->prepare(way);
		has_failed = attach_with_failure(self->countdown, way, nth, &err);
		ASSERT_TRUE(!err || (nth && has_failed && (err == ENOMEM || err == EFAULT)))
			TH_LOG("failure %d: %s", nth, strerror(err));
		nr_refused += err == ENOMEM;
		if (err == ENOMEM)
			ASSERT_EQ(0, way->attach(way))
				TH_LOG("the try after failure %d", nth);
		/* A request may have been carried out, and only its answer be lost. */
		if (err != EFAULT)
			ASSERT_TRUE(way->traces(way))
				TH_LOG("after failure %d", nth);
		way->detach();
		nth++;
	} while (has_failed);
	TH_LOG("%d failures, %d refused for memory", nth - 2, nr_refused);
	EXPECT_GT(nr_refused, 0);
	EXPECT_EQ(NULL, strstr(slurp("/sys/kernel/tracing/enabled_functions"), "kwf_"));
}

TEST_HARNESS_MAIN
