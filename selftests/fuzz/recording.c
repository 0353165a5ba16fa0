// SPDX-License-Identifier: GPL-2.0
/* kwitness report, in each format and with filters. */
#include <string.h>

#include "lib/apart.h"
#include "lib/damage.h"
#include "lib/fuzz.h"
#include "recording/chunk.h"

static void try_file(const char *path)
{
	static const char *const ways[] = {
		"--format=text", "--format=chrome", "--format=folded", "--format=flamegraph",
		"--tree", "--errors", "--if=plain == \"x\" || plain[1] == 1",
		"--if=object->bits.across > 1 || object->label == \"x\" || object->name != \"y\"",
		"--if=endless[3] + $retval[1] > 1", "--if=a + f > 1", "--if=colour == KWF_GREEN",
	};

	/* What one format refuses, all do. */
	if (RUN_TOOL("report", path, "--json"))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(ways); i++)
		RUN_TOOL("report", path, ways[i]);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	run_in_child(try_file, input_file(data, size));
	return 0;
}

static void copy_chunk(FILE *out, u16 type, const u8 *fields, size_t size)
{
	static struct draft draft;

	draft_bytes(&draft, fields, size);
	write_chunk(out, type, &draft);
}

static void damage_chunk(FILE *out, u16 type, const u8 *original, size_t size, u64 *state)
{
	size_t room = size + 32, copies = pick(state, 16) ? 1 : pick(state, 4);
	u8 *fields = memcpy(calloc(room, 1), original, size);

	if (!pick(state, 32))
		type = (u16)pick(state, CHUNK_END + 2);
	else if (size && pick(state, 4))
		damage_field(fields, size, 1, state);
	else
		size = LLVMFuzzerMutate(fields, size, room);
	while (copies--)
		copy_chunk(out, type, fields, size);
	free(fields);
}

/* It makes the checksums right, so that only the reader's own checks are in the way. */
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t room, unsigned int seed)
{
	struct chunk_reader reader = { .name = "" };
	u64 state = seed, at = pick(&state, size + 1);
	struct error error;
	char *bytes;
	FILE *out;

	if (!size || !pick(&state, 50))
		return LLVMFuzzerMutate(data, size, room);
	reader.in = fmemopen(data, size, "r");
	out = open_memstream(&bytes, &size);
	write_signature(out);
	for (bool has_more = read_signature(&reader, &error);
	     has_more && read_chunk(&reader, &error) == READ_OK;) {
		size_t length = (size_t)(reader.cursor.end - reader.cursor.at);

		if (at >= reader.offset && at < reader.next_offset)
			damage_chunk(out, reader.type, reader.cursor.at, length, &state);
		else
			copy_chunk(out, reader.type, reader.cursor.at, length);
	}
	fclose(reader.in);
	fclose(out);
	size = min_u64(size, room);
	memcpy(data, bytes, size);
	free(reader.buffer);
	free(bytes);
	return size;
}
