# SPDX-License-Identifier: GPL-2.0
# usdt-COMPILER-LEVEL, and usdt-lld, in which code and data share pages of the file.

USDT := $(O)/selftests/subjects
USDT_PROGRAMS := $(addprefix $(USDT)/usdt-,gcc-O0 gcc-O2 clang-O2)
USDT_gcc := $(CC)
USDT_clang := clang --target=$(shell $(CC) -dumpmachine)
USDT_FLAGS := -g -fPIE -Wall -isystem $(USDT)/sdt
USDT_LINK := -L$(USDT) -l:libdepot.so -Wl,-rpath,'$$ORIGIN'
SUBJECTS += $(USDT_PROGRAMS) $(addprefix $(USDT)/,usdt-lld usdt-stripped libdepot.so libdepot-lld.so)

# These headers suit every architecture, but are installed only for the machine's own.
$(USDT)/sdt/sys/sdt.h: $(wildcard /usr/include/sys/sdt*.h /usr/include/*/sys/sdt*.h)
	$(if $^,,$(error the tests need sys/sdt.h; Debian: apt install systemtap-sdt-dev))
	$(Q)install -D -m 644 -t $(@D) $^

$(USDT)/libdepot.so: selftests/subjects/usdt.c $(USDT)/sdt/sys/sdt.h
	$(Q)$(CC) $(USDT_FLAGS) -O2 -DLIBRARY -shared -fPIC $< -o $@

# No two segments have the probe's page or the semaphore's, but the loader maps the code twice.
$(USDT)/libdepot-lld.so: selftests/subjects/usdt.c $(USDT)/sdt/sys/sdt.h
	$(Q)$(USDT_clang) $(USDT_FLAGS) -O2 -DLIBRARY -DPADDED -shared -fPIC -fuse-ld=lld \
		-Wl,-z,max-page-size=65536 $< -o $@

$(USDT_PROGRAMS): $(USDT)/usdt-%: selftests/subjects/usdt.c $(USDT)/libdepot.so
	$(Q)$(USDT_$(firstword $(subst -, ,$*))) $(USDT_FLAGS) -$(lastword $(subst -, ,$*)) -c $< -o $@.o
	$(Q)$(CC) $@.o $(USDT_LINK) -o $@

$(USDT)/usdt-lld: $(USDT)/usdt-clang-O2
	$(Q)$(USDT_clang) -fuse-ld=lld $<.o $(USDT_LINK) -o $@

$(USDT)/usdt-stripped: $(USDT)/usdt-gcc-O2
	$(Q)$(CC:gcc=)objcopy --strip-all $< $@
