// SPDX-License-Identifier: GPL-2.0
/* Sessions of random requests. Each starts out valid, and some then get a field damaged. */
#include <elf.h>
#include <poll.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "lib/test.h"

#include "lib/campaign.h"

#define NR_COMMANDS (_IOC_NR(KWITNESS_IOC_UNFINISHED) + 1)
#define NR_STEPS 40
#define MAX_OPS 12
#define UNTOUCHED 0xa5

union argument {
	struct kwitness_request request;
	struct kwitness_setup setup;
	struct kwitness_select select;
	struct kwitness_probe probe;
	struct kwitness_counts counts;
	struct kwitness_mapped_file mapped_file;
	struct kwitness_new_file new_file;
	struct kwitness_unfinished unfinished;
	struct kwitness_narrow narrow;
	struct kwitness_tallies tallies;
	__u32 words[1024];
};

struct trial {
	int device;
	struct kwitness_setup setup;	/* zero until one has succeeded */
	__u32 nr_probes;
	bool may_tally[NR_STEPS + 1];	/* by id */
};

static struct kwitness_op ops[MAX_OPS];
static int own_file, idle_file;
static unsigned long nr_accepted[NR_COMMANDS], nr_refused[NR_COMMANDS], nr_records;

/* None is an address in code, or a size that takes long to allocate. */
static const __u32 edges[] = {
	0, 1, 2, 3, 7, 8, 16, 63, 64, 255, 256, 257, 1024, 1025, 4064, 4096, 65537, INT32_MAX,
	1U << 31, UINT32_MAX
};

static __attribute__((noinline, aligned(16))) long in_this_program(long value)
{
	__asm__ volatile("" : "+r" (value));
	return value + 1;
}

static __u64 own_offset(void)
{
	const Elf64_Phdr *segment = (const Elf64_Phdr *)getauxval(AT_PHDR);

	/* The headers follow the start of the file, and the code lies as it does there. */
	return (uintptr_t)in_this_program - ((uintptr_t)segment - sizeof(Elf64_Ehdr));
}

/* Operation n writes slot n. Slot 0 is a register, and @number is the last slot of a number. */
static struct kwitness_op random_op(__u16 slot, __u16 number, bool may_retry)
{
	const __u16 user = one_in(4) ? KWITNESS_OP_F_USER : 0;
	const __u32 size = 1 + draw(200), imm = ONE_OF(edges), below = draw(8);
	const __u16 binary = (__u16)(KWITNESS_OP_ADD + draw(16));
	const __u64 word = random_word();
	const struct kwitness_op choices[] = {
		OP(CONST, .imm = word), OP(CONST, .imm = (uintptr_t)text), OP(PID), OP(COMM),
		OP(REG, .imm = below), OP(REG, .imm = KWITNESS_REG_PC),
		OP(REG, .imm = KWITNESS_REG_VECTOR(below, 1)),
		OP(LOAD, .flags = user, .a = number, .size = 1 + below, .imm = imm),
		OP(BITS, .a = number, .size = 1 + size % 56, .imm = below),
		OP(BYTES, .flags = user, .a = number, .size = size),
		OP(BUFFER, .flags = user, .a = number, .size = size),
		OP(STRING, .flags = may_retry ? KWITNESS_OP_F_RETRY : 0, .a = number, .size = size),
		OP(EITHER, .a = number), { .code = binary, .a = number },
		{ .code = binary, .flags = KWITNESS_OP_F_IMM, .a = number, .imm = imm },
	};
	struct kwitness_op op = ONE_OF(choices);

	op.dst = slot;
	return op;
}

