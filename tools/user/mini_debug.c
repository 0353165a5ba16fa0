// SPDX-License-Identifier: GPL-2.0
#include <lzma.h>
#include <stdlib.h>

#include "base/pool.h"
#include "base/section.h"
#include "user/mini_debug.h"

/* A few kilobytes of xz can stand for gigabytes. This also bounds the decoder's dictionary. */
#define MAX_UNPACKED	(256 << 20)
#define FIRST_ROOM	(64 << 10)

static lzma_ret unpack(const Elf_Data *packed, char **image, size_t *size)
{
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret result = lzma_stream_decoder(&stream, MAX_UNPACKED, 0);

	stream.next_in = packed->d_buf;
	stream.avail_in = packed->d_size;
	while (result == LZMA_OK && stream.total_out < MAX_UNPACKED) {
		if (!stream.avail_out) {
			stream.avail_out = stream.total_out ?: FIRST_ROOM;
			*image = must_realloc(*image, stream.total_out + stream.avail_out);
			stream.next_out = (u8 *)*image + stream.total_out;
		}
		result = lzma_code(&stream, LZMA_FINISH);
	}
	*size = stream.total_out;
	lzma_end(&stream);
	return result == LZMA_OK ? LZMA_MEMLIMIT_ERROR : result;
}

Elf *mini_debug_open(Elf *elf, const char **problem)
{
	Elf_Scn *section = elf_stored_section(elf, ".gnu_debugdata");
	const Elf_Data *packed = elf_getdata(section, NULL);
	lzma_ret result = LZMA_DATA_ERROR;
	char *image = NULL;
	Elf *inner = NULL;
	size_t size = 0;

	if (!section)
		return NULL;
	if (packed && packed->d_buf)
		result = unpack(packed, &image, &size);
	if (result == LZMA_STREAM_END)
		inner = elf_memory(image, size);
	if (elf_stored_section(inner, ".symtab")) {
		pool_adopt(image, free);
		return elf_adopt(inner);
	}
	elf_end(inner);
	free(image);
	*problem = result == LZMA_MEMLIMIT_ERROR ?
		"its .gnu_debugdata would take more than 256 MiB" : "its .gnu_debugdata is damaged";
	return NULL;
}
