/* SPDX-License-Identifier: GPL-2.0 */
/* Compiles [NAME=]FETCHARG[:TYPE]. */
#ifndef KW_FIELD_H
#define KW_FIELD_H

#include "frontends/debugfs/definition.h"

struct kw_compiler {
	struct kw_builder builder;
	struct kw_definition *definition;
	struct kw_mistake *mistake;
	bool is_at_entry;	/* of a function, or else at a tracepoint */
	u64 file_offset;	/* of a user probe */
	bool has_stack;
};

/* The caller has set the field's name and text. */
int kw_compile_field(struct kw_compiler *compiler, struct kw_field *field);

/* At the end: gives the strings what room is left in a record. */
void kw_share_room(struct kw_compiler *compiler);

#endif
