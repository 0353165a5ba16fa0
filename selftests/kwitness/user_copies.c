// SPDX-License-Identifier: GPL-2.0
/* A probe on each instruction that copies from or to a program, while the copies fault. */
#include <linux/futex.h>
#include <poll.h>
#include <regex.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "lib/test.h"

#include "lib/campaign.h"
#include "lib/chores.h"
#include "lib/files.h"
#include "lib/rings.h"

/*
 * The routines themselves, and functions that have them inlined. On POWER, poll's has a large
 * frame, and the futex's has a table among its code.
 */
#define SHORT_FORM "^(_*(arch_|raw_)?(copy_(to|from|tofrom)|clear|strncpy_from|strnlen)_user" \
	"(_base|_power7|_nofault)?|rep_(movs|stos)_alternative|copy_user_.*string" \
	"|__(get|put)_user_[0-9]" \
	"|do_sys_poll|filldir64|futex_(wake_op|atomic_op_inuser)|fault_in_(read|write)able)" \
	"(\\.(isra|constprop)\\..*)?$"
#define LONG_FORM SHORT_FORM "|^[a-z0-9_]*((copy|clear)[a-z0-9_]*_(to|from)_user" \
	"|_copy_(to|from)_iter" \
	"|iov_iter_zero|copy(in|out)|setup_rt_frame|handle_rt_signal64" \
	"|setup_sigframe|copy_fpstate_to_sigframe|do_sys_waitid|read_zero)[a-z0-9_]*$"

enum buffer { PRESENT, UNTOUCHED, FORBIDDEN, HALF_FORBIDDEN, NR_BUFFERS };

static char *new_buffer(enum buffer kind)
{
	size_t page = getpagesize();
	char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			   0);

	if (kind == PRESENT || kind == HALF_FORBIDDEN)
		memset(pages, 'k', page);
	mprotect(pages + page, page, PROT_NONE);
	return kind == FORBIDDEN ? pages + page :
	       kind == HALF_FORBIDDEN ? pages + page - 40 : pages;
}

static void on_signal(int number)
{
}

