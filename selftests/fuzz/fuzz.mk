# SPDX-License-Identifier: GPL-2.0
# Builds the fuzzers and their first inputs. Run from the top folder.

O := build/fuzz
CC := clang
F := selftests/fuzz
S := $(O)/seeds
# ASan before LLVM 18 fails at random in a program that the kernel may load anywhere.
CFLAGS := -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all -fno-pie
# Adding 0 to NULL is how the tool finds the end of an empty array.
CFLAGS += -fno-sanitize=pointer-overflow
# Else realloc(NULL) becomes malloc(), whose memory run_and_free() does not know of.
CFLAGS += -fno-builtin-realloc
# The depth of the stack differs between runs with one seed.
COVERAGE := -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth

include tools/tool.mk

objects = $(patsubst %.c,$(O)/%.o,$(wildcard $(1)))
OF_MODULE := $(O)/line $(O)/program
OF_TOOL := $(O)/language $(O)/recording $(O)/btf $(O)/elf $(O)/stripped $(O)/perf_map $(O)/usdt
MACHINE := $(call objects,$(patsubst %,kmod/core/%.c,verify optimize fetch) kmod/arch/x86/regs.c \
	$(patsubst %,kmod/decode/%.c,text addresses vectors) $F/shim/*.c)
LINE := $(call objects,$(patsubst %,kmod/frontends/debugfs/%.c,line field fetch_arg print decimal) \
	kmod/core/builder.c kmod/core/refusal.c kmod/arch/register_names.c)
ON_SHIM := $(MACHINE) $(LINE) $(call objects,$F/line.c $F/program.c)
LIBRARY := $(call objects,$F/lib/*.c)
FUZZED := $(filter-out %/main.o,$(TOOL_OBJECTS))
# Linked, but not run.
UNREACHED := $(filter-out %/module_file.o %/anchors.o, \
	$(call objects,tools/session/*.c tools/stat/*.c tools/kernel/*.c))

.PHONY: fuzzers
fuzzers: $(OF_MODULE) $(OF_TOOL) $S/done

$(O)/$F/%.o: TOOL_FLAGS += -I$F -DSEEDS='"$S"'
$(FUZZED): CFLAGS += $(COVERAGE) -fno-sanitize-coverage=trace-cmp
$(UNREACHED): CFLAGS := -fno-pie
$(O)/has-libraries: CFLAGS :=

# With the kernel's own dialect of C.
$(ON_SHIM): TOOL_FLAGS := -std=gnu11 -D_GNU_SOURCE -include $F/shim/kernel.h -I$F/shim -I$F \
	-I$(O)/empty -Ikmod -Ikmod/arch/x86 -I. -fno-strict-overflow -fno-strict-aliasing
$(ON_SHIM): WARNINGS := -Wall -Wno-gnu $(if $(WERROR),-Werror)
$(ON_SHIM): | $(O)/empty/done
$(filter-out $(O)/$F/shim/%,$(ON_SHIM)): CFLAGS += $(COVERAGE)

# The kernel's headers, but for those that the C library has too.
$(O)/empty/done: $(wildcard kmod/*/*.[ch] kmod/frontends/debugfs/*.[ch] kmod/arch/x86/*.[ch])
	$(Q)for header in $$(sed -nE 's/^#include <((linux|asm)\/.*)>/\1/p' $^ | sort -u | \
		grep -vE '/(types|errno|ioctl|limits|stddef)\.h'); do \
		[ -e $(@D)/$$header ] || install -D -m 644 /dev/null $(@D)/$$header; done; touch $@

$(O)/line: $(LINE)
$(OF_MODULE): $(O)/%: $(O)/$F/%.o $(MACHINE)
	$(Q)$(LINK) -no-pie -fsanitize=fuzzer $^ -o $@

$(OF_TOOL): $(O)/%: $(O)/$F/%.o $(MACHINE) $(LIBRARY) $(FUZZED)
	$(Q)$(LINK) -no-pie -fsanitize=fuzzer -Wl,--wrap=realloc,--wrap=free $^ $(TOOL_LIBS) \
		-ljson-c -o $@

$S/done: $F/make-seeds $(wildcard $F/seeds/* selftests/unit/recordings/*.data)
	$(Q)$< $S && touch $@

-include $(wildcard $(O)/$F/*.d $(O)/$F/*/*.d) $(MACHINE:.o=.d) $(LINE:.o=.d)
