/* SPDX-License-Identifier: GPL-2.0 */
/* What a compile unit tells about its compiler, where that decides how values are passed. */
#ifndef KW_PRODUCER_H
#define KW_PRODUCER_H

#include "base/base.h"

enum compiler { COMPILER_OTHER, COMPILER_GCC, COMPILER_CLANG };

struct producer {
	enum compiler compiler;
	unsigned int version;	/* the major one; 0 if it is not known */
	unsigned int rustc_version;	/* the minor one; 0 for any other compiler */
	bool is_c, is_cxx, is_rust, is_go;
	/* The unit is in a program, and no option keeps its values out of FP registers. */
	bool uses_fp_registers;
	/* An option has changed the convention itself. */
	bool has_other_convention;
	/* If this is false, a function may still enable AVX by an attribute. */
	bool has_avx;
	/* Options that choose the format of long double. */
	bool has_ieee_long_double, has_ibm_long_double;
	/* Whether its DWARF says "= default" and "= delete". */
	bool tells_defaulted;
	/* Whether a class that is used, but only declared in DWARF, must have a vtable. */
	bool omits_only_dynamic_classes;
};

/* From the text of DW_AT_producer. The language is left for the caller to fill in. */
struct producer producer_parse(const char *text);

#endif
