/* SPDX-License-Identifier: GPL-2.0 */
/* One model of C types, in front of BTF and DWARF. Types are never freed. */
#ifndef KW_TYPE_H
#define KW_TYPE_H

#include "base/base.h"

/* The data model of the file being read. Only "define" meets any but 64-bit little-endian. */
struct data_model {
	unsigned int pointer_size;
	bool is_big_endian;
};

extern struct data_model data_model;

#define POINTER_SIZE (data_model.pointer_size)
/* Deeper nesting than this is taken for a loop in damaged debug information. */
#define TYPE_MAX_DEPTH 64
/* The same for a type's members at all depths together. This bounds every walk through a type. */
#define TYPE_MAX_MEMBERS (1 << 18)

enum type_kind {
	TYPE_VOID,
	TYPE_INT,
	TYPE_BOOL,
	TYPE_ENUM,
	TYPE_FLOAT,
	TYPE_POINTER,
	TYPE_REFERENCE,	/* its name is & or && */
	TYPE_ARRAY,
	TYPE_STRUCT,
	TYPE_UNION,
	TYPE_FUNCTION,
	TYPE_TYPEDEF,
	TYPE_CONST,
	TYPE_UNKNOWN,	/* described in a way that is not understood */
};

/* How the user asked for a value to be shown. */
enum type_style {
	STYLE_DECLARED,
	STYLE_HEX,
	STYLE_WORD,	/* a register or stack slot whose type nobody knows */
	STYLE_SYMBOL,
	STYLE_BYTES,
	STYLE_NULL,	/* nullptr_t, whose bits mean nothing */
	STYLE_BIG_ENDIAN,
	STYLE_COUNTED,	/* an array that is a whole value, and ends where its data does */
	/* Of a pointer that was followed. */
	STYLE_UNQUOTED,
	STYLE_STRINGS,	/* the data is that of a KWITNESS_OP_STRINGS */
	/* The rest are spelled by output/notation.c. */
	STYLE_NAMED,	/* an enumerator, or else decimal */
	STYLE_FLAGS,	/* enumerators with masks, and the other bits in hex */
	STYLE_MODE,	/* likewise, and the other bits in octal */
	STYLE_SET,	/* as flags; but if it has most of them, those that it lacks */
	STYLE_ERRNO,
	STYLE_WAIT_STATUS,	/* its enumerators are the signals */
	STYLE_KERNEL_DEVICE,
	STYLE_USER_DEVICE,
	STYLE_IP,	/* 4 or 16 bytes */
	STYLE_TASK,	/* 16 bytes of a name, and 4 of an id */
	NR_STYLES,
};

/* What a struct or union stands for, if not just its members. */
enum shape {
	SHAPE_PLAIN,
	SHAPE_TEXT,	/* a string of Go, under any name */
	SHAPE_TUPLE,	/* Go's several results, and Rust's () */
	SHAPE_VARIANTS,	/* a union: the tag, which is void if there is none, and the variants */
	/* The rest are made by language/contents.c, for what was read of a value. */
	SHAPE_SEQUENCE,	/* the length, and an array of the first elements */
	SHAPE_LIST,	/* the length, and each of the first elements */
	SHAPE_ERROR,	/* Go's error: see enum error_member */
	NR_SHAPES,
};

/* The last two are read only if the dynamic type has them. */
enum error_member { ERROR_TABLE, ERROR_DATA, ERROR_TYPE, ERROR_MESSAGE, ERROR_ERRNO, NR_IN_ERROR };

/* Which kind of vector or slice of a standard library a struct is. */
enum container {
	CONTAINER_NONE,
	CONTAINER_VIEW,
	CONTAINER_FIXED,	/* a view whose type has the length */
	CONTAINER_OWNER,
};

/* The dynamic types of a Go program's errors, each by the address of its methods, as linked. */
struct error_types {
	struct type *names;	/* an enum */
	u64 of_errno;		/* or 0 */
	u64 *with_message;
	size_t nr_with_message;
};

enum float_format {
	FLOAT_IEEE,	/* the binary format of that size */
	FLOAT_BRAIN,	/* the upper half of a float */
	FLOAT_X87,	/* ten bytes, and then padding */
	FLOAT_IBM,	/* the sum of two doubles */
};

/* How a C++ class is passed. One that is not trivial to copy and destroy goes by its address. */
enum passing { PASS_AS_MEMBERS, PASS_BY_VALUE, PASS_BY_REFERENCE, PASS_UNKNOWN };

/* A member of a struct or union, or a parameter of a function. */
struct member {
	const char *name;	/* NULL if it has none */
	struct type *type;
	u64 bit_offset;
	unsigned int bit_size;	/* 0 unless it is a bit-field */
	unsigned int align;	/* 0 unless declared */
	bool is_base;		/* it has a name only if its members cannot be shown in line */
	bool is_virtual;	/* in a virtual base, which has no fixed offset */
	/* Of a variant. The one without a tag is in use if no other is. */
	bool has_tag;
	u64 tag;
};

