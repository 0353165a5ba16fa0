// SPDX-License-Identifier: GPL-2.0
/* Functions whose prototypes in DWARF do not tell how they are called. */
#define TRACED __attribute__((noipa))

#ifdef __x86_64__
TRACED __attribute__((ms_abi)) long foreign(long a, long b)
{
	return 10 * a + b;
}
#else
#define foreign(a, b) (10 * (a) + (b))
#endif

double old_style(double x, int n);

/* NOLINTNEXTLINE(clang-diagnostic-knr-promoted-parameter): that is what is tested. */
TRACED double old_style(x, n)
	float x;
	int n;
{
	return x * (float)n;
}

int main(void)
{
	return foreign(3, 4) != 34 || old_style(1.5, 2) != 3;
}
