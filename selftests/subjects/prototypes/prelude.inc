/* SPDX-License-Identifier: GPL-2.0 */
/* The types and macros that the generated code is written in. */
#include "shape.h"

/* The only values that the tracer may mark. docs/registers.md lists them. */
#if defined(__x86_64__) && !defined(__AVX__)
#define IF_AVX_IS_UNKNOWN 1
#else
#define IF_AVX_IS_UNKNOWN 0
#endif
#if defined(__x86_64__) && !defined(__clang__)
#define IF_BIT_FIELDS_ARE_UNKNOWN 1
#else
#define IF_BIT_FIELDS_ARE_UNKNOWN 0
#endif
#if defined(__x86_64__) && defined(__clang__)
#define IF_CLANG_STRAYS 1
#else
#define IF_CLANG_STRAYS 0
#endif
#ifdef __x86_64__
#define IF_EMPTY_ARRAYS_ARE_UNKNOWN 0
#else
#define IF_EMPTY_ARRAYS_ARE_UNKNOWN 1
#endif
#if defined(__powerpc64__) && defined(__clang__)
#define IF_FORMATS_ARE_CONFUSED 1
#else
#define IF_FORMATS_ARE_CONFUSED 0
#endif
#define IF_PACKING_IS_UNKNOWN 1

/* Or else clang 14 may leave the parameter out of DWARF. */
#if defined(__clang__) && !defined(__OPTIMIZE__)
#define USE(parameter) touch(&(parameter));
#else
#define USE(parameter)
#endif

#ifdef CALLEE
#define SHAPE(type, ...)
#define GETTER(type, member)
#else
#define SHAPE(type, ...) \
	static const struct shape type##_shape = { .size = sizeof(type), __VA_ARGS__ };
#define GETTER(type, member) \
	static __int128 type##_##member(const void *at) { return ((const type *)at)->member; }
#endif

#define RECORD(type, ...) \
	SHAPE(type, .form = FIELDS, .fields = (const struct field[]) { __VA_ARGS__ })
#define MEMBER(type, member, of, length) { #member, offsetof(type, member), &of##_shape, length }
#define BIT_FIELD(type, member) { #member, .get = type##_##member }

#define DEFINE(name, type, ...) typedef type name; SHAPE(name, __VA_ARGS__)
#define DEFINE_REAL(name, type, bits) DEFINE(name, type, .form = REAL, .precision = (bits))
#define DEFINE_COMPLEX(of, type) \
	typedef _Complex type complex_##of; \
	RECORD(complex_##of, { "real", 0, &of##_shape }, { "imag", sizeof(of), &of##_shape }, {})
#define DEFINE_VECTOR(length, of) \
	DEFINE(v##length##_##of, of __attribute__((vector_size((length) * sizeof(of)))), \
	       .form = SEQUENCE, .element = &of##_shape)

DEFINE(s8, signed char, .form = SIGNED)
DEFINE(u8, unsigned char, .form = UNSIGNED)
DEFINE(s16, short, .form = SIGNED)
DEFINE(u16, unsigned short, .form = UNSIGNED)
DEFINE(s32, int, .form = SIGNED)
DEFINE(u32, unsigned int, .form = UNSIGNED)
DEFINE(s64, long, .form = SIGNED)
DEFINE(u64, unsigned long, .form = UNSIGNED)
DEFINE(s128, __int128, .form = SIGNED)
DEFINE(u128, unsigned __int128, .form = UNSIGNED)
DEFINE(letter, char, .form = (char)-1 < 0 ? SIGNED : UNSIGNED)
DEFINE(choice, enum { UNLIKELY = -123456789 }, .form = SIGNED)
typedef long aligned_s64 __attribute__((aligned(16)));
SHAPE(aligned_s64, .form = SIGNED)
DEFINE(flag, _Bool, .form = FLAG)
DEFINE(address, void *, .form = ADDRESS)

#ifdef __FLT16_MANT_DIG__
DEFINE_REAL(half, _Float16, 11)
#else
DEFINE_REAL(half, float, 24)
#endif
DEFINE_REAL(single, float, 24)
DEFINE_REAL(twice, double, 53)
DEFINE_REAL(extended, long double, __LDBL_MANT_DIG__)
#ifndef __clang__
DEFINE_REAL(quad, _Float128, 113)
#elif defined(__FLOAT128__)
DEFINE_REAL(quad, __float128, 113)
#else
DEFINE_REAL(quad, long double, 113)
#endif

DEFINE_COMPLEX(single, float)
DEFINE_COMPLEX(twice, double)
DEFINE_COMPLEX(extended, long double)

DEFINE_VECTOR(8, u8)
DEFINE_VECTOR(2, single)
DEFINE_VECTOR(1, s64)
DEFINE_VECTOR(16, s8)
DEFINE_VECTOR(4, single)
DEFINE_VECTOR(2, twice)
DEFINE_VECTOR(4, s32)
DEFINE_VECTOR(4, twice)
