# SPDX-License-Identifier: GPL-2.0
# Builds the tool in O. Run from the top folder. With LIBRARIES, a folder of
# unpacked -dev packages, it is linked statically.

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wno-unused-parameter $(if $(WERROR),-Werror)
TOOL_FLAGS := -std=gnu11 -D_GNU_SOURCE -DKW_RELEASE='"$(file < VERSION)"' -Itools -I.
# Debian has demangle.h in this folder, and Fedora one level up.
TOOL_FLAGS += -idirafter $(LIBRARIES)/usr/include/libiberty
TOOL_LIBS := -lbpf -ldw -lelf -lcapstone -liberty -lz -llzma

ifneq ($(LIBRARIES),)
TRIPLET := $(shell $(CC) -dumpmachine)
LIBRARY_FLAGS := -isystem $(LIBRARIES)/usr/include -isystem $(LIBRARIES)/usr/include/$(TRIPLET)
LINK_FLAGS := -static -Wl,--wrap=dlopen -L$(LIBRARIES)/usr/lib/$(TRIPLET)
TOOL_LIBS += -lbz2 -lzstd
endif

COMPILE = $(CC) $(TOOL_FLAGS) $(LIBRARY_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c
LINK = $(CC) $(CFLAGS) $(LINK_FLAGS) $(LDFLAGS)
TOOL_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard tools/*.c tools/*/*.c tools/*/*/*.c))
Q := $(if $(V),,@)

.PHONY: copy-tool
copy-tool: $(O)/kwitness
	$(Q)install -D $< $(INTO)/kwitness

$(O)/kwitness: $(TOOL_OBJECTS)
	@echo '  LINK    $@'
	$(Q)$(LINK) $^ $(TOOL_LIBS) -o $@

$(O)/%.o: %.c VERSION tools/tool.mk | $(O)/has-libraries
	@mkdir -p $(@D)
	$(Q)$(COMPILE) $< -o $@

$(O)/tools/output/flame_graph.o: tools/output/flame_graph.js
$(O)/tools/recipes/recipes.o: tools/recipes/recipes.txt

$(O)/has-libraries:
	@mkdir -p $(@D)
	@echo 'int main(void) { return 0; }' | $(LINK) $(LIBRARY_FLAGS) $(CPPFLAGS) -include bpf/btf.h \
		-include elfutils/libdwfl.h -xc - $(TOOL_LIBS) -o $@ || { \
		echo 'kwitness: the tool needs libbpf, libdw, libelf, Capstone and libiberty for $(CC)'; \
		echo '  Debian: apt install gcc libbpf-dev libdw-dev libelf-dev libcapstone-dev libiberty-dev'; \
		echo '  Fedora, RHEL: dnf install gcc libbpf-devel elfutils-devel capstone-devel binutils-devel'; \
		echo "  'make module' builds the module alone"; exit 1; } >&2

-include $(TOOL_OBJECTS:.o=.d)
