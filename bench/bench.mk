# SPDX-License-Identifier: GPL-2.0
# Builds the benchmark's programs in O, and lays them out in INTO. Run from the top folder.

include tools/tool.mk

B := $(O)/bench
BENCH_FILES := $B/measure $B/true $(O)/kwitness bench/cases
ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
BENCH_FILES += $B/peer $B/peer.bpf.o
endif

$B/measure $B/peer: %: %.o
	$(Q)$(LINK) $^ $(TOOL_LIBS) -o $@

# A guest's own true is static, and so would never map the libc that is traced.
$B/true:
	$(Q)mkdir -p $B
	$(Q)echo 'int main(void) { return 0; }' | $(CC) -x c - -o $@

$B/peer.bpf.o: bench/peer.bpf.c bench/peer.h
	$(Q)mkdir -p $B
	$(Q)clang -O2 -g -target bpf -D__TARGET_ARCH_x86 -D__x86_64__ $(LIBRARY_FLAGS) \
		-idirafter /usr/include/x86_64-linux-gnu -idirafter /usr/x86_64-linux-gnu/include -c $< -o $@

.PHONY: copy-bench
copy-bench: $(BENCH_FILES)
	$(Q)rm -rf $(INTO)
	$(Q)install -D -t $(INTO) $^
