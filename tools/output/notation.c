// SPDX-License-Identifier: GPL-2.0
#include <arpa/inet.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "output/errno_name.h"
#include "output/notation.h"

#define TASK_NAME_SIZE 16

/* It has room for a name for each of 64 bits. */
struct notation {
	char text[4096];
	size_t length;
};

static void add_text(struct notation *n, const char *text)
{
	size_t length = strnlen(text, sizeof(n->text) - 1 - n->length);

	*(char *)mempcpy(n->text + n->length, text, length) = '\0';
	n->length += length;
}

static PRINTF_LIKE(2, 3) void add(struct notation *n, const char *format, ...)
{
	va_list arguments;
	char text[64];

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	add_text(n, text);
}

static void add_named(struct notation *n, const struct type *type, u64 number)
{
	unsigned int bits = 8 * (u32)type->size;

	for (size_t i = 0; i < type->nr_enumerators; i++) {
		if (!take_bits(type->enumerators[i].value ^ number, 0, bits, false)) {
			add_text(n, type->enumerators[i].name);
			return;
		}
	}
	add(n, type->is_signed ? "%" PRId64 : "%" PRIu64,
	    take_bits(number, 0, bits, type->is_signed));
}

/* The first name that fits takes its bits, so O_SYNC comes before the O_DSYNC that it includes. */
static void add_flags(struct notation *n, const struct type *type, u64 number)
{
	const char *separator = "";
	u64 taken = 0;
	/* Permissions alone are written as for chmod. */
	bool has_names = type->style != STYLE_MODE || number > ALLPERMS;

	for (size_t i = 0; has_names && i < type->nr_enumerators; i++) {
		const struct enumerator *flag = &type->enumerators[i];

		if ((number & flag->mask) != flag->value || flag->mask & taken)
			continue;
		taken |= flag->mask;
		add_text(n, separator);
		add_text(n, flag->name);
		separator = "|";
	}
	number &= ~taken;
	if (type->style == STYLE_MODE)
		add(n, "%s%#03" PRIo64, separator, number);
	else if (number || !taken)
		add(n, "%s%#" PRIx64, separator, number);
}

static void add_set(struct notation *n, const struct type *type, u64 number)
{
	unsigned int bits = 8 * (u32)type->size;
	bool is_mostly_full = (u32)__builtin_popcountll(number) > bits / 2;

	add_text(n, is_mostly_full ? "~(" : "");
	add_flags(n, type, is_mostly_full ? take_bits(~number, 0, bits, false) : number);
	add_text(n, is_mostly_full ? ")" : "");
}

/* The kernel's errors are negative, and a program's are not. */
static void add_errno(struct notation *n, const struct type *type, u64 bits)
{
	s64 number = (s64)take_bits(bits, 0, 8 * (u32)type->size, true);
	const char *name = errno_name(number > 0 ? -number : number);

	if (name)
		add_text(n, name);
	else
		add(n, "%" PRId64, number);
}

static void add_wait_status(struct notation *n, const struct type *type, u64 status)
{
	u64 signal = status & 0x7f, detail = status >> 8 & 0xff;

	if (status == 0xffff) {
		add_text(n, "continued");
	} else if (status >> 16) {
		add(n, "%#" PRIx64, status);
	} else if (!signal) {
		add(n, "exit %" PRIu64, detail);
	} else {
		add_text(n, signal == 0x7f ? "stopped by " : "killed by ");
		add_named(n, type, signal == 0x7f ? detail : signal);
		add_text(n, status & 0x80 ? " (core dumped)" : "");
	}
}

static void add_number(struct notation *n, const struct type *type, u64 number)
{
	if (type->style == STYLE_NAMED)
		add_named(n, type, number);
	else if (type->style == STYLE_SET)
		add_set(n, type, number);
	else if (type->style == STYLE_ERRNO)
		add_errno(n, type, number);
	else if (type->style == STYLE_WAIT_STATUS)
		add_wait_status(n, type, number);
	else if (type->style == STYLE_KERNEL_DEVICE)
		add(n, "%" PRIu64 ":%" PRIu64, number >> 20, number & 0xfffff);
	else if (type->style == STYLE_USER_DEVICE)
		add(n, "%" PRIu64 ":%" PRIu64, (number >> 8 & 0xfff) | (number >> 44 << 12),
		    (number & 0xff) | (number >> 12 & 0xffffff00));
	else
		add_flags(n, type, number);
}

const char *notation_of(struct type *type, const u8 *bytes)
{
	static struct notation n;
	u64 size = type_size(type), number = 0;
	int32_t id;

	n.length = 0;
	*n.text = '\0';
	if (type->style == STYLE_IP)
		return size != sizeof(struct in_addr) && size != sizeof(struct in6_addr) ? NULL :
		       inet_ntop(size == sizeof(struct in_addr) ? AF_INET : AF_INET6, bytes, n.text,
				 sizeof(n.text));
	if (type->style == STYLE_TASK && size == TASK_NAME_SIZE + sizeof(id)) {
		memcpy(&id, bytes + TASK_NAME_SIZE, sizeof(id));
		add(&n, "%.*s/%d", TASK_NAME_SIZE, (const char *)bytes, id);
		return n.text;
	}
	if (type->style == STYLE_TASK || type->kind != TYPE_INT || !size || size > sizeof(number))
		return NULL;
	memcpy(&number, bytes, size);
	add_number(&n, type, number);
	return n.text;
}
