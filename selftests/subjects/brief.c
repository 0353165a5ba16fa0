// SPDX-License-Identifier: GPL-2.0
/* It makes one call that can be traced, and ends. */
#include <unistd.h>

int main(void)
{
	/* So it is on the stack at its exit, also on POWER, where _start leaves no frame. */
	_exit(!getppid());
}
