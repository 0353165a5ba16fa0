/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Addresses in a module change with each load. So one is given as its distance from an anchor: a
 * symbol that moves with it, and whose name nothing else in the module has.
 */
#ifndef KW_ANCHORS_H
#define KW_ANCHORS_H

#include "debuginfo/location.h"
#include "kernel/symbols.h"
#include "uapi/kwitness.h"

struct object;

struct anchors {
	struct symbols unique;
	bool knows_unique;
	/* By KWITNESS_REG_MODULE_SYMBOL. */
	const struct symbol *named[KWITNESS_MAX_MODULE_SYMBOLS];
	size_t nr_named;
	/* The registers after those stand for addresses that hold only for the present load. */
	u64 *fixed;
	size_t nr_fixed;
};

/* The number @address, for a program that runs in the module @object. */
struct piece anchored_address(struct object *object, u64 address);
/* Likewise, for an address outside it that may not last. */
struct piece passing_address(struct object *object, u64 address);

/* The anchor of one of the module's functions, or NULL. */
const struct symbol *anchor_of_function(struct object *object, const struct symbol *function);

/* If @op reads one of these registers, returns true with its present value in @address. */
bool anchor_read_by(const struct anchors *anchors, const struct kwitness_op *op, u64 *address);
/* Whether @op reads one that holds only for the present load. */
bool reads_passing_address(const struct kwitness_op *op);

#endif
