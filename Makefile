# SPDX-License-Identifier: GPL-2.0
# The entry points; "make help" lists them. Kbuild has the module's own rules.

MAKEFLAGS += --no-print-directory
.SUFFIXES:

KDIR ?= /lib/modules/$(shell uname -r)/build
HARNESS := selftests/guest
JOBS := $(if $(filter -j% --jobserver%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all module tool selftests demo shell bench bench-programs
.PHONY: check check-all check-builds check-ibt check-ubuntu
.PHONY: check-define check-install check-debug check-flavours check-configs
.PHONY: check-everything check-races check-requests fuzz unit lint clean help

all: tool module

ifeq ($(TARGET),)

ifeq ($(origin CC),default)
TOOL_CC := $(CROSS_COMPILE)gcc
else
TOOL_CC := $(CC)
endif
OUT := build/native
PROGRAMS = O=build/programs/$(shell $(TOOL_CC) -dumpmachine) CC='$(TOOL_CC)'
kbuild = $(MAKE) $(JOBS) -C '$(KDIR)' M='$(CURDIR)/$(1)' modules
RESULTS := .

.PHONY: kernel
kernel:
	@test -e '$(KDIR)/Makefile' || { \
		echo "kwitness: there are no kernel headers in $(KDIR)"; \
		echo "  install them (Debian: apt install linux-headers-\$$(uname -r)), or set KDIR="; \
		echo "  'make demo' needs none: it builds for a guest"; exit 1; } >&2

libraries:

else

OUT := build/$(TARGET)
PROGRAMS = $(shell $(HARNESS)/variables $(TARGET))
kbuild = $(HARNESS)/kbuild $(TARGET) $(1) -j$(shell nproc) $(KBUILD_FLAGS)
RESULTS := $(OUT)

.PHONY: packages kernel libraries
packages:
	@$(HARNESS)/setup build $(TARGET)

kernel: packages
	@$(HARNESS)/fetch kernel $(TARGET) >/dev/null

libraries: packages
	@$(HARNESS)/fetch sysroot $(firstword $(subst -, ,$(TARGET))) >/dev/null

endif

# kbuild puts objects beside their sources, so each kernel gets a tree of links to them.
# $(call link-sources,FOLDER,FROM,PATHS)
link-sources = mkdir -p $(1) && find $(1) -type l -delete && cd $(2) && \
	find $(3) -type f \( -name '*.[chS]' -o -name '*.mk' -o -name Kbuild -o -name VERSION \) \
		! -name '*.mod.c' -exec sh -c 'for f; do mkdir -p "$$0/$$(dirname "$$f")" && \
		ln -s "$$PWD/$$f" "$$0/$$f"; done' '$(CURDIR)/$(1)' {} +

module: kernel
	@$(call link-sources,$(OUT)/module,.,Kbuild VERSION kmod uapi)
	@$(call kbuild,$(OUT)/module)
	@cp $(OUT)/module/kwitness.ko $(RESULTS)/

tool: libraries
	@$(MAKE) $(JOBS) -f tools/tool.mk $(PROGRAMS) INTO=$(RESULTS) copy-tool

# $(call install-api,FOLDER): what other modules are built against.
install-api = install -C -D -m 644 kmod/include/kwitness.h '$(1)/include/kwitness.h' && \
	install -C -m 644 $(OUT)/module/Module.symvers '$(1)/Module.symvers'

# $(call build-client,NAME,FOLDER): a module that sees nothing of kwitness but those files.
# kbuild does not notice that our symbols' versions have changed, unless the module's list is gone.
build-client = ($(call link-sources,$(OUT)/$(1),$(2),.)) && rm -f $(OUT)/$(1)/Module.symvers && \
	export KWITNESS='$(CURDIR)/$(OUT)/installed' && $(call kbuild,$(OUT)/$(1))

# All that a machine needs to run the tests with the kernel's own runner.
selftests: all
	@$(call link-sources,$(OUT)/fixture,selftests/fixture,.)
	@$(call link-sources,$(OUT)/fixture/include,.,uapi)
	@$(call kbuild,$(OUT)/fixture)
	@$(call install-api,$(OUT)/installed)
	@$(call build-client,sample,samples/read_latency)
	@$(call build-client,client,selftests/client)
	@source=$${KSRC:-$$($(HARNESS)/fetch source)} && \
	$(MAKE) $(JOBS) -f selftests/selftests.mk $(PROGRAMS) KSRC="$$source" INTO=$(OUT)/selftests \
		MODULES='$(RESULTS)/kwitness.ko $(OUT)/fixture/*.ko $(OUT)/sample/*.ko $(OUT)/client/*.ko' \
		copy-selftests

include packaging/install.mk

GUEST = $(or $(TARGET),$(shell $(HARNESS)/variables default))

demo shell:
	@$(HARNESS)/setup boot $(GUEST)
	@$(MAKE) TARGET=$(GUEST) all
	@$(HARNESS)/boot $(GUEST) $(if $(filter demo,$@),'sh /harness/demo')

bench-programs: all
	@$(MAKE) $(JOBS) -f bench/bench.mk $(PROGRAMS) INTO=$(OUT)/bench copy-bench

bench:
	@$(HARNESS)/setup check $(GUEST)
	@$(MAKE) TARGET=$(GUEST) bench-programs
	@bench/run $(GUEST) '$(ROWS)'

check:
	@selftests/check $(or $(TARGETS),$(TARGET))

check-all check-builds check-ibt check-ubuntu \
check-define check-install check-debug check-flavours check-configs:
	@selftests/check --$(@:check-%=%)

check-everything check-races check-requests:
	@selftests/campaign $(@:check-%=%) $(or $(TARGETS),$(TARGET))

fuzz:
	@$(HARNESS)/setup check $(GUEST)
	@selftests/fuzz/run $(FUZZERS)

unit:
	@source=$${KSRC:-$$($(HARNESS)/fetch source)} && \
	$(MAKE) $(JOBS) -f selftests/unit/unit.mk KSRC="$$source" run-unit

lint:
	@selftests/lint

clean:
	rm -rf build kwitness kwitness.ko

help:
	@echo 'make                  kwitness.ko for the running kernel (or KDIR=), and the tool'
	@echo 'make module, tool     one of the two'
	@echo 'make install          takes DESTDIR= and PREFIX='
	@echo 'make install-dkms     the same, but DKMS builds the module for each new kernel'
	@echo 'make uninstall        undoes either'
	@echo 'make deb              Debian packages, in build/deb'
	@echo 'make manual           renews the options in packaging/kwitness.1, from the tool'
	@echo 'make TARGET=T         build/T/kwitness.ko and a static build/T/kwitness'
	@echo 'make demo             boots a guest and traces something in it'
	@echo 'make shell TARGET=T   a shell in that guest, with the module loaded'
	@echo 'make check            the tests on this machine and in one guest; TARGETS= names others,'
	@echo '                      KERNEL_TREE= takes your own kernel, TESTS= runs only those programs'
	@echo 'make check-all        the same in all eight guests, and check-ibt'
	@echo 'make check-builds     only builds for all eight'
	@echo 'make check-ibt        every kind of hook under Bochs, which enforces IBT'
	@echo 'make check-ubuntu     the tests on kernels with the options of Ubuntu, which it builds'
	@echo 'make check-define     kwitness define on armhf, i386 and s390x, and with more compilers'
	@echo 'make check-install    installs, traces and removes in a new Debian; slow, uses sudo'
	@echo 'make check-debug      the tests on a kernel with KASAN and lockdep, which it builds'
	@echo 'make check-flavours   the tests on a real-time kernel, and on one with 16K pages'
	@echo 'make check-configs    builds with clang and for kernels that lack options; boots one'
	@echo 'make check-everything probes every function and tracepoint; slow; takes TARGETS='
	@echo 'make check-races      ten minutes of races, and a flood; takes TARGETS='
	@echo 'make check-requests   random ioctls, and a caller that scribbles on its rings'
	@echo 'make fuzz             libFuzzer on the parsers; takes FUZZERS= and FUZZ_TIME='
	@echo 'make unit             the tests that need no guest'
	@echo 'make selftests        the tests, for a real machine, in build/native/selftests'
	@echo 'make bench            what a call costs, beside other tracers; takes TARGET='
	@echo 'make lint             sparse, checkpatch, clang-tidy, shellcheck and go vet'
	@echo 'T is x86_64, arm64 or ppc64le, with -6.1, -6.12 or -latest'
