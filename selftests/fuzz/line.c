// SPDX-License-Identifier: GPL-2.0
/* A line of debugfs's file "probes": parsed, run, printed, listed and parsed again. */
#include "core/module_loads.h"
#include "core/symbols.h"
#include "frontends/debugfs/decimal.h"
#include "frontends/debugfs/line.h"
#include "frontends/debugfs/print.h"
#include "lib/fuzz.h"
#include "shim/machine.h"

#define TEXT_START 0xffffffff81000000UL
#define SYMBOL_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_.:"

/* A name's first letter says what it is: absent, hidden, per CPU, or an ordinary one. */
int kw_symbol_address(const char *name, size_t length, unsigned long *address)
{
	if (!length || *name == 'a' || strspn(name, SYMBOL_LETTERS) < length)
		return -ENOENT;
	*address = *name == 'h' ? 0 : TEXT_START + (*name == 'c' ? 0 : 0x100 * length);
	return 0;
}

const char *kw_symbol_error(int err)
{
	return "there is no such symbol";
}

bool kw_is_per_cpu_template(unsigned long address)
{
	return address == TEXT_START;
}

int kw_place_at(unsigned long address, struct kw_place *place, struct kw_refusal *why)
{
	*place = (struct kw_place) { .address = address & ~0xffUL, .offset = address & 0xff };
	return address < TEXT_START ? kw_refuse(why, -ENOENT, KWITNESS_REASON_NO_FUNCTION) : 0;
}

u64 kw_last_module_load(void)
{
	return 1000;
}

static struct kw_line *parse(const char *text, int *err)
{
	struct kw_line *line = calloc(1, sizeof(*line));

	*err = kw_line_parse(line, text);
	/* Whoever logs the mistake puts a caret there. */
	if (*err && line->words)
		CHECK(line->mistake.what &&
		      (size_t)(line->mistake.at - line->words) <= strlen(text));
	return line;
}

static void put_away(struct kw_line *line)
{
	kw_line_put_away(line);
	free(line);
}

static void check_record(const struct kw_definition *definition,
			 const struct kwitness_record *record)
{
	size_t size;
	char *text;
	struct seq_buf out = { open_memstream(&text, &size) };

	kw_print_record(&out, definition, record);
	fclose(out.stream);
	/* One line, with nothing that a terminal would obey. */
	CHECK(size && text[size - 1] == '\n');
	for (size_t at = 0, plain; at < size - 1; at += plain) {
		plain = kw_plain_length(text + at, size - at);
		CHECK(plain);
	}
	free(text);
}

static void run(const struct kw_line *line, u64 seed)
{
	const struct kw_source *source = &line->description.source;
	const struct machine_job job = {
		.ops = source->ops, .nr_entry_ops = source->nr_entry_ops,
		.nr_return_ops = source->nr_return_ops, .nr_slots = source->nr_slots,
		.has_return = source->has_return, .seed = seed,
	};
	struct kwitness_record *record;
	enum kwitness_reason reason = machine_run(&job, &record);

	/* Any other refusal would be of a mistake that the line's compiler made. */
	CHECK(reason ? reason == KWITNESS_REASON_OP_RECORD_SIZE : !!record);
	if (record)
		check_record(line->definition, record);
	free(record);
}

/* What the file lists can be written back, and then means the same. */
static void check_listing(const struct kw_line *line)
{
	const struct kw_definition *own = line->definition;
	struct kw_line *again;
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);
	int err;

	fprintf(out, "%c%.0u:%s/%s %s", "prt"[own->kind], own->max_calls, own->group, own->name,
		own->place);
	for (unsigned int i = 0; i < own->nr_fields; i++)
		fprintf(out, " %s=%s", own->fields[i].name, own->fields[i].text);
	fclose(out);
	again = parse(text, &err);
	CHECK(!err && again->definition->kind == own->kind);
	CHECK(!strcmp(again->definition->name, own->name));
	CHECK(!memcmp(again->compiler.builder.ops, line->compiler.builder.ops,
		      sizeof(line->compiler.builder.ops)));
	put_away(again);
	free(text);
}

/* It has no parser, but its sums have room for no more than the largest double. */
static void check_float(u64 bits)
{
	char text[64] = "";
	struct seq_buf out = { fmemopen(text, sizeof(text), "w") };
	union { double number; u64 bits; } read;

	kw_print_float(&out, bits, sizeof(bits));
	fclose(out.stream);
	read.number = strtod(text, NULL);
	CHECK(read.bits == bits || __builtin_isnan(read.number));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	char *text = strndup((const char *)data, min(size, KW_MAX_LINE));
	struct kw_line *line;
	u64 seed = 0;
	int err;

	/* As the file does, it ends the line there. What follows chooses the machine. */
	text[strcspn(text, "\r\n")] = '\0';
	for (size_t i = strlen(text); i < size; i++)
		seed = seed << 8 | data[i];
	allocations_until_failure = seed % 64 < 4 ? seed % 64 : 0;
	line = parse(text, &err);
	allocations_until_failure = 0;
	/* The hook refuses a tracepoint with no name. */
	if (!err && line->definition && *line->definition->name) {
		run(line, seed);
		check_listing(line);
	}
	put_away(line);
	free(text);
	if (seed >> 56)
		check_float(seed);
	return 0;
}
