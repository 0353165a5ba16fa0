// SPDX-License-Identifier: GPL-2.0
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/machine.h"
#include "lib/trace.h"

#define show(object) json_object_to_json_string_ext(object, JSON_C_TO_STRING_PLAIN)

json_object *field(json_object *object, const char *path)
{
	json_object *found;

	if (json_pointer_get(object, path, &found))
		give_up("there is no %s in %s", path, show(object));
	return found;
}

const char *string_at(json_object *object, const char *path)
{
	return json_object_get_string(field(object, path)) ?: "null";
}

uint64_t number_at(json_object *object, const char *path)
{
	json_object *found = field(object, path);
	uint64_t number;
	char *end;

	if (json_object_is_type(found, json_type_int))
		return json_object_get_int64(found) < 0 ? (uint64_t)json_object_get_int64(found) :
							  json_object_get_uint64(found);
	number = strtoull(string_at(object, path), &end, 0);
	if (*end)
		give_up("%s is no number in %s", path, show(object));
	return number;
}

static bool is(json_object *line, const char *key, const char *wanted)
{
	return !strcmp(json_object_get_string(json_object_object_get(line, key)) ?: "", wanted);
}

json_object *lines_of(struct trace trace, const char *type, const char *probe)
{
	json_object *found = json_object_new_array();

	for (size_t i = 0; i < length_of(trace.lines); i++) {
		json_object *line = item(trace.lines, i);

		if (is(line, "type", type) && (!probe || is(line, "probe", probe)))
			json_object_array_add(found, json_object_get(line));
	}
	return found;
}

json_object *only_line(struct trace trace, const char *type, const char *probe)
{
	json_object *found = lines_of(trace, type, probe);

	if (length_of(found) != 1)
		give_up("expected one %s of %s, got %.2000s", type, probe ?: "any probe",
			show(found));
	return item(found, 0);
}

const char *calls_of(struct trace trace, const char *probe, const char *path)
{
	json_object *calls = lines_of(trace, "call", probe);
	const char *all = "";

	for (size_t i = 0; i < length_of(calls); i++)
		all = text("%s%s%s=%s", all, i ? " " : "", string_at(item(calls, i), path),
			   string_at(item(calls, i), "/retval"));
	return all;
}

static json_object *summary_entries(struct trace trace)
{
	return field(item(trace.lines, length_of(trace.lines) - 1), "/probes");
}

json_object *summary_of(struct trace trace, const char *probe)
{
	json_object *entries = summary_entries(trace);

	for (size_t i = 0; i < length_of(entries); i++)
		if (is(item(entries, i), "probe", probe))
			return item(entries, i);
	give_up("the summary leaves out %s", probe);
}

static void check_accounts(struct trace trace)
{
	json_object *entries = summary_entries(trace);
	size_t count = length_of(entries);
	struct { uint64_t records, lost; } *seen = calloc(count + 1, sizeof(*seen));
	bool has_stat = length_of(lines_of(trace, "stat", NULL));

	if (!seen)
		give_up("out of memory");
	for (size_t i = 1; i + 1 < length_of(trace.lines); i++) {
		json_object *line = item(trace.lines, i);
		uint64_t id = json_object_get_int64(json_object_object_get(line, "id"));
		const char *first = has_field(line, "/span") ? "/span" : "/first_copy";

		if (!id || id > count)
			give_up("no probe has the id of %s", show(line));
		seen[id].records += is(line, "type", "call") || is(line, "type", "hit") ||
				    is(line, "type", "unfinished");
		seen[id].records += is(line, "type", "stat") ? number_at(line, "/count") : 0;
		seen[id].lost += is(line, "type", "lost") ? number_at(line, "/count") : 0;
		if (has_stat && has_field(line, first)) {
			uint64_t delivered = number_at(item(entries, id - 1), "/delivered");

			/* stat counts them under the first. */
			seen[id].records += delivered;
			seen[number_at(line, first)].records -= delivered;
		}
	}
	for (size_t i = 0; i < count; i++) {
		json_object *entry = item(entries, i);
		uint64_t lost = 0, delivered = number_at(entry, "/delivered");

		json_object_object_foreach(field(entry, "/lost"), cause, number) {
			if (json_object_get_int64(number) == INT64_MAX)
				give_up("%s is below zero in %s", cause, show(entry));
			lost += json_object_get_int64(number);
		}
		if (number_at(entry, "/hits") != delivered + number_at(entry, "/filtered") + lost ||
		    seen[i + 1].records != delivered || seen[i + 1].lost != lost)
			give_up("%s does not add up, with %ju records and %ju reported lost",
				show(entry), seen[i + 1].records, seen[i + 1].lost);
	}
	free(seen);
}

struct trace parse_trace(const char *lines)
{
	struct trace trace = { .lines = json_object_new_array() };
	json_tokener *parser = json_tokener_new();

	json_tokener_set_flags(parser, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
	for (const char *end; *lines; lines = end + 1) {
		json_object *line;

		end = strchr(lines, '\n');
		line = end ? json_tokener_parse_ex(parser, lines, (int)(end - lines)) : NULL;
		if (!line)
			give_up("this line is not JSON: %.2000s", lines);
		json_object_array_add(trace.lines, line);
		json_tokener_reset(parser);
	}
	json_tokener_free(parser);
	if (length_of(trace.lines) < 2 || !is(item(trace.lines, 0), "type", "header") ||
	    !is(item(trace.lines, length_of(trace.lines) - 1), "type", "summary"))
		give_up("the header or the summary is missing");
	check_accounts(trace);
	return trace;
}

struct trace trace_of(struct run *run)
{
	struct trace trace;

	if (run->status)
		give_up("the tool's status is %d: %s", run->status, run->err);
	trace = parse_trace(run->out);
	trace.run = run;
	return trace;
}

struct run *start_trace(const char *const *words)
{
	struct run *run = start_tool(words, NULL);

	await_output(run, "\"header\"");
	return run;
}

struct trace stop_trace(struct run *run)
{
	kill(run->pid, SIGINT);
	return trace_of(finish_tool(run));
}

static bool includes(json_object *actual, json_object *expected, const char *path)
{
	bool all = true;

	if (json_object_equal(actual, expected))
		return true;
	if (!json_object_is_type(expected, json_type_object) ||
	    !json_object_is_type(actual, json_type_object) ||
	    !json_object_object_length(expected)) {
		fprintf(stderr, "# %s: expected %s, got %s\n", path, show(expected), show(actual));
		return false;
	}
	json_object_object_foreach(expected, key, wanted) {
		json_object *found;

		if (json_object_object_get_ex(actual, key, &found)) {
			all &= includes(found, wanted, text("%s/%s", path, key));
		} else {
			fprintf(stderr, "# %s: there is no %s in %s\n", path, key, show(actual));
			all = false;
		}
	}
	return all;
}

bool json_has(json_object *actual, const char *expected)
{
	char *quoted = text("%s", expected);
	json_object *wanted;

	for (char *quote = strchr(quoted, '\''); quote; quote = strchr(quote, '\''))
		*quote = '"';
	wanted = json_tokener_parse(quoted);
	if (!wanted)
		give_up("the test's own JSON is wrong: %s", quoted);
	return includes(actual, wanted, "");
}
