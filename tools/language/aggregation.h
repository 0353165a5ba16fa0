/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles the operations that add a probe's records to tallies, for stat. */
#ifndef KW_AGGREGATION_H
#define KW_AGGREGATION_H

#include "language/compile.h"
#include "language/evaluate.h"

/* Call it after the layout's values are compiled: they become the keys. */
bool compile_aggregation(const struct evaluator *e, const struct compile_options *options,
			 struct layout *layout);

#endif
