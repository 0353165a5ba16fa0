// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "decode/constants.h"
#include "decode/natural_types.h"

/* Hardware has big-endian addresses too, so "addr" alone says too little. */
#define IP_NAMES "|saddr|daddr|s_addr|skc_daddr|skc_rcv_saddr|inet_saddr|ifa_local|ifa_address" \
		 "|ifa_mask|ifa_broadcast|rt_gw4|nhc_gw4|nexthop|"

static bool is_integer_called(struct type *type, const char *names)
{
	if (type_bare(type)->kind != TYPE_INT || type_size(type) > sizeof(u64))
		return false;
	for (; type->kind != TYPE_INT; type = type->target)
		if (type->name && is_listed(type->name, names))
			return true;
	return type->name && is_listed(type->name, names);
}

bool type_is_struct_called(struct type *type, const char *name)
{
	type = type_bare(type);
	return type->kind == TYPE_STRUCT && type->name && !strcmp(type->name, name);
}

bool type_is_big_endian(struct type *type)
{
	return type_size(type) && type_size(type) <= sizeof(u64) &&
	       (type_bare(type)->style == STYLE_BIG_ENDIAN || type_bare(type)->style == STYLE_IP ||
		is_integer_called(type, "|__be16|__be32|__be64|"));
}

static bool is_ip_struct(struct type *type)
{
	return (type_is_struct_called(type, "in_addr") && type_size(type) == 4) ||
	       (type_is_struct_called(type, "in6_addr") && type_size(type) == 16);
}

bool type_may_be_ip(struct type *type)
{
	return is_ip_struct(type) || (type_is_big_endian(type) && type_size(type) == 4) ||
	       (type_bare(type)->style == STYLE_IP && type_size(type) == 16);
}

struct type *ip_type(bool is_ipv6)
{
	struct type *type = is_ipv6 ? type_array(type_integer(1, false), 16) :
				      type_integer(4, false);

	type->style = STYLE_IP;
	return type;
}

/* Returns NULL if its own name says nothing. */
static struct type *by_name(struct type *type, const char *name, bool is_natural)
{
	u64 size = type_size(type);

	if (is_natural &&
	    (is_ip_struct(type) || (type_may_be_ip(type) && is_listed(name, IP_NAMES))))
		return ip_type(size == 16);
	if (is_natural && is_integer_called(type, "|umode_t|mode_t|__mode_t|"))
		return constant_type(constant_set_named("S_"), size);
	/* The C library's has 64 bits, and the kernel's own 32. */
	if (is_natural && is_integer_called(type, "|dev_t|__dev_t|"))
		return type_styled(size, size == sizeof(u32) ? STYLE_KERNEL_DEVICE :
							       STYLE_USER_DEVICE);
	if (type_bare(type)->style == STYLE_DECLARED && type_is_big_endian(type))
		return type_styled(size, STYLE_BIG_ENDIAN);
	return NULL;
}

static struct type *copy_of(const struct type *type)
{
	struct type *copy = memcpy(pool_new(struct type), type, sizeof(*type));

	copy->members = pool_alloc(type->nr_members * sizeof(*type->members));
	for (size_t i = 0; i < type->nr_members; i++)
		copy->members[i] = type->members[i];
	copy->in_host_order = copy->natural = NULL;
	return copy;
}

static struct type *restyle(struct type *type, const char *name, bool is_natural,
			    unsigned int depth);

static struct type *restyle_inside(struct type *whole, bool is_natural, unsigned int depth)
{
	struct type *result = whole, *inner;

	if (whole->kind == TYPE_ARRAY) {
		inner = restyle(whole->target, "", is_natural, depth + 1);
		if (inner != whole->target) {
			result = copy_of(whole);
			result->target = inner;
		}
	}
	for (size_t i = 0; i < whole->nr_members; i++) {
		const struct member *member = &whole->members[i];

		inner = restyle(member->type, member->name ?: "", is_natural, depth + 1);
		if (inner == member->type || member->bit_size)
			continue;
		result = result == whole ? copy_of(whole) : result;
		result->members[i].type = inner;
	}
	return result;
}

static struct type *restyle(struct type *type, const char *name, bool is_natural,
			    unsigned int depth)
{
	struct type *whole = type_whole(type), *own = by_name(type, name, is_natural);
	struct type **known = is_natural ? &whole->natural : &whole->in_host_order;

	if (own || depth == TYPE_MAX_DEPTH || whole->style >= STYLE_NAMED ||
	    (whole->kind != TYPE_ARRAY && !type_is_record(whole)))
		return own ?: type;
	if (!*known)
		*known = restyle_inside(whole, is_natural, depth);
	return *known == whole ? type : *known;
}

struct type *type_in_host_order(struct type *type)
{
	return restyle(type, "", false, 0);
}

struct type *type_natural(struct type *type, const char *name)
{
	return restyle(type, name, true, 0);
}
