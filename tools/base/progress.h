/* SPDX-License-Identifier: GPL-2.0 */
/* A line on standard error that counts up, for slow work and only on a terminal. */
#ifndef KW_PROGRESS_H
#define KW_PROGRESS_H

#include "base/base.h"

/* Cheap enough to call for every item. It shows nothing for the first half second. */
void progress_show(const char *work, u64 done, u64 total);
/* Erases the line. Every message calls this before it is printed. */
void progress_wipe(void);

#endif
