// SPDX-License-Identifier: GPL-2.0
#include "classes.hh"

int Point::count;
Elsewhere namesake;

Destroyed::~Destroyed() {}
Copied::Copied(const Copied &other) : n(other.n) {}
Moved::Moved(Moved &&other) : n(other.n) {}
Late::~Late() = default;
Unclear::Unclear(const Unclear &other, int) : n(other.n) {}

double Point::scaled(double by, int plus) const
{
	return x * by + plus;
}

int Shape::corners(int extra)
{
	return sides + extra;
}

Square::Square(int edge, double unused) : edge(edge)
{
	sides = 4;
}

Item inherit(Item item, Hiding hiding, Tagged tagged, Empty empty, int after)
{
	item.stock += (short)(hiding.id - 5);
	return item;
}

Destroyed by_address(Destroyed a, Copied b, Moved c, Pinned d, Late e, Holder f, Heir g,
		     Box<int> h, int after)
{
	return { a.n + b.n + c.n + d.n + e.n + f.inner[0].n + g.n + h.n };
}

Defaulted by_value(Defaulted a, MoveOnly b, int after)
{
	return a.n + (long)b.n;
}

__attribute__((weak)) long disputed(Disputed a, int after)
{
	return a.inner.n;
}

long call_disputed()
{
	return disputed(Disputed(1), 2);
}

int unclear(int before, Unclear a, int after)
{
	return (int)a.n;
}

int ignore(int before, Copied unused, int after)
{
	return after;
}

int ignore_in_c(int before, Item unused, int after)
{
	return after;
}

int &refer(int &number, const Point &point, Point &&moved, const char &letter, Link link)
{
	number += (int)(point.x + moved.x);
	return number;
}

void refer_far(const Huge &huge, Opaque &opaque, inner::Elsewhere &elsewhere, Point &nowhere)
{
}

void dynamic(Shape shape, Square &square, int after)
{
	square.edge += shape.sides;
}

Huge too_large(Huge huge, int after)
{
	huge.items[999] += after;
	return huge;
}

Colour odd(int Named::*field, double (Point::*method)(double, int) const,
	   decltype(nullptr) null, Colour colour, int after)
{
	return Colour::green;
}

template<class... T> int pack(int first, T... rest)
{
	return first + (int)sizeof...(rest);
}

template int pack(int, double, long);
