/* SPDX-License-Identifier: GPL-2.0 */
/* The :TYPEs that both values and conditions take, as lists for is_listed(). */
#ifndef KW_FORMAT_NAMES_H
#define KW_FORMAT_NAMES_H

/* The module makes their text. */
#define MADE_FORMATS "|path|fd|sockaddr|strings|"
#define TEXT_FORMATS "|string|ustring|" MADE_FORMATS
/* They stay numbers, and are only written in another way. */
#define NUMBER_FORMATS "|be16|be32|be64|errno|signal|flags|ipv4|ipv6|"
/* The text that may have a [LENGTH]. */
#define COUNTED_FORMATS "|string|ustring|sockaddr|"

#endif
