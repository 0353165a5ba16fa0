/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* The sizes of BTF's entries, for the module and the tool. Each includes its own btf.h first. */
#ifndef KW_BTF_TAILS_H
#define KW_BTF_TAILS_H

#include <linux/types.h>

/* What follows a struct btf_type of each kind: once, and for each of its items. */
static const struct {
	__u8 once, each;
} kwitness_btf_tails[] = {
	[BTF_KIND_INT] = { .once = sizeof(__u32) },
	[BTF_KIND_ARRAY] = { .once = sizeof(struct btf_array) },
	[BTF_KIND_STRUCT] = { .each = sizeof(struct btf_member) },
	[BTF_KIND_UNION] = { .each = sizeof(struct btf_member) },
	[BTF_KIND_ENUM] = { .each = sizeof(struct btf_enum) },
	[BTF_KIND_FUNC_PROTO] = { .each = sizeof(struct btf_param) },
	[BTF_KIND_VAR] = { .once = sizeof(struct btf_var) },
	[BTF_KIND_DATASEC] = { .each = sizeof(struct btf_var_secinfo) },
	[BTF_KIND_DECL_TAG] = { .once = sizeof(__u32) },
	[BTF_KIND_ENUM64] = { .each = 3 * sizeof(__u32) },
};

#endif
