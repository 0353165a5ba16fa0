/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the tool's JSON with a parser that is not the project's own. */
#ifndef KW_TRACE_H
#define KW_TRACE_H

#include <json-c/json.h>

#include "lib/tool.h"

struct trace {
	struct run *run;
	json_object *lines;
};

/* Gives up unless every line is strict JSON, and the summary accounts for them all. */
struct trace parse_trace(const char *lines);
/* Also gives up unless the tool's status is 0. */
struct trace trace_of(struct run *run);
#define TRACE(...) trace_of(TOOL("trace", "--json", __VA_ARGS__))
#define STAT(...) trace_of(TOOL("stat", "--json", __VA_ARGS__))

/* For a trace without a command. The first returns when the probes are live. */
struct run *start_trace(const char *const *words);
struct trace stop_trace(struct run *run);
#define START_TRACE(...) start_trace(WORDS("trace", "--json", __VA_ARGS__))

/* An array of the lines of one type, for one probe or with NULL for all. */
json_object *lines_of(struct trace trace, const char *type, const char *probe);
/* Gives up unless there is just one. */
json_object *only_line(struct trace trace, const char *type, const char *probe);
#define only_call(trace, probe) only_line(trace, "call", probe)
#define hook_of(trace, probe) string_at(only_line(trace, "probe", probe), "/hook")
/* The first entry of the summary for that probe. */
json_object *summary_of(struct trace trace, const char *probe);

#define length_of(array) json_object_array_length(array)
#define item(array, index) json_object_array_get_idx(array, index)

/* By JSON pointer, as in "/values/count". A number may be a "0x" string. */
json_object *field(json_object *object, const char *path);
#define has_field(object, path) (!json_pointer_get(object, path, NULL))
uint64_t number_at(json_object *object, const char *path);
const char *string_at(json_object *object, const char *path);

/* A probe's calls in order, as "1=2 3=4": what is at @path, and the result. */
const char *calls_of(struct trace trace, const char *probe, const char *path);

/* Whether @actual has all of @expected, which is JSON that may use ' for ". */
bool json_has(json_object *actual, const char *expected);
#define EXPECT_JSON(actual, ...) EXPECT_TRUE(json_has(actual, text(__VA_ARGS__)))

#define FAULT "{'$error':'fault'}"
#define UNAVAILABLE "{'$error':'unavailable'}"

#endif
