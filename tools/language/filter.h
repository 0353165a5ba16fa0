/* SPDX-License-Identifier: GPL-2.0 */
/* The operations that decide which calls count. */
#ifndef KW_FILTER_H
#define KW_FILTER_H

#include "language/compile.h"
#include "language/evaluate.h"

/* Before any value, so that nothing is fetched for a call that is turned down. */
bool compile_filter(const struct evaluator *e, const struct compile_options *options,
		    struct layout *layout);

#endif
