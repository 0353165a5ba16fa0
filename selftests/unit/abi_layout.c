// SPDX-License-Identifier: GPL-2.0
/* The sizes and numbers of the first ABI. A struct may grow; nothing here may change. */
#include <stddef.h>

#include "kselftest_harness.h"
#include "uapi/kwitness.h"

#define END_OF(type, member) \
	(offsetof(struct kwitness_##type, member) + sizeof(((struct kwitness_##type *)0)->member))

TEST(fields_stay_where_they_are)
{
	EXPECT_EQ(16, sizeof(struct kwitness_request));
	EXPECT_EQ(104, END_OF(info, max_symbol_size));
	EXPECT_EQ(56, END_OF(setup, reserved));
	EXPECT_EQ(24, END_OF(select, reserved));
	EXPECT_EQ(80, END_OF(probe, max_calls));
	EXPECT_EQ(120, END_OF(info, module_loaded_ns));
	EXPECT_EQ(104, END_OF(mapping, modified_ns));
	EXPECT_EQ(128, END_OF(mapping, reserved));
	EXPECT_EQ(24, END_OF(mapped_file, reserved));
	EXPECT_EQ(304, sizeof(struct kwitness_user_stack));
	EXPECT_EQ(96, END_OF(probe, returns));
	EXPECT_EQ(192, END_OF(info, lingering_in));
	EXPECT_EQ(64, END_OF(setup, tally_size));
	EXPECT_EQ(40, END_OF(narrow, reserved));
	EXPECT_EQ(40, END_OF(tallies, size));
	EXPECT_EQ(136, END_OF(probe, semaphore));
	EXPECT_EQ(152, END_OF(probe, period_ns));
	EXPECT_EQ(72, END_OF(setup, span_size));
	EXPECT_EQ(40, END_OF(unfinished, size));
	EXPECT_EQ(32, END_OF(new_file, nr_unheld));
	EXPECT_EQ(32, END_OF(identify, identity));
	EXPECT_EQ(56, sizeof(struct kwitness_tally));
	EXPECT_EQ(24, END_OF(start, start_ns));
	EXPECT_EQ(192, END_OF(counts, lost));
	EXPECT_EQ(200, END_OF(counts, loads));
	EXPECT_EQ(32, END_OF(probe, distance) - offsetof(struct kwitness_probe, build_id));
	EXPECT_EQ(8592, sizeof(struct kwitness_loads));
	EXPECT_EQ(24, sizeof(struct kwitness_op));
	EXPECT_EQ(264, END_OF(ring, tail));
	EXPECT_EQ(56, sizeof(struct kwitness_record));
	EXPECT_EQ(88, KWITNESS_DATA_OFFSET(3));
}

TEST(commands_keep_their_numbers)
{
	EXPECT_EQ(0xc010e700, KWITNESS_IOC_INFO);
	EXPECT_EQ(0xc010e706, KWITNESS_IOC_COUNTS);
	EXPECT_EQ(0xc010e708, KWITNESS_IOC_MAPPED_FILE);
	EXPECT_EQ(0xc010e70a, KWITNESS_IOC_TALLIES);
	EXPECT_EQ(0xc010e70c, KWITNESS_IOC_IDENTIFY);
	EXPECT_EQ(0xc010e70d, KWITNESS_IOC_UNFINISHED);
}

TEST_HARNESS_MAIN
