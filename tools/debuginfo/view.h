/* SPDX-License-Identifier: GPL-2.0 */
/* The types of libraries that stand for a run of elements elsewhere: strings, vectors, slices. */
#ifndef DEBUGINFO_VIEW_H
#define DEBUGINFO_VIEW_H

#include "debuginfo/type.h"

enum view_form {
	VIEW_COUNTED,		/* @length is the number of elements */
	VIEW_RANGE,		/* @length points past the last one */
	VIEW_FIXED,		/* the type tells their number */
	/* libc++'s string: as VIEW_COUNTED, unless a bit says that the text is in the object. */
	VIEW_SHORT_FIRST,	/* that is the lowest bit of the first byte */
	VIEW_SHORT_LAST,	/* the highest of the last */
};

struct string_view {
	enum view_form form;
	u64 pointer_offset;
	struct member length;
	struct type *element;	/* of a container; else NULL */
	bool is_text;		/* or else bytes are text only if :string asks */
	bool is_owner;		/* it may free or move its elements */
};

/* Whether it is a run of bytes. */
bool type_is_view(struct type *type, struct string_view *view);
/* Whether it is a vector or a slice, of elements that can be shown. */
bool type_is_sequence(struct type *type, struct string_view *view);
bool type_is_text(struct type *type);
/* Whether it is a reference, of C++ or of Rust, to text or to a sequence. */
bool type_refers_to_view(struct type *type);

#endif
