// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "debuginfo/type.h"

struct type *type_new(enum type_kind kind, const char *name, u64 size, struct type *target)
{
	struct type *type = pool_new(struct type);

	type->kind = kind;
	type->name = name && *name ? name : NULL;
	type->size = size;
	type->target = target;
	return type;
}

struct type *type_integer(u64 size, bool is_signed)
{
	const char *name = pool_printf("%c%u", is_signed ? 's' : 'u', (unsigned int)size * 8);
	struct type *type = type_new(TYPE_INT, name, size, NULL);

	type->is_signed = is_signed;
	return type;
}

struct type *type_styled(u64 size, enum type_style style)
{
	struct type *type = type_integer(size, false);

	type->style = style;
	return type;
}

struct type *type_pointer(struct type *target)
{
	return type_new(TYPE_POINTER, NULL, POINTER_SIZE, target);
}

struct type *type_array(struct type *element, u64 length)
{
	struct type *type = type_new(TYPE_ARRAY, NULL, 0, element);

	type->length = length;
	return type;
}

struct type *type_void(void)
{
	static struct type type = { .kind = TYPE_VOID, .name = "void" };

	return &type;
}

struct type *type_word(void)
{
	static struct type type = {
		.kind = TYPE_INT, .style = STYLE_WORD, .name = "unsigned long", .size = POINTER_SIZE
	};

	return &type;
}

struct type *type_builtin(const char *name)
{
	static const struct {
		const char *names;
		enum type_kind kind;
		u8 size;
		bool is_signed;
	} builtins[] = {
		{ "|void|", TYPE_VOID, 0, false },
		{ "|bool|_Bool|", TYPE_BOOL, 1, false },
		{ "|float|", TYPE_FLOAT, 4, true },
		{ "|double|", TYPE_FLOAT, 8, true },
		{ "|char|unsigned char|u8|__u8|uint8_t|", TYPE_INT, 1, false },
		{ "|signed char|s8|__s8|int8_t|", TYPE_INT, 1, true },
		{ "|unsigned short|u16|__u16|uint16_t|umode_t|", TYPE_INT, 2, false },
		{ "|short|s16|__s16|int16_t|", TYPE_INT, 2, true },
		{ "|unsigned int|u32|__u32|uint32_t|uid_t|gid_t|", TYPE_INT, 4, false },
		{ "|int|s32|__s32|int32_t|pid_t|", TYPE_INT, 4, true },
		{ "|unsigned long|u64|__u64|uint64_t|size_t|uintptr_t|", TYPE_INT, 8, false },
		{ "|long|s64|__s64|int64_t|ssize_t|loff_t|off_t|intptr_t|", TYPE_INT, 8, true },
	};
	const char *wanted = pool_printf("|%s|", name);

	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++) {
		struct type *type;

		if (!strstr(builtins[i].names, wanted))
			continue;
		type = type_new(builtins[i].kind, name, builtins[i].size, NULL);
		type->is_signed = builtins[i].is_signed;
		return type;
	}
	return NULL;
}

struct type *type_bare(struct type *type)
{
	while (type->kind == TYPE_TYPEDEF || type->kind == TYPE_CONST)
		type = type->target;
	return type;
}

struct type *type_whole(struct type *type)
{
	void (*load)(struct type *type);

	type = type_bare(type);
	load = type->load;
	type->load = NULL;
	if (load)
		load(type);
	return type;
}

u64 type_size(struct type *type)
{
	type = type_bare(type);
	if (type->kind == TYPE_ARRAY)
		return type->length * type_size(type->target);
	return type->is_incomplete ? type_whole(type)->size : type->size;
}

bool type_is_integer(struct type *type)
{
	enum type_kind kind = type_bare(type)->kind;

	return kind == TYPE_INT || kind == TYPE_BOOL || kind == TYPE_ENUM;
}

bool type_is_record(struct type *type)
{
	enum type_kind kind = type_bare(type)->kind;

	return kind == TYPE_STRUCT || kind == TYPE_UNION;
}

