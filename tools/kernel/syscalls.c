// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/nearest.h"
#include "base/pool.h"
#include "decode/system_calls.h"
#include "kernel/compat_calls.h"
#include "kernel/describe.h"
#include "kernel/syscalls.h"
#include "kernel/tracefs.h"

#define MAX_ARGUMENTS 6

/* Where the kernel's name for a call is not the one that programs know it by. */
static const struct {
	const char *plain, *own;
} renamed[] = {
	{ "stat", "newstat" }, { "lstat", "newlstat" }, { "fstat", "newfstat" },
	{ "uname", "newuname" }, { "umount2", "umount" }, { "sendfile", "sendfile64" },
	{ "personality", "arm64_personality" }, { "personality", "ppc64_personality" },
	{ "fadvise64", "fadvise64_64" },
};

/* The names of the C library and of 32-bit programs, which are only ever typed. */
static const struct {
	const char *typed, *plain;
} synonyms[] = {
	{ "fstatat", "newfstatat" }, { "pread", "pread64" }, { "pwrite", "pwrite64" },
	{ "prlimit", "prlimit64" }, { "_newselect", "select" }, { "_llseek", "llseek" },
	{ "mmap2", "mmap" }, { "stat64", "newstat" }, { "lstat64", "newlstat" },
	{ "fstat64", "newfstat" }, { "fstatat64", "newfstatat" }, { "fcntl64", "fcntl" },
};

static const struct symbol *core_symbol(struct kernel *kernel, const char *name)
{
	const struct symbols *symbols = kernel_symbols_starting(kernel, name);

	for_each_symbol(symbol, symbols)
		if (*symbol->name == *name && !symbol->module && !strcmp(symbol->name, name))
			return symbol;
	return NULL;
}

/* With 32-bit programs or Cell, POWER passes the arguments as to any function. */
static bool has_wrappers(struct kernel *kernel)
{
	static int answer = -1;

	if (answer < 0) {
		const struct symbol *outer = core_symbol(kernel, "sys_read");
		const struct symbol *inner = core_symbol(kernel, "__se_sys_read");

		answer = !outer || !inner || outer->address != inner->address;
	}
	return answer;
}

static const char *own_name(struct kernel *kernel, const struct symbol *symbol)
{
	const char *prefix = kernel->arch->syscalls.prefix;

	if (symbol->module || !symbol_starts_with(symbol, prefix) ||
	    strchr(symbol->name, '.') || !symbol_is_function(symbol))
		return NULL;
	return symbol->name + strlen(prefix);
}

/*
 * The prefix also matches calls of other ABIs, calls that are left out, and on POWER other
 * functions.
 */
static bool is_in_table(struct kernel *kernel, const char *own)
{
	if (tracefs_has_syscalls())
		return tracefs_has_syscall(own);
	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
		if (!strcmp(own, renamed[i].plain) && strcmp(own, "fadvise64") != 0 &&
		    core_symbol(kernel,
				pool_printf("%s%s", kernel->arch->syscalls.prefix, renamed[i].own)))
			return false;
	return true;
}

static const char *plain_name(const char *own)
{
	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
		if (!strcmp(own, renamed[i].own))
			return renamed[i].plain;
	return own;
}

static bool is_named(const struct target *target, const char *own)
{
	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (!strcmp(target->function, synonyms[i].typed))
			return !strcmp(own, synonyms[i].plain);
	return target_names(target, plain_name(own)) || !strcmp(target->function, own);
}

bool fail_syscall_event(const struct target *target, const char *at, struct error *error)
{
	const char *name = target->function;

	if (!strncmp(name, "sys_enter_", 10) || !strncmp(name, "sys_exit_", 9))
		name = strchr(name + 4, '_') + 1;
	return fail_at(error, at, "a system call is traced whole, and not by two events") ||
	       hint(error, "write syscall:%s", name);
}

static bool fail_missing(struct kernel *kernel, const struct target *target,
			 struct error *error)
{
	const char *name = target->function;
	struct nearest nearest = { .wanted = name };

	if (!strncmp(name, "sys_", 4))
		nearest.wanted += 4;
	error_set(error, target->function_at, "this kernel has no system call that %s %s",
		  target->is_pattern ? "matches" : "is called", name);
	for_each_symbol(symbol, &kernel->symbols) {
		const char *own = own_name(kernel, symbol);

		if (own && !target->is_pattern && is_in_table(kernel, own))
			nearest_offer(&nearest, plain_name(own));
	}
	nearest_suggest(&nearest, error);
	return hint(error, "kwitness list 'syscall:*' shows them");
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct site *)a)->name, ((const struct site *)b)->name);
}

static struct site *call_named(const struct sites *sites, const char *name)
{
	for (size_t i = 0; i < sites->count; i++)
		if (!strcmp(sites->items[i].name, name))
			return &sites->items[i];
	return NULL;
}

static struct site *add_call(struct kernel *kernel, const struct symbol *symbol, const char *name,
			     struct sites *sites)
{
	struct site *site = pool_append(sites->items, sites->count);

	*site = kernel_site(kernel, symbol, name);
	site->kind = SITE_SYSCALL;
	site->is_point = site->never_returns = !strcmp(name, "exit") || !strcmp(name, "exit_group");
	return site;
}

static void add_compat_calls(struct kernel *kernel, const struct target *target,
			     struct sites *sites)
{
	static struct compat_calls all;

	if (!all.items)
		all = find_compat_calls(kernel);
	for (const struct compat_call *call = all.items; all.count && call < all.items + all.count;
	     call++) {
		struct site *site = call_named(sites, plain_name(call->name));

		if (!site && call->is_alone && is_named(target, call->name)) {
			site = add_call(kernel, call->symbol, call->name, sites);
			site->is_compat_only = true;
		} else if (!site || call->symbol->address == site->address) {
			/* It is not wanted, or is hooked already. */
			continue;
		}
		*pool_append(site->compat, site->nr_compat) = *call;
	}
}