static long signal_onto(char *buffer)
{
	size_t size = 64 << 10;
	stack_t stack = { .ss_size = size };
	int status;

	if (fork()) {
		wait(&status);
		return status;
	}
	stack.ss_sp = mmap(NULL, size, access(buffer, F_OK) && errno == EFAULT ? PROT_NONE :
			   PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaltstack(&stack, NULL);
	sigaction(SIGUSR1, &(struct sigaction) { .sa_handler = on_signal, .sa_flags = SA_ONSTACK },
		  NULL);
	_exit(raise(SIGUSR1));
}

static long copy_with(int call, char *buffer, int file)
{
	uint32_t word = 0;

	switch (call) {
	case 0:
		return pwrite(file, buffer, 300, 0);
	case 1:
		return pread(file, buffer, 300, 0);
	case 2:
		return read(open("/dev/zero", O_RDONLY), buffer, 300);
	case 3:
		return syscall(SYS_getdents64, open("/sys/fs", O_RDONLY), buffer, 100);
	case 4:
		return access(buffer, F_OK);
	case 5:
		return poll((void *)buffer, 8, 0);
	case 6:
		return syscall(SYS_futex, &word, FUTEX_WAKE_OP_PRIVATE, 1, 1, buffer,
			       FUTEX_OP(FUTEX_OP_ADD, 1, FUTEX_OP_CMP_EQ, 0));
	case 7:
		return syscall(SYS_uname, buffer);
	case 8:
		return syscall(SYS_getresuid, buffer, buffer + 4, buffer + 40);
	default:
		return signal_onto(buffer);
	}
}

/* What each system call answers to each kind of buffer. */
static const char *answers(void)
{
	int file = memfd_create("copies", 0);
	const char *all = "";

	for (int call = 0; call < 10; call++) {
		for (enum buffer kind = 0; kind < NR_BUFFERS; kind++) {
			long result = copy_with(call, new_buffer(kind), file);

			all = text("%s %ld", all, result < 0 ? -errno : result);
		}
		all = text("%s;", all);
	}
	return all;
}

struct tally {
	unsigned int functions, refused, probes;
};

/* Every front has the module's answer. */
static void expect_refusal(const char *name, uint64_t address)
{
	for (uint64_t offset = 0; offset < 32; offset += 4)
		if (exists(OURS "probes") &&
		    !append_to(OURS "probes", text("p %#jx\n", address + offset)))
			give_up("debugfs takes %s+%ju, which the device refuses", name, offset);
}

static void probe_instructions(const struct session *session, const char *name, uint64_t address,
			       struct tally *tally)
{
	static const struct kwitness_op ops[] = {
		OP(REG, .dst = 0, .imm = ARGUMENT_REGISTER),
		OP(STRING, .dst = 1, .a = 0, .size = 32),
		OP(KERNEL_STACK, .dst = 2),
	};

	tally->functions++;
	for (uint64_t offset = 0; ; offset++) {
		struct kwitness_probe probe = {
			.kind = KWITNESS_PROBE_KERNEL_POINT,
			.address = address,
			.offset = offset,
			.entry_ops = (uintptr_t)ops,
			.nr_entry_ops = ARRAY_SIZE(ops),
			.nr_slots = ARRAY_SIZE(ops),
		};

		tally->probes += !SEND(session->device, ADD, &probe);
		switch (probe.request.reason) {
		case KWITNESS_REASON_NONE:
		case KWITNESS_REASON_MID_INSTRUCTION:
		case KWITNESS_REASON_INSTRUCTION:
			continue;
		case KWITNESS_REASON_NOTRACE:
		case KWITNESS_REASON_BLACKLISTED:
		case KWITNESS_REASON_UNSAFE:
			tally->refused++;
			expect_refusal(name, address);
			return;
		case KWITNESS_REASON_PAST_END:
			return;
		default:
			give_up("%s+%ju is refused for reason %u", name, offset,
				probe.request.reason);
		}
	}
}

static struct tally probe_routines(const struct session *session)
{
	char *symbols = slurp("/proc/kallsyms"), *type;
	struct tally tally = {};
	regex_t wanted;

	if (regcomp(&wanted, is_long_form() ? LONG_FORM : SHORT_FORM, REG_EXTENDED | REG_NOSUB))
		give_up("the pattern is wrong");
	for (char *line = strtok(symbols, "\n"); line; line = strtok(NULL, "\n")) {
		uint64_t address = strtoull(line, &type, 16);
		const char *name = type + strlen(" t ");

		if ((type[1] | 0x20) == 't' && strncmp(name, "__pfx_", 6) != 0 &&
		    !regexec(&wanted, name, 0, NULL, 0))
			probe_instructions(session, name, address, &tally);
	}
	return tally;
}

TEST(faulting_copies_give_the_same_answers)
{
	const char *untraced = answers();
	struct session session;
	unsigned int reached = 0;
	struct tally tally;

	NEEDS_DISPOSABLE();
	EXPECT_CONTAINS(untraced, text(" %d", -EFAULT));
	session = open_wide_session(TEST_RING_SIZE);
	plug_cpu(!is_long_form());
	tally = probe_routines(&session);
	start_session(&session);
	plug_cpu(true);
	EXPECT_STREQ(untraced, answers());
	plug_cpu(!is_long_form());
	stop_session(&session);
	plug_cpu(true);
	for (uint32_t id = 1; id <= tally.probes; id++) {
		struct kwitness_counts counts = counts_of(&session, id);

		reached += counts.hits > 0;
		EXPECT_EQ(0, counts.lost[KWITNESS_LOSS_UNFINISHED]);
	}
	EXPECT_GT(reached, 50);
	remark("%u routines, %u of them refused; %u instructions probed, %u reached",
	       tally.functions, tally.refused, tally.probes, reached);
}

TEST_HARNESS_MAIN
