/* SPDX-License-Identifier: GPL-2.0 */
/* One open /dev/kwitness. A request that fails leaves its reason in @refusal. */
#ifndef KW_SESSION_H
#define KW_SESSION_H

#include <sys/types.h>

#include "language/program.h"
#include "session/refusal.h"

struct session {
	int device;
	struct kwitness_info info;
	struct kwitness_setup setup;
	struct refusal refusal;
	bool is_stopped;
};

/* A place in a program or library. The fields are those of struct kwitness_probe. */
struct user_request {
	u32 kind, flags;
	int file;
	u64 offset;
	u64 *returns;
	size_t nr_returns;
	u64 semaphore;
};

/* The build of a module that a probe follows. The fields are those of struct kwitness_probe. */
struct module_request {
	u8 build_id[KWITNESS_MAX_BUILD_ID];
	const char *symbols;
	u32 build_id_size, symbols_size;
};

/* How a probe works with others. The fields are those of struct kwitness_probe. */
struct probe_role {
	enum kwitness_role kind;
	u32 span, start;
};

struct probe_request {
	const struct user_request *user;	/* NULL for a place in the kernel */
	u64 address;		/* or 0 for @symbol */
	const char *symbol;
	const struct module_request *module;	/* to follow, or NULL */
	s64 distance;				/* with that: from @symbol to the function */
	u64 offset;
	bool is_point, is_tracepoint;
	bool takes_only_registers, is_off_blacklist;
	u32 max_calls;
	u32 period_ns;			/* of samples, which have no place; or 0 */
	struct probe_role role;
	const struct program *program;	/* or NULL for none */
	bool only_asks;			/* only ask whether the place can be probed */
};

bool session_open(struct session *session, struct error *error);
struct program_limits session_limits(const struct session *session);

/* @asked has the flags and the sizes. */
bool session_setup(struct session *session, struct kwitness_setup asked);
bool session_select(struct session *session, pid_t pid, bool from_exec);
/* @comm may be NULL, and is cut as the kernel cuts it; @cgroup is a descriptor, or -1. */
bool session_narrow(struct session *session, const char *comm, int cgroup);
/* Gives back the id, and the function's address in @request. */
bool session_add(struct session *session, struct probe_request *request, u32 *id);
bool session_start(struct session *session, u64 *start_ns);
bool session_stop(struct session *session);
bool session_counts(struct session *session, u32 id, struct kwitness_counts *counts);
bool session_loads(struct session *session, u32 id, struct kwitness_loads *loads);
/* @buffer has room for the tallies of one CPU. */
bool session_take_tallies(struct session *session, u32 cpu, void *buffer, size_t *size);

/* @read has the position and the room, and gets the next position and what was filled. */
bool session_read_unfinished(struct session *session, struct kwitness_unfinished *read);

/* Returns when a module was last loaded, or UINT64_MAX if that cannot be told. */
u64 session_last_module_load(struct session *session);
bool session_next_mapping(struct session *session, struct kwitness_mapping *mapping);
/* Returns a descriptor of the last mapping's file, or -1. */
int session_open_mapped(struct session *session);

bool session_next_new_file(struct session *session, struct kwitness_new_file *next);
/* For struct programs. Returns 0 if it fails. */
u64 session_identify(void *session, int file);

#endif
