# SPDX-License-Identifier: GPL-2.0
# A program that makes the common system calls; and for a guest, the strace to compare with.

SUBJECTS += $(O)/selftests/subjects/everycall
ifneq ($(LIBRARIES),)
SUBJECTS += $(LIBRARIES)/usr/bin/strace $(wildcard $(addprefix $(LIBRARIES)/usr/lib/$(TRIPLET)/, \
	libunwind*.so.[0-9] liblzma.so.[0-9]))
endif

$(O)/selftests/subjects/everycall: selftests/subjects/everycall.c
	@mkdir -p $(@D)
	$(Q)$(CC) -O1 -D_GNU_SOURCE -Wall -Wno-unused-result $(if $(WERROR),-Werror) -static $< -o $@
