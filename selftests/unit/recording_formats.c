// SPDX-License-Identifier: GPL-2.0
/* Made-up traces through the writer, the reader and each format of report. */
#include <fcntl.h>
#include <sys/stat.h>

#include "commands/destination.h"
#include "made_up.h"
#include "recording/writer.h"
#include "reporting.h"

#define HOSTILE "</text><script>&\"';\n\x1b\xff\xef\xbf\xbf"

size_t __sanitizer_get_current_allocated_bytes(void); /* NOLINT: the sanitizer's own name */

static const struct source inlined[] = { { "inner", "a.h", 3 }, { HOSTILE, "a.c", 7 } };
static const struct source outermost = { .function = "main" };
static const struct source probed = { .function = "f" };
static const struct frame_site sites[] = {
	{ .module = "/bin/a", .offset = 5, .sources = inlined, .nr_sources = 2 },
	{ .module = "/bin/a", .offset = 9, .sources = &outermost, .nr_sources = 1 },
	{ .sources = &probed, .nr_sources = 1 },
};

/* For the tests that need another trace than the usual one. */
static void (*vary)(struct place *place, struct kwitness_record *record, size_t number);

/* As after a module was loaded in the place of another. */
static const char *changing_symbol(void *context, u64 address, u64 *offset)
{
	*offset = 4;
	return *(size_t *)context % 2 ? "odd" : "even";
}

static struct place *make_place(void)
{
	const struct compile_options options = {
		.limits = { 1024, 256, 4064 }, .string_size = 512, .all_registers = true
	};
	struct place *place = pool_new(struct place);
	struct probe_syntax syntax;
	struct error error = {};
	struct program program;

	*place = (struct place) { .id = 1, .name = "f", .title = "f" };
	if (!parse_probe("f n p:symbol p->items[1] @exit(p->flag)", &syntax, &error) ||
	    !compile_probe(&syntax, describe(true), &options, &program, &place->layout, &error))
		abort();
	place->nr_slots = program.nr_slots;
	return place;
}

/* Summaries would fill the test's log. Returns what standard error was. */
static int silence(void)
{
	int log = dup(STDERR_FILENO);

	dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
	return log;
}

/* Every third record has a shorter user stack. Returns a path to what was written. */
static const char *write_trace(const struct format *format, size_t count)
{
	int descriptor = memfd_create("trace", 0), log;
	struct place *place = make_place();
	struct kwitness_record *record = pool_alloc(KWITNESS_DATA_OFFSET(place->nr_slots));
	struct stack kernel = {}, deep = {}, shallow = {};
	size_t number = 0;
	struct output output = {
		.renderer = { .out = fdopen(descriptor, "w"), .find_symbol = changing_symbol,
			      .context = &number },
		.arch = "x86_64", .kernel = "6.1", .start_ns = 1000, .places = place,
		.nr_places = 1, .kernel_stack = &kernel,
	};

	stack_add(&kernel, &sites[2], 0xffffffff81000000);
	stack_add_gap(&kernel, GAP_UNAVAILABLE);
	stack_add(&deep, &sites[0], 0x401005);
	stack_add(&deep, &sites[1], 0x402009);
	stack_add(&shallow, &nameless_site, 0x7f0000000000);
	*record = (struct kwitness_record) {
		.size = (u32)KWITNESS_DATA_OFFSET(place->nr_slots), .type = KWITNESS_RECORD_CALL,
		.nr_slots = (u16)place->nr_slots, .probe = 1, .pid = 7, .tid = 8,
		.duration_ns = 1500, .comm = "a;<b>",
	};
	if (vary)
		vary(place, record, 0);
	output.format = format;
	output_begin(&output);
	for (; number < count; number++) {
		for (u32 slot = 0; slot < place->nr_slots; slot++)
			record->slots[slot] = number;
		record->time_ns = 1001 + 2000 * number;
		output.user_stack = number % 3 == 2 ? &shallow : &deep;
		if (vary)
			vary(place, record, number);
		format->record(&output, place, record);
	}
	format->lost(&output, place, KWITNESS_LOSS_ABANDONED, 2);
	place->counts = (struct kwitness_counts) {
		.hits = count + 3, .delivered = count, .filtered = 1, .missed = 5,
		.lost[KWITNESS_LOSS_ABANDONED] = 2,
	};
	log = silence();
	format->summary(&output);
	dup2(log, STDERR_FILENO);
	fflush(output.renderer.out);
	return path_of(descriptor);
}

TEST(text_and_json_are_those_of_trace)
{
	const char *path = write_trace(&recording_format, 3);

	ASSERT_EQ(0, REPORT(path, "--json"));
	EXPECT_STREQ(read_file(write_trace(&json_format, 3), NULL), told.out);
	EXPECT_EQ(2, count_of(told.out, "even+0x4"));
	ASSERT_EQ(0, REPORT(path));
	EXPECT_STREQ(read_file(write_trace(&text_format, 3), NULL), told.out);
	EXPECT_TRUE(has(told.err, "6 hits: 3 delivered, 1 filtered, 2 lost; 5 missed"));
}

