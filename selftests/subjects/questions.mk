# SPDX-License-Identifier: GPL-2.0
# A program with known leaks, waits and hot spots. P and the flags are those of programs.mk.

SUBJECTS += $P/questions $P/libssl.so.3

$P/libssl.so.3: selftests/subjects/questions-ssl.c | $P
	$(Q)$(CC) $(PROGRAM_FLAGS) -g0 -shared -fPIC -Wl,-soname,$(@F) $< -o $@

$P/questions: selftests/subjects/questions.c $P/libssl.so.3
	$(Q)$(CC) $(PROGRAM_FLAGS) -O1 -fomit-frame-pointer -fno-builtin $^ \
		-pthread -Wl,-rpath,'$$ORIGIN' -o $@
