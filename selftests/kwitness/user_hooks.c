// SPDX-License-Identifier: GPL-2.0
/* User probes through the ABI, beside other tracers, and in numbers. */
#include <pthread.h>
#include <setjmp.h>
#include <ucontext.h>

#include "lib/server.h"
#include "lib/test.h"

#define TRACEFS "/sys/kernel/tracing/"

static long __attribute__((noinline)) own_function(long n)
{
	asm volatile("" : "+r"(n));
	return n + 1;
}

static struct kwitness_probe probe_at(const void *code)
{
	return (struct kwitness_probe) {
		.kind = KWITNESS_PROBE_USER_CALL,
		.request.flags = KWITNESS_PROBE_OTHER_EXITS,
		.file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC),
		.offset = offset_in_program(code),
	};
}

static long call_own_function(long n)
{
	long (*volatile function)(long) = own_function;

	return function(n) + 1;
}

TEST(a_call_with_no_known_returns_and_a_process_selected_later)
{
	struct kwitness_op entry = { .code = KWITNESS_OP_REG, .imm = ARGUMENT_REGISTER };
	struct kwitness_op exit = { .code = KWITNESS_OP_REG, .dst = 1, .imm = RESULT_REGISTER };
	struct kwitness_probe probe = probe_at(own_function);
	const struct kwitness_record *record;
	struct kwitness_select select = {};
	struct session session;
	int gate[2], status;
	char go;

	ASSERT_EQ(0, pipe(gate));
	select.pid = fork();
	if (!select.pid)
		_exit(read(gate[0], &go, 1) != 1 || call_own_function(50) != 52);
	session = open_session();
	probe.entry_ops = (uintptr_t)&entry;
	probe.return_ops = (uintptr_t)&exit;
	probe.nr_entry_ops = probe.nr_return_ops = 1;
	probe.nr_slots = 2;
	ASSERT_EQ(0, SEND(session.device, ADD, &probe));
	close(probe.file);
	start_session(&session);
	EXPECT_EQ(42, call_own_function(40));
	record = next_record(&session);
	ASSERT_NE(NULL, record);
	EXPECT_EQ(40, record->slots[0]);
	EXPECT_EQ(41, record->slots[1]);

	EXPECT_EQ(0, SEND(session.device, SELECT, &select));
	ASSERT_EQ(1, write(gate[1], "", 1));
	waitpid((pid_t)select.pid, &status, 0);
	EXPECT_EQ(0, status);
	stop_session(&session);
	EXPECT_EQ(2, counts_of(&session, probe.id).delivered);
	EXPECT_EQ(KWITNESS_HOOK_UPROBE, counts_of(&session, probe.id).hook);
}

static long __attribute__((noinline)) call_back(long n, void (*function)(void))
{
	function();
	asm volatile("" : "+r"(n));
	return n + 1;
}

/* All calls of call_back() come from this one place, and none is a tail call. */
static long __attribute__((noinline)) enter(long n, void (*function)(void))
{
	long (*volatile callee)(long, void (*)(void)) = call_back;

	return callee(n, function) + 1;
}

static struct session trace_call_back(unsigned int max_calls)
{
	struct kwitness_op entry = OP(REG, .imm = ARGUMENT_REGISTER);
	struct kwitness_op exit = OP(REG, .dst = 1, .imm = RESULT_REGISTER);
	struct kwitness_probe probe = probe_at(call_back);
	struct session session = open_session();

	probe.entry_ops = (uintptr_t)&entry;
	probe.return_ops = (uintptr_t)&exit;
	probe.nr_entry_ops = probe.nr_return_ops = 1;
	probe.nr_slots = 2;
	probe.max_calls = max_calls;
	if (SEND(session.device, ADD, &probe))
		give_up("cannot add the probe: %m");
	start_session(&session);
	return session;
}

static void do_nothing(void)
{
}

