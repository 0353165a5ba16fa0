# SPDX-License-Identifier: GPL-2.0
# Functions with random prototypes: different ones for each compiler and level.

PROTOTYPE_SEED ?= 1
PROTOTYPE_COUNT ?= 50
PROTOTYPE_CLANG ?= clang
HOSTCC ?= gcc

PROTOTYPES_FROM := selftests/subjects/prototypes
PROTOTYPES := $(O)/$(PROTOTYPES_FROM)
PROTOTYPE_TRIPLET := $(shell $(CC) -dumpmachine)
PROTOTYPE_BUILDS := gcc-O0 gcc-O2 clang-O0 clang-O2
SUBJECTS += $(PROTOTYPE_BUILDS:%=$(PROTOTYPES)-%)

prototype-gcc-O0 := $(CC) -O0
prototype-gcc-O2 := $(CC) -O2
prototype-clang-O0 := $(PROTOTYPE_CLANG) --target=$(PROTOTYPE_TRIPLET) -O0
prototype-clang-O2 := $(PROTOTYPE_CLANG) --target=$(PROTOTYPE_TRIPLET) -O2
prototype-serial-gcc-O0 := 0
prototype-serial-gcc-O2 := 1
prototype-serial-clang-O0 := 2
prototype-serial-clang-O2 := 3

ifneq ($(filter x86_64-%,$(PROTOTYPE_TRIPLET)),)
# The kernel cannot probe some AVX instructions, so none may come first.
prototype-gcc-O2 += -mavx -fpatchable-function-entry=1
prototype-clang-O2 += -mavx -fpatchable-function-entry=1 -grecord-command-line
endif
ifneq ($(filter powerpc64le-%,$(PROTOTYPE_TRIPLET)),)
prototype-gcc-O2 += -mabi=ieeelongdouble -mno-gnu-attribute
prototype-clang-O0 += -mfloat128
prototype-clang-O2 += -mfloat128
endif

PROTOTYPE_FLAGS := -std=gnu11 -w -Wno-psabi -Wno-packed-bitfield-compat -fno-strict-aliasing \
	-I$(PROTOTYPES_FROM)
PROTOTYPE_INPUTS := $(addprefix $(PROTOTYPES_FROM)/,shape.h prelude.inc) $(PROTOTYPES_FROM).mk

$(PROTOTYPES)/generate: $(addprefix $(PROTOTYPES_FROM)/,generate.c records.c generate.h)
	@mkdir -p $(@D)
	$(Q)$(HOSTCC) -D_GNU_SOURCE $(WARNINGS) $(filter %.c,$^) -o $@

# Rewritten only when the settings change.
.PHONY: prototype-settings
$(PROTOTYPES)/settings: prototype-settings
	@mkdir -p $(@D)
	@now='$(PROTOTYPE_SEED) $(PROTOTYPE_COUNT) $(PROTOTYPE_CLANG)'; \
		[ "$$now" = "$$(cat $@ 2>/dev/null)" ] || echo "$$now" >$@

$(PROTOTYPE_BUILDS:%=$(PROTOTYPES)/%.c): $(PROTOTYPES)/%.c: $(PROTOTYPES)/generate \
		$(PROTOTYPES)/settings
	$(Q)$< $(PROTOTYPE_SEED)$(prototype-serial-$*) $(PROTOTYPE_COUNT) >$@.new && mv $@.new $@

$(PROTOTYPES)/main.o: $(PROTOTYPES_FROM)/main.c $(PROTOTYPE_INPUTS)
	@mkdir -p $(@D)
	$(Q)$(CC) -O1 $(WARNINGS) -c $< -o $@

$(PROTOTYPE_BUILDS:%=$(PROTOTYPES)-%): $(PROTOTYPES)-%: $(PROTOTYPES)/%.c $(PROTOTYPES)/main.o
	$(Q)$(prototype-$*) $(PROTOTYPE_FLAGS) -g -DCALLEE -c $< -o $(<:.c=-callee.o)
	$(Q)$(prototype-$*) $(PROTOTYPE_FLAGS) -c $< -o $(<:.c=-caller.o)
	$(Q)$(CC) -static $(<:.c=-callee.o) $(<:.c=-caller.o) $(PROTOTYPES)/main.o -o $@
