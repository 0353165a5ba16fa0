// SPDX-License-Identifier: GPL-2.0
/* The kept recordings, which were made on another architecture, and the filters of report. */
#include "recording/chunk.h"
#include "reporting.h"

TEST(every_version_is_read_whole)
{
	for (int version = 1; version <= RECORDING_VERSION; version++) {
		const char *stem = pool_printf("selftests/unit/recordings/v%d", version);

		ASSERT_EQ(0, REPORT("--json", pool_printf("%s.data", stem)));
		EXPECT_STREQ(read_file(pool_printf("%s.json", stem), NULL), told.out);
		EXPECT_STREQ("", told.err);
	}
}

/* On arm64, O_DIRECTORY is what O_DIRECT is on x86_64. */
TEST(decoded_values_are_filtered_by_their_own_machines_names)
{
	const char *sample = "selftests/unit/recordings/v2.data";

	EXPECT_EQ(0, REPORT("--if", "O_DIRECTORY == 040000 && flags & O_DSYNC", sample));
	EXPECT_TRUE(has(told.out,
			"flags=O_RDWR|O_CREAT|O_TRUNC|O_DSYNC, mode=0640) = 3</tmp/file>"));
	EXPECT_EQ(0, REPORT("--if", "uservaddr:sockaddr ~ '*:8080'", sample));
	EXPECT_TRUE(has(told.err, " 1 delivered"));
	EXPECT_EQ(0, REPORT("--errors", "--if", "fd == 3", sample));
	EXPECT_TRUE(has(told.out, "close(fd=3<unavailable>) = -1 EBADF"));
	EXPECT_EQ(2, REPORT("--clock=wall", "selftests/unit/recordings/v1.data"));
	EXPECT_TRUE(has(told.err, "did not record the time of day"));
}

/* What became of a function's only call. */
static const char *fate_of(const char *function)
{
	const char *summary = strstr(told.out, "\"summary\"") ?: "";
	const char *counts = strstr(summary, pool_printf("\"%s\",\"hits\":1,", function));
	static const char *const fates[][2] = {
		{ "yes", "\"delivered\":1,\"filtered\":0,\"lost\":{}" },
		{ "no", "\"delivered\":0,\"filtered\":1,\"lost\":{}" },
		{ "lost", "\"delivered\":0,\"filtered\":0,\"lost\":{\"unreadable\":1}" },
	};

	for (size_t i = 0; counts && i < ARRAY_SIZE(fates); i++)
		if (strstr(counts, fates[i][1]) == strstr(counts, "\"delivered\""))
			return fates[i][0];
	return told.err;
}

