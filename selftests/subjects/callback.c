// SPDX-License-Identifier: GPL-2.0
/* A library that is built under two names, with the same code at the same addresses. */
static __attribute__((noipa)) void RELAY(void (*function)(void))
{
	function();
	asm volatile("");
}

void call_back(void (*function)(void))
{
	RELAY(function);
	asm volatile("");
}
