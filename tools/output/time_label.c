// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "base/base.h"
#include "output/time_label.h"

struct label time_label(__int128 ns, enum rounding rounding)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	unsigned int unit = 0, places = 0;
	__int128 step = 1, steps = ns;
	struct label label;

	while (steps >= 1000 && (unit + 1 < ARRAY_SIZE(units) || places)) {
		unit += !places;
		places = (places + 2) % 3;
		step *= 10;
		steps = (ns + (rounding == UP ? step - 1 : rounding == NEAREST ? step / 2 : 0)) /
			step;
	}
	snprintf(label.text, sizeof(label.text), "%.*f%s", (int)places,
		 (double)steps / (places == 2 ? 100 : places ? 10 : 1), units[unit]);
	return label;
}
