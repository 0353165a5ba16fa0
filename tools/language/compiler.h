/* SPDX-License-Identifier: GPL-2.0 */
/* The steps of compile.c, for span.c to put together in its own order. */
#ifndef KW_COMPILER_H
#define KW_COMPILER_H

#include "decode/decoder.h"
#include "language/compile.h"
#include "language/evaluate.h"

struct compiler {
	struct evaluator evaluator;
	const struct compile_options *options;
	struct layout *layout;
	enum decoding_depth depth;
};

/* Adds one value or key to the layout. @source is the text that it is from. */
bool compile_value(struct compiler *compiler, const struct value_syntax *syntax, const char *source);
/* Adds the probe's values, or else the parameters; the result; and any registers. */
bool compile_shown(struct compiler *compiler, const struct probe_syntax *probe);
void compile_load_bias(struct program *program, struct layout *layout);
void compile_stacks(struct program *program, const struct compile_options *options,
		    struct layout *layout);

/* Once the program is finished. */
void resolve_layout(const struct program *program, struct layout *layout);

#endif
