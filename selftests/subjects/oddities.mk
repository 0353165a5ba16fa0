# SPDX-License-Identifier: GPL-2.0
# Programs whose values or habits would mislead a tracer. P and the flags are those of programs.mk.

ODD := $(O)/selftests/subjects
ODDITIES := $(addprefix $(ODD)/,brief buffers buffers-bare misdeclared-O0 misdeclared-O2 \
	remapper views)
SUBJECTS += $(ODDITIES)

$(ODDITIES): | $(ODD)

$(ODD)/buffers $(ODD)/brief: $(ODD)/%: selftests/subjects/%.c
	$(Q)$(CC) $(PROGRAM_FLAGS) $< -o $@

$(ODD)/buffers-bare: selftests/subjects/buffers.c
	$(Q)$(CC) $(PROGRAM_FLAGS) -g0 $< -o $@

$(ODD)/remapper: selftests/subjects/remapper.c
	$(Q)$(CC) $(PROGRAM_FLAGS) -fno-toplevel-reorder $< -o $@

$(ODD)/views: selftests/subjects/views.cc
	$(Q)$(PROGRAM_TOOLS)g++ $(PROGRAM_FLAGS) -std=c++17 $< -o $@

$(ODD)/misdeclared-O0 $(ODD)/misdeclared-O2: $(ODD)/misdeclared%: selftests/subjects/misdeclared.c
	$(Q)$(CC) $(PROGRAM_FLAGS) -std=gnu17 $* $< -o $@
