/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of a trace. They see records and their layouts, and nothing of the machine. */
#ifndef KW_OUTPUT_H
#define KW_OUTPUT_H

#include "output/fields.h"
#include "output/frame_cache.h"

/* A hooked site, as a trace or a recording tells of it. */
struct place {
	u32 id;
	const char *name;	/* as in the source */
	const char *title;	/* that, with a clone's suffix */
	const char *symbol;	/* as the linker has it */
	const char *module;	/* or a program's path; or NULL */
	const char *scope;	/* "tracepoint", "syscall", "usdt", "profile", or NULL for a function */
	const char *group;	/* of a tracepoint; a USDT probe's provider; or NULL */
	struct binary *binary;	/* NULL in the kernel */
	const char *probe;	/* the PROBE that has named it; not in a recording */
	u64 address, offset;	/* a program's address is as linked */
	u64 line;		/* or 0 */
	const char *host;	/* of an inlined copy: the function that it is in; else NULL */
	bool is_inexact;	/* that copy's hits may not be one for each call */
	/* A span's place is that of a start, with the title of one of its ends; or else NULL. */
	const char *end;
	const char *span;	/* the title of the whole span, or NULL; not in a recording */
	bool is_outer;		/* it is of --within; not in a recording */
	bool is_unfinished;	/* its records are of what was still open at the stop */
	/* For stat, which adds up a function's copies, and a span's places, under the first. */
	struct {
		u32 first_id;
		size_t count;
		bool is_inexact;
	} copies;
	bool is_point;
	bool returns_reference;	/* the result's value is then that of what it refers to */
	struct layout layout;
	u32 nr_slots;
	bool has_only_slots;	/* it is known that its records refer to no data */
	struct kwitness_counts counts;
};

/* What all the lines of one place have in common. */
struct line_plan {
	struct phrase opening;
	struct record_fields fields;
};

struct output {
	const struct format *format;
	struct renderer renderer;
	const char *arch, *kernel;
	u64 start_ns;
	u64 start_realtime_ns;	/* the same moment on CLOCK_REALTIME, or 0 if it is not known */
	bool shows_wall_clock;
	const char *weight;	/* what a profile adds up: "duration", a value's name, or NULL */
	/* The stacks of the record that is being written; NULL if they are not asked for. */
	const struct stack *kernel_stack, *user_stack;
	struct place *places;	/* by id, from 1; more may come while a trace runs */
	size_t nr_places, nr_announced;
	struct line_plan *plans;	/* as @places; each is made for its first record */
	size_t nr_plans;
	struct frame_cache kernel_frames, user_frames;
	bool has_colour;
	struct tree *tree;
};

struct format {
	void (*begin)(struct output *output);
	/* Or NULL. Once for each place, before its records. */
	void (*place)(struct output *output, const struct place *place);
	void (*record)(struct output *output, const struct place *place,
		       const struct kwitness_record *record);
	void (*lost)(struct output *output, const struct place *place, unsigned int cause,
		     u64 count);
	void (*summary)(struct output *output);
	/* Optional. Tells the format that it has had every record that ended by @now_ns. */
	void (*pass_time)(struct output *output, u64 now_ns);
};

extern const struct format json_format, text_format, tree_format;

/* Begins the format, and tells it of the places that there are. */
void output_begin(struct output *output);
/* Tells it of those that have been added since. */
void output_announce_places(struct output *output);

bool place_is_tracepoint(const struct place *place);
bool place_is_usdt(const struct place *place);
bool place_is_sample(const struct place *place);
bool place_is_span(const struct place *place);
bool place_is_system_call(const struct place *place);
/* Whether it is shown as FUNC+OFFSET. */
bool place_is_named_by_offset(const struct place *place);

/* What to call one of its records. */
const char *place_noun(const struct place *place);

typedef void opening_writer(FILE *out, const struct place *place);

const struct line_plan *make_line_plan(struct output *output, const struct place *place,
				       opening_writer *write_opening);

static inline const struct line_plan *plan_line(struct output *output, const struct place *place,
						opening_writer *write_opening)
{
	if (place->id <= output->nr_plans && output->plans[place->id - 1].opening.text)
		return &output->plans[place->id - 1];
	return make_line_plan(output, place, write_opening);
}

/* Writes a comma, the key and the string; or nothing if @text is NULL. */
void json_add_string(FILE *out, const char *key, const char *text);
/* Writes the keys of an inlined copy, if it is one. */
void json_add_host(FILE *out, const struct place *place);
/* Writes the keys that list the values which were cut, or read at the return. */
void json_add_flags(struct renderer *renderer, const struct layout *layout,
		    const struct kwitness_record *record);
/* Writes the keys "kstack" and "ustack" of the record that is being written. */
void json_add_stacks(struct output *output, frame_writer *write);

/* Writes a stack as an array. Its frames may be those of many processes, and so have no addresses. */
void json_write_merged_stack(struct output *output, enum stack_key which);

/* Returns the call's error as a negative number, or else something else. */
static inline s64 status_of_call(struct output *output, const struct place *place,
				 const struct field *result, const struct kwitness_record *record)
{
	u64 has_failed, number;

	if (!place->binary)
		return field_as_status(&output->renderer, result, record);
	/* A program's -1 does not mean EPERM. */
	if (!place->layout.has_error_number ||
	    record_word(record, place->layout.has_failed, &has_failed) || !has_failed ||
	    record_word(record, place->layout.error_number, &number))
		return 0;
	return -(s64)(int32_t)number;
}

/* Return the names that JSON uses. context_name() returns NULL for a task's own context. */
const char *loss_name(unsigned int cause);
const char *context_name(unsigned int context);

#endif
