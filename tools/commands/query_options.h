/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments of --if, --slower, --by and --of. */
#ifndef KW_QUERY_OPTIONS_H
#define KW_QUERY_OPTIONS_H

#include "language/query.h"

bool take_condition(struct query *query, const char *text, struct error *error);
bool take_least_duration(struct query *query, const char *text, struct error *error);
bool take_keys(struct query *query, const char *text, struct error *error);
bool take_measured(struct query *query, const char *text, struct error *error);

#endif
