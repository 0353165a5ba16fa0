// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "language/format_use.h"
#include "recording/binding.h"

#define NAMES_LISTED 16

/* When the kernel would read a part of a condition. */
enum timing { EARLY, EARLY_ONLY, BESIDE_RESULT, INSIDE_EXIT };

static struct lookup find_no_type(const struct scope *scope, enum type_kind kind, const char *name)
{
	return (struct lookup) {};
}

/* A name that cannot clash with the user's, since no word of a condition begins with #. */
static const char *variable_name(size_t index)
{
	return pool_printf("#%zu", index);
}

static void place_variable(const struct binding *binding, size_t index, struct variable *variable)
{
	*variable = (struct variable) { .type = binding->values[index].value->type };
	location_add_memory(&variable->location, (u32)index, 0, type_size(variable->type));
}

static bool find_variable(const struct scope *scope, const char *name, struct variable *variable)
{
	size_t index;

	if (*name != '#')
		return false;
	index = strtoul(name + 1, NULL, 10);
	place_variable(scope->context, index, variable);
	return true;
}

static bool find_in_type(struct type *type, const char *name, s64 *value, unsigned int depth)
{
	for (size_t i = 0; i < type->nr_enumerators; i++) {
		*value = (s64)type->enumerators[i].value;
		if (type->style != STYLE_SET && !strcmp(type->enumerators[i].name, name))
			return true;
	}
	for (size_t i = 0; depth < TYPE_MAX_DEPTH && i < type->nr_members; i++)
		if (find_in_type(type->members[i].type, name, value, depth + 1))
			return true;
	return false;
}

/* A recording has the names of its own values, with the numbers that they had there. */
static bool find_enumerator(const struct scope *scope, const char *name, s64 *value)
{
	const struct binding *binding = scope->context;

	for (size_t i = 0; i < binding->nr_values; i++)
		if (find_in_type(binding->values[i].value->type, name, value, 0))
			return true;
	return false;
}

static void add_decodings(struct binding *binding, const struct value *value,
			  const struct node *expression)
{
	for (size_t i = 0; i < value->nr_decodings; i++)
		*pool_append(binding->values, binding->nr_values) = (struct bound_value) {
			&value->decodings[i].value, expression, &value->decodings[i]
		};
}

static void add_values(struct binding *binding, const struct value_list *list, const char *before,
		       const char *after)
{
	for (size_t i = 0; i < list->count; i++) {
		const char *text = pool_printf("%s%s%s", before, list->items[i].name, after);
		const struct node *expression = parse_clause(text, &(struct error) {});

		*pool_append(binding->values, binding->nr_values) = (struct bound_value) {
			&list->items[i], .expression = expression
		};
		add_decodings(binding, &list->items[i], expression);
	}
}

void binding_init(struct binding *binding, const struct place *place)
{
	const struct layout *layout = &place->layout;
	struct scope *scope = &binding->scope;

	*binding = (struct binding) { .place = place };
	*scope = (struct scope) {
		.function = place->title,
		.has_return = !place->is_point,
		.linked_pc = place->binary ? place->address + place->offset : 0,
		.result.type = type_void(),
		.caveat = "it was recorded without types",
		.find_type = find_no_type,
		.find_global = find_variable,
		.find_enumerator = find_enumerator,
		.context = binding,
	};
	add_values(binding, &layout->values, "", "");
	add_values(binding, &layout->entry_regs, "%", "");
	add_values(binding, &layout->exit_regs, "@exit(%", ")");
	if (layout->result.count) {
		*pool_append(binding->values, binding->nr_values) = (struct bound_value) {
			.value = layout->result.items
		};
		place_variable(binding, binding->nr_values - 1, &scope->result);
		add_decodings(binding, layout->result.items,
			      parse_clause("$retval", &(struct error) {}));
	}
	if (!layout->lacks_types)
		scope->prototype = type_new(TYPE_FUNCTION, NULL, 0, scope->result.type);
}

bool fail_unrecorded(const struct binding *binding, const char *at, struct error *error)
{
	const struct value_list *values = &binding->place->layout.values;
	const char *names = "";

	for (size_t i = 0; i < min_u64(values->count, NAMES_LISTED); i++)
		names = pool_printf("%s%s, ", names, values->items[i].name);
	error_set(error, at, "--if needs a value that was not recorded for %s",
		  binding->place->title);
	error_add_hint(error, "it has %s%s%s%s$comm, $pid and $tid", names,
		       values->count > NAMES_LISTED ? "..., " : "",
		       binding->place->layout.result.count ? "$retval, " : "",
		       binding->place->is_point ? "" : "$duration, ");
	return hint(error, "record again with that value in the PROBE, or give --if to record");
}

