/* SPDX-License-Identifier: GPL-2.0 */
/* A place to probe: in the running kernel, in a program, or in a file that define was given. */
#ifndef KW_SITE_H
#define KW_SITE_H

#include "base/pool.h"
#include "debuginfo/debug_file.h"
#include "language/probe.h"

enum site_kind {
	SITE_ENTRY, SITE_INSIDE, SITE_INLINED, SITE_TRACEPOINT, SITE_SYSCALL, SITE_USDT, SITE_SAMPLE
};

struct site {
	enum site_kind kind;
	const struct target_scope *scope;	/* the row that matched it */
	const char *name;		/* as in the source */
	const char *title;		/* that, with a clone's suffix */
	const char *symbol;		/* of the function that has the code */
	const char *module;		/* or a program's path; or NULL */
	const char *group;		/* of a tracepoint; a USDT probe's provider; or NULL */
	u64 address;			/* of the symbol; in a file, as linked */
	u64 entry;			/* from the symbol to where calls come in */
	u64 offset;			/* from the symbol; one in a cold part is outside it */
	u64 line;			/* or 0 */
	struct debug_function *debug;	/* NULL if there is none, or none was needed yet */

	enum debug_language language;	/* as far as the symbol's name shows it */
	bool is_point, never_returns;
	bool is_clone;
	bool may_be_private;	/* it is static, and its compiler may call it in its own way */
	bool has_namesakes;	/* in the same object */

	/* Of an inlined copy, whose symbol and address are its host's. */
	struct {
		const char *host;	/* that function's title */
		u32 view;		/* tells apart the copies that begin at one address */
		enum copy_doubt doubt;
		/* For when its instruction is refused: the same hits, with no values; or NULL. */
		struct site *spare;
		bool lacks_siblings;	/* other copies could not be probed */
	} copy;

	/* In the running kernel. A tracepoint's symbol is the loop that calls its callbacks. */
	struct object *object;
	const struct symbol *kernel_symbol;
	bool is_init;		/* freed after boot */
	bool follows_module;	/* the target names its module, and so means each load of it */
	/* A system call's other entries. One that only 32-bit programs have is the first. */
	struct compat_call *compat;
	size_t nr_compat;
	bool is_compat_only;
	u32 period_ns;		/* of samples, which have no @kernel_symbol */

	/* In a program. An IFUNC's implementation that has no symbol gets a made-up one. */
	struct binary *binary;
	const struct binary_symbol *binary_symbol;
	const struct binary_symbol *ifunc;	/* that it implements, or NULL */
	const struct usdt_note *usdt;	/* it then has no @binary_symbol; also for define */

	/* In a file for define. */
	const struct offline_image *image;
	const struct image_symbol *image_symbol;
};

struct sites {
	struct site *items;
	size_t count;
};

static inline void sites_add(struct sites *sites, struct site site)
{
	*pool_append(sites->items, sites->count) = site;
}

/* What to call several that are like @site. */
static inline const char *sites_noun(const struct site *site)
{
	return site->kind == SITE_INLINED ? "inlined copies" : "functions";
}

/* The address of the probed instruction. */
static inline u64 site_pc(const struct site *site)
{
	return site->address + (site->offset ?: site->entry);
}

#endif
