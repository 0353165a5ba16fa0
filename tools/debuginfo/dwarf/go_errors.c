// SPDX-License-Identifier: GPL-2.0
/*
 * The dynamic types that a Go program's errors can have. An error's first word points to the table
 * of its type's methods, and the linker calls that "go:itab.TYPE,error"; before 1.20, "go.itab.".
 */
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "debuginfo/dwarf/type.h"

#define PREFIX_LENGTH	strlen("go:itab.")
#define SUFFIX		",error"

static const char *type_of_table(const char *symbol)
{
	size_t length = strlen(symbol);

	if ((strncmp(symbol, "go:itab.", PREFIX_LENGTH) != 0 &&
	     strncmp(symbol, "go.itab.", PREFIX_LENGTH) != 0) ||
	    length <= PREFIX_LENGTH + strlen(SUFFIX) ||
	    strcmp(symbol + length - strlen(SUFFIX), SUFFIX) != 0)
		return NULL;
	return pool_strndup(symbol + PREFIX_LENGTH, length - PREFIX_LENGTH - strlen(SUFFIX));
}

/* The Error() of each of these returns the string that the struct begins with. */
static bool begins_with_message(struct debug_file *file, Dwarf_Die *unit, const char *name)
{
	Dwarf_Die first, type;
	struct dies found;

	if (!is_listed(name, "|*errors.errorString|*fmt.wrapError|*fmt.wrapErrors|"))
		return false;
	found = find_type_dies(file, unit, TYPE_STRUCT, name + 1);
	return found.count && die_find_child(found.items, DW_TAG_member, &first) &&
	       !die_number(&first, DW_AT_data_member_location, 1) &&
	       is_listed(dwarf_diename(&first) ?: "", "|s|msg|") &&
	       die_follow(&first, DW_AT_type, &type) && die_is_named(&type, "string");
}

const struct error_types *go_error_types(struct debug_file *file, Dwarf_Die *error)
{
	struct error_types *types = file->error_types;
	Dwarf_Die unit = die_unit(error);
	struct type *names;

	if (types)
		return types;
	file->error_types = types = pool_new(struct error_types);
	types->names = names = type_new(TYPE_ENUM, NULL, POINTER_SIZE, NULL);
	for (size_t i = 0; i < file->nr_symbols; i++) {
		const char *name = type_of_table(file->symbols[i].name);
		u64 table = file->symbols[i].address - file->bias;

		if (!name)
			continue;
		*pool_append(names->enumerators, names->nr_enumerators) = (struct enumerator) {
			.name = name, .value = table
		};
		if (!strcmp(name, "syscall.Errno"))
			types->of_errno = table;
		if (begins_with_message(file, &unit, name))
			*pool_append(types->with_message, types->nr_with_message) = table;
	}
	return types;
}
