// SPDX-License-Identifier: GPL-2.0
/* The strings and containers of C++'s library, and types that only look like them. */
#include <span>
#include <string>
#include <string_view>
#include <vector>

/* The compiler must pass every byte of the argument. */
#define USE(value) asm volatile("" : : "r"(&(value)) : "memory")
#define TRACED __attribute__((noinline))

struct point {
	int x, y;
};

struct order {
	int id;
	std::string name;
	std::vector<short> sizes;
	std::vector<std::string> tags;
};

struct tree {
	int value;
	std::vector<tree> children;
};

namespace own {
template <typename T, typename Allocator = void> struct vector {
	T *begin_, *end_;
};
}

TRACED void strings(std::string brief, const std::string &lengthy, std::string_view view,
		    const std::string &empty)
{
	USE(brief);
	USE(lengthy);
	USE(view);
	USE(empty);
}

TRACED void vectors(std::vector<int> numbers, const std::vector<point> &points,
		    const std::vector<std::string> &words, const std::vector<double> &none)
{
	USE(numbers);
	USE(points);
	USE(words);
	USE(none);
}

TRACED void spans(std::span<const int> some, std::span<int, 2> two, std::span<const char> letters)
{
	USE(some);
	USE(two);
	USE(letters);
}

TRACED void nested(const order &o, const std::vector<std::vector<int>> &rows, const tree &t)
{
	USE(o);
	USE(rows);
	USE(t);
}

TRACED void lengthy(const std::vector<int> &numbers, const std::vector<std::string> &words)
{
	USE(numbers);
	USE(words);
}

TRACED void unlike(const std::vector<bool> &bits, const own::vector<int> &mine,
		   const std::wstring &wide)
{
	USE(bits);
	USE(mine);
	USE(wide);
}

TRACED void unreadable(std::span<const int> numbers, std::span<const std::string> words)
{
	USE(numbers);
	USE(words);
}

using table = const std::vector<order> &;

TRACED void crowded(table a, table b, table c, table d, table e, table f, int last)
{
	USE(a);
	USE(b);
	USE(c);
	USE(d);
	USE(e);
	USE(f);
	USE(last);
}

TRACED void tally(const std::string &word, const std::vector<int> &numbers)
{
	USE(word);
	USE(numbers);
}

TRACED std::string make_string(int length)
{
	return std::string(length, 'x');
}

TRACED std::vector<int> make_vector(int first)
{
	return { first, first + 1 };
}

int main()
{
	std::string sentence = "a string that is too long to be short";
	order o = { 7, "tea", { 1, 2 }, { "hot", "green" } };
	std::vector<order> orders(20, o);
	int numbers[] = { 4, 5, 6 };

	strings(std::string("ab\0c", 4), sentence, std::string_view("public|private", 6), "");
	vectors({ 1, -2, 3 }, { { 1, 2 }, { 3, 4 } }, { "one", sentence, "" }, {});
	spans(numbers, std::span<int, 2>(numbers + 1, 2), std::span<const char>("hi!", 2));
	nested(o, { { 1 }, {}, { 2, 3 } }, { 1, { { 2, {} } } });
	lengthy(std::vector<int>(1000, 9), std::vector<std::string>(100, "w"));
	unlike({ true, false }, { numbers, numbers + 3 }, L"wide");
	unreadable({ (const int *)8, 2 }, { (const std::string *)8, 1 });
	crowded(orders, orders, orders, orders, orders, orders, 42);
	for (int i = 0; i < 6; i++)
		tally(i % 3 ? "tea" : sentence, std::vector<int>(i % 3 ? 1 : 2, 5));
	return make_string(3).size() + make_string(30).size() + make_vector(8).size() != 35;
}
