/* SPDX-License-Identifier: GPL-2.0 */
/* Fetches debug files by build id. This is the tool's only use of the network. */
#ifndef KW_DEBUGINFOD_H
#define KW_DEBUGINFOD_H

#include "base/error.h"

/* For --debuginfod. Fails if no server is named, or the client is not installed. */
bool debuginfod_allow(struct error *error);

/*
 * The file's path in the client's cache; the caller checks its build id. NULL if fetching has not
 * been allowed; or if it fails, which is then said. @title is what the file describes.
 */
const char *debuginfod_fetch(const char *build_id, const char *title);

/* A line to end a hint with, or "" if the option was given or would be refused. */
const char *debuginfod_hint(void);

#endif
