// SPDX-License-Identifier: GPL-2.0
/* It makes one call that can be traced, and ends. */
#include <unistd.h>

int main(void)
{
	return !getppid();
}