struct enumerator {
	const char *name;
	u64 value;
	u64 mask;	/* among flags: the bits that must be as in @value */
};

/* What only the function knows about one of its parameters, or its result. */
struct role {
	const struct producer *producer;	/* NULL without DWARF */
	bool is_promoted;	/* a float with no prototype, which is passed as a double */
	bool is_of_variadic;
	bool may_follow_omitted;	/* DWARF may have left out a parameter before it */
};

struct type {
	enum type_kind kind;
	enum type_style style;
	const char *name;
	u64 size;		/* use type_size() */
	unsigned int align;	/* 0 unless declared */
	bool is_signed;
	bool is_variadic;
	bool is_detached;
	bool is_incomplete;	/* a struct that is only declared */
	bool is_vector;		/* an array */
	bool is_unbounded;	/* an array declared with [], rather than [0] */
	bool allows_nuls;	/* a char array whose value may go on after a NUL */
	bool is_complex;	/* a struct of "real" and "imag" */
	bool is_class;		/* a struct, union or enum of C++ */
	bool is_atomic;
	bool is_borrow;		/* a pointer that is a reference of Rust */
	enum shape shape;	/* this and the next three are known once the members are loaded */
	bool is_standard;	/* a struct of Rust's own library */
	enum container container;
	struct type *element;	/* of a container whose pointer does not tell */
	const struct error_types *error_types;	/* set if it is Go's error */
	enum float_format format;
	enum passing passing;	/* use type_passing() */
	struct role role;
	struct type *target;	/* what is pointed to, held, returned or renamed */
	u64 length;		/* of an array, 0 if it is flexible; or of CONTAINER_FIXED */

	struct member *members;
	size_t nr_members;
	struct enumerator *enumerators;
	size_t nr_enumerators;

	/* What decode/natural_types.c has made of it, or NULL. */
	struct type *in_host_order, *natural;

	/* Reads a struct's members when first needed, which also ends the recursion. */
	void (*load)(struct type *type);
	void *source;
};

struct type *type_new(enum type_kind kind, const char *name, u64 size, struct type *target);
struct type *type_integer(u64 size, bool is_signed);
struct type *type_styled(u64 size, enum type_style style);
struct type *type_pointer(struct type *target);
struct type *type_array(struct type *element, u64 length);
struct type *type_void(void);
struct type *type_word(void);

/* The types that need no debug information, such as "unsigned long" and "u32"; or NULL. */
struct type *type_builtin(const char *name);

/* Returns the type under any typedefs and qualifiers. */
struct type *type_bare(struct type *type);
/* As type_bare(), with the members loaded. */
struct type *type_whole(struct type *type);
/* Makes @type TYPE_UNKNOWN if it contains itself or is too deep, as in a damaged file. */
void type_check_nesting(struct type *type);
/* Copies all that showing a value needs out of the debug file, which may be overwritten. */
void type_detach(struct type *type);

u64 type_size(struct type *type);

bool type_is_integer(struct type *type);
bool type_is_record(struct type *type);
bool type_is_floating(struct type *type);	/* a bare float or vector, for type_holds() */
bool type_is_const(struct type *type);
/* Whether it is plain char. Signed and unsigned char are taken for small numbers. */
bool type_is_char(struct type *type);
bool type_is_char_pointer(struct type *type);
/* Whether it is a pointer to plain char, or an array of it. */
bool type_holds_characters(struct type *type);
bool type_same_layout(struct type *a, struct type *b);

/* Whether @test is true of it, or of a member or element at any depth. */
bool type_holds(struct type *type, bool (*test)(struct type *part));
/* How many members and elements it shows, at all depths; UINT32_MAX at most. */
u64 type_count_shown(struct type *type);
/* Decides from the type and its members, so it never returns PASS_AS_MEMBERS. */
enum passing type_passing(struct type *type);
/* Whether it has no members but empty ones. */
bool type_is_empty(struct type *type);
/* Whether the kind and place of all that it holds are known. The next four need that. */
bool type_is_understood(struct type *type);
u64 type_align(struct type *type);
u64 member_align(const struct type *record, const struct member *member);
/* The strictest alignment among an aggregate's members, whatever it declares itself. */
u64 type_member_align(struct type *type);
bool type_shows_packing(struct type *type);

/* The type to show a member as. Its name counts: a dentry's "const unsigned char *name" is text. */
struct type *member_shown_type(const struct member *member);

/* Looks inside anonymous members and bases too; the offset is from the start of @type. */
bool type_find_member(struct type *type, const char *name, struct member *found);

/* C syntax that declares @name, which may be "". */
const char *type_declaration(struct type *type, const char *name);

#endif
