/* SPDX-License-Identifier: GPL-2.0 */
/* In the place of the module's own: the one task that there is. */
#ifndef KW_TASKS_H
#define KW_TASKS_H

#define kw_current_id(ns, type)	1234
#define kw_current_comm(to)	memcpy(to, "a \"task\"\n\xff\0\0\0\0\0", TASK_COMM_LEN)

#endif
