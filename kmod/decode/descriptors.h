/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_DECODE_DESCRIPTORS_H
#define KW_DECODE_DESCRIPTORS_H

#include <linux/fdtable.h>
#include <linux/nospec.h>
#include <linux/sched.h>

/* Returns 0 if it is not open. No reference is taken: dropping one could free the file. */
static __always_inline unsigned long kw_file_of(unsigned int descriptor)
{
	const struct files_struct *files = current->files;
	const struct fdtable *table = files ? rcu_dereference_raw(files->fdt) : NULL;

	if (!table || descriptor >= table->max_fds)
		return 0;
	descriptor = array_index_nospec(descriptor, table->max_fds);
	return (unsigned long)rcu_dereference_raw(table->fd[descriptor]);
}

#endif
