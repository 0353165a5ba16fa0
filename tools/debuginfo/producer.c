// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "debuginfo/producer.h"
#include "debuginfo/type.h"

static bool starts(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

/* The processors that have AVX; GCC spells out what "native" stands for. */
static bool arch_has_avx(const char *name)
{
	return starts(name, "znver") || starts(name, "bdver") || starts(name, "skylake") ||
	       starts(name, "icelake") ||
	       is_listed(name, "|x86-64-v3|x86-64-v4|sandybridge|corei7-avx|ivybridge|core-avx-i|"
			       "haswell|core-avx2|broadwell|cannonlake|cascadelake|cooperlake|"
			       "tigerlake|rocketlake|alderlake|raptorlake|meteorlake|"
			       "sapphirerapids|emeraldrapids|graniterapids|knl|knm|btver2|");
}

static void read_options(struct producer *producer, char *words)
{
	bool by_arch = false, refuses_avx = false;

	for (const char *word; (word = strsep(&words, " "));) {
		if (*word != '-')
			continue;
		if (starts(word, "-march="))
			by_arch = arch_has_avx(word + strlen("-march="));
		if (starts(word, "-mavx") || is_listed(word, "|-mfma|-mfma4|-mf16c|-mxop|"))
			producer->has_avx = true;
		if (is_listed(word, "|-mno-avx|-mno-xsave|-mno-sse3|-mno-ssse3|-mno-sse4|"
				    "-mno-sse4.1|-mno-sse4.2|"))
			refuses_avx = true;
		if (is_listed(word, "|-msoft-float|-mgeneral-regs-only|-mno-sse|-mno-sse2|"
				    "-mno-80387|-mno-fp-ret-in-387|-mno-altivec|-mabi=no-altivec|"))
			producer->uses_fp_registers = false;
		if (is_listed(word, "|-mabi=ms|-fpcc-struct-return|-mrenesas|-mhitachi|") ||
		    (!strcmp(word, "-mabi=elfv1") && !data_model.is_big_endian))
			producer->has_other_convention = true;
		if (is_listed(word, "|-mabi=ieeelongdouble|-mlong-double-128|"))
			producer->has_ieee_long_double = true;
		if (!strcmp(word, "-mabi=ibmlongdouble"))
			producer->has_ibm_long_double = true;
		if (!strcmp(word, "-gstrict-dwarf"))
			producer->tells_defaulted = false;
	}
	producer->has_avx = (producer->has_avx || by_arch) && !refuses_avx;
}

/* As in "GNU C++17 12.2.0 -O2" and "Debian clang version 14.0.6". */
struct producer producer_parse(const char *text)
{
	struct producer producer = { .uses_fp_registers = true };
	const char *number = strstr(text, "clang version ");
	const char *rustc = strstr(text, "rustc version 1.");

	if (rustc)
		producer.rustc_version = (unsigned int)strtoul(strchr(rustc, '.') + 1, NULL, 10);
	if (number) {
		producer.compiler = COMPILER_CLANG;
		number += strlen("clang version ");
	} else if (starts(text, "GNU ")) {
		producer.compiler = COMPILER_GCC;
		for (number = text + 1; *number && (number[-1] != ' ' || !isdigit((u8)*number));)
			number++;
	}
	producer.version = number ? (unsigned int)strtoul(number, NULL, 10) : 0;
	producer.tells_defaulted = producer.compiler == COMPILER_GCC && producer.version >= 7;
	producer.omits_only_dynamic_classes = producer.compiler == COMPILER_GCC &&
					      strstr(text, " -") && !strstr(text, "-femit-struct");
	read_options(&producer, pool_strdup(text));
	return producer;
}