static void make_program(struct kwitness_probe *probe, bool is_call)
{
	__u16 count = (__u16)(2 + draw(MAX_OPS - 3)), number = 0;
	__u32 at_entry = is_call ? 2 + draw(count - 1) : count;
	const struct kwitness_op endings[] = {
		OP(REQUIRE), OP(KEY), OP(TALLY), OP(TALLY_DURATION), OP(SPAN_KEY), OP(SPAN_TASK)
	};

	ops[0] = (struct kwitness_op)OP(REG, .imm = ARGUMENT_REGISTER);
	for (__u16 i = 1; i < count; i++) {
		ops[i] = random_op(i, number, is_call && i < at_entry);
		if (i == 1 && one_in(3))
			ops[i] = one_in(3) ? (struct kwitness_op)OP(KERNEL_STACK, .dst = 1) :
				 (struct kwitness_op)OP(USER_STACK, .dst = 1, .size = 512);
		number = ops[i].code < KWITNESS_OP_BYTES ? i : number;
	}
	probe->nr_slots = count;
	for (int left = 2; left-- && one_in(3);)
		ops[count++] = ONE_OF(endings);
	probe->nr_entry_ops = is_call ? at_entry : count;
	probe->nr_return_ops = count - probe->nr_entry_ops;
	probe->entry_ops = (uintptr_t)ops;
	probe->return_ops = (uintptr_t)(ops + probe->nr_entry_ops);
	if (one_in(6))
		((__u16 *)ops)[draw(count * sizeof(*ops) / 2)] ^= 1 << draw(6);
}

static struct kwitness_probe random_probe(void)
{
	static const char *const functions[] = {
		"kwf_count", "kwf_recurse", "kwf_callee", "kwf_tail_caller", "kwf_in_context"
	};
	static const __u64 returns[] = { 0x1000, 0x2004 };
	struct kwitness_probe probe = probe_on(ONE_OF(functions));
	__u32 kind = one_in(2) ? KWITNESS_PROBE_KERNEL_CALL : 1 + draw(8);
	bool is_call = kind == KWITNESS_PROBE_KERNEL_CALL || kind == KWITNESS_PROBE_USER_CALL;

	if (kind != KWITNESS_PROBE_KERNEL_CALL || one_in(2))
		probe.request.flags = 0;
	probe.kind = kind;
	probe.max_calls = is_call ? 1 + draw(16) : 0;
	if (kind == KWITNESS_PROBE_KERNEL_POINT) {
		probe.offset = one_in(2) ? 4 * draw(8) : 0;
	} else if (kind == KWITNESS_PROBE_TRACEPOINT) {
		probe.symbol = (uintptr_t)"sched_switch";
	} else if (kind == KWITNESS_PROBE_SAMPLE) {
		probe.symbol = 0;
		probe.period_ns = 20000000;
	} else if (kind != KWITNESS_PROBE_KERNEL_CALL) {
		probe.symbol = 0;
		probe.file = own_file;
		probe.offset = own_offset();
		probe.request.flags = is_call ? KWITNESS_PROBE_OTHER_EXITS : 0;
		probe.returns = (uintptr_t)returns;
		probe.nr_returns = is_call && one_in(4) ? ARRAY_SIZE(returns) : 0;
	}
	probe.role = one_in(3) ? draw(KWITNESS_ROLE_INNER + 1) : 0;
	probe.span = probe.role == KWITNESS_ROLE_START || probe.role == KWITNESS_ROLE_END;
	probe.request.flags |= one_in(8) ? KWITNESS_PROBE_DRY_RUN : 0;
	if (kind != KWITNESS_PROBE_USER_JUMP && kind != KWITNESS_PROBE_USER_CATCH)
		make_program(&probe, is_call);
	return probe;
}

/* Returns its size. */
static size_t make_valid(const struct trial *trial, unsigned long command, union argument *arg)
{
	static char tallies[1 << 20];

	switch (command) {
	case KWITNESS_IOC_SETUP:
		arg->setup.ring_size = (__u64)getpagesize() << draw(3);
		arg->setup.wakeup_size = draw(4096);
		arg->setup.tally_size = one_in(4) ? 0 : getpagesize() + draw(4096);
		arg->setup.max_spans = draw(4);
		arg->setup.span_size = arg->setup.max_spans ? 4096 : 0;
		arg->request.flags = one_in(4) ? KWITNESS_SETUP_WITHIN : 0;
		return sizeof(arg->setup);
	case KWITNESS_IOC_UNFINISHED:
		arg->unfinished.buffer = (uintptr_t)tallies;
		arg->unfinished.size = 8192;
		return sizeof(arg->unfinished);
	case KWITNESS_IOC_SELECT:
		arg->request.flags = one_in(4) ? KWITNESS_SELECT_FROM_EXEC : 0;
		arg->select.pid = getpid();
		return sizeof(arg->select);
	case KWITNESS_IOC_ADD:
		arg->probe = random_probe();
		return sizeof(arg->probe);
	case KWITNESS_IOC_COUNTS:
		arg->counts.id = 1 + draw(trial->nr_probes + 1);
		return sizeof(arg->counts);
	case KWITNESS_IOC_NARROW:
		arg->request.flags = KWITNESS_NARROW_COMM;
		memcpy(arg->narrow.comm, "random_requests", sizeof(arg->narrow.comm));
		return sizeof(arg->narrow);
	case KWITNESS_IOC_TALLIES:
		arg->tallies.cpu = draw(2);
		arg->tallies.buffer = (uintptr_t)tallies;
		return sizeof(arg->tallies);
	default:
		/* The others take only zeros, and any number of those. */
		return 256;
	}
}

