# SPDX-License-Identifier: GPL-2.0
# Programs whose names are not in a symbol table. P and the flags are those of programs.mk.

STRIPPED_PROGRAMS := $(addprefix $P/,stacks-mini routines-stripped routines-cgo jit)
SUBJECTS += $(STRIPPED_PROGRAMS)

$(STRIPPED_PROGRAMS): | $P

# As Fedora has it.
$P/stacks-mini: $P/stacks
	$(Q)$(PROGRAM_TOOLS)objcopy --only-keep-debug $< $@.names
	$(Q)$(PROGRAM_TOOLS)objcopy --strip-debug $@.names && xz -f $@.names
	$(Q)$(PROGRAM_TOOLS)objcopy --strip-all -R .comment --add-section .gnu_debugdata=$@.names.xz $< $@

GO_BUILD = GOARCH=$(GO_ARCH) GOCACHE=$(abspath $(O))/go GOPATH=$(abspath $(O))/go go build

$P/routines-stripped: selftests/subjects/routines.go
	$(Q)CGO_ENABLED=0 $(GO_BUILD) -ldflags='-s -w' -o $@ $<

# The C linker puts its own code first, and leaves Go's table no section.
$P/routines-cgo: selftests/subjects/routines.go
	$(Q)CGO_ENABLED=1 CC=$(CC) $(GO_BUILD) -buildmode=pie -ldflags='-s -w -linkmode=external' -o $@ $<

$P/jit: selftests/subjects/jit.c
	$(Q)$(CC) $(PROGRAM_FLAGS) $< -o $@
