/* SPDX-License-Identifier: GPL-2.0 */
/* Parses a line of the file "probes". All of it sleeps. */
#ifndef KW_LINE_H
#define KW_LINE_H

#include "frontends/debugfs/field.h"

#define KW_MAX_LINE 16384

struct kw_line {
	struct kw_mistake mistake;
	char *words;		/* a copy of the line, cut up; what is left here is freed */

	/* For -:NAME. Each may be empty, and then it fits all. */
	bool is_removal;
	char group[KW_MAX_NAME], name[KW_MAX_NAME];
	const char *name_at, *place;

	/* Otherwise these, unless the line is blank. */
	struct kw_definition *definition;
	struct kw_description description;
	struct kw_compiler compiler;
};

/* @line starts out zeroed. It must be put away whatever the result. */
int kw_line_parse(struct kw_line *line, const char *text);
void kw_line_put_away(struct kw_line *line);

void kw_definition_free(struct kw_definition *definition);

#endif
