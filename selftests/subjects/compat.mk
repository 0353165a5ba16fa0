# SPDX-License-Identifier: GPL-2.0
# A 32-bit caller of the device. It needs no library, so clang builds it with nothing more.

COMPAT_HOST := $(shell $(CC) -dumpmachine)
COMPAT_x86_64 := i686-linux-gnu -mno-sse
COMPAT_aarch64 := armv7-linux-gnueabi -marm -mfloat-abi=soft
COMPAT_TARGET := $(COMPAT_$(firstword $(subst -, ,$(COMPAT_HOST))))
SUBJECTS += $(if $(COMPAT_TARGET),$(O)/selftests/subjects/caller-32)

$(O)/selftests/subjects/caller-32: $(wildcard selftests/subjects/compat/*) uapi/kwitness.h
	@mkdir -p $(@D)
	$(Q)clang --target=$(COMPAT_TARGET) -O1 -Wall $(if $(WERROR),-Werror) -I. -Iselftests \
		-isystem /usr/$(COMPAT_HOST)/include -isystem /usr/include/$(COMPAT_HOST) \
		-ffreestanding -fno-pic -nostdlib -static -fuse-ld=lld -Wl,-e,start \
		$(filter %.c,$^) -o $@
