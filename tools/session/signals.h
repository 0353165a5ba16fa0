/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The signals that end a trace. Handlers only take note, so no output is cut
 * short; but one that is repeated later kills a tool whose output is stuck.
 */
#ifndef KW_SIGNALS_H
#define KW_SIGNALS_H

#include <sys/types.h>

#include "base/base.h"

void signals_catch(void);

/* Restores the handlers and the mask that the tool inherited, for a child that will exec. */
void signals_restore(void);

/* Returns the last signal that asked the tool to stop, or 0. */
int signals_stop_requested(void);

/* From now on, forwards to @pid the signals that were sent to the tool alone; 0 ends that. */
void signals_forward_to(pid_t pid);

/* Waits until @descriptor is readable, a child ends, a stop is requested, or the time is up. */
void signals_wait(int descriptor, u64 timeout_ns);

#endif
