/* SPDX-License-Identifier: GPL-2.0 */
/* The calls and spans that were still open when a session stopped. */
#ifndef KW_UNFINISHED_H
#define KW_UNFINISHED_H

#include "session/rings.h"

/* Hands over their records, the oldest first. If it fails, the session has the refusal. */
bool unfinished_read(struct session *session, record_handler *handle, void *context);

#endif
