/* SPDX-License-Identifier: GPL-2.0 */
/* What names mean at one site. */
#ifndef KW_SCOPE_H
#define KW_SCOPE_H

#include "arch/call.h"
#include "base/error.h"
#include "debuginfo/debug_file.h"
#include "language/program.h"

/* How much is known for certain about where the values are. Each implies those before it. */
enum trust {
	TRUST_LOCATIONS,	/* only registers, and the variables that have a location */
	TRUST_CONVENTION,	/* arguments are where the calling convention puts them */
	TRUST_PROTOTYPE,	/* the prototype tells all that decides their places */
};

/* The results by which a function tells that it may have failed. */
enum failing_result {
	FAILS_NEVER,		/* or its result does not tell */
	FAILS_BY_ANY,
	FAILS_BY_MINUS_ONE,	/* also EOF, MAP_FAILED and SIG_ERR */
	FAILS_BY_NULL,
	FAILS_BY_NEGATIVE,
	FAILS_BY_POSITIVE,
	FAILS_BY_NONZERO,
	FAILS_BY_SHORT_COUNT,	/* less than the parameter nmemb */
};

/* What must hold as well, where such a result can also be a success. */
enum failing_proof {
	PROOF_NONE,
	PROOF_SIZE,		/* neither of the parameters size and nmemb is 0 */
	PROOF_NEW_ERRNO,
	PROOF_STREAM,		/* the parameter stream has its error flag, and is not at its end */
};

enum error_source { ERROR_IN_ERRNO, ERROR_IN_RESULT, ERROR_ELSEWHERE };

struct failure {
	enum failing_result result;
	enum failing_proof proof;
	enum error_source source;
};

/* A function of the C library. Its DWARF, if there is any, may have other names for all this. */
struct standard_function {
	const char *name;	/* "open" also for open64 and __open */
	struct type *prototype;
	struct failure failure;
};

struct scope;
typedef void argument_placer(const struct scope *scope, size_t index, struct variable *argument);

struct scope {
	const char *function;
	const struct arch *arch;
	bool has_return;
	bool never_returns, is_inlined, is_unfinished;	/* each is why it has none */
	/* In a program or library: the address of the place, as linked. Else 0. */
	u64 linked_pc;

	/* NULL if the function's types are not known; any variables are then unavailable. */
	struct type *prototype;
	enum trust trust;
	/* Its arguments came in registers, even where they are now read from a saved copy. */
	bool is_system_call;
	/* No parameter is the length of another, unless its name says so. */
	bool text_ends_at_nul;
	/* What its parameters and result mean, as decode/system_calls.h spells it; or NULL. */
	const char *meanings;
	/* At the entry of one of the C library's common functions; else NULL. */
	const struct standard_function *standard;
	/* If set, it gives the place of an argument with no declaration. */
	argument_placer *place_argument;
	enum origin register_origin;
	/* Why the general registers mean nothing here, or NULL. */
	const char *register_problem;
	/* The parameters, then the locals from the innermost out. */
	struct variable *variables;
	size_t nr_parameters, nr_variables;
	struct variable result;

	/* Why values here are unavailable or untyped, and the hint; or NULL. */
	const char *caveat, *caveat_hint;

	/* TYPE_TYPEDEF stands for any name without a keyword. */
	struct lookup (*find_type)(const struct scope *scope, enum type_kind kind,
				   const char *name);
	/* A global whose type is not known is void. */
	bool (*find_global)(const struct scope *scope, const char *name, struct variable *global);
	/* Or NULL. False if no enum has that name, or they disagree on its value. */
	bool (*find_enumerator)(const struct scope *scope, const char *name, s64 *value);
	void *context;
};

/* Gives it the parameters and the result of @prototype, all of them unavailable so far. */
void scope_declare(struct scope *scope, struct type *prototype);
/* Makes the result a whole register, unavailable so far. */
void scope_forget_types(struct scope *scope);
/* Places its values as at an entry. @function, if it is not NULL, may show that to be wrong. */
void scope_follow_convention(struct scope *scope, struct debug_function *function);
void scope_add_locals(struct scope *scope, struct debug_function *function, u64 offset);
/* False if the function may have an argument on the stack. */
bool scope_takes_only_registers(const struct scope *scope);

#endif
