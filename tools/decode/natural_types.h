/* SPDX-License-Identifier: GPL-2.0 */
/* Types whose names tell how people write their values: __be16, umode_t, dev_t, in6_addr. */
#ifndef KW_NATURAL_TYPES_H
#define KW_NATURAL_TYPES_H

#include "debuginfo/type.h"

/* These two return @type itself if nothing in it changes, at any depth. */
struct type *type_in_host_order(struct type *type);
/* Takes one in host order. A __be32 is an address if its variable's or member's @name says so. */
struct type *type_natural(struct type *type, const char *name);

bool type_is_big_endian(struct type *type);
/* Whether it is of a type that an IPv4 or IPv6 address has. */
bool type_may_be_ip(struct type *type);
bool type_is_struct_called(struct type *type, const char *name);
struct type *ip_type(bool is_ipv6);

#endif
