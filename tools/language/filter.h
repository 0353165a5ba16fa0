/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles the operations for --if, --slower and --errors. */
#ifndef KW_FILTER_H
#define KW_FILTER_H

#include "language/compile.h"
#include "language/evaluate.h"

/* Call it before compiling any value, so that nothing is fetched for a call that is filtered. */
bool compile_filter(const struct evaluator *e, const struct compile_options *options,
		    struct layout *layout);

#endif
