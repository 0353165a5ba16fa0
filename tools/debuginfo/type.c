// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "debuginfo/extent.h"
#include "debuginfo/type.h"

struct data_model data_model = { .pointer_size = 8 };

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
	static struct type type = { .kind = TYPE_VOID, .name = "void", .is_detached = true };

	return &type;
}

struct type *type_word(void)
{
	static struct type types[] = {
		{ .kind = TYPE_INT, .style = STYLE_WORD, .name = "unsigned long", .size = 4,
		  .is_detached = true },
		{ .kind = TYPE_INT, .style = STYLE_WORD, .name = "unsigned long", .size = 8,
		  .is_detached = true },
	};

	return &types[POINTER_SIZE == 8];
}

struct type *type_builtin(const char *name)
{
	const struct {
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
		{ "|unsigned long|size_t|uintptr_t|", TYPE_INT, (u8)POINTER_SIZE, false },
		{ "|long|ssize_t|intptr_t|", TYPE_INT, (u8)POINTER_SIZE, true },
		{ "|unsigned long long|u64|__u64|uint64_t|", TYPE_INT, 8, false },
		{ "|long long|s64|__s64|int64_t|loff_t|", TYPE_INT, 8, true },
		/* A 32-bit program chooses its width. */
		{ POINTER_SIZE == 8 ? "|off_t|" : "", TYPE_INT, 8, true },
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

static void copy_name(const char **name)
{
	*name = *name ? pool_strdup(*name) : NULL;
}

static void detach(struct type *type, unsigned int depth)
{
	type = type_whole(type);
	if (type->is_detached || depth > TYPE_MAX_DEPTH)
		return;
	type->is_detached = true;
	copy_name(&type->name);
	for (size_t i = 0; i < type->nr_enumerators; i++)
		copy_name(&type->enumerators[i].name);
	for (size_t i = 0; type_is_record(type) && i < type->nr_members; i++) {
		copy_name(&type->members[i].name);
		detach(type->members[i].type, depth + 1);
	}
	if (type->kind == TYPE_ARRAY)
		detach(type->target, depth + 1);
}

void type_detach(struct type *type)
{
	detach(type, 0);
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

bool type_is_floating(struct type *type)
{
	return type->kind == TYPE_FLOAT || type->is_vector;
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

bool type_holds_characters(struct type *type)
{
	type = type_bare(type);
	return (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) &&
	       type_is_char(type->target);
}

struct type *member_shown_type(const struct member *member)
{
	struct type *type = type_bare(member->type);

	if (member_allows_nuls(member)) {
		type = memcpy(pool_new(struct type), type, sizeof(*type));
		type->allows_nuls = true;
		return type;
	}
	/* Other members of that type, such as a hardware address, are binary. */
	if (member->name && !strcmp(member->name, "name") && type->kind == TYPE_POINTER &&
	    type_is_const(type->target) &&
	    !strcmp(type_bare(type->target)->name ?: "", "unsigned char"))
		return type_pointer(type_builtin("char"));
	return member->type;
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

static unsigned int find_member(struct type *type, const char *name, struct member *found,
				unsigned int depth);

static unsigned int find_inside(const struct member *outer, const char *name, struct member *found,
				unsigned int depth)
{
	unsigned int count = find_member(outer->type, name, found, depth + 1);

	if (count) {
		found->bit_offset += outer->bit_offset;
		found->is_virtual |= outer->is_virtual;
	}
	return count;
}

/* Returns how many there are. A class's own members hide those of its bases. */
static unsigned int find_member(struct type *type, const char *name, struct member *found,
				unsigned int depth)
{
	unsigned int count = 0;

	type = type_whole(type);
	if (depth == TYPE_MAX_DEPTH || !type_is_record(type))
		return 0;
	for (size_t i = 0; i < type->nr_members; i++) {
		const struct member *member = &type->members[i];

		if (member->name && !strcmp(member->name, name)) {
			*found = *member;
			return 1;
		}
		if (!member->name && !member->is_base && find_inside(member, name, found, depth))
			return 1;
	}
	for (size_t i = 0; i < type->nr_members; i++)
		if (type->members[i].is_base)
			count += find_inside(&type->members[i], name, found, depth);
	return count;
}

bool type_find_member(struct type *type, const char *name, struct member *found)
{
	unsigned int count = find_member(type, name, found, 0);

	return count == 1 || (count && found->is_virtual);
}
