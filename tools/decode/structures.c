// SPDX-License-Identifier: GPL-2.0
#include <asm/stat.h>
#include <linux/eventpoll.h>
#include <linux/openat2.h>
#include <linux/poll.h>
#include <linux/sched.h>
#include <linux/stat.h>
#include <string.h>

#include "base/pool.h"
#include "decode/constants.h"
#include "decode/structures.h"

#define MAX_MEMBERS 4

struct layout_member {
	const char *name, *meaning;
	u16 offset, size;
};

#define MEMBER(type, name, meaning) \
	{ #name, meaning, offsetof(struct type, name), sizeof(((struct type *)0)->name) }
/* Of a struct that has only 64-bit members on every supported machine. */
#define WORD(index, name, meaning) { name, meaning, 8 * (index), 8 }

static const struct structure {
	const char *name;
	u16 size;	/* if it is in no array, only up to the last member that is shown */
	struct layout_member members[MAX_MEMBERS];
} structures[] = {
	{ "timespec", 16, { WORD(0, "tv_sec", "signed"), WORD(1, "tv_nsec", "signed") } },
	{ "timeval", 16, { WORD(0, "tv_sec", "signed"), WORD(1, "tv_usec", "signed") } },
	{ "rlimit", 16, { WORD(0, "rlim_cur", "RLIM64_INFINITY"),
			  WORD(1, "rlim_max", "RLIM64_INFINITY") } },
	{ "sigaction", 32, { WORD(0, "sa_handler", "SIG_DFL"), WORD(3, "sa_mask", "signals"),
			     WORD(1, "sa_flags", "SA_") } },
	{ "stat", sizeof(struct stat), { MEMBER(stat, st_mode, "S_"),
					 MEMBER(stat, st_size, "signed") } },
	{ "statx", offsetof(struct statx, stx_blocks),
	  { MEMBER(statx, stx_mask, "STATX_"), MEMBER(statx, stx_mode, "S_"),
	    MEMBER(statx, stx_size, "signed") } },
	{ "open_how", sizeof(struct open_how),
	  { MEMBER(open_how, flags, "O_"), MEMBER(open_how, mode, "S_"),
	    MEMBER(open_how, resolve, "RESOLVE_") } },
	{ "clone_args", CLONE_ARGS_SIZE_VER0,
	  { MEMBER(clone_args, flags, "CLONE_"), MEMBER(clone_args, exit_signal, "SIG"),
	    MEMBER(clone_args, stack, "hex"), MEMBER(clone_args, stack_size, "hex") } },
	{ "pollfd", sizeof(struct pollfd),
	  { MEMBER(pollfd, fd, "signed"), MEMBER(pollfd, events, "POLL"),
	    MEMBER(pollfd, revents, "POLL") } },
	{ "epoll_event", sizeof(struct epoll_event),
	  { MEMBER(epoll_event, events, "EPOLL"), MEMBER(epoll_event, data, "hex") } },
};

struct type *notation_type(const char *meaning, u64 size)
{
	const struct constant_set *set = constant_set_named(meaning);

	if (set)
		return constant_type(set, set->is_wide ? size : min_u64(size, sizeof(int)));
	if (!strcmp(meaning, "hex"))
		return type_styled(size, STYLE_HEX);
	if (!strcmp(meaning, "signed"))
		return type_integer(size, true);
	if (!strcmp(meaning, "device"))
		return type_styled(size, STYLE_USER_DEVICE);
	return strcmp(meaning, "signals") ? NULL : signal_type(STYLE_SET, size);
}

static struct type *type_of(const struct structure *structure)
{
	struct type *type = type_new(TYPE_STRUCT, structure->name, structure->size, NULL);

	for (const struct layout_member *member = structure->members;
	     member < structure->members + MAX_MEMBERS && member->name; member++)
		*pool_append(type->members, type->nr_members) = (struct member) {
			.name = member->name,
			.type = notation_type(member->meaning, member->size),
			.bit_offset = 8ULL * member->offset,
		};
	return type;
}

struct type *structure_type(const char *meaning)
{
	for (size_t i = 0; i < ARRAY_SIZE(structures); i++)
		if (!strcmp(structures[i].name, meaning))
			return type_of(&structures[i]);
	/* As an array of one, a number is told from the pointer to it. */
	if (!strcmp(meaning, "int") || !strcmp(meaning, "pair"))
		return type_array(type_builtin("int"), *meaning == 'i' ? 1 : 2);
	if (!strcmp(meaning, "offset"))
		return type_array(type_builtin("s64"), 1);
	if (!strcmp(meaning, "status"))
		return signal_type(STYLE_WAIT_STATUS, sizeof(int));
	return strcmp(meaning, "sigset") ? NULL : signal_type(STYLE_SET, sizeof(u64));
}
