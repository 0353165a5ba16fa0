// SPDX-License-Identifier: GPL-2.0
/* Recordings that are cut, damaged, foreign, made to harm, or from a later release. */
#include "recording/chunk.h"
#include "recording/types.h"
#include "reporting.h"

#define SIGNATURE_SIZE 16
#define HEADER_SIZE 12

struct chunk_at {
	u16 type;
	size_t start, end;	/* of its fields */
};

static char *sample, *expected;
static size_t sample_size, nr_chunks;
static struct chunk_at *chunks;
static struct draft draft;
static FILE *scratch;

static void load_sample(void)
{
	struct chunk_reader reader = { .in = fopen(SAMPLE, "r"), .name = SAMPLE };
	struct error error = {};

	sample = read_file(SAMPLE, &sample_size);
	expected = read_file(SAMPLE_JSON, NULL);
	scratch = fdopen(memfd_create("recording", 0), "w");
	if (!sample || !expected || !scratch || !read_signature(&reader, &error))
		abort();
	while (read_chunk(&reader, &error) == READ_OK)
		*pool_append(chunks, nr_chunks) = (struct chunk_at) {
			reader.type, reader.offset + HEADER_SIZE, reader.next_offset
		};
}

/* Starts the scratch file anew with so much of the sample. */
static void begin_with(size_t size)
{
	fseek(scratch, 0, SEEK_SET);
	if (ftruncate(fileno(scratch), 0))
		abort();
	fwrite(sample, 1, size, scratch);
}

static void add_from(size_t offset)
{
	fwrite(sample + offset, 1, sample_size - offset, scratch);
}

static const struct chunk_at *first_of(enum chunk_type type)
{
	const struct chunk_at *chunk = chunks;

	while (chunk->type != type)
		chunk++;
	return chunk;
}

#define REPORT_SCRATCH(...) REPORT(path_of(fileno(scratch)), __VA_ARGS__)

static size_t records_before(size_t offset)
{
	size_t count = 0;

	for (size_t i = 0; i < nr_chunks; i++)
		count += chunks[i].type == CHUNK_RECORD && chunks[i].end <= offset;
	return count;
}

static bool has_only_what_came_before(size_t offset)
{
	return !strncmp(told.out, expected, strlen(told.out)) && !strstr(told.out, "summary") &&
	       count_of(told.out, "\"time_ns\"") == records_before(offset);
}

TEST(a_cut_file_gives_every_whole_record)
{
	size_t opening = 0;

	load_sample();
	for (size_t i = 0; i < nr_chunks; i++)
		opening = chunks[i].type == CHUNK_PLACE ? chunks[i].end : opening;
	for (size_t i = 0; i < 3 * nr_chunks; i++) {
		const struct chunk_at *chunk = &chunks[i / 3];
		size_t sizes[] = { chunk->start - HEADER_SIZE, chunk->start - 1, chunk->end - 1 };
		size_t size = sizes[i % 3];

		begin_with(size);
		ASSERT_EQ(size < opening, REPORT_SCRATCH("--json"));
		ASSERT_TRUE(has(told.err, "was cut short"));
		ASSERT_TRUE(has_only_what_came_before(size));
	}
	ASSERT_EQ(0, REPORT_SCRATCH("--format=chrome"));
	EXPECT_TRUE(has(told.out, "}\n]}\n"));
	ASSERT_EQ(0, REPORT_SCRATCH("--tree"));
	EXPECT_TRUE(has(told.out, "label("));
}

TEST(a_changed_bit_is_noticed)
{
	load_sample();
	for (size_t at = SIGNATURE_SIZE; at < sample_size; at += 17) {
		sample[at] = (char)(sample[at] ^ 1 << at % 8);
		begin_with(sample_size);
		sample[at] = (char)(sample[at] ^ 1 << at % 8);
		ASSERT_EQ(1, REPORT_SCRATCH("--json"));
		ASSERT_TRUE(has(told.err, "wrong checksum"));
		ASSERT_TRUE(has_only_what_came_before(at));
	}
}

TEST(whole_chunks_that_are_missing_or_extra)
{
	load_sample();
	begin_with(first_of(CHUNK_RECORD)->start - HEADER_SIZE);
	add_from(first_of(CHUNK_RECORD)->end);
	EXPECT_EQ(1, REPORT_SCRATCH("--json"));
	EXPECT_TRUE(has(told.err, "another number of records"));
	begin_with(sample_size);
	add_from(0);
	EXPECT_EQ(1, REPORT_SCRATCH("--json"));
	EXPECT_TRUE(has(told.err, "something follows its end"));
}

