/* SPDX-License-Identifier: GPL-2.0 */
/* The notes in which sys/sdt.h describes a file's static probes. */
#ifndef KW_SITE_USDT_NOTES_H
#define KW_SITE_USDT_NOTES_H

#include <gelf.h>

#include "base/base.h"

/* One place of a probe. The addresses are as linked. */
struct usdt_note {
	const char *provider, *name;
	const char *arguments;	/* as in "-4@%edi 8@16(%rsp)" */
	u64 address;
	u64 semaphore;		/* or 0 */
};

struct usdt_notes {
	struct usdt_note *items;
	size_t count;
};

/* By provider, name and address. Damaged notes are left out. The texts belong to @elf. */
struct usdt_notes usdt_notes_read(Elf *elf);

#endif
