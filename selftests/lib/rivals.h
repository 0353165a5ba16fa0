/* SPDX-License-Identifier: GPL-2.0 */
/* All that can happen to a trace from outside. Each of these does it once, as the seed says. */
#ifndef KW_RIVALS_H
#define KW_RIVALS_H

#include <sys/types.h>

#include "lib/device.h"

/* What everyone traces. lseek() on a memfd calls the first; both return their second argument. */
#define SHARED_FUNCTION "shmem_file_llseek"
#define CALLER_NAME "caller"
long shared_user_function(long unused, long value);

/* Each has that argument in slot 0, and the result in slot 1. */
struct kwitness_probe shared_kernel_call(bool may_wrap);
struct kwitness_probe shared_user_call(void);

extern void (*const rivals[])(pid_t traced);
extern const size_t nr_rivals;

#endif