static void send_one(struct trial *trial, unsigned long command)
{
	static union argument arg;
	size_t size;
	int err;

	memset(&arg, 0, sizeof(arg));
	size = arg.request.size = make_valid(trial, command, &arg);
	for (bool more = one_in(4); more; more = one_in(4)) {
		__u32 edge = ONE_OF(edges);

		arg.words[draw(size / sizeof(__u32))] = edge;
	}
	/* A breakpoint inside an instruction would corrupt this program. */
	if (command == KWITNESS_IOC_ADD && arg.probe.file == own_file &&
	    (arg.probe.offset != own_offset() || arg.probe.nr_returns))
		arg.probe.file = idle_file;
	size = arg.request.size < sizeof(arg.request) ? sizeof(arg.request) : arg.request.size;
	if (size < sizeof(arg))
		memset((char *)&arg + size, UNTOUCHED, sizeof(arg) - size);

	err = ioctl(trial->device, command, &arg) ? errno : 0;
	if (!err != !arg.request.reason || (!err && arg.request.size > size))
		give_up("command %lu: errno %d, reason %u, size %u", _IOC_NR(command), err,
			arg.request.reason, arg.request.size);
	for (; size < sizeof(arg); size++)
		if (((__u8 *)&arg)[size] != UNTOUCHED)
			give_up("command %lu wrote past its argument", _IOC_NR(command));
	(err ? nr_refused : nr_accepted)[_IOC_NR(command)]++;
	if (!err && command == KWITNESS_IOC_SETUP)
		trial->setup = arg.setup;
	if (!err && command == KWITNESS_IOC_MAPPED_FILE)
		close(arg.mapped_file.file);
	if (!err && command == KWITNESS_IOC_NEW_FILE && arg.new_file.file >= 0)
		close(arg.new_file.file);
	if (err || command != KWITNESS_IOC_ADD || !arg.probe.id)
		return;
	if (arg.probe.id != ++trial->nr_probes)
		give_up("probe %u got the id %u", trial->nr_probes, arg.probe.id);
	/* A start delivers to a table too. */
	trial->may_tally[arg.probe.id] = arg.probe.role == KWITNESS_ROLE_START;
	for (__u32 i = 0; i < MAX_OPS; i++)
		trial->may_tally[arg.probe.id] |= ops[i].code >= KWITNESS_OP_TALLY;
}

/* No probe may change what a function does. */
static void make_calls(void)
{
	long (*volatile function)(long value) = in_this_program;

	if (run_scenario("count", 3, 0) || run_scenario("nesting", 0, 0) != 52 ||
	    run_scenario("interrupts", 0, 0) || function(1) != 2)
		give_up("a traced function gave another result");
}

