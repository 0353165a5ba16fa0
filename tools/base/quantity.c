// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/pool.h"
#include "base/quantity.h"

struct unit {
	const char *spellings;	/* each between bars */
	u64 factor;
};

#define SECOND 1000000000ULL

static const struct unit count_units[] = { { "||", 1 }, { "|k|", 1000 }, { "|m|", 1000000 }, {} };

static const struct unit size_units[] = {
	{ "||b|", 1 }, { "|k|kb|kib|", 1 << 10 }, { "|m|mb|mib|", 1 << 20 },
	{ "|g|gb|gib|", 1 << 30 }, { "|t|tb|tib|", 1ULL << 40 }, {}
};

static const struct unit time_units[] = {
	{ "|ns|", 1 }, { "|us|\xc2\xb5s|\xce\xbcs|", 1000 }, { "|ms|", 1000000 },
	{ "||s|sec|secs|second|seconds|", SECOND }, { "|m|min|mins|minute|minutes|", 60 * SECOND },
	{ "|h|hour|hours|", 3600 * SECOND }, {}
};

static u64 find_factor(const struct unit *unit, const char *text)
{
	const char *wanted = pool_printf("|%s|", text);

	while (unit->spellings && (strchr(text, '|') || !strcasestr(unit->spellings, wanted)))
		unit++;
	return unit->factor;
}

/* A separator counts only before three digits, since many people mean 1.5 by "1,5". */
static bool is_separator(const char *text)
{
	return (*text == ',' || *text == '_') && strspn(text + 1, "0123456789") == 3;
}

static bool parse(const char *text, const struct unit *units, bool exact, u64 *result)
{
	unsigned __int128 number = 0, divisor = 1;
	bool fraction = false;
	size_t digits = 0;
	u64 factor;

	for (text += strspn(text, " "); digits <= 20; text++) {
		if (isdigit((u8)*text)) {
			number = number * 10 + (unsigned int)(*text - '0');
			divisor *= fraction ? 10 : 1;
			digits++;
		} else if (*text == '.' && !fraction) {
			fraction = true;
		} else if (!number || fraction || !is_separator(text)) {
			break;
		}
	}
	factor = find_factor(units, text + strspn(text, " "));
	number *= factor;
	if (!digits || digits > 20 || !factor || number / divisor > UINT64_MAX)
		return false;
	*result = (u64)(number / divisor);
	return !exact || number % divisor == 0;
}

bool parse_count(const char *text, u64 *count)
{
	return parse(text, count_units, true, count);
}

bool parse_size(const char *text, u64 *bytes)
{
	return parse(text, size_units, false, bytes);
}

bool parse_duration(const char *text, u64 *nanoseconds)
{
	return parse(text, time_units, false, nanoseconds);
}

const char *size_text(u64 bytes)
{
	static const char *const suffixes[] = { "", "K", "M", "G" };
	size_t i;

	for (i = 0; bytes && bytes % 1024 == 0 && i + 1 < ARRAY_SIZE(suffixes); i++)
		bytes /= 1024;
	return pool_printf("%" PRIu64 "%s", bytes, suffixes[i]);
}
