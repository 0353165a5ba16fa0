// SPDX-License-Identifier: GPL-2.0
/* A type of each kind, in few bytes. The fuzzers name its functions, members and lines. */
enum colour { RED, GREEN = -2 };
typedef unsigned long size;

struct pair {
	int first;
	float second;
};

struct inner {
	short depth;
	const char *label;
};

struct object {
	struct object *next;
	unsigned int low : 3, high : 29;
	int negative : 5;
	_Bool is_set;
	enum colour colour;
	int items[2][3];
	char name[8];
	struct inner inner, others[2];
	union {
		double real;
		struct pair either;
	};
	__int128 wide;
	struct hidden *hidden;
	long (*callback)(struct object *object, size count, ...);
	char rest[];
};

struct big {
	long items[5];
};

long counter;
void (*volatile opaque)(long value);

struct big g(struct pair two, struct inner inner, double x, enum colour colour, __int128 wide,
	     struct big big)
{
	opaque(two.first + inner.depth + (long)x + colour + (long)wide);
	return big;
}

static inline __attribute__((__always_inline__)) long inlined(long amount)
{
	opaque(amount);
	return amount * counter;
}

static __attribute__((__noinline__)) long private(struct inner *inner, int unused)
{
	return inlined(inner->depth);
}

long f(struct object *p, int n, const char *text, volatile size *position)
{
	struct pair local = { n, 2 };
	long sum = 0;

	for (int i = 0; i < n; i++) {
		sum += inlined(text[i]) + local.first;
		opaque(sum); /* line 67 */
	}
	return sum + private(&p->inner, 1) + (long)*position;
}
