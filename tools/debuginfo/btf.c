// SPDX-License-Identifier: GPL-2.0
#include <bpf/libbpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/map.h"
#include "base/pool.h"
#include "debuginfo/btf.h"
#include "debuginfo/btf_table.h"

/* An index costs about as much as this many passes over the entries. */
#define SCANS_PER_INDEX 4
#define CHAIN_BITS 15
/* Limits the types in one declaration. A few that refer to each other could make it endless. */
#define MAX_NAMED_TYPES 1024

/* Some entries, by the hash of their names: the first id, and by id the next. Or NULL. */
struct name_chains {
	u32 *first, *next;
	u64 nr_searches;
};

struct btf_file {
	struct btf_table table;
	struct btf *of_elf;		/* or NULL */
	struct btf_file *base;
	struct map converted;
	struct name_chains functions, types;
};

struct converted {
	u64 id;
	struct type *type;
};

/* What a struct's members are loaded from. */
struct origin {
	struct btf_file *file;
	const struct btf_type *raw;
};

static struct type *convert(struct btf_file *file, u32 id, unsigned int depth);

struct btf_file *btf_file_of(const char *data, size_t size, struct btf_file *base)
{
	struct btf_file *file = pool_new(struct btf_file);

	file->base = base;
	if (btf_table_open(&file->table, data, size, base ? &base->table : NULL))
		return file;
	errno = EINVAL;
	return NULL;
}

struct btf_file *btf_file_open(const char *path, struct btf_file *base)
{
	size_t size;
	char *data = read_file(path, &size);
	struct btf_file *file = data ? btf_file_of(data, size, base) : NULL;

	if (data && !file)
		free(data);
	return file;
}

struct btf_file *btf_file_open_elf(const char *path, struct btf_file *base)
{
	const bool is_big_endian = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
	struct btf_file *file;
	const char *data;
	struct btf *btf;
	u32 size;

	libbpf_set_print(NULL);
	btf = btf__parse_elf_split(path, base ? base->of_elf : NULL);
	if (!btf || btf__set_endianness(btf, is_big_endian ? BTF_BIG_ENDIAN : BTF_LITTLE_ENDIAN))
		return NULL;
	data = btf__raw_data(btf, &size);
	file = data ? btf_file_of(data, size, base) : NULL;
	if (file)
		file->of_elf = btf;
	return file;
}

static const char *name_at(const struct btf_file *file, u32 offset)
{
	return btf_table_name(&file->table, offset);
}

static bool starts_a_name(const struct btf_file *file, u32 offset)
{
	const struct btf_table *table = &file->table;

	if (offset < table->first_string)
		return starts_a_name(file->base, offset);
	return offset < table->end_string &&
	       (offset == table->first_string || !table->strings[offset - table->first_string - 1]);
}

static bool is_prototype(const struct btf_file *file, u32 id)
{
	if (id < file->table.first_id)
		return id && is_prototype(file->base, id);
	return id < file->table.end_id && btf_is_func_proto(btf_table_entry(&file->table, id));
}

/*
 * It numbers its types and strings on from those of its base. On another base its names begin in
 * the middle of strings, and its functions have other types than prototypes.
 */
