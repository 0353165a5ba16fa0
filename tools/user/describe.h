/* SPDX-License-Identifier: GPL-2.0 */
/* Finds what a program's debug information and symbols say about a site. */
#ifndef KW_USER_DESCRIBE_H
#define KW_USER_DESCRIBE_H

#include "site/trust.h"

void describe_user_function(const struct site *site, struct scope *scope);
void describe_usdt(const struct site *site, struct scope *scope);

#endif
