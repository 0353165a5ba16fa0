# SPDX-License-Identifier: GPL-2.0
# Programs and libraries of the kinds that people have.

P := $(O)/selftests/subjects
PROGRAM_TOOLS := $(CC:gcc=)
PROGRAM_FLAGS := -O2 -g -D_GNU_SOURCE -Wall $(if $(WERROR),-Werror)
GO_ARCH := $(subst x86_64,amd64,$(subst aarch64,arm64,$(subst powerpc,ppc,$(firstword \
	$(subst -, ,$(shell $(CC) -dumpmachine))))))

PROGRAMS_TRACED := $(addprefix $P/,flow flow-static shop shop-static routines crowd everyday \
	libplugin.so.1 everyday-bare everyday-linked everyday-linked.debug everyday-shared \
	everyday-shared.debug everyday.dwz everyday-other.debug)
SUBJECTS += $(PROGRAMS_TRACED)

$(PROGRAMS_TRACED): | $P
$P:
	$(Q)mkdir -p $@

$P/flow $P/flow-static: selftests/subjects/flow.c
	$(Q)$(CC) $(PROGRAM_FLAGS) $(if $(filter %-static,$@),-static,-pie -fPIE) $< -pthread -o $@

$P/shop $P/shop-static: selftests/subjects/shop.cc
	$(Q)$(PROGRAM_TOOLS)g++ $(PROGRAM_FLAGS) $(if $(filter %-static,$@),-static) $< -o $@

$P/routines: selftests/subjects/routines.go
	$(Q)GOARCH=$(GO_ARCH) CGO_ENABLED=0 GOCACHE=$(abspath $(O))/go GOPATH=$(abspath $(O))/go \
		go build -o $@ $<

$P/crowd: selftests/subjects/crowd.c
	$(Q)$(CC) $(PROGRAM_FLAGS) -O0 $< -o $@

$P/libplugin.so.1: selftests/subjects/plugin.c selftests/subjects/plugin.map
	$(Q)$(CC) $(PROGRAM_FLAGS) -shared -fPIC -Wl,-soname,$(@F),--version-script,$(word 2,$^) $< -o $@

# $(call everyday,FLAGS,FILE)
everyday = $(CC) $(PROGRAM_FLAGS) $(1) $< -lm -Wl,-rpath,'$$ORIGIN' -o $(2)

$P/everyday: selftests/subjects/everyday.c
	$(Q)$(call everyday,,$@)

$P/everyday-bare: selftests/subjects/everyday.c
	$(Q)$(call everyday,-g0,$@)

# Found by its link and checksum: it has no build id.
$P/everyday-linked $P/everyday-linked.debug &: selftests/subjects/everyday.c
	$(Q)$(call everyday,-gdwarf-4 -Xlinker --build-id=none,$P/everyday-linked)
	$(Q)cd $P && $(PROGRAM_TOOLS)objcopy --only-keep-debug everyday-linked everyday-linked.debug && \
	$(PROGRAM_TOOLS)objcopy --strip-all --add-gnu-debuglink=everyday-linked.debug everyday-linked

# As a distribution has them: by build id, compressed, and with the common parts in a third file.
$(addprefix $P/everyday,-shared -shared.debug .dwz -other.debug) &: selftests/subjects/everyday.c
	$(Q)$(call everyday,-gdwarf-5 -Xlinker --build-id=0x5ca1ab1e00c0ffee,$P/everyday-shared)
	$(Q)$(call everyday,-gdwarf-5 -O1,$P/everyday-other.debug)
	$(Q)cd $P && rm -f everyday.dwz && \
	dwz -m everyday.dwz -M /usr/lib/debug/.dwz/everyday.dwz everyday-shared everyday-other.debug && \
	$(PROGRAM_TOOLS)objcopy --only-keep-debug --compress-debug-sections=zlib everyday-shared \
		everyday-shared.debug && \
	$(PROGRAM_TOOLS)objcopy --strip-all everyday-shared
