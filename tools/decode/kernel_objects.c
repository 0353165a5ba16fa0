// SPDX-License-Identifier: GPL-2.0
/* What a pointer to a file, a task or a socket shows beside itself. */
#include "decode/decoder.h"
#include "decode/natural_types.h"
#include "language/text_formats.h"

static struct word load_member(struct decoder d, const struct member *member, u64 skip, u64 size)
{
	return program_load(d.e->program, word_plus(d.word, member->bit_offset / 8 + skip), size,
			    d.moment);
}

/* Three loads cost the module less than one copy of bytes. */
static void decode_task(struct decoder d, struct type *task)
{
	struct type *type = type_array(type_integer(1, false), COMM_SIZE + sizeof(int));
	struct member comm, pid;
	struct value *value;

	if (!type_find_member(task, "comm", &comm) || !type_find_member(task, "pid", &pid))
		return;
	type->style = STYLE_TASK;
	value = add_decoding(d, type, true);
	for (u64 at = 0; at < COMM_SIZE; at += sizeof(u64))
		value_add_part(d.e->program, value, (struct part) {
			at, sizeof(u64), .word = load_member(d, &comm, at, sizeof(u64))
		});
	value_add_part(d.e->program, value, (struct part) {
		COMM_SIZE, sizeof(int), .word = load_member(d, &pid, 0, sizeof(int))
	});
}

void decode_kernel_object(struct decoder d)
{
	struct type *type = type_bare(d.value->type), *target = type->target;
	struct operand pointer = operand_of_word(type, d.word);
	struct data_request request;
	struct member member;

	if (type->kind != TYPE_POINTER || type_bare(target)->kind != TYPE_STRUCT ||
	    !program_may_read_kernel(d.e->program, d.word))
		return;
	/* Neither NULL nor an ERR_PTR points to anything. */
	d = decoder_unless(d, d.word, UINT64_MAX, 0);
	d = decoder_unless(d, d.word, ~(u64)MAX_ERRNO, ~(u64)MAX_ERRNO);
	if (type_is_struct_called(target, "task_struct")) {
		decode_task(d, target);
	} else if (type_is_struct_called(target, "sock")) {
		add_text(d, text_request(d.e, KWITNESS_OP_SOCKET, d.word, d.moment), true);
	} else if (type_is_struct_called(target, "socket") &&
		   type_find_member(target, "sk", &member)) {
		add_text(d, text_request(d.e, KWITNESS_OP_SOCKET,
					 load_member(d, &member, 0, POINTER_SIZE), d.moment), true);
	} else if ((type_is_const(target) || !type_is_struct_called(target, "path")) &&
		   request_path(d.e, &pointer, d.moment, &request)) {
		/* A path that is not const may be the function's to fill, and hold an old one. */
		add_text(d, request, true);
	}
}
