// SPDX-License-Identifier: GPL-2.0
/* Members go by their names and not by offsets, which differ between releases of a library. */
#include <string.h>

#include "debuginfo/extent.h"

/* No record has room for a larger element, and one with more members is not worth a line. */
#define MAX_ELEMENT_SIZE	4096
#define MAX_IN_ELEMENT		1024

/* Recordings and BTF have no namespaces, so strings go by their bare names. */
static const struct {
	const char *name;	/* a template's ends where its further arguments begin */
	const char *lengths;
	bool is_text, is_owner;
} views[] = {
	{ "basic_string_view<char,", "|mlen|size|", true, false },
	{ "basic_string<char,", "|mstringlength|", true, true },
	{ "string", "|len|", true, false },
	{ "&str", "|length|", true, false },
	{ "&mut str", "|length|", true, false },
	{ "Box<str,", "|length|", true, true },
	{ "String", "|len|", true, true },
	{ "qstr", "|len|", false, false },
};

struct search {
	bool (*test)(const struct member *member);
	const char *names;	/* NULL for any */
	struct member found;
	unsigned int count;
};

/* Libraries keep their pointers several structs deep. */
static void search_in(struct search *search, struct type *type, u64 bit_offset, unsigned int depth)
{
	type = type_whole(type);
	for (size_t i = 0; depth < TYPE_MAX_DEPTH && i < type->nr_members; i++) {
		struct member member = type->members[i];

		member.bit_offset += bit_offset;
		if (member.is_virtual)
			continue;
		if (search->test(&member) &&
		    (!search->names || member_is_called(&member, search->names))) {
			search->found = member;
			search->count++;
		} else if (type_is_record(member.type)) {
			search_in(search, member.type, member.bit_offset, depth + 1);
		}
	}
}

static bool find_only(struct type *type, bool (*test)(const struct member *member),
		      const char *names, struct member *found)
{
	struct search search = { .test = test, .names = names };

	search_in(&search, type, 0, 0);
	*found = search.found;
	return search.count == 1;
}

static bool is_pointer(const struct member *member)
{
	return type_bare(member->type)->kind == TYPE_POINTER;
}

static bool is_record(const struct member *member)
{
	return type_is_record(member->type);
}

static bool has_name(const struct type *type, const char *wanted)
{
	const char *name = type->name ?: "";
	size_t length = strlen(wanted);

	/* Past the namespaces. */
	for (const char *at = name; *at && *at != '<'; at++)
		if (*at == ':')
			name = at + 1;
	return !strncmp(name, wanted, length) && (!name[length] || wanted[length - 1] == ',');
}

/* libc++'s long form is three words, with the length in the middle and the pointer at one end. */
static bool has_short_form(struct type *type, struct string_view *view)
{
	struct member form, pointer;

	if (data_model.is_big_endian || !find_only(type, is_record, "|l|", &form) ||
	    type_size(form.type) != 3ULL * POINTER_SIZE ||
	    !find_only(form.type, is_pointer, "|data|", &pointer) ||
	    !find_only(form.type, member_can_count, "|size|", &view->length) ||
	    view->length.bit_offset != 8ULL * POINTER_SIZE)
		return false;
	view->form = pointer.bit_offset ? VIEW_SHORT_FIRST : VIEW_SHORT_LAST;
	view->pointer_offset = (form.bit_offset + pointer.bit_offset) / 8;
	view->length.bit_offset += form.bit_offset;
	return true;
}

static bool is_counted(struct type *type, const char *lengths, struct string_view *view)
{
	struct member pointer;

	if (!find_only(type, is_pointer, NULL, &pointer))
		return false;
	view->pointer_offset = pointer.bit_offset / 8;
	return find_only(type, member_can_count, lengths, &view->length);
}

bool type_is_view(struct type *type, struct string_view *view)
{
	if (type_is_sequence(type, view))
		return type_size(view->element) == 1 && type_bare(view->element)->kind == TYPE_INT;
	type = type_whole(type);
	*view = (struct string_view) { .is_text = true };
	if (type->shape == SHAPE_TEXT)
		return is_counted(type, "|len|", view);
	for (size_t i = 0; type->kind == TYPE_STRUCT && i < ARRAY_SIZE(views); i++) {
		if (!has_name(type, views[i].name))
			continue;
		view->is_text = views[i].is_text;
		view->is_owner = views[i].is_owner;
		return is_counted(type, views[i].lengths, view) ||
		       (view->is_owner && has_short_form(type, view));
	}
	return false;
}

static bool find_length(struct type *type, struct string_view *view)
{
	if (type->container == CONTAINER_FIXED)
		view->form = VIEW_FIXED;
	else if (find_only(type, is_pointer, "|mfinish|end|", &view->length))
		view->form = VIEW_RANGE;
	else
		return find_only(type, member_can_count, "|len|length|size|mextentvalue|",
				 &view->length);
	return true;
}

bool type_is_sequence(struct type *type, struct string_view *view)
{
	struct member pointer;
	struct type *element;

	type = type_whole(type);
	if (!type->container ||
	    !find_only(type, is_pointer, "|mstart|mptr|begin|data|dataptr|pointer|array|",
		       &pointer))
		return false;
	*view = (struct string_view) {
		.pointer_offset = pointer.bit_offset / 8,
		.element = type->element ?: type_bare(pointer.type)->target,
		.is_owner = type->container == CONTAINER_OWNER,
	};
	element = type_whole(view->element);
	return type_size(element) && type_size(element) <= MAX_ELEMENT_SIZE &&
	       element->kind != TYPE_UNKNOWN && !element->is_incomplete &&
	       type_count_shown(element) <= MAX_IN_ELEMENT && find_length(type, view);
}

bool type_is_text(struct type *type)
{
	struct string_view view;

	return type_is_view(type, &view) && view.is_text;
}

bool type_refers_to_view(struct type *type)
{
	struct string_view view;

	type = type_bare(type);
	return (type->kind == TYPE_REFERENCE || type->is_borrow) &&
	       (type_is_text(type->target) || type_is_sequence(type->target, &view));
}
