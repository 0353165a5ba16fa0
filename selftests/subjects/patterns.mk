# SPDX-License-Identifier: GPL-2.0
# A program that fills every FP and vector register, and one that never touches them.

PATTERNS_FROM := selftests/subjects/patterns
PATTERNS_ASSEMBLY := $(PATTERNS_FROM)/$(firstword $(subst -, ,$(shell $(CC) -dumpmachine))).S
SUBJECTS += $(O)/selftests/subjects/fp-patterns $(O)/selftests/subjects/fp-pristine

$(O)/selftests/subjects/fp-patterns: $(PATTERNS_FROM)/main.c $(PATTERNS_ASSEMBLY) \
				     $(PATTERNS_FROM)/patterns.h
	@mkdir -p $(@D)
	$(Q)$(CC) -D_GNU_SOURCE -O2 $(WARNINGS) -static $(filter-out %.h,$^) -o $@

$(O)/selftests/subjects/fp-pristine: $(PATTERNS_ASSEMBLY) $(PATTERNS_FROM)/patterns.h
	@mkdir -p $(@D)
	$(Q)$(CC) -static -nostdlib -Wl,-e,pristine_start $< -o $@
