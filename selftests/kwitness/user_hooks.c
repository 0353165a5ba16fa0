// SPDX-License-Identifier: GPL-2.0
/* User probes through the ABI, beside other tracers, and in numbers. */
#include <link.h>

#include "lib/server.h"
#include "lib/test.h"

#define TRACEFS "/sys/kernel/tracing/"

static long __attribute__((noinline)) own_function(long n)
{
	asm volatile("" : "+r"(n));
	return n + 1;
}

static int find_offset(struct dl_phdr_info *object, size_t size, void *address)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uint64_t offset = *(uint64_t *)address - object->dlpi_addr - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && offset < segment->p_filesz) {
			*(uint64_t *)address = segment->p_offset + offset;
			return 1;
		}
	}
	return 0;
}

static struct kwitness_probe probe_at(const void *code)
{
	uint64_t offset = (uintptr_t)code;

	dl_iterate_phdr(find_offset, &offset);
	return (struct kwitness_probe) {
		.kind = KWITNESS_PROBE_USER_CALL,
		.request.flags = KWITNESS_PROBE_OTHER_EXITS,
		.file = open("/proc/self/exe", O_RDONLY | O_CLOEXEC),
		.offset = offset,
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
