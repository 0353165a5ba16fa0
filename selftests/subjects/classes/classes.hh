/* SPDX-License-Identifier: GPL-2.0 */
/* C++ types, each of which is passed or shown in a way of its own. */

struct Point {
	static int count;
	double x, y;
	double scaled(double by, int plus) const;
};

class Named {
public:
	const char *name;
	int id;
};

struct Empty {};
struct Tagged : Empty { float a, b; };
struct Item : Named, Tagged { short stock; };
struct Hiding : Named { int id; };

/* Not trivial, each for another reason. */
struct Destroyed { long n; ~Destroyed(); };
struct Copied { long n; Copied(long n) : n(n) {} Copied(const Copied &other); };
struct Moved { long n; Moved(long n) : n(n) {} Moved(Moved &&other); };
struct Pinned { long n; Pinned(long n) : n(n) {} Pinned(const Pinned &) = delete; };
struct Late { long n; ~Late(); };
struct Holder { Destroyed inner[1]; };
struct Heir : Copied { Heir(long n) : Copied(n) {} };
template<class T> struct Box { T n; Box(T n) : n(n) {} Box(const Box &other) : n(other.n) {} };

/* Trivial, for all that they declare. */
struct Defaulted {
	long n;
	Defaulted(long n) : n(n) {}
	Defaulted(const Defaulted &) = default;
	Defaulted &operator=(const Defaulted &other);
	~Defaulted() = default;
};

struct MoveOnly {
	double n;
	template<class T> MoveOnly(T &&n) : n(n) {}
	MoveOnly(const MoveOnly &) = delete;
	MoveOnly(MoveOnly &&) = default;
};

/* The compilers disagree on whether the member's move constructor counts. */
struct Either { long n; Either(long n) : n(n) {} Either(const Either &) = default;
		Either(Either &&other) : n(other.n) {} };
struct Disputed { Either inner; Disputed(long n) : inner(n) {}
		  Disputed(const Disputed &) = default; };

/* Only clang's DWARF tells that this is a copy constructor. */
struct Unclear { long n; Unclear(long n) : n(n) {} Unclear(const Unclear &other, int = 0); };

struct Shape {
	int sides;
	virtual int corners(int extra);
};

struct Square : virtual Shape {
	int edge;
	Square(int edge, double unused);
};

struct Tile : Square { Tile(); };

struct Huge { long items[1000]; };
struct Link { int &target; Point *next; };
struct Opaque;

namespace inner { struct Elsewhere; }
struct Elsewhere { int wrong; };

enum class Colour : signed char { red = -1, green = 4 };

Item inherit(Item item, Hiding hiding, Tagged tagged, Empty empty, int after);
Destroyed by_address(Destroyed a, Copied b, Moved c, Pinned d, Late e, Holder f, Heir g,
		     Box<int> h, int after);
Defaulted by_value(Defaulted a, MoveOnly b, int after);
long disputed(Disputed a, int after);
long call_disputed();
int unclear(int before, Unclear a, int after);
/* When it does not optimize, clang 14 leaves the second parameter out of DWARF. */
int ignore(int before, Copied unused, int after);
extern "C" int ignore_in_c(int before, Item unused, int after);
int &refer(int &number, const Point &point, Point &&moved, const char &letter, Link link);
void refer_far(const Huge &huge, Opaque &opaque, inner::Elsewhere &elsewhere, Point &nowhere);
void dynamic(Shape shape, Square &square, int after);
Huge too_large(Huge huge, int after);
Colour odd(int Named::*field, double (Point::*method)(double, int) const,
	   decltype(nullptr) null, Colour colour, int after);
template<class... T> int pack(int first, T... rest);
