// SPDX-License-Identifier: GPL-2.0
/* What the shape of an expression tells, before any type is known. */
#include <string.h>

#include "base/word_list.h"
#include "language/expression.h"
#include "language/format_use.h"

bool node_is_special(const struct node *node, const char *name)
{
	return node->kind == NODE_SPECIAL && !strcmp(node->name, name);
}

bool node_is_stack(const struct node *node)
{
	return node_is_special(node, "kstack") || node_is_special(node, "ustack");
}

bool node_comes_from_exit(const struct node *node)
{
	if (!node || node->kind == NODE_ENTRY)
		return false;
	return node->kind == NODE_EXIT || node_comes_from_exit(node->left) ||
	       node_comes_from_exit(node->right) || node_comes_from_exit(node->string_length);
}

static const struct node *untimed(const struct node *node)
{
	return node->kind == NODE_EXIT || node->kind == NODE_ENTRY ? node->left : node;
}

bool node_is_comm(const struct node *node)
{
	return node_is_special(untimed(node), "comm");
}

bool node_is_cgroup(const struct node *node)
{
	return node_is_special(untimed(node), "cgroup");
}

bool node_is_string(const struct node *node)
{
	return node_is_comm(node) || node_is_cgroup(node) ||
	       (node->format && is_listed(node->format, TEXT_FORMATS));
}

bool node_uses_untimed(const struct node *node, const char *name)
{
	if (!node || node != untimed(node))
		return false;
	return (node->kind == NODE_NAME && !strcmp(node->name, name)) ||
	       node_uses_untimed(node->left, name) || node_uses_untimed(node->right, name);
}

bool node_is_character(const struct node *node)
{
	return node->kind == NODE_STRING && *node->at == '\'' && node->length == 1;
}

bool node_exceeds_int(const struct node *node)
{
	return node->kind == NODE_NUMBER && node->number > INT32_MAX;
}

bool node_holds_result(const struct node *node)
{
	/* The sides of a comparison or of && and || each have their own moment. */
	if (!node || node->kind == NODE_ENTRY || node->kind == NODE_COMPARISON ||
	    node->kind == NODE_LOGIC)
		return false;
	return node_is_special(node, "retval") || node_holds_result(node->left) ||
	       node_holds_result(node->right) || node_holds_result(node->string_length);
}
