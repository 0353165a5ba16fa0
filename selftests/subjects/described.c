// SPDX-License-Identifier: GPL-2.0
/* The unit tests build this in many ways, and read its DWARF. They find lines by their comments. */
#define KEPT __attribute__((noinline))

struct order {
	long price;
	int count;
	const char *buyer, *seller;
};

long exported = 1;
static volatile long hidden;
__thread long per_thread;

long twice(long value)
{
	hidden = value;
	return hidden * 2;
}

KEPT long cost(const struct order *order, int discount)
{								/* opening */
	long sum = twice(order->price);				/* first call */

	/* no code */
	for (int i = 0; i < order->count; i++)			/* loop */
		sum += hidden;
	return twice(sum) - discount + exported + per_thread;	/* second call */
}

KEPT void nothing(void)
{
	hidden++;
}

/* The first statement needs no instruction, and so the two lines have one address. */
KEPT long stepped(long step)
{
	step += 5;						/* before the step */
	hidden = step - 5;					/* after the step */
	return 0;
}

/* Their code is the same. */
KEPT long as_number(long number)
{
	return number + hidden;
}

KEPT char *as_pointer(char *pointer)
{
	return pointer + hidden;
}

long other_name(const struct order *order, int discount) __attribute__((alias("cost")));

int main(int count, char **words)
{
	struct order order = { hidden, count, words[0], words[1] };

	nothing();
	return cost(&order, count) + as_number(count) + *as_pointer(words[0]) + stepped(count);
}