TEST(conditions_mean_what_they_do_in_the_kernel)
{
	static const char *const cases[][3] = {
		{ "kwf_widths", "yes", "a == -5 && b > a && c < 0 && d == 65535 && e > f" },
		{ "kwf_widths", "yes", "e < (long)f && f >= 4000000000 && $retval == a" },
		{ "kwf_widths", "no", "a == 251 || f < 0 || e < 1u || d <= -1 || !a" },
		{ "kwf_widths", "yes", "a / 2 == -2 && a % 2 == -1 && a >> 1 == -3" },
		{ "kwf_widths", "yes", "a:u8 == 251 && a - $retval == 0" },
		{ "kwf_widths", "yes", "(a * a ^ 1 | 2) == 26 && (1 << -a & 32)" },
		{ "kwf_widths", "lost", "1 / (a + 5) == 0" },
		{ "kwf_widths", "yes", "$comm == \"workload\" && $pid > 1 && $duration < 1h && a" },
		{ "kwf_widths", "no", "$comm == \"work\"" },
		{ "kwf_kinds", "yes", "least < 0 && most == -1 && flag == true" },
		{ "kwf_kinds", "yes", "colour == KWF_GREEN && KWF_LOW == level" },
		{ "kwf_kinds", "no", "most < least || unnamed == KWF_RED" },
		{ "kwf_touch", "yes", "object->bits.negative == -9 && (*object).bits.low == 5" },
		{ "kwf_touch", "yes", "object->bits.across == 0xfedcba9876" },
		{ "kwf_touch", "yes", "object->second_half == 2 && object->points[2].y == -6" },
		{ "kwf_touch", "yes", "object->name == \"first\" && object->label == \"outer\"" },
		{ "kwf_touch", "yes", "@exit( object->name ) == \"First\"" },
		{ "kwf_touch", "no", "object->name == \"firs\"" },
		{ "kwf_touch", "no", "object->name == \"first and more\"" },
		{ "kwf_touch", "yes", "after - object->counter == 1 && object->next == opaque" },
		{ "kwf_strings", "yes", "plain == \"caf\\xc3\\xa9\"" },
		{ "kwf_strings", "yes", "plain[0] == 'c' && !plain[5]" },
		{ "kwf_strings", "yes", "null != \"\" && empty == \"\" && $retval == \"result\"" },
		{ "kwf_strings", "yes", "buffer == \"old\" && buffer != NULL && null == NULL" },
		{ "kwf_strings", "no", "plain == \"caf\" || null == \"\"" },
		{ "kwf_strings", "no", "endless == \"xxxxxxxx\"" },
		{ "kwf_strings", "lost", "wild == \"\"" },
		{ "kwf_strings", "lost", "plain[6] == 0" },
		{ "kwf_strings", "yes", "wild == \"\" || empty == \"\"" },
		/* 16 bytes of it were kept. */
		{ "kwf_strings", "lost", "endless == \"xxxxxxxxxxxxxxxxx\"" },
		{ "kwf_strings", "lost", "endless[16] == 'x'" },
		{ "kwf_strings", "no", "endless == \"xxxxxxxxxxxxxxxyx\"" },
		{ "scale", "yes", "n == 3" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(0, REPORT(SAMPLE, "--json", "--if", cases[i][2]));
		EXPECT_STREQ(cases[i][1], fate_of(cases[i][0]))
			TH_LOG("%s", cases[i][2]);
		EXPECT_EQ(!strcmp(cases[i][1], "lost"),
			  count_of(told.out, "\"cause\":\"unreadable\",\"count\":1}"));
	}
	EXPECT_TRUE(has(told.err, "all calls of kwf_widths and 8 more count as filtered"));
}

TEST(what_was_not_recorded_is_refused)
{
	static const char *const conditions[] = {
		"jiffies > 0", "$arg1 == 1", "%x0 == 1", "object->next->counter", "*plain == 1",
		"&a != 0", "object->name != 0", "object->raw[object->whole]", "opaque == \"x\"",
		"buffer == opaque", "(long)buffer > 1", "@exit(plain) == \"x\"", "@exit(after)",
		"object->counter + $retval == 44", "@exit($comm) == \"x\"", "@entry(after)",
	};

	for (size_t i = 0; i < ARRAY_SIZE(conditions); i++) {
		EXPECT_EQ(2, REPORT(SAMPLE, "--if", conditions[i]))
			TH_LOG("%s", conditions[i]);
		EXPECT_TRUE(has(told.err, "record again with that value"));
		EXPECT_STREQ("", told.out);
	}
	EXPECT_EQ(2, REPORT(SAMPLE, "--if=(char)a < 0"));
	EXPECT_TRUE(has(told.err, "does not tell what 'char' is"));
	EXPECT_EQ(2, REPORT(SAMPLE, "--cgroup=/"));
	EXPECT_TRUE(has(told.err, "give it to kwitness record"));
}

TEST(the_summary_adds_up)
{
	static const char *const cases[][2] = {
		{ "--format=text", "14 hits: 10 delivered, 0 filtered, 4 lost" },
		{ "--count=3", "14 hits: 3 delivered, 7 filtered, 4 lost" },
		{ "--errors", "14 hits: 5 delivered, 5 filtered, 4 lost" },
		{ "--slower=0", "14 hits: 9 delivered, 1 filtered, 4 lost" },
		{ "--slower=1h", "14 hits: 0 delivered, 10 filtered, 4 lost" },
		{ "--comm=everyday", "6 hits: 2 delivered, 0 filtered, 4 lost" },
		{ "--pid=1", "4 hits: 0 delivered, 0 filtered, 4 lost" },
	};
	const char *pid = strstr(read_file(SAMPLE_JSON, NULL), "\"pid\":") + strlen("\"pid\":");

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(0, REPORT(SAMPLE, cases[i][0]));
		EXPECT_TRUE(has(told.err, cases[i][1]));
	}
	EXPECT_EQ(0, REPORT(SAMPLE, "-p", pool_strndup(pid, strcspn(pid, ","))));
	EXPECT_TRUE(has(told.err, "10 hits: 6 delivered"));
	EXPECT_TRUE(has(told.err, "children"));
}

TEST_HARNESS_MAIN