TEST(registers_and_moments_are_told_apart)
{
	const char *path = write_trace(&recording_format, 3);

	ASSERT_EQ(0, REPORT(path, "--if=%si == 1 && @exit(%ax) == p->items[1]",
			    "--if=n - $retval == 0"));
	EXPECT_TRUE(has(told.err, "6 hits: 1 delivered, 3 filtered"));
	EXPECT_EQ(0, REPORT(path, "--if=@exit(p->flag) + $retval"));
	EXPECT_EQ(2, REPORT(path, "--if=p->flag"));
	EXPECT_EQ(2, REPORT(path, "--if=p->items[1] + $retval"));
	EXPECT_EQ(2, REPORT(path, "--if=@exit(p->items[1])"));
}

static void make_negative(struct place *place, struct kwitness_record *record, size_t number)
{
	record->slots[place->layout.result.items->parts->word.slot] = -2;
}

static void refer_to_negative(struct place *place, struct kwitness_record *record, size_t number)
{
	make_negative(place, record, number);
	place->returns_reference = true;
}

TEST(what_a_result_refers_to_is_no_error)
{
	vary = make_negative;
	ASSERT_EQ(0, REPORT(write_trace(&recording_format, 3), "--errors"));
	EXPECT_TRUE(has(told.err, "3 delivered"));
	vary = refer_to_negative;
	ASSERT_EQ(0, REPORT(write_trace(&recording_format, 3), "--errors"));
	EXPECT_TRUE(has(told.err, "0 delivered, 4 filtered"));
	ASSERT_EQ(0, REPORT(write_trace(&recording_format, 3), "--if=$retval == -2"));
	EXPECT_TRUE(has(told.err, "3 delivered"));
}

/* Processes 10 and 20 take turns, and each record has a new thread: 10, 21, 12, 23. */
static void add_threads(struct place *place, struct kwitness_record *record, size_t number)
{
	record->pid = number % 2 ? 20 : 10;
	record->tid = record->pid + (u32)number;
}

static const char *piped;

static void read_from_a_pipe(void)
{
	size_t size;
	const char *bytes = read_file(piped, &size);
	int ends[2];

	if (pipe(ends) || write(ends[1], bytes, size) != size || close(ends[1]) ||
	    dup2(ends[0], STDIN_FILENO) < 0)
		abort();
}

TEST(a_thread_stands_for_its_process)
{
	vary = add_threads;
	piped = write_trace(&recording_format, 4);
	ASSERT_EQ(0, REPORT(piped, "--json", "--pid=99,23"));
	EXPECT_EQ(2, count_of(told.out, "\"pid\":"));
	EXPECT_EQ(2, count_of(told.out, "\"pid\":20,"));
	ASSERT_EQ(0, REPORT(piped, "--pid=12,20"));
	EXPECT_TRUE(has(told.err, "4 delivered"));
	ASSERT_EQ(0, report_with(REPORT_WORDS("-", "--pid=23,10"), read_from_a_pipe));
	EXPECT_TRUE(has(told.err, "2 delivered"));
	EXPECT_TRUE(has(told.err, "23 is a thread of 20"));
}

static void add_novelties(struct place *place, struct kwitness_record *record, size_t number)
{
	place->counts.hook = 99;
	record->context = 9;
}

TEST(numbers_of_a_later_module_get_no_wrong_name)
{
	vary = add_novelties;
	ASSERT_EQ(0, REPORT(write_trace(&recording_format, 1), "--json"));
	EXPECT_TRUE(has(told.out, "\"hook\":\"unknown\""));
	EXPECT_TRUE(has(told.out, "\"context\":\"unknown\""));
}

TEST(folded_stacks)
{
	ASSERT_EQ(0, REPORT(write_trace(&recording_format, 3), "--format=folded"));
	EXPECT_STREQ("a\\x3b<b>;main;</text><script>&\"'\\x3b\\n\\x1b\\xff\xef\xbf\xbf;inner;"
		     "[unavailable];f 2\n"
		     "a\\x3b<b>;[unknown];[unavailable];f 1\n", told.out);
}

TEST(names_stay_text_in_a_flame_graph)
{
	ASSERT_EQ(0, REPORT(write_trace(&recording_format, 4), "--format=flamegraph"));
	EXPECT_TRUE(has(told.out, "<title>&#60;/text&#62;&#60;script&#62;&#38;&#34;&#39;;"
				  "\\n\\x1b\\xff\\xef\\xbf\\xbf (3 calls, 75.00%)</title>"
				  "<rect x=\"10.00\" y=\"100\" width=\"885.00\""));
	EXPECT_TRUE(has(told.out, "[unknown] (1 call, 25.00%)</title><rect x=\"895.00\""));
	EXPECT_TRUE(strstr(told.out, "<script") == strstr(told.out, "<script><![CDATA[\n//"));
	EXPECT_EQ(NULL, strstr(strstr(told.out, "<script") + 1, "<script"));
	EXPECT_EQ(NULL, strstr(told.out, "<b>"));
	ASSERT_EQ(0, REPORT(write_trace(&recording_format, 0), "--format=flamegraph"));
	EXPECT_TRUE(has(told.out, "0 calls of f"));
}

