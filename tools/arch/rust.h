/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How rustc passes values. It promises nothing, so only what has held from 1.63 to 1.93 is relied
 * on. DWARF does not tell which functions are extern "C": unless the caller is sure that this one
 * @is_native, only what C passes in the same way is placed.
 */
#ifndef KW_ARCH_RUST_H
#define KW_ARCH_RUST_H

#include "arch/call.h"

enum rust_mode {
	RUST_UNKNOWN,
	RUST_SCALARS,	/* none, one or two, each as an argument of its own */
	RUST_MEMORY,	/* in one register if it fits, else by its address */
};

struct rust_scalar {
	u64 offset, size;
	bool is_float, is_pointer, is_signed;
	bool is_bit;	/* LLVM may hold it as one bit, with any bits above */
};

struct rust_class {
	enum rust_mode mode;
	unsigned int count;
	struct rust_scalar scalars[2];
	/* If it is a struct of one field under repr(C), it is RUST_MEMORY instead. */
	bool may_be_memory;
};

/* @version is the minor one of rustc, or 0. */
struct rust_class rust_classify(struct type *type, unsigned int version);

/* These leave a value alone if its place is not certain. */
void rust_place_parameters(const struct arch *arch, struct type *result, bool is_native,
			   struct variable *parameters, size_t count);
void rust_place_result(const struct arch *arch, bool is_native, struct variable *result);

#endif
