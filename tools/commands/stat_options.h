/* SPDX-License-Identifier: GPL-2.0 */
/* What the options of stat and of profiles mean together, once all of them are parsed. */
#ifndef KW_STAT_OPTIONS_H
#define KW_STAT_OPTIONS_H

#include "commands/options.h"

/* In this order. */
bool settle_weight(struct options *options, struct error *error);
bool settle_stat(struct options *options, struct error *error);

#endif