TEST(trace_events)
{
	ASSERT_EQ(0, REPORT(write_trace(&recording_format, 2), "--format=chrome"));
	EXPECT_TRUE(has(told.out, "\"traceEvents\":[\n{\"pid\":7,\"tid\":8,\"ph\":\"M\","
				  "\"name\":\"thread_name\",\"args\":{\"name\":\"a;<b>\"}},\n"));
	EXPECT_TRUE(has(told.out, "}},\n{\"pid\":7,\"tid\":8,\"ph\":\"X\",\"name\":\"f\","
				  "\"cat\":\"kernel\",\"ts\":2.001,\"dur\":1.500,"
				  "\"args\":{\"cpu\":0,\"values\":{\"n\":1,"));
	EXPECT_TRUE(has(told.out, "\\n\\u001b\\u00ff\xef\xbf\xbf\",\"main\"]}}\n]}\n"));
	EXPECT_EQ(1, count_of(told.out, "thread_name"));
}

TEST(what_perfetto_would_change_is_text)
{
	ASSERT_EQ(0, REPORT(SAMPLE, "--format=chrome"));
	EXPECT_TRUE(has(told.out, "\"least\":-9223372036854775808,"
				  "\"most\":\"18446744073709551615\","));
	EXPECT_TRUE(has(told.out, "\"double_bits\":\"13836183955189006336\"}"));
	EXPECT_TRUE(has(told.out, "{\"x\":\"1.5\",\"n\":3},\"retval\":\"4.5\""));
	EXPECT_TRUE(has(told.out, "\"null\":{\"$null\":true}"));
}

static void close_the_pipe(void)
{
	int ends[2];

	if (pipe(ends) || close(ends[0]) || dup2(ends[1], STDOUT_FILENO) < 0)
		abort();
}

TEST(outputs_that_fail)
{
	const char *path = write_trace(&recording_format, 300);

	EXPECT_EQ(0, report_with(REPORT_WORDS(path), close_the_pipe));
	EXPECT_STREQ("", told.err);
	EXPECT_EQ(0, report_with(REPORT_WORDS(path, "--format=folded"), close_the_pipe));
	EXPECT_STREQ("", told.err);
	EXPECT_EQ(1, REPORT(path, "--count=1", "-o", "/dev/full"));
	EXPECT_TRUE(has(told.err, "No space left"));
	EXPECT_EQ(1, REPORT(path, "-o", path));
	EXPECT_TRUE(has(told.err, "the recording itself"));
}

static size_t memory_kept_by(const char *path, const char *format)
{
	size_t before = __sanitizer_get_current_allocated_bytes();
	int log = silence();

	if (report_here(REPORT_WORDS(path, format, "--if=n >= 0", "-o", "/dev/null")))
		abort();
	dup2(log, STDERR_FILENO);
	return __sanitizer_get_current_allocated_bytes() - before;
}

TEST(memory_does_not_grow_with_the_records)
{
	static const char *const formats[] = { "--json", "--format=chrome", "--format=folded" };
	const char *few = write_trace(&recording_format, 10);
	const char *many = write_trace(&recording_format, 10000);

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		EXPECT_GT(memory_kept_by(few, formats[i]) + 4096, memory_kept_by(many, formats[i]));
}

static int create(const char *path, struct error *error)
{
	struct options options = { .format = FORMAT_RECORDING, .output = path };
	struct destination destination;

	return destination_open(&destination, &options, error) &&
	       destination_commit(&destination, error) ? fileno(destination.out) : -1;
}

TEST(a_recording_is_a_new_private_file)
{
	char folder[] = "/tmp/kwitness-XXXXXX";
	struct error error = {};
	struct stat status;
	int old;

	ASSERT_EQ(0, chdir(mkdtemp(folder) ?: ""));
	umask(0);
	old = open("old", O_CREAT | O_RDWR, 0666);
	ASSERT_EQ(0, symlink("old", "link"));
	EXPECT_EQ(-1, create("link", &error));
	EXPECT_TRUE(has(error.cause, "symbolic link"));
	EXPECT_EQ(6, write(create("old", &error), "secret", 6));
	ASSERT_EQ(0, stat("old", &status));
	EXPECT_EQ(0600, status.st_mode & 0777);
	EXPECT_EQ(0, lseek(old, 0, SEEK_END));
	EXPECT_LE(0, create("/dev/null", &error));
	EXPECT_EQ(0, unlink("old") || unlink("link") || rmdir(folder));
}

TEST_HARNESS_MAIN
