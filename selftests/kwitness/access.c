// SPDX-License-Identifier: GPL-2.0
/* Who gets in, and what a probe will not read; see docs/security.md. */
#include <glob.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "lib/files.h"
#include "lib/test.h"

static const char *const debugfs_files[] = {
	"probes", "trace", "trace_pipe", "pids", "error_log", "stats", "registers",
};

static void drop_cap_sys_admin(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	if (syscall(SYS_capget, &header, sets))
		give_up("cannot read the capabilities: %m");
	sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
	if (syscall(SYS_capset, &header, sets))
		give_up("cannot drop CAP_SYS_ADMIN: %m");
}

/* It then has every capability, but only there. */
static void enter_user_namespace(void)
{
	if (unshare(CLONE_NEWUSER))
		give_up("cannot make a user namespace: %m");
}

FIXTURE(outsider) {};
FIXTURE_SETUP(outsider) {}
FIXTURE_TEARDOWN(outsider) {}
FIXTURE_VARIANT(outsider) { void (*become)(void); };
FIXTURE_VARIANT_ADD(outsider, root_without_the_capability) { drop_cap_sys_admin };
FIXTURE_VARIANT_ADD(outsider, root_of_a_user_namespace) { enter_user_namespace };

TEST_F(outsider, cannot_open_the_device_whatever_its_mode)
{
	struct stat device;

	ASSERT_EQ(0, stat(KWITNESS_DEVICE, &device));
	unlink("anyones");
	ASSERT_EQ(0, mknod("anyones", S_IFCHR, device.st_rdev) ?: chmod("anyones", 0666));
	SKIP_UNLESS(open("anyones", O_RDWR) >= 0, "this folder's mount forbids devices");
	variant->become();
	EXPECT_ERRNO(EACCES, open("anyones", O_RDWR));
}

TEST_F(outsider, cannot_use_a_session_that_it_is_handed)
{
	struct kwitness_probe probe = probe_on("kwf_count");
	struct session session = open_session();
	struct kwitness_start start = {};

	variant->become();
	EXPECT_REFUSAL(session.device, ADD, &probe, EACCES, PRIVILEGE, 0);
	EXPECT_REFUSAL(session.device, START, &start, EACCES, PRIVILEGE, 0);
	EXPECT_ERRNO(EACCES, mmap(NULL, session.setup.map_size, PROT_READ, MAP_SHARED,
				  session.device, 0));
}

/* The files are still its own, so their modes do not keep it out. */
TEST_F(outsider, cannot_use_debugfs)
{
	int opened[ARRAY_SIZE(debugfs_files)], probes;
	char byte;

	SKIP_UNLESS(exists(OURS), "debugfs is not mounted");
	probes = open(OURS "probes", O_WRONLY | O_APPEND);
	for (size_t i = 0; i < ARRAY_SIZE(opened); i++)
		opened[i] = open(text(OURS "%s", debugfs_files[i]), O_RDONLY | O_NONBLOCK);
	variant->become();
	EXPECT_ERRNO(EACCES, dprintf(probes, "p kwf_count\n"));
	for (size_t i = 0; i < ARRAY_SIZE(opened); i++) {
		EXPECT_ERRNO(EACCES, open(text(OURS "%s", debugfs_files[i]), O_RDONLY));
		EXPECT_ERRNO(EACCES, read(opened[i], &byte, 1));
	}
}

static bool is_zero(const void *bytes, size_t size)
{
	return !size || (!*(const char *)bytes && !memcmp(bytes, bytes + 1, size - 1));
}

/* The pages that are freed last are the first to be used again. */
static void dirty_free_pages(void)
{
	size_t size = 8 << 20;
	void *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	munmap(memset(area, 0xa5, size), size);
}

TEST(a_new_ring_is_blank)
{
	struct session session;

	move_to_cpu(0);
	dirty_free_pages();
	session = open_session();
	EXPECT_TRUE(is_zero(session.ring, session.setup.map_size));
}

/* Traces kwf_count(), and reads at its argument with @read. */
static struct session reading_with(struct kwitness_op read)
{
	const struct kwitness_op ops[] = { OP(REG, .imm = ARGUMENT_REGISTER), read };
	struct kwitness_probe probe = probe_with(ops, 2, 2);
	struct session session = open_session();

	probe.max_calls = 1;
	if (SEND(session.device, ADD, &probe))
		give_up("cannot add a probe: reason %u", probe.request.reason);
	start_session(&session);
	return session;
}