bool btf_file_fits_base(const struct btf_file *file)
{
	for (u32 id = file->table.first_id; id < file->table.end_id; id++) {
		const struct btf_type *raw = btf_table_entry(&file->table, id);

		if (!starts_a_name(file, raw->name_off) ||
		    (btf_is_func(raw) && !is_prototype(file, raw->type)))
			return false;
	}
	return true;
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
	type_check_nesting(type);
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
	type_check_nesting(type);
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

static bool is_brief(const struct type *type, size_t *count)
{
	if (++*count > MAX_NAMED_TYPES)
		return false;
	for (size_t i = 0; type->kind == TYPE_FUNCTION && i < type->nr_members; i++)
		if (!is_brief(type->members[i].type, count))
			return false;
	return !type->target || is_brief(type->target, count);
}

static struct type *convert(struct btf_file *file, u32 id, unsigned int depth)
{
	struct converted *known;
	struct type *type;

	if (!id)
		return type_void();
	if (id < file->table.first_id)
		return convert(file->base, id, depth);
	if (id >= file->table.end_id || depth == TYPE_MAX_DEPTH)
		return type_new(TYPE_UNKNOWN, NULL, 0, NULL);
	known = map_find(&file->converted, id);
	if (known)
		return known->type;
	type = convert_anew(file, btf_table_entry(&file->table, id), depth + 1);
	if (!is_brief(type, &(size_t) { 0 }))
		type = type_new(TYPE_UNKNOWN, type->name, 0, NULL);
	known = pool_new(struct converted);
	*known = (struct converted) { id, type };
	map_put(&file->converted, known);
	return type;
}

static const char *function_name(const struct btf_file *file, u32 id)
{
	const struct btf_type *raw = btf_table_entry(&file->table, id);

	return btf_is_func(raw) ? name_at(file, raw->name_off) : NULL;
}

static u32 *chain_of(const struct name_chains *chains, const char *name)
{
	u64 hash = 0;

	while (*name)
		hash = (hash + (u8)*name++) * HASH_FACTOR;
	return &chains->first[hash >> (64 - CHAIN_BITS)];
}

/* @kinds has a bit for each of BTF's kinds. */
static inline bool is_among(const struct btf_type *raw, u32 kinds)
{
	return kinds >> btf_kind(raw) & 1;
}

static void index_names(const struct btf_file *file, struct name_chains *chains, u32 kinds)
{
	const struct btf_table table = file->table;

	chains->first = pool_alloc(sizeof(u32) << CHAIN_BITS);
	chains->next = pool_reserve((table.end_id - table.first_id) * sizeof(u32));
	for (u32 id = table.end_id; id-- > table.first_id;) {
		const struct btf_type *raw = btf_table_entry(&table, id);
		const char *name = is_among(raw, kinds) ? name_at(file, raw->name_off) : NULL;
		u32 *chain = name ? chain_of(chains, name) : NULL;

		if (chain) {
			chains->next[id - table.first_id] = *chain;
			*chain = id;
		}
	}
}

static inline bool is_called(const struct btf_file *file, const struct btf_type *raw,
			     const char *name)
{
	const char *own = name_at(file, raw->name_off) ?: "";

	return *own == *name && !strcmp(own, name);
}

/* Gives the entries in the order of their ids. @chains is always used with the same @kinds. */
static size_t find_named(const struct btf_file *file, struct name_chains *chains, u32 kinds,
			 const char *name, const u32 **ids)
{
	const struct btf_table table = file->table;
	u32 *found = NULL;
	size_t count = 0;

	if (++chains->nr_searches == SCANS_PER_INDEX)
		index_names(file, chains, kinds);
	if (chains->first) {
		for (u32 id = *chain_of(chains, name); id; id = chains->next[id - table.first_id])
			if (is_called(file, btf_table_entry(&table, id), name))
				*pool_append(found, count) = id;
	} else {
		for (u32 id = table.first_id; id < table.end_id; id++)
			if (is_among(btf_table_entry(&table, id), kinds) &&
			    is_called(file, btf_table_entry(&table, id), name))
				*pool_append(found, count) = id;
	}
	*ids = found;
	return count;
}

size_t btf_file_functions(struct btf_file *file, const char *name, const u32 **ids)
{
	return find_named(file, &file->functions, 1U << BTF_KIND_FUNC, name, ids);
}

struct type *btf_file_prototype(struct btf_file *file, u32 id)
{
	struct type *prototype = convert(file, btf_table_entry(&file->table, id)->type, 0);

	return prototype->kind == TYPE_FUNCTION ? prototype : NULL;
}

size_t btf_file_neighbours(struct btf_file *file, u32 own, size_t each_side, const char **names)
{
	size_t before = 0, count = 0;
	u32 id = own;

	while (id > file->table.first_id && before < each_side)
		before += function_name(file, --id) != NULL;
	for (; id < file->table.end_id && count < before + each_side; id++)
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
	const u32 kinds = 1U << BTF_KIND_STRUCT | 1U << BTF_KIND_UNION | 1U << BTF_KIND_ENUM |
			  1U << BTF_KIND_ENUM64 | 1U << BTF_KIND_TYPEDEF | 1U << BTF_KIND_INT;
	struct lookup lookup = {};
	const u32 *ids;
	size_t count = find_named(file, &file->types, kinds, name, &ids);

	for (size_t i = 0; i < count; i++)
		if (is_kind(btf_table_entry(&file->table, ids[i]), kind))
			lookup_add_type(&lookup, convert(file, ids[i], 0));
	return lookup;
}

size_t btf_file_enumerator(struct btf_file *file, const char *name, s64 *value)
{
	size_t count = 0;

	for (u32 id = file->table.first_id; id < file->table.end_id; id++) {
		const struct btf_type *raw = btf_table_entry(&file->table, id);

		for (u32 i = 0; btf_is_any_enum(raw) && i < btf_vlen(raw); i++) {
			u32 offset = btf_is_enum64(raw) ? btf_enum64(raw)[i].name_off :
							  btf_enum(raw)[i].name_off;
			s64 own;

			if (strcmp(name_at(file, offset) ?: "", name) != 0)
				continue;
			own = (s64)convert(file, id, 0)->enumerators[i].value;
			count += !count || own != *value;
			*value = own;
		}
	}
	return count;
}