static void count_records(const struct trial *trial, __u32 cpu, __u64 *by_probe)
{
	struct session session = { .device = trial->device, .setup = trial->setup };
	const struct kwitness_record *record;

	session.ring = mmap(NULL, trial->setup.map_size, PROT_READ | PROT_WRITE, MAP_SHARED,
			    trial->device, (off_t)(cpu * trial->setup.map_size));
	if (session.ring == MAP_FAILED && errno == ENXIO)
		return;
	if (session.ring == MAP_FAILED)
		give_up("cannot map a ring: %m");
	while ((record = next_record(&session))) {
		if (record->size % 8 || record->size < KWITNESS_DATA_OFFSET(record->nr_slots) ||
		    session.ring->tail > session.ring->head || record->probe > trial->nr_probes)
			give_up("a record of probe %u has %u bytes", record->probe, record->size);
		by_probe[record->probe] += record->type <= KWITNESS_RECORD_HIT;
		nr_records++;
	}
	munmap(session.ring, trial->setup.map_size);
}

static void check_counts(const struct trial *trial)
{
	const struct session session = { .device = trial->device };
	__u64 records[NR_STEPS + 1] = {};

	stop_session(&session);
	for (__u32 cpu = 0; cpu < trial->setup.nr_cpus; cpu++)
		count_records(trial, cpu, records);
	for (__u32 id = 1; id <= trial->nr_probes; id++) {
		struct kwitness_counts counts = counts_of(&session, id);
		__u64 sum = counts.delivered + counts.filtered;

		for (int cause = 0; cause < KWITNESS_MAX_LOSSES; cause++)
			sum += counts.lost[cause];
		if (sum != counts.hits ||
		    (records[id] != counts.delivered && (records[id] || !trial->may_tally[id])))
			give_up("probe %u: %ju hits, %ju counted; %ju records, %ju came", id,
				(uintmax_t)counts.hits, (uintmax_t)sum, (uintmax_t)counts.delivered,
				(uintmax_t)records[id]);
	}
}

/* Mostly in an order that leads somewhere. */
static unsigned long choose_command(unsigned int step, bool has_stop)
{
	unsigned long any = KWITNESS_IOC(draw(NR_COMMANDS));

	if (step < 3 || step == 12 || step == 13)
		return step < 3 ? KWITNESS_IOC_SETUP : KWITNESS_IOC_START;
	if (step == NR_STEPS - 4 || step == NR_STEPS - 3)
		return step % 2 ? KWITNESS_IOC_MAPPED_FILE : KWITNESS_IOC_MAPPING;
	if (step >= NR_STEPS - 2 && has_stop)
		return step % 2 ? KWITNESS_IOC_UNFINISHED : KWITNESS_IOC_STOP;
	if (one_in(4))
		return KWITNESS_IOC_ADD;
	return any == KWITNESS_IOC_STOP && !one_in(4) ? KWITNESS_IOC_MAPPING : any;
}

static void try_session(void)
{
	struct trial trial = { .device = open_device() };
	bool has_stop = !one_in(4);

	for (unsigned int step = 0; step < NR_STEPS; step++) {
		send_one(&trial, choose_command(step, has_stop));
		if (one_in(8))
			make_calls();
		poll(&(struct pollfd) { .fd = trial.device, .events = POLLIN }, 1, 0);
	}
	/* Or else it is closed while it is live. */
	if (has_stop)
		check_counts(&trial);
	close(trial.device);
}

TEST(each_request_works_or_says_why_and_the_counts_add_up)
{
	const char *holders = slurp("/sys/module/kwitness/refcnt");
	unsigned long accepted = 0, refused = 0;

	own_file = open("/proc/self/exe", O_RDONLY);
	idle_file = open(test_file("crowd"), O_RDONLY);
	ASSERT_LE(0, idle_file);
	for (unsigned long left = is_long_form() ? 500 : 32; left; left--)
		try_session();
	for (size_t i = 0; i < NR_COMMANDS; i++) {
		EXPECT_NE(0, nr_accepted[i])
			TH_LOG("command %zu was always refused", i);
		accepted += nr_accepted[i];
		refused += nr_refused[i];
	}
	TH_LOG("%lu accepted, of which %lu probes; %lu refused; %lu records", accepted,
	       nr_accepted[_IOC_NR(KWITNESS_IOC_ADD)], refused, nr_records);
	EXPECT_GT(accepted, refused / 2);
	EXPECT_GT(refused, accepted / 8);
	EXPECT_GT(nr_records, 0);
	EXPECT_STREQ(holders, slurp("/sys/module/kwitness/refcnt"));
}

TEST_HARNESS_MAIN
