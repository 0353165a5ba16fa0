/* SPDX-License-Identifier: GPL-2.0 */
/* The few names that the whole tool takes from kernel style. */
#ifndef KW_BASE_H
#define KW_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int64_t s64;

#define NS_PER_SECOND 1000000000ULL
/* Multiply a key by this, and the top bits of the product are its hash. */
#define HASH_FACTOR 0x9e3779b97f4a7c15ULL

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define ALWAYS_INLINE __attribute__((always_inline))
/* An operator works on all of a vector's elements at once, and a comparison gives -1 for true. */
#define VECTOR_OF(type, bytes) __typeof__(__typeof__(type) __attribute__((vector_size(bytes))))
#define byte_vector VECTOR_OF(signed char, 16)
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

static inline u64 min_u64(u64 a, u64 b)
{
	return a < b ? a : b;
}

static inline u64 max_u64(u64 a, u64 b)
{
	return a > b ? a : b;
}

static inline u64 round_up(u64 value, u64 multiple)
{
	return (value + multiple - 1) / multiple * multiple;
}

/* Returns @count (1 to 64) bits of @value from bit @first up, extended to 64 bits. */
static inline u64 take_bits(u64 value, unsigned int first, unsigned int count, bool is_signed)
{
	value <<= 64 - count - first;
	return is_signed ? (u64)((s64)value >> (64 - count)) : value >> (64 - count);
}

#endif
