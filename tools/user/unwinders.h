/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions by which a program leaves calls without returning from them.
 * The module watches them, so that it never takes such a call to have returned.
 */
#ifndef KW_USER_UNWINDERS_H
#define KW_USER_UNWINDERS_H

#include "session/session.h"
#include "user/programs.h"

/* Searches the programs, the open files and the usual libraries. Returns the number of requests. */
size_t find_unwinders(struct programs *programs, struct user_request **requests);

#endif
