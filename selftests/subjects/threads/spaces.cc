// SPDX-License-Identifier: GPL-2.0
/* Thread-local variables whose symbols are mangled. */
namespace shop {
thread_local int sold;
}

namespace {
thread_local volatile int unnamed;
}

static thread_local volatile int plain;

extern "C" __attribute__((noipa)) int look(int step)
{
	return step;
}

int main()
{
	shop::sold = 1;
	unnamed = 2;
	plain = 3;
	return look(0);
}