bool type_is_const(struct type *type)
{
	while (type->kind == TYPE_TYPEDEF)
		type = type->target;
	return type->kind == TYPE_CONST;
}

bool type_is_char(struct type *type)
{
	type = type_bare(type);
	return type->kind == TYPE_INT && type->size == 1 && type->name &&
	       !strcmp(type->name, "char");
}

bool type_is_char_pointer(struct type *type)
{
	type = type_bare(type);
	return type->kind == TYPE_POINTER && type_is_char(type->target);
}

struct type *member_shown_type(const struct member *member)
{
	struct type *type = type_bare(member->type);

	/* Other members of that type, such as a hardware address, are binary. */
	if (member->name && !strcmp(member->name, "name") && type->kind == TYPE_POINTER &&
	    type_is_const(type->target) &&
	    !strcmp(type_bare(type->target)->name ?: "", "unsigned char"))
		return type_pointer(type_builtin("char"));
	return member->type;
}

static struct type *innermost_element(struct type *type)
{
	for (type = type_bare(type); type->kind == TYPE_ARRAY; type = type_bare(type->target))
		;
	return type_whole(type);
}

static bool is_integer_data(struct type *type, unsigned int depth)
{
	type = innermost_element(type);
	if (!type_is_record(type))
		return type_is_integer(type) || type->kind == TYPE_POINTER;
	if (type->is_incomplete || depth == TYPE_MAX_DEPTH)
		return false;
	for (size_t i = 0; i < type->nr_members; i++)
		if (!is_integer_data(type->members[i].type, depth + 1))
			return false;
	return true;
}

bool type_is_integer_data(struct type *type)
{
	return is_integer_data(type, 0);
}

/* The functions from here to type_same_layout() are for types that passed the test above. */

u64 type_member_align(struct type *type)
{
	u64 align = 1;

	type = innermost_element(type);
	if (!type_is_record(type))
		return type->size ?: 1;
	for (size_t i = 0; i < type->nr_members; i++) {
		const struct member *member = &type->members[i];
		u64 own = member->align ?: type_align(member->type);

		/* Nothing says "packed", but it shows. */
		if (member->bit_size ||
		    (member->bit_offset % (8 * own) == 0 && type->size % own == 0))
			align = max_u64(align, own);
	}
	return align;
}

u64 type_align(struct type *type)
{
	return innermost_element(type)->align ?: type_member_align(type);
}

static bool is_unaligned(struct type *type, u64 offset)
{
	type = innermost_element(type);
	if (!type_is_record(type))
		return type->size && offset % type->size;
	for (size_t i = 0; i < type->nr_members; i++) {
		const struct member *member = &type->members[i];

		if (!member->bit_size &&
		    is_unaligned(member->type, offset + member->bit_offset / 8))
			return true;
	}
	return false;
}

bool type_has_unaligned_member(struct type *type)
{
	return is_unaligned(type, 0);
}

bool type_same_layout(struct type *a, struct type *b)
{
	a = type_whole(a);
	b = type_whole(b);
	if (a->kind != b->kind || type_size(a) != type_size(b) || a->is_signed != b->is_signed ||
	    a->nr_members != b->nr_members || a->nr_enumerators != b->nr_enumerators)
		return false;
	for (size_t i = 0; i < a->nr_members; i++)
		if (a->members[i].bit_offset != b->members[i].bit_offset ||
		    strcmp(a->members[i].name ?: "", b->members[i].name ?: "") != 0)
			return false;
	return true;
}

static bool find_member(struct type *type, const char *name, struct member *found,
			unsigned int depth)
{
	type = type_whole(type);
	for (size_t i = 0; depth < TYPE_MAX_DEPTH && i < type->nr_members; i++) {
		const struct member *member = &type->members[i];

		if (member->name && !strcmp(member->name, name)) {
			*found = *member;
			return true;
		}
		if (!member->name && type_is_record(member->type) &&
		    find_member(member->type, name, found, depth + 1)) {
			found->bit_offset += member->bit_offset;
			return true;
		}
	}
	return false;
}

bool type_find_member(struct type *type, const char *name, struct member *found)
{
	return find_member(type, name, found, 0);
}
