# SPDX-License-Identifier: GPL-2.0
# Builds and runs the tests that need no module, under the sanitizers. Run from the top folder.

O := build/unit
CC := gcc
CFLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

include tools/tool.mk

UNITS := $(patsubst %.c,$(O)/%,$(wildcard selftests/unit/*.c))

$(O)/selftests/%.o: TOOL_FLAGS += -isystem $(KSRC)/tools/testing/selftests
$(O)/selftests/%.o: WARNINGS += -Wno-shadow -Wno-sign-compare -Wno-missing-prototypes

$(UNITS): %: %.o $(filter-out %/main.o,$(TOOL_OBJECTS))
	$(Q)$(LINK) $^ $(TOOL_LIBS) -o $@

.PHONY: run-unit
run-unit: $(UNITS)
	$(Q)export PROMTOOL=$$(command -v promtool || echo "$$(selftests/guest/fetch promtool)/promtool"); \
	status=0; for unit in $^; do ASAN_OPTIONS=detect_leaks=0 $$unit || status=1; done; exit $$status

-include $(UNITS:=.d)
