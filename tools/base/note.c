// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <string.h>

#include "base/note.h"

const char *note_find(const char *notes, size_t size, const char *owner, u32 type, size_t *length)
{
	for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
		size_t name = at + sizeof(Elf64_Nhdr), contents;
		Elf64_Nhdr note;

		memcpy(&note, notes + at, sizeof(note));
		contents = name + round_up(note.n_namesz, 4);
		at = contents + round_up(note.n_descsz, 4);
		*length = note.n_descsz;
		if (at <= size && note.n_type == type && note.n_descsz &&
		    note.n_namesz > strlen(owner) && !strcmp(notes + name, owner))
			return notes + contents;
	}
	return NULL;
}
