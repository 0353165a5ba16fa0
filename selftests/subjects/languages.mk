# SPDX-License-Identifier: GPL-2.0
# The values of C++, Rust and Go, with and without optimization. RUSTC and GO name other compilers.

LANGUAGES_FROM := selftests/subjects/languages
L := $(O)/$(LANGUAGES_FROM)
LANGUAGES_TRIPLET := $(shell $(CC) -dumpmachine)
RUSTC ?= $(firstword $(wildcard /usr/bin/rustc) rustc)
GO ?= go

LANGUAGES_CLANG := clang++ --target=$(LANGUAGES_TRIPLET)
cxx-gcc := $(LANGUAGES_TRIPLET)-g++
cxx-clang := $(LANGUAGES_CLANG)
cxx-libcxx := $(LANGUAGES_CLANG) -stdlib=libc++ -fno-exceptions \
	'-D_LIBCPP_VERBOSE_ABORT(...)=__builtin_trap()'

CONTAINERS := $(addprefix $L/containers-,gcc-O0 gcc-O2 libcxx-O0 libcxx-O2)
DECLARED := $L/declared-clang $L/declared-libcxx
SLICES := $L/slices-O0 $L/slices-O2
SUBJECTS += $(CONTAINERS) $(DECLARED) $(SLICES)

# Debian's rustc has its standard library only for its own machine.
RUST_TARGET := $(LANGUAGES_TRIPLET:%-linux-gnu=%-unknown-linux-gnu)
ENUMS := $L/enums-O0 $L/enums-O2
SUBJECTS += $(if $(wildcard $(shell $(RUSTC) --print target-libdir --target $(RUST_TARGET) \
	2>/dev/null)/libstd-*),$(ENUMS))

$(CONTAINERS) $(DECLARED) $(SLICES) $(ENUMS) $L/libcxx.o: | $L
$L:
	$(Q)mkdir -p $@

$L/libcxx.o: $(LANGUAGES_FROM)/libcxx.cc
	$(Q)$(cxx-libcxx) -std=c++20 -c $< -o $@

$(CONTAINERS): $L/containers-%: $(LANGUAGES_FROM)/containers.cc $L/libcxx.o
	$(Q)$(cxx-$(firstword $(subst -, ,$*))) -std=c++20 -g -$(lastword $(subst -, ,$*)) -c $< -o $@.o
	$(Q)$(cxx-gcc) $@.o $L/libcxx.o -o $@

$(DECLARED): $L/declared-%: $(LANGUAGES_FROM)/declared.cc $L/libcxx.o
	$(Q)$(cxx-$*) -std=c++17 -g -c $< -o $@.o
	$(Q)$(cxx-$*) -std=c++17 -DCALLER -c $< -o $@-caller.o
	$(Q)$(cxx-gcc) $@.o $@-caller.o $L/libcxx.o -o $@

$(ENUMS): $L/enums-O%: $(LANGUAGES_FROM)/enums.rs
	$(Q)MAKEFLAGS= $(RUSTC) --edition 2021 --target $(RUST_TARGET) -C linker=$(CC) -g \
		-C opt-level=$* $< -o $@

$(SLICES): $L/slices-O%: $(LANGUAGES_FROM)/slices.go
	$(Q)GOARCH=$(GO_ARCH) CGO_ENABLED=0 GOCACHE=$(abspath $(O))/go GOPATH=$(abspath $(O))/go \
		$(GO) build $(if $(filter 0,$*),-gcflags='-N -l') -o $@ $<
