/* SPDX-License-Identifier: GPL-2.0 */
/* From a symbol to the names that people know it by, in C, C++, Rust and Go. */
#ifndef KW_USER_NAMES_H
#define KW_USER_NAMES_H

#include "user/binary.h"

struct source_name {
	const char *plain;	/* qualified, without parameters or a clone's suffix */
	const char *suffix;	/* such as ".isra.0", or "" */
	enum debug_language language;
};

/* How well a name that was typed fits a symbol. */
enum fit { FIT_NONE, FIT_UNQUALIFIED, FIT_EXACT };

/* For a symbol of a Go program. */
bool name_looks_like_go(const char *symbol);

struct source_name source_name_of(const char *symbol, bool is_go);

/* @typed may be mangled, plain, without template arguments, or with the parameters' types. */
enum fit name_fit(const char *typed, bool is_pattern, const char *symbol, bool is_go);

/* Whether the compiler may have changed the parameters of a symbol with this suffix. */
bool suffix_changes_call(const char *suffix);

#endif
