// SPDX-License-Identifier: GPL-2.0
/* From the tallies of several CPUs to each of stat's formats. */
#include <sys/stat.h>

#include "base/pool.h"
#include "base/replace.h"
#include "kselftest_harness.h"
#include "stat/report.h"

#define VALUES(...) (const s64[]) { __VA_ARGS__ }, ARRAY_SIZE(((const s64[]) { __VA_ARGS__ }))

static struct table table;
static struct place places[] = {
	{ .id = 1, .name = "f", .title = "f", .layout.measure = { MEASURE_DURATION, "$duration" } },
	{ .id = 2, .name = "g", .title = "g", .layout.measure = { MEASURE_VALUE, "n", true } },
	{ .id = 3, .name = "operator\"\"", .title = "h", .is_point = true },
};

/* As uapi/kwitness.h describes one. */
static struct kwitness_tally *tally_of(bool is_signed, const s64 *values, size_t count)
{
	struct kwitness_tally *tally = pool_alloc(2048);
	__int128 sum = 0;

	tally->nr_buckets = is_signed ? 128 : 65;
	tally->size = sizeof(*tally) + 8UL * tally->nr_buckets + sizeof(struct kwitness_record);
	tally->count = count;
	tally->min = values[0];
	tally->max = values[count - 1];
	for (size_t i = 0; i < count; i++) {
		bool is_negative = is_signed && values[i] < 0;
		u64 bits = is_negative ? ~values[i] : values[i];

		tally->buckets[64 * is_negative + (bits ? 64 - __builtin_clzll(bits) : 0)]++;
		sum += is_signed ? (__int128)values[i] : (u64)values[i];
	}
	memcpy(tally->sum, &sum, sizeof(sum));
	return tally;
}

/* The values are in order. */
static bool add(u32 id, const char *key, const s64 *values, size_t count)
{
	return table_add(&table, id, strdup(key), tally_of(id == 2, values, count));
}

static const char *written(const struct report_format *format)
{
	table_sort(&table, SORT_BY_PLACE);
	format->write(phrase_begin(), &(struct report) {
		.table = &table, .places = places, .nr_places = ARRAY_SIZE(places), .end_ns = 9
	});
	return phrase_end().text;
}

/* The key of a record with one string, which is the value of each of @names. */
static const char *key_of(const struct report_format *format, const char *names, const char *text,
			  u8 status)
{
	struct pointed_string string = { .word.has_slot = true };
	struct kwitness_record *record = pool_alloc(256);
	struct value_list keys = {};

	record->nr_slots = 1;
	record->slots[0] = (u64)strlen(text) << 32 | KWITNESS_DATA_OFFSET(1);
	((u8 *)record)[KWITNESS_STATUS_OFFSET(1)] = status;
	snprintf((char *)record + KWITNESS_DATA_OFFSET(1), 100, "%s", text);
	for (char *rest = pool_strdup(names); rest;)
		*pool_append(keys.items, keys.count) = (struct value) {
			.name = strsep(&rest, " "), .type = type_pointer(type_builtin("char")),
			.strings = &string, .nr_strings = 1,
		};
	format->key(&(struct output) {
		.renderer = { .out = phrase_begin(), .is_json = format == &json_report }
	}, &keys, record);
	return phrase_end().text;
}

#define EXPECT_HAS(text, part) EXPECT_NE(NULL, strstr(text, part)) TH_LOG("in: %s", text)

TEST(cpus_are_merged_exactly_past_64_bits)
{
	add(1, "", VALUES(0, -1));
	add(1, "", VALUES(3, -1));
	add(2, "", VALUES(-1, INT64_MAX));
	add(2, "", VALUES(INT64_MIN, INT64_MIN, -3));
	EXPECT_STREQ("{\"type\":\"stat\",\"id\":1,\"probe\":\"f\",\"count\":4,"
		     "\"sum\":36893488147419103233,\"min\":0,\"max\":18446744073709551615,"
		     "\"buckets\":[{\"from\":0,\"to\":1,\"count\":1},"
		     "{\"from\":2,\"to\":4,\"count\":1},"
		     "{\"from\":9223372036854775808,\"to\":18446744073709551616,\"count\":2}],"
		     "\"of\":\"$duration\",\"begin_ns\":0,\"end_ns\":9}\n"
		     "{\"type\":\"stat\",\"id\":2,\"probe\":\"g\",\"count\":5,"
		     "\"sum\":-9223372036854775813,\"min\":-9223372036854775808,"
		     "\"max\":9223372036854775807,\"buckets\":["
		     "{\"from\":-9223372036854775808,\"to\":-4611686018427387904,\"count\":2},"
		     "{\"from\":-4,\"to\":-2,\"count\":1},{\"from\":-1,\"to\":0,\"count\":1},"
		     "{\"from\":4611686018427387904,\"to\":9223372036854775808,\"count\":1}],"
		     "\"of\":\"n\",\"begin_ns\":0,\"end_ns\":9}\n", written(&json_report));
}

