/* SPDX-License-Identifier: GPL-2.0 */
/* One line of the file "probes", once it is understood. */
#ifndef KW_DEFINITION_H
#define KW_DEFINITION_H

#include "arch/register_names.h"
#include "core/builder.h"
#include "hooks/hook.h"

#define KW_MAX_NAME	64
#define KW_MAX_FIELDS	128
#define KW_MAX_ARRAY	64

/* Where its value is, and so how it is shown. */
enum kw_field_source {
	KW_FIELD_SLOTS,		/* a number in a slot; lanes may go on into the next */
	KW_FIELD_BYTES,		/* an array in the record's data */
	KW_FIELD_STRINGS,	/* a slot for each */
	KW_FIELD_LITERAL,
	KW_FIELD_DURATION,
	KW_FIELD_STACK,
};

enum kw_field_style {
	KW_STYLE_UNSIGNED,
	KW_STYLE_SIGNED,
	KW_STYLE_HEX,
	KW_STYLE_FLOAT,
	KW_STYLE_CHARACTER,
	KW_STYLE_SYMBOL,
	KW_STYLE_SYMBOL_STRING,
	KW_STYLE_STRING,
	KW_STYLE_USER_STRING,
	KW_STYLE_DENTRY_NAME,
	KW_STYLE_FILE_NAME,
};

struct kw_field {
	const char *name;
	const char *text;	/* FETCHARG[:TYPE], as written */
	enum kw_field_source source;
	enum kw_field_style style;
	u8 size;		/* of one element */
	u8 count;		/* 0 unless it is an array */
	u8 first_bit, nr_bits;	/* of a bit-field */
	u8 register_size;	/* the bytes above it are zero; or 0 */
	bool is_widened;	/* a float that is held as a double */
	u16 slot;
};

enum kw_definition_kind { KW_DEFINES_POINT, KW_DEFINES_CALL, KW_DEFINES_TRACEPOINT };

struct kw_definition {
	struct list_head node;
	u32 id;
	enum kw_definition_kind kind;
	u32 max_calls;		/* or 0 */
	char group[KW_MAX_NAME], name[KW_MAX_NAME];
	const char *place;	/* as written, without %return */
	bool is_user, is_wrapped;

	/* NULL once it is removed. It stays until its records have been consumed. */
	struct kw_probe *probe;
	struct hlist_head groups;	/* the hooks' shared state, if it has a return */
	u64 nr_delivered, nr_consumed;

	char *words;		/* all its text is in here */
	unsigned int nr_fields;
	struct kw_field fields[];
};

/* What is wrong with a line. */
struct kw_mistake {
	const char *what;
	const char *at;		/* in the definition's words */
};

static inline int kw_fail(struct kw_mistake *mistake, const char *at, int err, const char *what)
{
	*mistake = (struct kw_mistake) { what, at };
	return err;
}

static inline int kw_mistake(struct kw_mistake *mistake, const char *at, const char *what)
{
	return kw_fail(mistake, at, -EINVAL, what);
}

static inline int kw_refused(struct kw_mistake *mistake, const char *at, int err,
			     const struct kw_refusal *why)
{
	return kw_fail(mistake, at, err, kw_refusal_text(why));
}

#endif
