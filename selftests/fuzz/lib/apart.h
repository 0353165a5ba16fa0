/* SPDX-License-Identifier: GPL-2.0 */
/* The tool frees little, and keeps state. So each input gets a process, or else a clean heap. */
#ifndef KW_FUZZ_APART_H
#define KW_FUZZ_APART_H

#include "base/base.h"

/* A file that holds the input until the next call. */
const char *input_file(const u8 *data, size_t size);

/* Calls @work in a child, whose coverage counts. Aborts if that crashes, exits or hangs. */
void run_in_child(void (*work)(const char *path), const char *path);

/* Much faster: calls it here, and frees what the tool has allocated meanwhile. */
void run_and_free(void (*work)(const char *text), const char *text);

/* In a child: runs "kwitness WORDS", which must say why if it fails. */
#define RUN_TOOL(...) run_tool((const char *const[]) { "kwitness", __VA_ARGS__, NULL })
int run_tool(const char *const *words);

#endif