bool match_syscalls(struct kernel *kernel, const struct probe_syntax *probe,
		    struct sites *sites, struct error *error)
{
	const struct symbols *symbols = kernel_symbols_starting(kernel,
								kernel->arch->syscalls.prefix);
	const struct target *target = &probe->target;

	if (target->nr_scopes > 1)
		return fail_at(error, target->function_at, "expected syscall:NAME");
	if (target->file || target->offset_at)
		return fail_at(error, target->file_at ?: target->offset_at,
			       "a system call takes no file, line or offset");
	for_each_symbol(symbol, symbols) {
		/* A weak symbol is the stub of a call that the kernel was built without. */
		const char *own = symbol->kind == 'T' ? own_name(kernel, symbol) : NULL;

		if (own && is_named(target, own) && is_in_table(kernel, own))
			add_call(kernel, symbol, plain_name(own), sites);
	}
	add_compat_calls(kernel, target, sites);
	if (!sites->count)
		return fail_missing(kernel, target, error);
	qsort(sites->items, sites->count, sizeof(*sites->items), compare_names);
	return true;
}

static void place_argument(const struct scope *scope, size_t index, struct variable *argument)
{
	const struct syscall_abi *abi = &scope->arch->syscalls;
	u64 size = type_size(argument->type);

	argument->location = (struct location) {};
	if (index >= MAX_ARGUMENTS)
		variable_set_absent(argument, ABSENT_UNAVAILABLE);
	else if (scope->register_origin == ORIGIN_SAVED_REGISTERS)
		location_add_memory(&argument->location, abi->first_register, abi->saved[index],
				    size);
	else
		location_add_register(&argument->location, abi->first_register + (u32)index, size);
}

static bool take_word(char **text, const char *word)
{
	bool is_there = !strncmp(*text, word, strlen(word));

	*text += is_there ? strlen(word) : 0;
	return is_there;
}

static struct type *named_type(const struct scope *scope, char *name, bool is_pointed_to)
{
	enum type_kind kind = take_word(&name, "struct ") ? TYPE_STRUCT :
			      take_word(&name, "union ") ? TYPE_UNION :
			      take_word(&name, "enum ") ? TYPE_ENUM : TYPE_TYPEDEF;
	struct type *type = type_builtin(strcmp(name, "unsigned") ? name : "unsigned int");
	struct lookup lookup = { .type = type };

	if (!type)
		lookup = scope->find_type(scope, kind, name);
	if (lookup.type && !lookup.ambiguous)
		return lookup.type;
	if (kind != TYPE_STRUCT && kind != TYPE_UNION)
		return type_new(TYPE_TYPEDEF, name, 0, is_pointed_to ? type_void() : type_word());
	type = type_new(kind, name, 0, NULL);
	type->is_incomplete = true;
	return type;
}

/* As in "const char *const *". */
static struct type *parse_type(const struct scope *scope, char *text)
{
	bool is_const = take_word(&text, "const ");
	size_t length = strcspn(text, "*");
	struct type *type;
	char *name;

	while (length && text[length - 1] == ' ')
		length--;
	name = pool_strndup(text, length);
	type = named_type(scope, name, strchr(text, '*'));
	if (is_const)
		type = type_new(TYPE_CONST, NULL, 0, type);
	for (const char *star = strchr(text, '*'); star; star = strchr(star + 1, '*'))
		type = type_pointer(type);
	return type_size(type) > POINTER_SIZE ? type_word() : type;
}

/* After the call's number, each parameter has a line with "field:TYPE NAME;". */
static struct type *parse_format(const struct scope *scope, char *format)
{
	struct type *prototype = type_new(TYPE_FUNCTION, NULL, 0, type_builtin("long"));
	char *rest = strstr(format, "__syscall_nr;");

	while (rest && (rest = strstr(rest, "\tfield:"))) {
		char *field = strsep(&rest, ";") + strlen("\tfield:"), *space = strrchr(field, ' ');

		if (!space || !strncmp(field, "__data_loc", strlen("__data_loc")))
			continue;
		*space = '\0';
		*pool_append(prototype->members, prototype->nr_members) = (struct member) {
			.name = space + 1, .type = parse_type(scope, field)
		};
	}
	return prototype;
}

void describe_syscall(const struct site *syscall, struct scope *scope)
{
	struct kernel *kernel = syscall->object->kernel;
	char *format = syscall->is_compat_only ? NULL :
		       tracefs_syscall_format(own_name(kernel, syscall->kernel_symbol));

	*scope = kernel_scope(syscall);
	scope->is_system_call = true;
	scope->meanings = system_call_meanings(syscall->name);
	scope->place_argument = place_argument;
	scope->register_origin = has_wrappers(kernel) ? ORIGIN_SAVED_REGISTERS : ORIGIN_PROGRAM;
	scope->register_problem = "a system call's general registers would be the kernel's own";
	if (format)
		scope_declare(scope, parse_format(scope, format));
	else if (syscall->is_compat_only)
		scope->caveat = "the system calls that only 32-bit programs have are not described";
	else
		scope->caveat = "the parameters of system calls are read from tracefs, which needs "
				"root and CONFIG_FTRACE_SYSCALLS";
	scope->result.type = type_builtin("long");
	arch_place_call(scope->arch, &scope->result, NULL, 0);
	for (size_t i = 0; i < scope->nr_parameters; i++)
		place_argument(scope, i, &scope->variables[i]);
}
