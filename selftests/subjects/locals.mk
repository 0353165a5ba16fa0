# SPDX-License-Identifier: GPL-2.0
# locals-COMPILER-LEVEL, and beside each the offsets of the instructions of two functions.
# Some kernels cannot probe some nops, and on POWER a table follows the code.

LOCALS := $(addprefix $(O)/selftests/subjects/locals-,gcc-O0 gcc-O2 clang-O0 clang-O2)
LOCALS_TRIPLET := $(shell $(CC) -dumpmachine)
LOCALS_gcc := $(CC)
LOCALS_clang := clang --target=$(LOCALS_TRIPLET)
SUBJECTS += $(LOCALS) $(LOCALS:=.code) $(O)/selftests/subjects/locals-clang-bare

%/locals-clang-bare: %/locals-clang-O2
	$(Q)$(LOCALS_TRIPLET)-objcopy --strip-debug $< $@

$(LOCALS): $(O)/selftests/subjects/locals-%: selftests/subjects/locals.c
	@mkdir -p $(@D)
	$(Q)$(LOCALS_$(firstword $(subst -, ,$*))) -g -$(lastword $(subst -, ,$*)) -c $< -o $@.o
	$(Q)$(CC) -static $@.o -o $@

$(LOCALS:=.code): %.code: %
	$(Q)for function in is_prime framed; do \
		$(LOCALS_TRIPLET)-objdump --no-show-raw-insn --disassemble=$$function $<.o | \
		sed -n "/\.long/Q; /nop/d; s/^ *\([0-9a-f]*\):\t.*/$$function \1/p"; done >$@