static const struct kwitness_record *record_for(const struct session *session, uint64_t address)
{
	const struct kwitness_record *record;

	run_scenario("count", 1, address);
	record = next_record(session);
	if (!record || record->slots[0] != address)
		give_up("the call with %#jx has no record", (uintmax_t)address);
	return record;
}

/* All of these calls have the same storage. The fuzzers check every other kind of value. */
TEST(a_record_has_nothing_of_an_earlier_one)
{
	struct session session = reading_with((struct kwitness_op)OP(STRING, .dst = 1, .size = 64));
	char secret[] = "a secret that is longer than the others", brief[] = "ab\0hidden";
	const char *strings[] = { secret, brief, secret, NULL, secret, (char *)8 };

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++) {
		const struct kwitness_record *record = record_for(&session, (uintptr_t)strings[i]);
		size_t statuses_end = KWITNESS_STATUS_OFFSET(2) + 2, data = KWITNESS_DATA_OFFSET(2);
		size_t end = data + (status_of(record, 1) ? 0 : strlen(strings[i]));
		const char *bytes = (const char *)record;

		EXPECT_EQ((end + 7) / 8 * 8, record->size);
		EXPECT_TRUE(is_zero(bytes + statuses_end, data - statuses_end));
		EXPECT_TRUE(is_zero(bytes + end, record->size - end));
	}
}

#define LOAD_WORD ((struct kwitness_op)OP(LOAD, .dst = 1, .size = 4))

/* The kernel's areas begin at round numbers. The guest fails the run if it dies or warns. */
TEST(wild_addresses_only_fault)
{
	static const uint64_t tops[] = { 0, 0xc000ULL << 48, 0xc008ULL << 48, 0xc00aULL << 48,
					 0xffffULL << 48, 0xf0ffULL << 48, ~0ULL << 32 };
	struct session session = reading_with(LOAD_WORD);
	unsigned int readable = 0, faults = 0;

	for (size_t i = 0; i < ARRAY_SIZE(tops); i++) {
		for (int shift = 12; shift <= 44; shift += 4) {
			for (int64_t digit = -16; digit < 16; digit++) {
				uint64_t address = tops[i] + ((uint64_t)digit << shift);
				uint8_t status = status_of(record_for(&session, address), 1);

				readable += status == KWITNESS_STATUS_OK;
				faults += status == KWITNESS_STATUS_FAULT;
			}
		}
	}
	EXPECT_EQ(ARRAY_SIZE(tops) * 9 * 32, readable + faults);
	EXPECT_GT(faults, readable);
}

static void *map_any_device(void)
{
	void *registers = MAP_FAILED;
	glob_t found = {};

	glob("/sys/bus/pci/devices/*/resource[0-5]", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && registers == MAP_FAILED; i++)
		registers = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED | MAP_POPULATE,
				 open(found.gl_pathv[i], O_RDONLY), 0);
	globfree(&found);
	return registers;
}

TEST(a_device_that_a_program_has_mapped_is_not_read)
{
	struct session session = reading_with(LOAD_WORD);
	void *registers = map_any_device();
	uint32_t ordinary = 77;

	SKIP_UNLESS(registers != MAP_FAILED, "no PCI device can be mapped");
	EXPECT_EQ(KWITNESS_STATUS_FAULT, status_of(record_for(&session, (uintptr_t)registers), 1));
	EXPECT_EQ(77, record_for(&session, (uintptr_t)&ordinary)->slots[1]);
}

/* Each has its own kind of entry in the page tables. */
TEST(every_kind_of_ordinary_page_is_read)
{
	const size_t huge = 32 << 20, inside = huge / 2 + (3 << 16);
	char *area = mmap(NULL, 4 * huge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			  0);
	char *aligned = area + huge - (uintptr_t)area % huge;
	const volatile char *zero_page = aligned + 2 * huge;
	struct session session = reading_with(LOAD_WORD);

	madvise(aligned, huge, MADV_HUGEPAGE);
	aligned[inside] = 5;
	EXPECT_EQ(5, record_for(&session, (uintptr_t)aligned + inside)->slots[1]);
	EXPECT_EQ(0, *zero_page);
	EXPECT_EQ(KWITNESS_STATUS_OK, status_of(record_for(&session, (uintptr_t)zero_page), 1));
	EXPECT_EQ(KWITNESS_STATUS_OK, status_of(record_for(&session, (uintptr_t)is_zero), 1));
}

TEST_HARNESS_MAIN
