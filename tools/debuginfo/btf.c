// SPDX-License-Identifier: GPL-2.0
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <search.h>
#include <string.h>

#include "base/pool.h"
#include "debuginfo/btf.h"

/* An index of the functions costs about as much as this many passes over them. */
#define SCANS_PER_INDEX 8

struct btf_file {
	struct btf *btf;
	struct btf_file *base;
	u32 first_id, end_id;
	struct type **converted;	/* by id, from first_id on */
	u64 nr_searches;
	bool indexed;
	struct hsearch_data functions;	/* name to struct entries */
};

/* The entries of one name. */
struct entries {
	u32 *ids;
	size_t count;
};

/* What a struct's members are loaded from. */
struct origin {
	struct btf_file *file;
	const struct btf_type *raw;
};

static struct type *convert(struct btf_file *file, u32 id, unsigned int depth);

static struct btf_file *adopt(struct btf *btf, struct btf_file *base)
{
	struct btf_file *file;

	if (!btf)
		return NULL;
	file = pool_new(struct btf_file);
	file->btf = btf;
	file->base = base;
	file->first_id = base ? base->end_id : 1;
	file->end_id = btf__type_cnt(btf);
	file->converted = pool_alloc((file->end_id - file->first_id) * sizeof(struct type *));
	return file;
}

struct btf_file *btf_file_open(const char *path, struct btf_file *base)
{
	libbpf_set_print(NULL);
	return adopt(btf__parse_raw_split(path, base ? base->btf : NULL), base);
}

struct btf_file *btf_file_open_elf(const char *path, struct btf_file *base)
{
	libbpf_set_print(NULL);
	return adopt(btf__parse_elf_split(path, base ? base->btf : NULL), base);
}

static const char *name_at(const struct btf_file *file, u32 offset)
{
	const char *name = btf__name_by_offset(file->btf, offset);

	return name && *name ? name : NULL;
}

static void load_members(struct type *type)
{
	const struct origin *origin = type->source;
	const struct btf_member *raw = btf_members(origin->raw);

	for (u32 i = 0; i < btf_vlen(origin->raw); i++) {
		struct member *member = pool_append(type->members, type->nr_members);

		member->name = name_at(origin->file, raw[i].name_off);
		member->type = convert(origin->file, raw[i].type, 0);
		member->bit_offset = btf_member_bit_offset(origin->raw, i);
		member->bit_size = btf_member_bitfield_size(origin->raw, i);
	}
}

/* A declaration that was not merged with its definition. */
static void load_definition(struct type *type)
{
	struct btf_file *file = type->source;
	struct lookup lookup = btf_file_type(file, type->kind, type->name);

	if (!lookup.type && file->base)
		lookup = btf_file_type(file->base, type->kind, type->name);
	if (lookup.type && !lookup.ambiguous)
		*type = *type_whole(lookup.type);
}

static void convert_enum(const struct btf_file *file, const struct btf_type *raw, struct type *type)
{
	type->kind = TYPE_ENUM;
	type->is_signed = btf_kflag(raw);
	for (u32 i = 0; i < btf_vlen(raw); i++) {
		struct enumerator *item = pool_append(type->enumerators, type->nr_enumerators);

		if (btf_is_enum64(raw)) {
			item->name = name_at(file, btf_enum64(raw)[i].name_off) ?: "?";
			item->value = btf_enum64_value(&btf_enum64(raw)[i]);
		} else {
			item->name = name_at(file, btf_enum(raw)[i].name_off) ?: "?";
			item->value = take_bits((u32)btf_enum(raw)[i].val, 0, 32, type->is_signed);
		}
	}
}

static void convert_prototype(struct btf_file *file, const struct btf_type *raw, struct type *type,
			      unsigned int depth)
{
	type->kind = TYPE_FUNCTION;
	type->size = 0;
	type->target = convert(file, raw->type, depth);
	for (u32 i = 0; i < btf_vlen(raw); i++) {
		const struct btf_param *parameter = &btf_params(raw)[i];
		struct member *member;

		if (!parameter->type) {
			type->is_variadic = true;
			break;
		}
		member = pool_append(type->members, type->nr_members);
		member->name = name_at(file, parameter->name_off);
		member->type = convert(file, parameter->type, depth);
	}
}

