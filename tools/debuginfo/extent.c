// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "debuginfo/extent.h"

#define LENGTHS		"|len|length|"
#define SIZES		"|size|sz|bytes|nbytes|"
#define COUNTS		"|count|cnt|n|nr|num|l|"
#define ENDS		"|end|finish|last|limit|"

/* A name in lower case, without underscores. It is not allocated, as each record needs some. */
struct folded {
	char text[64];
};

static struct folded fold_name(const char *name)
{
	struct folded folded = {};
	size_t length = 0;

	for (const char *at = name ?: ""; *at && length + 1 < sizeof(folded.text); at++)
		if (*at != '_')
			folded.text[length++] = (char)tolower((u8)*at);
	return folded;
}

bool member_is_called(const struct member *member, const char *list)
{
	return is_listed(fold_name(member->name).text, list);
}

/* Whether the name's last word is in @list, as "len" is the last of msg_len and of __len_. */
static bool ends_in(const struct member *member, const char *list)
{
	const char *name = member->name ?: "", *word = name;

	for (const char *at = name; *at; at++)
		if (*at == '_' && at[1])
			word = at + 1;
	return is_listed(fold_name(word).text, list);
}

static bool mentions(const char *name, const char *const *words)
{
	struct folded folded = fold_name(name);

	while (*words && !strstr(folded.text, *words))
		words++;
	return *words;
}

static bool suggests_buffer(const char *name)
{
	return mentions(name, (const char *const[]) { "buf", "data", "bytes", "payload", NULL }) ||
	       is_listed(fold_name(name).text, "|page|");
}

static bool suggests_c_string(const char *name)
{
	return !suggests_buffer(name) &&
	       mentions(name, (const char *const[]){ "name", "path", "file", "dir", "comm", "label",
						     "title", "desc", "fmt", "format", NULL });
}

bool member_allows_nuls(const struct member *member)
{
	if (!member->name || type_bare(member->type)->kind != TYPE_ARRAY ||
	    !type_holds_characters(member->type))
		return false;
	/* An abstract socket's address begins with a NUL. */
	return !suggests_c_string(member->name) || !strcmp(member->name, "sun_path");
}

/* An offset in a file is no length of a string, as in truncate(). */
bool member_can_count(const struct member *member)
{
	struct type *type = member->type;

	for (; type != type_bare(type); type = type->target)
		if (strstr(type->name ?: "", "off"))
			return false;
	return type->kind == TYPE_INT && type->size <= sizeof(u64) && !type_is_char(type) &&
	       !member->is_virtual;
}

static bool is_wide(const struct member *member)
{
	return type_size(member->type) == POINTER_SIZE;
}

static bool is_length(const struct member *member)
{
	return member_can_count(member) &&
	       member_is_called(member, is_wide(member) ? LENGTHS : "|len|");
}

static bool may_be_length(const struct member *member)
{
	return member_can_count(member) && ends_in(member, LENGTHS SIZES COUNTS);
}

static bool points_to_length(const struct member *member)
{
	struct type *type = type_bare(member->type);

	return type->kind == TYPE_POINTER && type_bare(type->target)->kind == TYPE_INT &&
	       mentions(member->name, (const char *const[]) { "len", NULL });
}

static bool holds_bytes(const struct member *member)
{
	struct type *type = type_bare(member->type);

	return (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) &&
	       type_size(type->target) <= 1 && !type_is_record(type->target);
}

/* Whether @count is named after @pointer: key_len, key. A neighbour may shorten: namlen, name. */
static bool is_named_after(const struct member *count, const struct member *pointer,
			   const char *suffixes, bool is_beside)
{
	const char *name = pointer->name ?: "";
	struct folded stem = fold_name(strncmp(name, "u_", 2) ? name : name + 2);
	struct folded own = fold_name(count->name);
	size_t length = strlen(stem.text);

	if (length > 3 && !strcmp(stem.text + length - 3, "ptr"))
		length -= 3;
	for (size_t kept = length;
	     member_can_count(count) && kept && (kept == length || is_beside); kept--)
		/* A file's length is not that of its name. */
		if (!strncmp(own.text, stem.text, kept) && is_listed(own.text + kept, suffixes))
			return kept != 4 || strncmp(own.text, "file", 4) != 0;
	return false;
}

static bool is_end_of_range(const struct member *member)
{
	return type_is_char_pointer(member->type) && ends_in(member, ENDS);
}

/* Judges a pointer that a count follows. After two strings, as in strncmp(), that is a limit. */
static enum extent extent_by_next(const struct member *pointer, bool follows_another)
{
	const struct member *next = pointer + 1;

