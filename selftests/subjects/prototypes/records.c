// SPDX-License-Identifier: GPL-2.0
/* Random types, drawn so that the corners of the calling conventions come up often. */
#include <stdlib.h>

#include "generate.h"

#define MAX_MEMBERS 10
#define MAX_SIZE 144

static const struct kind scalars[] = {
	{ "s8", 1, INTEGER }, { "u8", 1, INTEGER }, { "s16", 2, INTEGER }, { "u16", 2, INTEGER },
	{ "s32", 4, INTEGER }, { "u32", 4, INTEGER }, { "s64", 8, INTEGER }, { "u64", 8, INTEGER },
	{ "s128", 16, INTEGER | ALIGNED }, { "u128", 16, INTEGER | ALIGNED },
	{ "flag", 1, INTEGER | PICKY }, { "address", 8, INTEGER },
	{ "choice", 4, INTEGER }, { "letter", 1, INTEGER | SINGULAR },
	{ "aligned_s64", 16, INTEGER | ALIGNED | SINGULAR | GAPPY },
	{ "half", 2, FLOATING | HALF }, { "single", 4, FLOATING }, { "single", 4, FLOATING },
	{ "single", 4, FLOATING }, { "twice", 8, FLOATING }, { "twice", 8, FLOATING },
	{ "extended", 16, FLOATING | ALIGNED | PICKY },
	{ "quad", 16, FLOATING | ALIGNED | QUAD },
	{ "complex_single", 8, FLOATING | AGGREGATE }, { "complex_twice", 16, FLOATING },
	{ "complex_extended", 32, FLOATING | ALIGNED | PICKY },
	{ "v8_u8", 8, VECTOR }, { "v2_single", 8, VECTOR }, { "v1_s64", 8, VECTOR },
	{ "v16_s8", 16, VECTOR | ALIGNED }, { "v4_single", 16, VECTOR | ALIGNED },
	{ "v2_twice", 16, VECTOR | ALIGNED }, { "v4_s32", 16, VECTOR | ALIGNED },
	{ "v4_twice", 32, VECTOR | WIDE_VECTOR | ALIGNED },
};

/* The first of the scalars can be bit-fields. */
#define NR_FIELD_TYPES 8

enum flavour { SMALL, HOMOGENEOUS, BIT_FIELDS, ANYTHING, NR_THEMES };

struct member {
	struct kind kind;
	unsigned int length, bits, align;
	bool is_unnamed;
};

struct record {
	struct kind kind;
	bool is_union, is_packed;
	unsigned int align, count;
	const char *tail;	/* a last member that takes no room, or NULL */
	struct member members[MAX_MEMBERS];
};

static struct kind make(enum flavour theme, struct kind base, unsigned int depth);

struct kind pick_scalar(unsigned int wanted, unsigned int unwanted)
{
	for (;;) {
		struct kind kind = scalars[below(COUNT_OF(scalars))];

		if (kind.traits & wanted && !(kind.traits & unwanted) &&
		    (!(kind.traits & WIDE_VECTOR) || one_in(2)))
			return kind;
	}
}

static struct member pick_member(enum flavour theme, struct kind base, unsigned int depth)
{
	struct member member = { .kind = base };

	if (depth < 2 && one_in(6)) {
		member.kind = make(theme, base, depth + 1);
	} else if (theme == BIT_FIELDS && !one_in(3)) {
		member.kind = scalars[below(NR_FIELD_TYPES)];
		member.kind.traits |= BIT_FIELD;
		member.bits = 1 + below(8 * member.kind.size);
		return member;
	} else if (theme == ANYTHING || (theme == HOMOGENEOUS && one_in(25))) {
		member.kind = pick_scalar(~0U, 0);
	} else if (theme != HOMOGENEOUS) {
		member.kind = pick_scalar(one_in(8) ? VECTOR : one_in(2) ? FLOATING : INTEGER,
					  one_in(8) ? 0 : ALIGNED);
	}
	if (one_in(5) && !(member.kind.traits & (SINGULAR | EMPTY)))
		member.length = 1 + below(theme == SMALL ? 3 : 4);
	if (one_in(30))
		member.align = 8U << below(3);
	return member;
}