static struct type *convert_anew(struct btf_file *file, const struct btf_type *raw,
				 unsigned int depth)
{
	struct type *type = type_new(TYPE_UNKNOWN, name_at(file, raw->name_off), raw->size, NULL);
	struct origin *origin;

	switch (btf_kind(raw)) {
	case BTF_KIND_PTR:
		return type_pointer(convert(file, raw->type, depth));
	case BTF_KIND_ARRAY:
		return type_array(convert(file, btf_array(raw)->type, depth),
				  btf_array(raw)->nelems);
	case BTF_KIND_TYPEDEF:
		return type_new(TYPE_TYPEDEF, type->name, 0, convert(file, raw->type, depth));
	case BTF_KIND_CONST:
		return type_new(TYPE_CONST, NULL, 0, convert(file, raw->type, depth));
	case BTF_KIND_VOLATILE:
	case BTF_KIND_RESTRICT:
	case BTF_KIND_TYPE_TAG:
		return convert(file, raw->type, depth);
	case BTF_KIND_INT:
		/* The old way to describe a bit-field, which no supported kernel uses. */
		if (btf_int_offset(raw) || btf_int_bits(raw) != 8 * raw->size)
			break;
		type->kind = btf_int_encoding(raw) & BTF_INT_BOOL ? TYPE_BOOL : TYPE_INT;
		type->is_signed = btf_int_encoding(raw) & BTF_INT_SIGNED;
		break;
	case BTF_KIND_FLOAT:
		/* Wider ones come in several formats, and BTF does not say which. */
		if (raw->size == sizeof(float) || raw->size == sizeof(double))
			type->kind = TYPE_FLOAT;
		break;
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		convert_enum(file, raw, type);
		break;
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
		origin = pool_new(struct origin);
		*origin = (struct origin) { file, raw };
		type->kind = btf_is_union(raw) ? TYPE_UNION : TYPE_STRUCT;
		type->source = origin;
		type->load = load_members;
		break;
	case BTF_KIND_FWD:
		type->kind = btf_kflag(raw) ? TYPE_UNION : TYPE_STRUCT;
		type->is_incomplete = true;
		type->source = file;
		type->load = type->name ? load_definition : NULL;
		break;
	case BTF_KIND_FUNC_PROTO:
		convert_prototype(file, raw, type, depth);
		break;
	default:
		type->size = 0;
	}
	return type;
}

static struct type *convert(struct btf_file *file, u32 id, unsigned int depth)
{
	struct type **cached;

	if (!id)
		return type_void();
	if (id < file->first_id)
		return convert(file->base, id, depth);
	if (id >= file->end_id || depth == TYPE_MAX_DEPTH)
		return type_new(TYPE_UNKNOWN, NULL, 0, NULL);
	cached = &file->converted[id - file->first_id];
	if (!*cached)
		*cached = convert_anew(file, btf__type_by_id(file->btf, id), depth + 1);
	return *cached;
}

static const char *function_name(const struct btf_file *file, u32 id)
{
	const struct btf_type *raw = btf__type_by_id(file->btf, id);

	return btf_is_func(raw) ? name_at(file, raw->name_off) : NULL;
}

static void index_functions(struct btf_file *file)
{
	size_t count = 0, capacity = file->end_id - file->first_id;
	struct entries *all = pool_alloc(capacity * sizeof(*all)), *entries;

	file->indexed = hcreate_r(2 * capacity, &file->functions);
	for (u32 id = file->first_id; file->indexed && id < file->end_id; id++) {
		ENTRY wanted = { (char *)function_name(file, id), &all[count] }, *slot;

		if (!wanted.key || !hsearch_r(wanted, ENTER, &slot, &file->functions))
			continue;
		entries = slot->data;
		count += !entries->count;
		*pool_append(entries->ids, entries->count) = id;
	}
}

static struct entries scan_functions(struct btf_file *file, const char *name)
{
	struct entries found = {};

	for (u32 id = file->first_id; id < file->end_id; id++) {
		const char *own = function_name(file, id);

		if (own && *own == *name && !strcmp(own, name))
			*pool_append(found.ids, found.count) = id;
	}
	return found;
}

size_t btf_file_functions(struct btf_file *file, const char *name, const u32 **ids)
{
	ENTRY wanted = { .key = (char *)name }, *slot;
	struct entries found = {};

	if (++file->nr_searches == SCANS_PER_INDEX)
		index_functions(file);
	if (!file->indexed)
		found = scan_functions(file, name);
	else if (hsearch_r(wanted, FIND, &slot, &file->functions))
		found = *(struct entries *)slot->data;
	*ids = found.ids;
	return found.count;
}

struct type *btf_file_prototype(struct btf_file *file, u32 id)
{
	struct type *prototype = convert(file, btf__type_by_id(file->btf, id)->type, 0);

	return prototype->kind == TYPE_FUNCTION ? prototype : NULL;
}

size_t btf_file_neighbours(struct btf_file *file, u32 own, size_t each_side, const char **names)
{
	size_t before = 0, count = 0;
	u32 id = own;

	while (id > file->first_id && before < each_side)
		before += function_name(file, --id) != NULL;
	for (; id < file->end_id && count < before + each_side; id++)
		if (id != own && function_name(file, id))
			names[count++] = function_name(file, id);
	return count;
}

static bool is_kind(const struct btf_type *raw, enum type_kind kind)
{
	switch (kind) {
	case TYPE_STRUCT:
		return btf_is_struct(raw);
	case TYPE_UNION:
		return btf_is_union(raw);
	case TYPE_ENUM:
		return btf_is_any_enum(raw) && btf_vlen(raw);
	default:
		return btf_is_typedef(raw) || btf_is_int(raw);
	}
}

struct lookup btf_file_type(struct btf_file *file, enum type_kind kind, const char *name)
{
	struct lookup lookup = {};

	for (u32 id = file->first_id; id < file->end_id; id++) {
		const struct btf_type *raw = btf__type_by_id(file->btf, id);

		if (is_kind(raw, kind) && !strcmp(name_at(file, raw->name_off) ?: "", name))
			lookup_add_type(&lookup, convert(file, id, 0));
	}
	return lookup;
}
