// SPDX-License-Identifier: GPL-2.0
#include <linux/kallsyms.h>

#include "core/module_loads.h"
#include "frontends/debugfs/decimal.h"
#include "frontends/debugfs/print.h"

struct printer {
	struct seq_buf *out;
	const struct kwitness_record *record;
};

static bool turns_text_around(u32 code)
{
	return code == 0x061c || code == 0x200e || code == 0x200f ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

size_t kw_plain_length(const char *text, size_t length)
{
	static const u32 least[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	u8 first = *text;
	size_t size = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2, i;
	u32 code = first & (0x7f >> size);

	if (first < 0xc0)
		return first >= ' ' && first < 0x7f;
	for (i = 1; i < size; i++) {
		if (i == length || (text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return first > 0xf4 || code < least[size] || code > 0x10ffff ||
	       (code >= 0xd800 && code <= 0xdfff) || turns_text_around(code) ? 0 : size;
}

static void print_escaped(struct seq_buf *out, const char *text, size_t length)
{
	while (length) {
		int plain = kw_plain_length(text, length);

		if (*text == '"' || *text == '\\' || *text == '\n' || *text == '\t')
			seq_buf_printf(out, "\\%c",
				       *text == '\n' ? 'n' : *text == '\t' ? 't' : *text);
		else if (plain)
			seq_buf_printf(out, "%.*s", plain, text);
		else
			seq_buf_printf(out, "\\x%02x", (u8)*text);
		text += plain ?: 1;
		length -= plain ?: 1;
	}
}

static u8 status_of(const struct printer *printer, unsigned int slot)
{
	return kw_status_bytes((struct kwitness_record *)printer->record)[slot];
}

/* If the field has no value, prints why and returns true. */
static bool print_absence(const struct printer *printer, unsigned int slot)
{
	u8 status = status_of(printer, slot) & KWITNESS_STATUS_MASK;

	if (status)
		seq_buf_printf(printer->out, "(%s)",
			       status == KWITNESS_STATUS_UNAVAILABLE ? "unavailable" : "fault");
	return status;
}

static const void *data_of(const struct printer *printer, unsigned int slot, size_t *length)
{
	*length = KWITNESS_SLOT_LENGTH(printer->record->slots[slot]);
	return (void *)printer->record + KWITNESS_SLOT_OFFSET(printer->record->slots[slot]);
}

/* A module that was loaded since may have taken the address, so its name is not trusted. */
static noinline void print_symbol(const struct printer *printer, u64 address, bool is_return)
{
	const struct kwitness_record *record = printer->record;
	char name[KSYM_SYMBOL_LEN];

	if (is_return)
		snprintf(name, sizeof(name), "%pB", (void *)address);
	else
		sprint_symbol(name, address);
	if (strchr(name, '[') && kw_last_module_load() >= record->time_ns + record->duration_ns)
		seq_buf_printf(printer->out, "%#llx", address);
	else
		seq_buf_printf(printer->out, "%s", name);
}

static void print_number(const struct printer *printer, const struct kw_field *field, u64 value)
{
	const char *quote = field->style == KW_STYLE_SYMBOL_STRING ? "\"" : "";
	unsigned int size = min_not_zero(field->size, field->register_size);
	struct seq_buf *out = printer->out;

	if (field->is_widened) {
		kw_print_widened(out, value);
		return;
	}
	value &= GENMASK_ULL(8 * size - 1, 0);
	if (field->nr_bits)
		value = (value >> field->first_bit) & GENMASK_ULL(field->nr_bits - 1, 0);
	if (field->style == KW_STYLE_UNSIGNED) {
		seq_buf_printf(out, "%llu", value);
	} else if (field->style == KW_STYLE_SIGNED) {
		seq_buf_printf(out, "%lld", sign_extend64(value, 8 * size - 1));
	} else if (field->style == KW_STYLE_HEX) {
		seq_buf_printf(out, "0x%llx", value);
	} else if (field->style == KW_STYLE_FLOAT) {
		kw_print_float(out, value, size);
	} else if (field->style == KW_STYLE_CHARACTER) {
		seq_buf_printf(out, value == '\'' ? "'\\" : "'");
		print_escaped(out, &(char) { value }, 1);
		seq_buf_printf(out, "'");
	} else {
		seq_buf_printf(out, "%s", quote);
		print_symbol(printer, value, false);
		seq_buf_printf(out, "%s", quote);
	}
}

static void print_string(const struct printer *printer, unsigned int slot)
{
	u8 status = status_of(printer, slot);
	const char *text;
	size_t length;

	if (print_absence(printer, slot))
		return;
	text = data_of(printer, slot, &length);
	seq_buf_printf(printer->out, "\"");
	print_escaped(printer->out, text, length);
	seq_buf_printf(printer->out, "\"%s%s", status & KWITNESS_STATUS_F_TRUNCATED ? "..." : "",
		       status & KWITNESS_STATUS_F_RETRIED ? "(read_at_return)" : "");
}

static void print_element(const struct printer *printer, const struct kw_field *field,
			  unsigned int index)
{
	unsigned int offset = index * field->size, slot = field->slot + offset / sizeof(u64);
	u64 value = 0;
	size_t length;

	if (field->source == KW_FIELD_STRINGS) {
		print_string(printer, field->slot + index);
	} else if (field->source == KW_FIELD_BYTES) {
		memcpy(&value, data_of(printer, field->slot, &length) + offset,
		       min_t(size_t, field->size, sizeof(value)));
		print_number(printer, field, value);
	} else if (!print_absence(printer, slot)) {
		print_number(printer, field,
			     printer->record->slots[slot] >> offset % sizeof(u64) * 8);
	}
}

static void print_stack(const struct printer *printer, unsigned int slot)
{
	size_t length, i;
	const u64 *words = data_of(printer, slot, &length);

	seq_buf_printf(printer->out, "{");
	for (i = 0; i < length / sizeof(u64); i++) {
		seq_buf_printf(printer->out, "%s", i ? "," : "");
		if (words[i] == KWITNESS_FRAME_EXACT)
			print_symbol(printer, words[++i], false);
		else if (words[i] == KWITNESS_FRAME_UNKNOWN || words[i] == KWITNESS_FRAME_CUT)
			seq_buf_printf(printer->out, "(%s)", words[i] == KWITNESS_FRAME_CUT ?
							     "truncated" : "unavailable");
		else
			print_symbol(printer, words[i], true);
	}
	seq_buf_printf(printer->out, "}");
}

static void print_field(const struct printer *printer, const struct kw_field *field)
{
	struct seq_buf *out = printer->out;
	unsigned int i;

	if (field->source == KW_FIELD_LITERAL) {
		seq_buf_printf(out, "\"");
		print_escaped(out, field->text + 2, strrchr(field->text, '"') - field->text - 2);
		seq_buf_printf(out, "\"");
	} else if (field->source == KW_FIELD_DURATION) {
		print_number(printer, field, printer->record->duration_ns);
	} else if (field->source == KW_FIELD_STACK) {
		print_stack(printer, field->slot);
	} else if (!field->count) {
		print_element(printer, field, 0);
	} else if (field->source != KW_FIELD_BYTES || !print_absence(printer, field->slot)) {
		for (i = 0; i < field->count; i++) {
			seq_buf_printf(out, "%c", i ? ',' : '{');
			print_element(printer, field, i);
		}
		seq_buf_printf(out, "}");
	}
}

void kw_print_record(struct seq_buf *out, const struct kw_definition *definition,
		     const struct kwitness_record *record)
{
	const struct printer printer = { out, record };
	u64 micros = (record->time_ns + record->duration_ns) / NSEC_PER_USEC;
	unsigned int i;

	print_escaped(out, record->comm, strnlen(record->comm, sizeof(record->comm)));
	seq_buf_printf(out, "-%u [%03u] %llu.%06llu: %s:", record->tid, record->cpu,
		       micros / USEC_PER_SEC, micros % USEC_PER_SEC, definition->name);
	for (i = 0; i < definition->nr_fields; i++) {
		seq_buf_printf(out, " %s=", definition->fields[i].name);
		print_field(&printer, &definition->fields[i]);
	}
	seq_buf_printf(out, "\n");
}