TEST(storage_that_one_cpu_keeps_serves_another)
{
	long nr_cpus = sysconf(_SC_NPROCESSORS_ONLN);
	struct session session = trace_call_back(1);

	for (int i = 0; i < 2 * nr_cpus; i++) {
		move_to_cpu((int)(i % nr_cpus));
		EXPECT_EQ(i + 2, enter(i, do_nothing));
	}
	EXPECT_EQ(2 * nr_cpus, counts_of(&session, 1).delivered);
}

static jmp_buf way_out;

static void jump_out(void)
{
	longjmp(way_out, 1);
}

static void leave_one_further_down(void)
{
	if (!setjmp(way_out))
		enter(1, jump_out);
}

static void nest(void)
{
	enter(2, do_nothing);
}

TEST(a_call_that_one_process_has_left_gives_its_room_to_another)
{
	struct session session = trace_call_back(2);
	struct kwitness_counts counts;
	pid_t child = fork();

	if (!child) {
		enter(0, leave_one_further_down);
		raise(SIGSTOP);
		_exit(0);
	}
	waitpid(child, NULL, WUNTRACED);
	enter(3, nest);
	counts = counts_of(&session, 1);
	kill(child, SIGKILL);
	EXPECT_EQ(4, counts.hits);
	EXPECT_EQ(3, counts.delivered);
	EXPECT_EQ(1, counts.lost[KWITNESS_LOSS_ABANDONED]);
}

static ucontext_t coroutine, first_thread, second_thread;

static void yield(void)
{
	swapcontext(&coroutine, &first_thread);
}

static void run_coroutine(void)
{
	enter(70, yield);
}

static void *resume(void *unused)
{
	swapcontext(&second_thread, &coroutine);
	return NULL;
}

TEST(a_call_returns_in_another_thread)
{
	struct session session = trace_call_back(0);
	const struct kwitness_record *record;
	static char stack[1 << 17];
	pthread_t thread;

	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t) { .ss_sp = stack, .ss_size = sizeof(stack) };
	coroutine.uc_link = &second_thread;
	makecontext(&coroutine, run_coroutine, 0);
	swapcontext(&first_thread, &coroutine);
	ASSERT_EQ(0, pthread_create(&thread, NULL, resume, NULL));
	pthread_join(thread, NULL);
	record = next_record(&session);
	ASSERT_NE(NULL, record);
	EXPECT_EQ(70, record->slots[0]);
	EXPECT_EQ(71, record->slots[1]);
}

/* A uprobe on each of these breaks the program or is silently never set. */
#if defined(__x86_64__)
#define UNFIT "unfit: vpor %xmm1, %xmm0, %xmm0"
#elif defined(__aarch64__)
#define UNFIT "ldxr x1, [x0]; nop; nop; nop; unfit: add x1, x1, 1; stxr w2, x1, [x0]"
#else
#define UNFIT "unfit: ld 2, 24(1)"
#endif
asm(".pushsection .text; .balign 16; " UNFIT "; .popsection");
extern const char unfit[] __attribute__((visibility("hidden")));

TEST(refusals_come_with_reasons)
{
	struct kwitness_probe good = probe_at(own_function), probe;
	uint64_t returns[] = { good.offset, 1ULL << 40 };
	int device = open_device();

	good.request.flags |= KWITNESS_PROBE_DRY_RUN;
	probe = good;
	EXPECT_EQ(0, SEND(device, ADD, &probe));
	probe.offset = probe_at(unfit).offset;
	EXPECT_REFUSAL(device, ADD, &probe, EINVAL, INSTRUCTION, 0);
	probe = good;
	probe.returns = (uintptr_t)returns;
	probe.nr_returns = 2;
	EXPECT_REFUSAL(device, ADD, &probe, ERANGE, PAST_END, 2);
	probe.nr_returns = 1 << 20;
	EXPECT_REFUSAL(device, ADD, &probe, E2BIG, LIMIT,
		       offsetof(struct kwitness_probe, nr_returns));
	probe = good;
	probe.file = -1;
	EXPECT_REFUSAL(device, ADD, &probe, EBADF, FIELD, offsetof(struct kwitness_probe, file));
	probe.file = open("/proc/version", O_RDONLY);
	EXPECT_REFUSAL(device, ADD, &probe, ENOEXEC, FILE_FORMAT, 0);
	probe = good;
	probe.kind = KWITNESS_PROBE_USER_POINT;
	EXPECT_REFUSAL(device, ADD, &probe, EINVAL, FIELD,
		       offsetof(struct kwitness_request, flags));
}

