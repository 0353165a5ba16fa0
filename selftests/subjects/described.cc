// SPDX-License-Identifier: GPL-2.0
/* As described.c, for what C++ adds. */
volatile short level = 1;

namespace shop {

volatile long level = 2;
volatile int stock = 3;

class basket {
public:
	long total(int tax) const;
	long items = 1;
};

static inline __attribute__((always_inline)) long rounded(long amount)
{
	return amount + stock;
}

__attribute__((noinline)) long basket::total(int tax) const
{
	return rounded(items) + tax + level;
}

}

int main(int count, char **)
{
	auto lambda = [](long captured) __attribute__((noinline)) { level = captured; };
	shop::basket basket;

	lambda(count);
	return basket.total(count);
}
