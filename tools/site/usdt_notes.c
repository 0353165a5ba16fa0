// SPDX-License-Identifier: GPL-2.0
#include "site/usdt_notes.h"

#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/section.h"

#define NOTE_OWNER "stapsdt"
#define NOTE_TYPE 3

/* A note has these addresses, and then three strings. */
enum { PLACE, BASE, SEMAPHORE, NR_ADDRESSES };

struct cursor {
	const char *at, *end;
};

static bool take_address(Elf *elf, struct cursor *cursor, u64 *address)
{
	size_t size = gelf_fsize(elf, ELF_T_ADDR, 1, EV_CURRENT);
	bool is_big_endian = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB;

	if ((size_t)(cursor->end - cursor->at) < size)
		return false;
	*address = 0;
	for (size_t i = 0; i < size; i++)
		*address = *address << 8 | (u8)cursor->at[is_big_endian ? i : size - 1 - i];
	cursor->at += size;
	return true;
}

static bool take_string(struct cursor *cursor, const char **text)
{
	const char *nul = memchr(cursor->at, '\0', (size_t)(cursor->end - cursor->at));

	*text = cursor->at;
	cursor->at = nul ? nul + 1 : cursor->end;
	return nul;
}

/* A tool that moves the sections, as prelink does, leaves the notes alone. @base shows how far. */
static bool parse_note(Elf *elf, struct cursor cursor, u64 base, struct usdt_note *note)
{
	u64 addresses[NR_ADDRESSES], moved;

	for (size_t i = 0; i < NR_ADDRESSES; i++)
		if (!take_address(elf, &cursor, &addresses[i]))
			return false;
	moved = base && addresses[BASE] ? base - addresses[BASE] : 0;
	note->address = addresses[PLACE] + moved;
	note->semaphore = addresses[SEMAPHORE] ? addresses[SEMAPHORE] + moved : 0;
	/* The linker leaves the note of a function that it has dropped, with no address. */
	return addresses[PLACE] && take_string(&cursor, &note->provider) &&
	       take_string(&cursor, &note->name) && take_string(&cursor, &note->arguments) &&
	       *note->name;
}

static int compare_notes(const void *left, const void *right)
{
	const struct usdt_note *a = left, *b = right;

	return strcmp(a->provider, b->provider) ?: strcmp(a->name, b->name) ?:
	       (a->address > b->address) - (a->address < b->address);
}

struct usdt_notes usdt_notes_read(Elf *elf)
{
	Elf_Data *data = elf_getdata(elf_stored_section(elf, ".note.stapsdt"), NULL);
	size_t at = 0, owner, contents;
	struct usdt_notes notes = {};
	GElf_Shdr base = {};
	GElf_Nhdr header;

	gelf_getshdr(elf_section_named(elf, ".stapsdt.base"), &base);
	while (data && (at = gelf_getnote(data, at, &header, &owner, &contents))) {
		const char *bytes = data->d_buf;
		struct cursor cursor = { bytes + contents, bytes + contents + header.n_descsz };
		struct usdt_note note;

		if (header.n_type == NOTE_TYPE && header.n_namesz == sizeof(NOTE_OWNER) &&
		    !memcmp(bytes + owner, NOTE_OWNER, sizeof(NOTE_OWNER)) &&
		    parse_note(elf, cursor, base.sh_addr, &note))
			*pool_append(notes.items, notes.count) = note;
	}
	if (notes.count)
		qsort(notes.items, notes.count, sizeof(*notes.items), compare_notes);
	return notes;
}
