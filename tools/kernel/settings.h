/* SPDX-License-Identifier: GPL-2.0 */
/* What the machine allows. */
#ifndef KW_SETTINGS_H
#define KW_SETTINGS_H

#include "base/error.h"

/* Each fails with the cause and the hint. */
bool settings_check_privilege(struct error *error);
bool settings_check_lockdown(struct error *error);
/* Fails if kprobes or ftrace are switched off, which leaves probes in place but silent. */
bool settings_check_switches(struct error *error);

/* Why only signed modules load, or NULL if others do too. */
const char *settings_signature_rule(void);

bool settings_built_by_clang(void);
u64 settings_available_memory(void);

#endif
