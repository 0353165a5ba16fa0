/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions by which a program leaves calls without returning from them.
 * The module watches them, so that it never takes such a call to have returned.
 */
#ifndef KW_USER_UNWINDERS_H
#define KW_USER_UNWINDERS_H

#include "session/session.h"
#include "user/programs.h"

/* Adds the libraries that have such functions to those that are opened. */
void open_runtimes(struct programs *programs);

size_t find_unwinders(const struct binary *binary, struct user_request **requests);

#endif
