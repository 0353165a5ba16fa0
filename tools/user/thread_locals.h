/* SPDX-License-Identifier: GPL-2.0 */
/* From the name of a thread-local variable to its place. One that is unavailable gets a notice. */
#ifndef KW_USER_THREAD_LOCALS_H
#define KW_USER_THREAD_LOCALS_H

#include "user/binary.h"

/* For debug_mapping.find_thread_local. */
bool thread_local_described(struct binary *binary, const struct thread_local_clues *clues,
			    struct piece *address);

bool find_untyped_thread_local(struct binary *binary, const char *name, struct variable *variable);
void find_errno(struct binary *binary, struct variable *variable);

#endif
