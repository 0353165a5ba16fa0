/* SPDX-License-Identifier: GPL-2.0 */
/* The instructions of an image that a target stands for. */
#ifndef KW_DEFINE_PLACE_H
#define KW_DEFINE_PLACE_H

#include "define/image.h"
#include "language/probe.h"
#include "language/scope.h"

enum place_kind { PLACE_ENTRY, PLACE_INSIDE, PLACE_INLINED, PLACE_TRACEPOINT };

struct place {
	enum place_kind kind;
	const struct offline_image *image;
	const char *name;		/* of the function, as in the source */
	const struct image_symbol *symbol;	/* of the function that has the code */
	struct debug_function *debug;	/* of that; or NULL */
	u64 offset;			/* from the symbol; one in a cold part is outside it */
	bool is_clone;
};

struct places {
	struct place *items;
	size_t count;
};

static inline u64 place_address(const struct place *place)
{
	return place->symbol->address + (place->offset ?: place->symbol->entry);
}

/* Finds at least one, or fails with the reason. */
bool find_places(const struct offline_image *image, const struct target *target,
		 struct places *places, struct error *error);

/* describe.c */

void describe_place(const struct place *place, const struct target *target, struct scope *scope);
/* Why no probe can wait for its return, or NULL. */
const char *place_return_problem(const struct place *place);

/* A tracepoint's arguments are in these registers, which are written $argN. */
#define TRACEPOINT_REGISTER(index) (0x4000 + (index))
#define MAX_TRACEPOINT_ARGUMENTS 12

/* entry.c */

/* For a function that follows its calling convention, and is declared in @scope. */
void place_at_entry(const struct place *place, struct scope *scope);

/* site.c */

/* As a definition spells it: [MODULE:]SYMBOL+OFFSET, PATH:OFFSET or a tracepoint's name. */
bool place_text(const struct place *place, const char **text, struct error *error);
/* The same for the memory at an address of a kernel or module: @SYMBOL+OFFSET. */
bool variable_text(const struct offline_image *image, u64 address, const char **text,
		   struct error *error);

#endif
