# SPDX-License-Identifier: GPL-2.0
# inlining-COMPILER-LEVEL. GCC's "lto" is -O2 with link-time optimization.

INLINING := $(addprefix $(O)/selftests/subjects/inlining-,gcc-O0 gcc-O2 gcc-lto clang-O0 clang-O2)
INLINING_gcc := $(CC)
INLINING_clang := clang --target=$(shell $(CC) -dumpmachine)
SUBJECTS += $(INLINING) $(O)/selftests/subjects/checkout

$(O)/selftests/subjects/checkout: selftests/subjects/checkout.c
	@mkdir -p $(@D)
	$(Q)$(CC) -g -O2 -static $< -o $@

SUBJECTS += $(O)/selftests/subjects/inlining-names
$(O)/selftests/subjects/inlining-names: selftests/subjects/inlining-names.cc
	@mkdir -p $(@D)
	$(Q)$(CC) -g -O2 -fno-exceptions -static $< -o $@

$(INLINING): INLINING_LEVEL = $(subst -lto,-O2 -flto,-$(lastword $(subst -, ,$*)))
$(INLINING): $(O)/selftests/subjects/inlining-%: selftests/subjects/inlining.c
	@mkdir -p $(@D)
	$(Q)$(INLINING_$(firstword $(subst -, ,$*))) -g $(INLINING_LEVEL) -c $< -o $@.o
	$(Q)$(CC) -g $(INLINING_LEVEL) -static $@.o -o $@
