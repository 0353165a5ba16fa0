/* SPDX-License-Identifier: GPL-2.0 */
/* Where a Rust function's values are that its DWARF does not place. */
#ifndef KW_DEBUGINFO_RUST_H
#define KW_DEBUGINFO_RUST_H

#include "debuginfo/debug_file.h"

/* For a function that is not optimized, at its entry. Leaves alone those that are in doubt. */
void debug_function_place_rust_parameters(struct debug_function *function,
					  struct variable *parameters);
/* For a struct or an enum that the function is known to return; likewise. */
void debug_function_place_rust_result(struct debug_function *function, struct variable *result);

#endif
