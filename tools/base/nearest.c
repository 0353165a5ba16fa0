// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"

#define LONGEST 127

static bool same_letter(char a, char b)
{
	return tolower((u8)a) == tolower((u8)b);
}

/* Counts insertions, deletions, changes and swaps of neighbours; it gives up above @limit. */
static unsigned int edit_distance(const char *a, size_t a_length, const char *b, size_t b_length,
				  unsigned int limit)
{
	u8 rows[3][LONGEST + 1];

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = (u8)j;
	for (size_t i = 1; i <= a_length; i++) {
		const u8 *two_up = rows[(i + 1) % 3], *up = rows[(i + 2) % 3];
		u8 *row = rows[i % 3];
		u64 least = i;

		row[0] = (u8)i;
		for (size_t j = 1; j <= b_length; j++) {
			u64 cost = min_u64(up[j], row[j - 1]) + 1;

			cost = min_u64(cost, up[j - 1] + (u64)!same_letter(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost = min_u64(cost, two_up[j - 2] + 1U);
			row[j] = (u8)cost;
			least = min_u64(least, cost);
		}
		if (least > limit)
			return limit + 1;
	}
	return rows[a_length % 3][b_length];
}

/* Whether @name is @plain with the kernel's decorations, as __kmalloc_noprof is kmalloc. */
static bool is_decorated(const char *name, const char *plain, size_t length)
{
	name += strspn(name, "_");
	return !strncmp(name, plain, length) &&
	       (!name[length] || !strcmp(name + length, "_noprof"));
}

void nearest_offer(struct nearest *nearest, const char *name)
{
	size_t wanted = strlen(nearest->wanted), length = strlen(name), at;
	unsigned int limit = wanted < 5 ? 1 : wanted < 12 ? 2 : 3;
	unsigned int distance = limit + 1;

	if (length && wanted <= LONGEST && length <= LONGEST && length + limit >= wanted &&
	    wanted + limit >= length)
		distance = edit_distance(nearest->wanted, wanted, name, length, limit);
	if (length > wanted && is_decorated(name, nearest->wanted, wanted))
		distance = 0;
	/* A name with its prefix left off ranks after all real misspellings. */
	if (distance > limit && (wanted < 4 || length <= wanted ||
				 strcmp(name + length - wanted, nearest->wanted) != 0))
		return;

	for (at = 0; at < nearest->count; at++)
		if (!strcmp(nearest->names[at], name))
			return;
	if (nearest->count < NEAREST_MAX)
		nearest->count++;
	else if (distance >= nearest->distances[NEAREST_MAX - 1])
		return;
	for (at = nearest->count - 1; at && nearest->distances[at - 1] > distance; at--) {
		nearest->names[at] = nearest->names[at - 1];
		nearest->distances[at] = nearest->distances[at - 1];
	}
	nearest->names[at] = name;
	nearest->distances[at] = distance;
}

bool nearest_suggest(const struct nearest *nearest, struct error *error)
{
	const char *list = "";

	for (size_t i = 0; i < nearest->count; i++)
		list = pool_printf("%s%s%s%s", list,
				   !i			  ? "" :
				   i + 1 < nearest->count ? ", " :
							    " or ",
				   nearest->prefix ?: "", nearest->names[i]);
	if (nearest->count)
		error_add_hint(error, "did you mean %s?", list);
	return nearest->count;
}
