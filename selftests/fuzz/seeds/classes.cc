// SPDX-License-Identifier: GPL-2.0
/* As types.c, for what C++ adds. */
namespace shop {

struct named {
	const char *name;
};

struct counted {
	counted(const counted &other);
	int name;
};

struct shared {
	virtual ~shared();
	long id;
};

template <typename T> struct box : named, counted, virtual shared {
	T contents;
	shared whole;
	T (box::*method)(int);
};

}

extern "C" long h(shop::box<long> *object, shop::counted copy, const shop::named &named,
		  _Complex float z, decltype(nullptr))
{
	return object->contents + copy.name + *named.name + (long)__real__ z;
}