void binding_explain(const struct binding *binding, struct error *error)
{
	for (size_t i = 0; i < binding->nr_strangers; i++)
		if (binding->strangers[i] == error->at)
			fail_unrecorded(binding, error->at, error);
}

static bool is_same_text(const char *a, const char *b)
{
	return !strcmp(a ?: "", b ?: "");
}

static bool is_same(const struct node *a, const struct node *b)
{
	if (!a || !b)
		return a == b;
	if (a->kind == NODE_NUMBER && b->kind == NODE_NUMBER &&
	    !type_same_layout(a->number_type, b->number_type))
		return false;
	return a->kind == b->kind && is_same_text(a->name, b->name) && a->length == b->length &&
	       a->operator == b->operator && a->code == b->code && a->number == b->number &&
	       a->cast.kind == b->cast.kind && a->cast.stars == b->cast.stars &&
	       is_same_text(a->cast.name, b->cast.name) &&
	       is_same(a->left, b->left) && is_same(a->right, b->right);
}

/* Whether it was recorded at the moment that is needed: '*pos + $retval' needs the later *pos. */
static bool was_read_then(const struct bound_value *bound, enum timing timing)
{
	const struct node *node = bound->expression;
	const struct value *value = bound->value;

	if (timing == EARLY)
		return true;
	if (timing == EARLY_ONLY)
		return value->naming != NAMED_BY_USER && !node_holds_result(node) &&
		       !node_comes_from_exit(node);
	if (node->kind == NODE_EXIT || node_holds_result(node))
		return true;
	if (value->naming == NAMED_BY_USER)
		return timing == BESIDE_RESULT;
	return !value->nr_strings &&
	       (value->naming == NAMED_BY_PARAMETER ||
		(node->kind == NODE_ENTRY && type_bare(value->type)->kind != TYPE_ARRAY));
}

static bool is_in_every_record(const struct node *node)
{
	return node_is_special(node, "retval") || node_is_special(node, "duration") ||
	       node_is_special(node, "pid") || node_is_special(node, "tid") ||
	       node_is_special(node, "comm");
}

static struct node *copy_of(const struct node *node)
{
	return memcpy(pool_new(struct node), node, sizeof(*node));
}

static bool asks_for_made_text(const struct node *node)
{
	return node->format && is_listed(node->format, MADE_FORMATS);
}

/* The other side of the comparison that @node is a side of; or NULL. */
static const struct node *other_side(const struct node *node, const struct node *parent)
{
	if (!parent || parent->kind != NODE_COMPARISON)
		return NULL;
	return parent->left == node ? parent->right : parent->left;
}

static bool has_decoding(const struct value *value, const char *format)
{
	for (size_t i = 0; i < value->nr_decodings; i++)
		if (is_same_text(value->decodings[i].value.format, format))
			return true;
	return false;
}

/* Whether it is the form of the value that @node asks for: a number, or one of its texts. */
static bool has_format(const struct bound_value *bound, const struct node *node,
		       const struct node *other)
{
	bool is_text = !node->format && other && other->kind == NODE_STRING;
	const char *format = bound->value->format;

	if (asks_for_made_text(node))
		return is_same_text(format, node->format);
	if (bound->decoding)
		return is_text && is_listed(format ?: "", "|contents|sockaddr|");
	if (is_text)
		return !has_decoding(bound->value, "contents") &&
		       !has_decoding(bound->value, "sockaddr");
	return !is_same_text(format, "fd");
}

static struct node *refer_to(const struct binding *binding, size_t index, const struct node *node,
			     const struct node *other)
{
	struct node *name = copy_of(&(struct node) {
		.kind = NODE_NAME, .at = node->at, .name = variable_name(index),
		.format = asks_for_made_text(node) ? "string" : node->format,
		.format_at = node->format_at, .set = node->set,
	});

	/* A descriptor is compared as an int, however it is declared. */
	if (node->format || !other || node_exceeds_int(other) ||
	    !has_decoding(binding->values[index].value, "fd"))
		return name;
	return copy_of(&(struct node) {
		.kind = NODE_CAST, .at = node->at, .left = name,
		.cast = { node->at, TYPE_TYPEDEF, .name = "int" },
	});
}

