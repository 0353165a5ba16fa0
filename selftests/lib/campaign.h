/* SPDX-License-Identifier: GPL-2.0 */
/* Tests that have a short form and a long one, and draw from a seed. Include it after test.h. */
#ifndef KW_CAMPAIGN_H
#define KW_CAMPAIGN_H

#include <stdbool.h>

#include "lib/random.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT (4 * 3600)

/* KWITNESS_CAMPAIGN is set. */
bool is_long_form(void);

/* A comment in the test's output, shown at once. */
void remark(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
