/* SPDX-License-Identifier: GPL-2.0 */
/* The operations that make a probe's records go into tallies. */
#ifndef KW_AGGREGATION_H
#define KW_AGGREGATION_H

#include "language/compile.h"
#include "language/evaluate.h"

/* After the values, which are its keys. */
bool compile_aggregation(const struct evaluator *e, const struct compile_options *options,
			 struct layout *layout);

#endif