static struct node *find_recorded(const struct binding *binding, const struct node *node,
				  const struct node *other, enum timing timing)
{
	for (size_t i = 0; i < binding->nr_values; i++) {
		const struct bound_value *bound = &binding->values[i];

		if (!is_same(bound->expression, node) || !has_format(bound, node, other) ||
		    !was_read_then(bound, timing))
			continue;
		/* Every record has these. A recorded copy helps only as $retval:string. */
		if (is_in_every_record(node) && (node_is_comm(node) || !bound->value->nr_strings))
			continue;
		return refer_to(binding, i, node, other);
	}
	return NULL;
}

/* Finds p->member in a recorded *p. */
static struct node *find_in_recorded(const struct binding *binding, const struct node *arrow,
				     enum timing timing)
{
	struct node whole = {
		.kind = NODE_UNARY, .at = arrow->at, .operator = '*', .left = arrow->left
	};
	struct node *member = copy_of(arrow);

	member->kind = NODE_MEMBER;
	member->left = find_recorded(binding, &whole, NULL, timing);
	return member->left ? member : NULL;
}

static bool needs_the_machine(const struct node *node, enum timing timing)
{
	if (asks_for_made_text(node))
		return true;
	switch (node->kind) {
	case NODE_ARROW:
	case NODE_REGISTER:
		return true;
	case NODE_SPECIAL:
		return !is_in_every_record(node) || (node_is_comm(node) && timing >= BESIDE_RESULT);
	case NODE_UNARY:
		return node->operator == '*' || node->operator == '&';
	default:
		return false;
	}
}

static bool check_cast(const struct type_name *cast, struct error *error)
{
	struct type *type = cast->kind == TYPE_TYPEDEF ? type_builtin(cast->name) : NULL;

	/* The sign of plain char was the compiler's choice. */
	return (type && (cast->stars || !type_is_char(type))) ||
	       fail_at(error, cast->at, "a recording does not tell what '%s' is", cast->name) ||
	       hint(error, "cast to a type such as s8, u32, long or void *");
}

static enum timing timing_of(const struct node *child, const struct node *parent,
			     enum timing timing)
{
	bool is_side = !parent || parent->kind == NODE_COMPARISON || parent->kind == NODE_LOGIC;

	if (parent && parent->kind == NODE_EXIT)
		return INSIDE_EXIT;
	if (parent && parent->kind == NODE_ENTRY)
		return EARLY_ONLY;
	return timing == EARLY && is_side && node_holds_result(child) ? BESIDE_RESULT : timing;
}

static struct node *bind_node(struct binding *binding, const struct node *node,
			      const struct node *parent, enum timing timing, struct error *error);

static struct node *bind_unrecorded(struct binding *binding, const struct node *node,
				    enum timing timing, struct error *error)
{
	struct node *copy;

	if (needs_the_machine(node, timing)) {
		fail_unrecorded(binding, node->at, error);
		return NULL;
	}
	if (node->kind == NODE_CAST && !check_cast(&node->cast, error))
		return NULL;
	if (node->kind == NODE_NAME)
		*pool_append(binding->strangers, binding->nr_strangers) = node->at;
	copy = copy_of(node);
	if (node->left)
		copy->left = bind_node(binding, node->left, node, timing, error);
	if (node->right && copy->left)
		copy->right = bind_node(binding, node->right, node, timing, error);
	return (node->left && !copy->left) || (node->right && !copy->right) ? NULL : copy;
}

static struct node *bind_node(struct binding *binding, const struct node *node,
			      const struct node *parent, enum timing timing, struct error *error)
{
	struct node *copy;

	timing = timing_of(node, parent, timing);
	copy = find_recorded(binding, node, other_side(node, parent), timing);
	if (!copy && node->kind == NODE_ARROW && !asks_for_made_text(node))
		copy = find_in_recorded(binding, node, timing);
	copy = copy ?: bind_unrecorded(binding, node, timing, error);
	if (!copy || !node->string_length || asks_for_made_text(node))
		return copy;
	copy->string_length = bind_node(binding, node->string_length, node, timing, error);
	return copy->string_length ? copy : NULL;
}

struct node *bind_condition(struct binding *binding, const struct node *condition,
			    struct error *error)
{
	return bind_node(binding, condition, NULL, EARLY, error);
}
