// SPDX-License-Identifier: GPL-2.0
/*
 * Calls each generated function with random bits, and prints what it passed and got
 * back, a line for each call. That is the tracer's JSON, except that a value stands
 * between ( and ), with a ? first if it may be marked, and a float is
 * <PRECISION LOW HIGH>, with its bits in hex.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shape.h"

#define MAX_VALUES 32
#define MAX_SIZE 2048

void *result_to_give;

void touch(const void *object)
{
}

/* With extra odds for zeros, subnormals, infinities and NaNs. */
static void fill(unsigned char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i += 2) {
		long bits = random();

		if (bits >> 16 & 7)
			memcpy(bytes + i, &bits, 2);
		else
			memset(bytes + i, bits & 1 ? 0xff : 0, 2);
	}
}

static void mend_x87(unsigned char *bytes)
{
	bytes[7] = (bytes[7] & 0x7f) | (bytes[8] || bytes[9] & 0x7f ? 0x80 : 0);
}

/* The low half continues the high one, so that the two make 106 bits. */
static void mend_double_double(unsigned char *bytes)
{
	const uint64_t exponent_mask = 0x7ffULL << 52;
	uint64_t halves[2], exponent;

	memcpy(halves, bytes, sizeof(halves));
	exponent = halves[0] >> 52 & 0x7ff;
	halves[0] |= 2;
	halves[1] = (halves[1] & ~exponent_mask & ~1ULL) | (exponent - 54) << 52;
	if (exponent <= 54 || exponent == 0x7ff)
		halves[1] = 0;
	memcpy(bytes, halves, sizeof(halves));
}

static void mend(const struct shape *shape, unsigned char *bytes)
{
	if (shape->form == FLAG)
		*bytes &= 1;
	if (shape->precision == 64)
		mend_x87(bytes);
	if (shape->precision == 106)
		mend_double_double(bytes);
	for (const struct field *field = shape->fields; field && field->name; field++)
		for (size_t i = 0; field->shape && i < (field->length ?: 1); i++)
			mend(field->shape, bytes + field->offset + i * field->shape->size);
}

static void show_digits(__uint128_t number)
{
	if (number >= 10)
		show_digits(number / 10);
	putchar('0' + (int)(number % 10));
}

static void show_signed(__int128_t number)
{
	if (number < 0)
		putchar('-');
	show_digits(number < 0 ? -(__uint128_t)number : (__uint128_t)number);
}

static void show(const struct shape *shape, const unsigned char *bytes);

static void show_sequence(const struct shape *element, size_t length, const unsigned char *bytes)
{
	putchar('[');
	for (size_t i = 0; i < length; i++) {
		printf("%s", i ? "," : "");
		show(element, bytes + i * element->size);
	}
	putchar(']');
}

static void show_fields(const struct field *field, const unsigned char *bytes)
{
	const char *comma = "";

	putchar('{');
	for (; field->name; field++) {
		printf("%s\"%s\":", comma, field->name);
		comma = ",";
		if (field->get)
			show_signed(field->get(bytes));
		else if (field->length)
			show_sequence(field->shape, field->length, bytes + field->offset);
		else
			show(field->shape, bytes + field->offset);
	}
	putchar('}');
}

static void show_scalar(const struct shape *shape, const unsigned char *bytes)
{
	size_t unused_bits = 128 - 8 * shape->size;
	__uint128_t bits = 0;

	memcpy(&bits, bytes, shape->size);
	if (shape->form == SIGNED)
		show_signed((__int128_t)(bits << unused_bits) >> unused_bits);
	else if (shape->form == UNSIGNED)
		show_digits(bits);
	else if (shape->form == FLAG)
		printf("%s", bits ? "true" : "false");
	else if (shape->form == ADDRESS)
		printf("\"0x%lx\"", (unsigned long)bits);
	else
		printf("<%d %lx %lx>", shape->precision, (unsigned long)bits,
		       (unsigned long)(bits >> 64));
}

static void show(const struct shape *shape, const unsigned char *bytes)
{
	if (shape->form == FIELDS)
		show_fields(shape->fields, bytes);
	else if (shape->form == SEQUENCE)
		show_sequence(shape->element, shape->size / shape->element->size, bytes);
	else
		show_scalar(shape, bytes);
}

static void show_value(const struct value *value, const void *bytes, bool is_excused)
{
	printf("(%s", is_excused ? "?" : "");
	show(value->shape, bytes);
	putchar(')');
}

static void run(const struct call *call)
{
	static _Alignas(64) unsigned char room[MAX_VALUES][MAX_SIZE], result[MAX_SIZE];
	const struct value *values = call->values;
	bool is_excused = values[0].is_excused;
	void *addresses[MAX_VALUES];

	for (size_t i = 0; values[i].shape; i++) {
		if (i == MAX_VALUES || values[i].shape->size > MAX_SIZE)
			abort();
		addresses[i] = room[i];
		fill(room[i], values[i].shape->size);
		mend(values[i].shape, room[i]);
	}
	result_to_give = room[0];
	call->make(result, addresses + 1);

	printf("\"values\":{");
	for (size_t i = 1; values[i].shape; i++) {
		is_excused |= values[i].is_excused;
		printf("%s\"p%zu\":", i > 1 ? "," : "", i - 1);
		show_value(&values[i], room[i], is_excused);
	}
	printf("},\"retval\":");
	show_value(&values[0], result, values[0].is_excused);
	putchar('\n');
}

int main(void)
{
	for (const struct call *call = calls; call->make; call++)
		run(call);
	return fflush(stdout) ? 1 : 0;
}
