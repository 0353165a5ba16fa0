/* SPDX-License-Identifier: GPL-2.0 */
/* In the place of the module's own: the one task that there is. */
#ifndef KW_TASKS_H
#define KW_TASKS_H

#define kw_current_id(ns, type)	1234
#define kw_current_comm(to)	memcpy(to, current->comm, TASK_COMM_LEN)

extern struct task_struct {
	char comm[TASK_COMM_LEN];
} current[1];

#endif
