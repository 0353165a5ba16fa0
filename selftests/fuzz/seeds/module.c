// SPDX-License-Identifier: GPL-2.0
/* What makes an object a module's file. */
static const char info[] __attribute__((used, section(".modinfo"))) = "license=GPL\0name=seed";
static int early __attribute__((used, section(".init.data"))) = 1;
int level;

int step(int number)
{
	return number + level;
}

__attribute__((section(".init.text"))) int init_module(void)
{
	return step(early);
}
