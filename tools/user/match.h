/* SPDX-License-Identifier: GPL-2.0 */
/* From a target to the functions of programs and libraries that it names. */
#ifndef KW_USER_MATCH_H
#define KW_USER_MATCH_H

#include "code/flow_analysis.h"
#include "site/site.h"
#include "user/names.h"
#include "user/programs.h"

/* Whether a scope that is no prefix means a program or a library, and not a module. */
bool names_a_program(struct programs *programs, const char *scope);

/* For user:[FILE:]FUNC, and for FILE:FUNC. */
bool match_in_programs(struct programs *programs, const struct probe_syntax *probe,
		       struct sites *sites, struct error *error);
bool match_in_named_program(struct programs *programs, const struct probe_syntax *probe,
			    struct sites *sites, struct error *error);

/* False if the file does not hold it. */
bool symbol_code(const struct binary *binary, const struct binary_symbol *symbol,
		 struct code *code);

/* With its version, as in "memcpy@GLIBC_2.14". */
const char *symbol_text(const struct binary_symbol *symbol);

bool match_in_files(struct programs *programs, struct binaries binaries,
		    const struct target *target, struct sites *sites, struct error *error);
bool target_names_file(struct programs *programs, const struct binary *file,
		       const struct target *target);

#endif
