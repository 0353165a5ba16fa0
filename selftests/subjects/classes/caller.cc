// SPDX-License-Identifier: GPL-2.0
#include "classes.hh"

namespace inner { struct Elsewhere { int right; } elsewhere = { 12 }; }

static Huge huge;

Tile::Tile() : Square(6, 0.5) {}

int main()
{
	Point point = { 1.5, -2 };
	Square square(5, 0.25);
	int number = 7;
	Shape shape;
	Tile tile;

	point.scaled(4, 3);
	inherit({ { "nut", 1 }, { {}, 2.5f, 3.5f }, 4 }, { { "bolt", 5 }, 6 }, { {}, 7.5f, 8.5f },
		{}, 9);
	by_address({ 1 }, 2, 3, 4, { 5 }, { { { 6 } } }, 7, 8, 9);
	by_value(1, 2.5, 3);
	call_disputed();
	unclear(1, 2, 3);
	ignore(1, 2, 3);
	ignore_in_c(1, {}, 3);
	refer(number, point, { 3, 4 }, 'A', { number, nullptr });
	huge.items[999] = 11;
	refer_far(huge, *(Opaque *)0x1230, inner::elsewhere, *(Point *)8);
	shape.sides = 3;
	dynamic(shape, square, 2);
	too_large(huge, 2);
	odd(&Named::id, &Point::scaled, nullptr, Colour::red, 5);
	return pack(1, 2.5, 3L) - 3;
}
