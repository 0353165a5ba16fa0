// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "lib/damage.h"
#include "lib/fuzz.h"

void damage_field(u8 *bytes, size_t size, size_t align, u64 *state)
{
	size_t at = pick(state, size) / align * align, from = pick(state, size) / align * align;
	size_t width = min_u64(1U << pick(state, 4), size - max_u64(at, from));
	u64 number = 0;

	memcpy(&number, bytes + at, width);
	switch (pick(state, 6)) {
	case 0:
		number ^= 1ULL << pick(state, 8 * width);
		break;
	case 1:
		number += pick(state, 33) - 16;
		break;
	case 2:
		/* All ones below some bit, or that bit alone. */
		number = (~0ULL >> pick(state, 64)) + pick(state, 2);
		break;
	case 3:
		/* A kind, a form or an id. */
		number = (number & ~0xffULL) | pick(state, 64);
		break;
	case 4:
		number = 0;
		break;
	default:
		/* One reference in the place of another makes loops. */
		memcpy(&number, bytes + from, width);
	}
	memcpy(bytes + at, &number, width);
}