TEST(a_percentile_is_never_above_its_bound)
{
	struct histogram histogram = {};
	s64 values[100];

	for (int i = 0; i < 100; i++)
		values[i] = (s64)i * i * i - 5000;
	histogram_add(&histogram, tally_of(true, values, 100));
	for (unsigned int percent = 1; percent <= 100; percent++) {
		s64 bound = (s64)histogram_bound(&histogram, percent), exact = values[percent - 1];

		EXPECT_LE(exact, bound);
		EXPECT_LT(bound - exact, llabs(exact));
	}
	EXPECT_EQ(values[99], (s64)histogram_bound(&histogram, 100));
}

TEST(text_has_units_and_rounds_bounds_up)
{
	add(1, "k=1", VALUES(999, 1000, 1001, 3000, 2500000001));
	add(2, "", VALUES(-1, 2048, 2048));
	add(3, "k=9", VALUES(0));
	add(3, "k=10", VALUES(0));
	add(3, "k=11", VALUES(0, 0));
	EXPECT_STREQ("f(k=1): 5 calls\n"
		     "  duration: min 999ns, mean 500ms, max 2.51s, total 2.50s\n"
		     "  upper bounds: p50 <= 1.03us, p90 <= 2.51s, p99 <= 2.51s\n"
		     "  [512ns, 1.02us)   3 |########################################|\n"
		     "  [1.02us, 2.05us)  0 |                                        |\n"
		     "  [2.05us, 4.10us)  1 |##############                          |\n"
		     "  ...\n"
		     "  [2.15s, 4.29s)    1 |##############                          |\n\n"
		     "g: 3 calls\n"
		     "  n: min -1, mean 1365, max 2048, total 4095\n"
		     "  upper bounds: p50 <= 2048, p90 <= 2048, p99 <= 2048\n"
		     "  [-1, 0)           1 |####################                    |\n"
		     "  ...\n"
		     "  [2K, 4K)          2 |########################################|\n\n"
		     "h(k=11): 2 hits\nh(k=9): 1 hit\nh(k=10): 1 hit\n", written(&text_report));
}

static const char hostile[] = "a\"\\\n\033[2J\xff\xc3\xa9";

TEST(traced_text_stays_text)
{
	const u8 cut = KWITNESS_STATUS_F_TRUNCATED;

	EXPECT_STREQ("s=\"a\\\"\\\\\\n\\x1b[2J\\xff\xc3\xa9\"\n",
		     key_of(&text_report, "s", hostile, 0));
	EXPECT_STREQ(",s=\"a\\\"\\\\\\n\\\\x1b[2J\\\\xff\xc3\xa9\"",
		     key_of(&prometheus_report, "s", hostile, 0));
	EXPECT_STREQ(",s=\"ab...\"", key_of(&prometheus_report, "s", "ab", cut));
	EXPECT_STREQ(",s=\"<fault>\"", key_of(&prometheus_report, "s", "", KWITNESS_STATUS_FAULT));
	EXPECT_STREQ(",\"key\":{\"$bytes\":\"61ff\"}", key_of(&json_report, "s", "a\xff", 0));
	EXPECT_STREQ(",\"key\":[\"a\",\"a\"],\"truncated\":[\"s\",\"t\"]",
		     key_of(&json_report, "s t", "a", cut));
}

static const char awkward_names[] = "$comm comm p->fileName le 2*n __x key2_comm";

TEST(labels_have_valid_names_of_their_own)
{
	EXPECT_STREQ(",comm=\"\",key2_comm=\"\",p_filename=\"\",key4_le=\"\",key5_2_n=\"\",x=\"\","
		     "key7_key2_comm=\"\"", key_of(&prometheus_report, awkward_names, "", 0));
}

