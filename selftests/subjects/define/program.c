// SPDX-License-Identifier: GPL-2.0
#include "calls.h"

double kwd_scale(double x, int n, float f);

probed double kwd_scale(double x, int n, float f)
{
	return x * n + f;
}

int main(void)
{
	kwd_run();
	return kwd_scale(1.5, 3, 0.25F) != 4.75;
}
