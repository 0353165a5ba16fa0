# SPDX-License-Identifier: GPL-2.0
# 32-bit programs. They need no library, so clang builds them with nothing more.

COMPAT_HOST := $(shell $(CC) -dumpmachine)
COMPAT_x86_64 := i686-linux-gnu -mno-sse
COMPAT_aarch64 := armv7-linux-gnueabi -marm -mfloat-abi=soft
COMPAT_TARGET := $(COMPAT_$(firstword $(subst -, ,$(COMPAT_HOST))))
SUBJECTS += $(if $(COMPAT_TARGET),$(addprefix $(O)/selftests/subjects/,caller-32 opener-32))

$(O)/selftests/subjects/%-32: selftests/subjects/compat/%.c \
		$(wildcard selftests/subjects/compat/*.h) uapi/kwitness.h
	@mkdir -p $(@D)
	$(Q)clang --target=$(COMPAT_TARGET) -O1 -Wall $(if $(WERROR),-Werror) -I. -Iselftests \
		-isystem /usr/$(COMPAT_HOST)/include -isystem /usr/include/$(COMPAT_HOST) \
		-ffreestanding -fno-pic -nostdlib -static -fuse-ld=lld -Wl,-e,start \
		$(filter %.c,$^) -o $@
