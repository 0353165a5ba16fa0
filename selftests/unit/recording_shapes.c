// SPDX-License-Identifier: GPL-2.0
/* Those who write a shape take its members for granted, so the reader must refuse any others. */
#include "recording/types.h"
#include "kselftest_harness.h"

#define HEADER_SIZE 12
#define HAS_SHAPE 64

/* The numbers of the types that every test begins with. */
enum { BYTE, WIDE, ARRAY };

static struct type_table table;

/* Reads a type whose members have these types. Returns the problem, or "". */
static const char *problem_of(enum type_kind kind, u64 size, const u8 *members, size_t count,
			      u64 shape)
{
	struct draft draft = {};
	struct cursor cursor;

	draft_number(&draft, kind);
	draft_bytes(&draft, "\0\0", 2);
	draft_number(&draft, HAS_SHAPE);
	draft_optional_text(&draft, NULL);
	draft_number(&draft, size);
	if (kind == TYPE_ARRAY)
		draft_number(&draft, BYTE);
	draft_number(&draft, count);
	for (size_t i = 0; i < count; i++) {
		draft_optional_text(&draft, "member");
		draft_number(&draft, members[i]);
		draft_bytes(&draft, "\0\0\0", 3);
	}
	draft_number(&draft, 0);
	draft_number(&draft, shape);
	for (size_t i = 1; shape == SHAPE_VARIANTS && i < count; i++)
		draft_bytes(&draft, "\1\7", 2);
	cursor = (struct cursor) { .at = draft.bytes + HEADER_SIZE };
	cursor.end = cursor.at + draft.size;
	read_type(&cursor, &table);
	return cursor.problem ?: "";
}

#define PROBLEM(kind, shape, ...) \
	problem_of(kind, 16, (const u8[]) { __VA_ARGS__ }, sizeof((u8[]) { __VA_ARGS__ }), shape)
#define LACKS "a type lacks the members of its shape"

TEST(a_shape_needs_its_members)
{
	ASSERT_STREQ("", problem_of(TYPE_INT, 1, NULL, 0, SHAPE_PLAIN));
	ASSERT_STREQ("", problem_of(TYPE_INT, 16, NULL, 0, SHAPE_PLAIN));
	ASSERT_STREQ("", problem_of(TYPE_ARRAY, 4, NULL, 0, SHAPE_PLAIN));

	EXPECT_STREQ("", PROBLEM(TYPE_STRUCT, SHAPE_SEQUENCE, BYTE, ARRAY));
	EXPECT_STREQ("", PROBLEM(TYPE_UNION, SHAPE_VARIANTS, BYTE, WIDE));
	EXPECT_EQ(7, table.items[table.count - 1].type->members[1].tag);

	EXPECT_STREQ(LACKS, PROBLEM(TYPE_STRUCT, SHAPE_SEQUENCE, BYTE));
	EXPECT_STREQ(LACKS, PROBLEM(TYPE_STRUCT, SHAPE_SEQUENCE, BYTE, BYTE));
	EXPECT_STREQ(LACKS, PROBLEM(TYPE_UNION, SHAPE_VARIANTS, WIDE, BYTE));
	EXPECT_STREQ(LACKS, PROBLEM(TYPE_STRUCT, SHAPE_ERROR, BYTE, BYTE));
	for (u64 shape = SHAPE_TEXT; shape < NR_SHAPES; shape++)
		EXPECT_STREQ(LACKS, problem_of(TYPE_INT, 8, NULL, 0, shape));
	EXPECT_STRNE("", PROBLEM(TYPE_STRUCT, NR_SHAPES, BYTE));
}

TEST_HARNESS_MAIN