static const char *exposition(void)
{
	add(1, "", VALUES(1023, 1024, 100 * NS_PER_SECOND));
	add(2, key_of(&prometheus_report, awkward_names, hostile, 0), VALUES(-5, 0, 7));
	add(3, "", VALUES(0, 0));
	places[0].counts.hits = 8;
	places[0].counts.lost[KWITNESS_LOSS_UNREADABLE] = 5;
	return written(&prometheus_report);
}

TEST(prometheus_buckets_are_cumulative_and_inclusive)
{
	const char *text = exposition();

	EXPECT_HAS(text, "_bucket{id=\"1\",probe=\"f\",le=\"0.000000511\"} 0\n");
	EXPECT_HAS(text, "_bucket{id=\"1\",probe=\"f\",le=\"0.000001023\"} 1\n");
	EXPECT_HAS(text, "_bucket{id=\"1\",probe=\"f\",le=\"68.719476735\"} 2\n");
	EXPECT_HAS(text, "_bucket{id=\"1\",probe=\"f\",le=\"+Inf\"} 3\n");
	EXPECT_HAS(text, "kwitness_duration_seconds_sum{id=\"1\",probe=\"f\"} 100.000002047\n");
	EXPECT_HAS(text, ",le=\"-1\"} 1\n");
	EXPECT_HAS(text, ",le=\"3\"} 2\n");
	EXPECT_HAS(text, ",le=\"7\"} 3\n");
	EXPECT_HAS(text, "kwitness_events_total{id=\"3\",probe=\"operator\\\"\\\"\"} 2\n");
	EXPECT_HAS(text, "kwitness_hits_total{id=\"1\",probe=\"f\"} 8\n");
	EXPECT_HAS(text, "kwitness_lost_total{id=\"1\",probe=\"f\",cause=\"unreadable\"} 5\n");
}

TEST(promtool_accepts_it)
{
	const char *promtool = getenv("PROMTOOL");
	FILE *checker;

	if (!promtool || access(promtool, X_OK))
		SKIP(return, "PROMTOOL names no program");
	checker = popen("\"$PROMTOOL\" check metrics", "w");
	ASSERT_NE(NULL, checker);
	fputs(exposition(), checker);
	EXPECT_EQ(0, pclose(checker));
}

TEST(a_full_table_takes_only_the_keys_that_it_has)
{
	const struct kwitness_tally *tally = tally_of(false, VALUES(1));

	for (u32 i = 0; i < MAX_KEYED_ROWS; i++)
		ASSERT_TRUE(table_add(&table, 1, strdup(pool_printf("%u", i)), tally));
	EXPECT_FALSE(add(1, "new", VALUES(1)));
	EXPECT_TRUE(add(1, "7", VALUES(1)));
	EXPECT_TRUE(add(2, "", VALUES(1)));
	table_clear(&table);
	EXPECT_TRUE(add(1, "new", VALUES(1)));
}

TEST(a_damaged_tally_has_no_record)
{
	struct kwitness_tally *tally = tally_of(false, VALUES(1));
	struct kwitness_record *record = tally_record(tally, tally->size);

	ASSERT_EQ((void *)&tally->buckets[65], (void *)record);
	EXPECT_EQ(NULL, tally_record(tally, tally->size - 8));
	record->size = sizeof(*record) + 8;
	EXPECT_EQ(NULL, tally_record(tally, tally->size));
	record->size = sizeof(*record);
	tally->nr_buckets = 128;
	EXPECT_EQ(NULL, tally_record(tally, tally->size));
}

TEST(a_replaced_file_is_whole_and_keeps_its_mode)
{
	char path[] = "/tmp/kwitness-XXXXXX";
	struct replacement replacement;
	int old = mkstemp(path);
	struct stat status;

	ASSERT_EQ(0, fchmod(old, 0644));
	ASSERT_TRUE(replacement_open(&replacement, path));
	fputs("new", replacement.file);
	fflush(replacement.file);
	EXPECT_EQ(0, stat(path, &status) ?: status.st_size);
	EXPECT_TRUE(replacement_commit(&replacement));
	EXPECT_EQ(3, stat(path, &status) ?: status.st_size);
	EXPECT_EQ(0644, status.st_mode & ACCESSPERMS);
	unlink(path);
}

TEST_HARNESS_MAIN