TEST(foreign_files_are_named)
{
	static const char *const cases[][2] = {
		{ SAMPLE_JSON, "is not a recording" }, { "/dev/zero", "is not a recording" },
		{ "/dev/null", "is empty" }, { "/", "Is a directory" }, { "/no/such", "No such" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(1, REPORT(cases[i][0]));
		EXPECT_TRUE(has(told.err, cases[i][1]));
	}
	load_sample();
	sample[SIGNATURE_SIZE - 4] = 99;
	begin_with(sample_size);
	EXPECT_EQ(1, REPORT_SCRATCH("--json"));
	EXPECT_TRUE(has(told.err, "format version 99"));
}

TEST(later_releases_may_add_chunks_and_fields)
{
	load_sample();
	begin_with(SIGNATURE_SIZE);
	for (size_t i = 0; i < nr_chunks; i++) {
		draft_text(&draft, "a new chunk");
		write_chunk(scratch, 1000, &draft);
		draft_bytes(&draft, sample + chunks[i].start, chunks[i].end - chunks[i].start);
		draft_text(&draft, "a new field");
		write_chunk(scratch, chunks[i].type, &draft);
	}
	EXPECT_EQ(0, REPORT_SCRATCH("--json"));
	EXPECT_STREQ(expected, told.out);

	begin_with(chunks->end);
	write_chunk(scratch, CHUNK_FIRST_ESSENTIAL, &draft);
	add_from(chunks->end);
	EXPECT_EQ(1, REPORT_SCRATCH("--json"));
	EXPECT_TRUE(has(told.err, "type 0x8000, which is new"));
}

/* Each has the one before it as all of its members. */
static void add_unions(size_t count, size_t width)
{
	for (size_t number = 0; number < count; number++) {
		const u8 head[] = { TYPE_UNION, 0, 0, 0, 0, 1 };

		draft_bytes(&draft, head, sizeof(head));
		draft_number(&draft, number ? width : 0);
		for (size_t i = 0; number && i < width; i++) {
			draft_optional_text(&draft, "member");
			draft_number(&draft, number - 1);
			draft_bytes(&draft, "\0\0\0", 3);
		}
		draft_number(&draft, 0);
		write_chunk(scratch, CHUNK_TYPE, &draft);
	}
}

TEST(types_without_end_are_refused)
{
	load_sample();
	for (size_t width = 1; width <= 2; width++) {
		begin_with(chunks->end);
		add_unions(width == 1 ? 5000 : 60, width);
		EXPECT_EQ(1, REPORT_SCRATCH("--json"));
		EXPECT_TRUE(has(told.err, "nested too deeply"));
	}
}

static u32 next_random(void)
{
	static u64 state;

	state = (state + 1) * HASH_FACTOR;
	return (u32)(state >> 32);
}

/* With the checksums made right, so that only the reader's own checks are in the way. */
static void add_mutant(const struct chunk_at *chunk)
{
	static const u64 extremes[] = { 64, 65, 129, 4096, 1 << 20, UINT32_MAX, 1ULL << 40, -1ULL };
	size_t size = chunk->end - chunk->start, at = next_random() % size;
	const char *fields = sample + chunk->start;
	u32 choice = next_random();
	u8 byte = (u8)(choice % 4 == 1 ? next_random() : next_random() % 14);

	draft_bytes(&draft, fields, at);
	if (choice % 4)
		draft_bytes(&draft, &byte, 1);
	else
		draft_number(&draft, extremes[next_random() % ARRAY_SIZE(extremes)]);
	draft_bytes(&draft, fields + at + 1, size - at - 1);
	write_chunk(scratch, chunk->type, &draft);
}

TEST(no_mutant_crashes_or_hangs)
{
	static const char *const ways[] = {
		"--json", "--format=text", "--format=chrome", "--format=folded",
		"--format=flamegraph", "--tree", "--errors", "--if=plain == \"x\" || plain[1] == 1",
		"--if=object->bits.across > 1 || object->label == \"x\" || object->name != \"y\"",
		"--if=endless[3] + $retval[1] > 1", "--if=a + f > 1", "--if=colour == KWF_GREEN",
	};
	size_t count = strtoul(getenv("MUTANTS") ?: "1500", NULL, 10), by_status[3] = {};

	load_sample();
	for (size_t i = 0; i < count; i++) {
		/* The last chunk has no fields. */
		const struct chunk_at *chunk = &chunks[next_random() % (nr_chunks - 1)];

		begin_with(chunk->start - HEADER_SIZE);
		add_mutant(chunk);
		add_from(chunk->end);
		ASSERT_LE(0, REPORT_SCRATCH(ways[i % ARRAY_SIZE(ways)]))
			TH_LOG("mutant %zu: %s", i, told.err);
		ASSERT_EQ(NULL, strstr(told.err, "out of memory"));
		by_status[told.status]++;
	}
	EXPECT_LT(count / 10, by_status[0]);
	EXPECT_LT(count / 10, by_status[1]);
}

TEST_HARNESS_MAIN
