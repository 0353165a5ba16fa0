// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "arch/instruction.h"

bool encodings_read(const struct encoding *table, const u8 shifts[4], const u8 *bytes, size_t size,
		    u32 number, bool is_float)
{
	for (size_t at = 0; at + sizeof(u32) <= size; at += sizeof(u32)) {
		const struct encoding *row = table;
		unsigned int named = 0;
		u32 word;

		memcpy(&word, bytes + at, sizeof(word));
		while ((word & row->mask) != row->bits)
			row++;
		for (int i = 0; i < 4; i++)
			named |= (u32)((word >> shifts[i] & 31) == number) << i;
		if (named & (is_float ? row->float_reads : row->reads))
			return true;
		if (!row->mask || named & (is_float ? row->float_writes : row->writes))
			break;
	}
	return false;
}