static void add(struct record *record, struct member member)
{
	unsigned int size = member.kind.size * (member.length ?: 1) + member.align;

	/* No one pattern would suit them both. */
	if (record->is_union && record->kind.traits & member.kind.traits & PICKY)
		return;
	/* clang may pass a union as one of its members, and lose what lies after a float. */
	if (record->is_union && member.kind.traits & FLOATING &&
	    (member.kind.traits & GAPPY || (member.kind.traits & HALF && member.length)))
		return;
	if (record->kind.size + size > MAX_SIZE)
		return;
	record->members[record->count++] = member;
	record->kind.size += size;
	if (member.align || member.kind.name != record->members[0].kind.name)
		record->kind.traits |= GAPPY;
	record->kind.traits |= member.kind.traits & ~(EMPTY | SINGULAR);
	record->kind.traits |= member.align > 8 ? ALIGNED : 0;
	if (!(member.kind.traits & EMPTY))
		record->kind.traits &= ~EMPTY;
}

static void write_definition(const struct record *record)
{
	printf("typedef %s", record->is_union ? "union" : "struct");
	if (record->is_packed)
		printf(" __attribute__((packed))");
	if (record->align)
		printf(" __attribute__((aligned(%u)))", record->align);
	printf(" {");
	for (unsigned int i = 0; i < record->count; i++) {
		const struct member *member = &record->members[i];

		printf(member->is_unnamed ? " %s" : " %s m%u", member->kind.name, i);
		if (member->length)
			printf("[%u]", member->length);
		if (member->bits)
			printf(" : %u", member->bits);
		if (member->align)
			printf(" __attribute__((aligned(%u)))", member->align);
		printf(";");
	}
	printf(" %s } %s;\n", record->tail ?: "", record->kind.name);
}

static void write_shape(const struct record *record)
{
	const char *name = record->kind.name;

	for (unsigned int i = 0; i < record->count; i++)
		if (record->members[i].bits && !record->members[i].is_unnamed)
			printf("GETTER(%s, m%u)\n", name, i);
	printf("RECORD(%s,", name);
	for (unsigned int i = 0; i < record->count; i++) {
		const struct member *member = &record->members[i];

		if (!member->bits)
			printf(" MEMBER(%s, m%u, %s, %u),", name, i, member->kind.name,
			       member->length);
		else if (!member->is_unnamed)
			printf(" BIT_FIELD(%s, m%u),", name, i);
	}
	printf(" {})\n");
}

/* DWARF shows neither of these two, so each gets a layout that nothing else would explain. */
static void begin_packed(struct record *record)
{
	record->is_packed = true;
	record->kind.traits |= PACKED;
	add(record, (struct member) { .kind = scalars[0] });
	add(record, (struct member) { .kind = pick_scalar(INTEGER | FLOATING, PICKY | HALF) });
	if (record->members[1].kind.size == 1)
		record->members[1].kind = scalars[2];
}

static void begin_with_unnamed_field(struct record *record)
{
	record->kind.traits |= UNNAMED_FIELD;
	add(record, (struct member) { .kind = scalars[4], .bits = 32, .is_unnamed = true });
	add(record, (struct member) { .kind = pick_scalar(FLOATING, ALIGNED) });
}

static void end_with_array(struct record *record)
{
	static const char *const tails[] = { "s32 rest[];", "single rest[];", "s16 rest[0];" };
	unsigned int choice = below(COUNT_OF(tails));

	record->tail = tails[choice];
	record->kind.traits |= choice == 2 ? NO_ELEMENTS : 0;
}

static struct kind make(enum flavour theme, struct kind base, unsigned int depth)
{
	static unsigned int serial;
	struct record record = { .kind.traits = AGGREGATE | EMPTY };
	unsigned int count = 1 + below(theme == SMALL || depth || one_in(2) ? 3 : 8);
	char *name;

	if (one_in(25)) {
		count = 0;
	} else if (theme != HOMOGENEOUS && one_in(12)) {
		begin_packed(&record);
		count--;
	} else if (theme == BIT_FIELDS && one_in(10)) {
		begin_with_unnamed_field(&record);
		count = below(2);
	} else {
		record.is_union = one_in(6);
	}
	while (count--)
		add(&record, pick_member(theme, base, depth));
	if (record.is_union && record.kind.traits & ALIGNED && record.kind.traits & (VECTOR | QUAD))
		record.kind.traits |= VECTOR_UNION;
	if (!depth && !record.is_union && !(record.kind.traits & EMPTY) && one_in(20))
		end_with_array(&record);
	if (one_in(12)) {
		record.align = 8U << below(3);
		record.kind.size += record.align;
		record.kind.traits |= GAPPY | (record.align > 8 ? ALIGNED : 0);
	}
	if (asprintf(&name, "t%u", ++serial) < 0)
		exit(1);
	record.kind.name = name;
	write_definition(&record);
	write_shape(&record);
	return record.kind;
}

struct kind make_record(void)
{
	return make(one_in(4) ? SMALL : below(NR_THEMES),
		    pick_scalar(one_in(4) ? VECTOR : FLOATING, 0), 0);
}
