/* SPDX-License-Identifier: GPL-2.0 */
/* In a task that has been killed, the kernel fails to remove breakpoints, and leaks them. */
#ifndef KW_ERRAND_H
#define KW_ERRAND_H

/* Returns what @task returns in a worker. An errand within an errand costs no second trip. */
int kw_in_worker(int (*task)(void *data), void *data);

#endif