	if (suggests_c_string(pointer->name))
		return member_is_called(next, is_wide(next) ? LENGTHS COUNTS : LENGTHS) ?
		       EXTENT_DOUBTED : EXTENT_TO_NUL;
	if (!follows_another && (suggests_buffer(pointer->name) || is_length(next)))
		return EXTENT_COUNTED;
	if (is_wide(next) || !member_is_called(next, COUNTS) || suggests_buffer(pointer->name) ||
	    member_is_called(pointer, "|s|p|b|cp|ptr|str|string|src|in|input|text|chars|"))
		return EXTENT_DOUBTED;
	return EXTENT_TO_NUL;
}

enum extent parameter_extent(const struct type *prototype, size_t index, size_t *length)
{
	const struct member *all = prototype->members, *own = &all[index];
	bool is_buffer = suggests_buffer(own->name), is_doubted = false;

	for (size_t i = 0; i < prototype->nr_members; i++) {
		const struct member *other = &all[i];
		bool is_anothers = i && i - 1 != index && holds_bytes(other - 1);

		*length = i;
		if (is_named_after(other, own, is_buffer ? LENGTHS SIZES : LENGTHS, i == index + 1))
			return EXTENT_COUNTED;
		is_doubted |=
			is_named_after(other, own, SIZES, false) ||
			(is_length(other) && !is_anothers) ||
			(is_buffer && (may_be_length(other) || points_to_length(other))) ||
			(is_end_of_range(other) && i && i - index <= 1 && holds_bytes(other - 1));
	}
	*length = index + 1;
	if (*length < prototype->nr_members && member_can_count(own + 1) &&
	    member_is_called(own + 1, LENGTHS SIZES COUNTS))
		return extent_by_next(own, index && holds_bytes(own - 1));
	return is_doubted ? EXTENT_DOUBTED : EXTENT_TO_NUL;
}

enum extent result_extent(const struct type *prototype)
{
	for (size_t i = 0; i < prototype->nr_members; i++)
		if (points_to_length(&prototype->members[i]))
			return EXTENT_DOUBTED;
	return EXTENT_TO_NUL;
}

enum extent local_extent(const char *name)
{
	return suggests_buffer(name) ? EXTENT_DOUBTED : EXTENT_TO_NUL;
}

struct members {
	struct member *items;
	size_t count;
};

/* Lists the members in order, with anonymous members and bases flattened. */
static void list_members(struct type *type, u64 bit_offset, unsigned int depth,
			 struct members *members)
{
	type = type_whole(type);
	for (size_t i = 0; depth < TYPE_MAX_DEPTH && type_is_record(type) && i < type->nr_members;
	     i++) {
		struct member member = type->members[i];

		member.bit_offset += bit_offset;
		if (member.name)
			*pool_append(members->items, members->count) = member;
		else if (!member.is_virtual)
			list_members(member.type, member.bit_offset, depth + 1, members);
	}
}

/* A struct has sizes that are capacities, so only a length is believed. */
static enum extent extent_among(struct members all, size_t index, struct member *length)
{
	const struct member *own = &all.items[index];
	bool is_buffer = suggests_buffer(own->name), is_c_string = suggests_c_string(own->name);
	size_t nr_holders = 0, nr_lengths = 0;
	bool is_doubted = false;

	for (size_t i = 0; i < all.count; i++) {
		const struct member *other = &all.items[i];
		bool is_beside = i == index + 1 || i + 1 == index;

		if (is_named_after(other, own, LENGTHS, is_beside)) {
			*length = *other;
			return EXTENT_COUNTED;
		}
		if (is_beside && is_length(other) && !nr_lengths++)
			*length = *other;
		nr_holders += holds_bytes(other);
		if (is_c_string)
			continue;
		is_doubted |= ((is_beside || is_buffer) && may_be_length(other) &&
			       (is_buffer || is_wide(other) || !ends_in(other, COUNTS))) ||
			      is_end_of_range(other) || ends_in(other, "|extent|");
	}
	if (nr_lengths == 1 && nr_holders == 1 && !is_c_string)
		return EXTENT_COUNTED;
	/* Only the type's owner knows how long a flexible array is. */
	return is_doubted || nr_lengths || (is_buffer && !type_size(own->type)) ? EXTENT_DOUBTED :
										  EXTENT_TO_NUL;
}

enum extent member_extent(struct type *record, const struct member *member, struct member *length)
{
	struct members all = {};
	struct string_view view;

	if (type_is_view(record, &view) && view.form == VIEW_COUNTED &&
	    view.pointer_offset == member->bit_offset / 8) {
		*length = view.length;
		return EXTENT_COUNTED;
	}
	list_members(record, 0, 0, &all);
	for (size_t i = 0; i < all.count; i++)
		if (all.items[i].bit_offset == member->bit_offset &&
		    !strcmp(all.items[i].name, member->name ?: ""))
			return extent_among(all, i, length);
	return EXTENT_TO_NUL;
}