/* In this program, which is position-independent, an address is also the offset in the file. */
static uintmax_t address_of(const char *function)
{
	struct run *run = TOOL("list", "--json", IN("flow", function));
	uintmax_t address = number_at(json_tokener_parse(run->out), "/addr");
#ifdef __powerpc64__
	/* Local calls skip the two instructions that set up r2. */
	enum { ADDIS_R2_R12 = 0x3c4c };
	uint32_t word = 0;

	if (pread(open(test_file("flow"), O_RDONLY), &word, sizeof(word), address) > 0 &&
	    word >> 16 == ADDIS_R2_R12)
		address += 2 * sizeof(word);
#endif
	return address;
}

TEST(beside_tracefs_on_the_same_instructions)
{
	uintmax_t tail = address_of("tail");
	struct server server;
	struct trace trace;
	struct run *run;

	NEEDS_DISPOSABLE();
	shell("cp %s .; echo 'p:kw/in ./flow:%#jx\nr:kw/out ./flow:%#jx\nr:kw/inner ./flow:%#jx' >"
	      TRACEFS "uprobe_events; echo 1 >" TRACEFS "events/kw/enable", test_file("flow"),
	      tail, tail, address_of("triple"));
	server = start_server("./flow", NULL);
	run = START_TRACE(text("-p%d", server.pid), "./flow:tail", "./flow:triple");
	ask_server(&server, 1);
	ask_server(&server, 2);
	EXPECT_STREQ("6\n", shell("grep -cE ': (in|out|inner):' " TRACEFS "trace"));
	/* Neither one's leaving takes the other's breakpoint away. */
	shell("echo 0 >" TRACEFS "events/kw/enable");
	ask_server(&server, 3);
	shell("echo 1 >" TRACEFS "events/kw/enable");
	trace = stop_trace(run);
	ask_server(&server, 4);
	EXPECT_STREQ("9\n", shell("grep -cE ': (in|out|inner):' " TRACEFS "trace"));
	shell("echo 0 >" TRACEFS "events/kw/enable; : >" TRACEFS "uprobe_events");
	stop_server(&server);

	EXPECT_STREQ("1=6 2=9 3=12", calls_of(trace, "tail", "/values/n"));
	EXPECT_STREQ("2=6 3=9 4=12", calls_of(trace, "triple", "/values/n"));
}

/* Since 6.12 each wait takes an RCU period. A second tracer counts them. */
TEST(a_thousand_functions_detach_with_one_wait)
{
	bool has_waits = symbol_address("uprobe_unregister_sync", false);
	struct run *watcher = has_waits ? START_TRACE("uprobe_unregister_sync%entry") : NULL;
	json_object *calls = lines_of(TRACE(IN("crowd", "member_*"), SUBJECT("crowd")), "call",
				      NULL);

	EXPECT_TRUE(!watcher || length_of(lines_of(stop_trace(watcher), "hit", NULL)) == 1);
	ASSERT_EQ(1000, length_of(calls));
	for (size_t i = 0; i < length_of(calls); i++) {
		EXPECT_JSON(item(calls, i), "{'probe':'member_%zu','retval':%zu}", 1000 + i,
			    1001 + i);
	}
}

TEST_HARNESS_MAIN
