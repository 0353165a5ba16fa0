# SPDX-License-Identifier: GPL-2.0
# Programs whose stacks are known. P and the flags are those of programs.mk.

STACK_PROGRAMS := $(addprefix $P/,stacks stacks-static stacks-debug-frame stacks-no-tables)
STACK_LIBRARIES := $P/libfirst.so $P/libsecond.so
SUBJECTS += $(STACK_PROGRAMS) $(STACK_LIBRARIES) $P/primes

$(STACK_PROGRAMS) $(STACK_LIBRARIES) $P/primes: | $P

NO_TABLES := -fno-asynchronous-unwind-tables -fno-unwind-tables
$P/stacks-static: STACK_FLAGS := -static -Wl,--no-warnings
$P/stacks-debug-frame: STACK_FLAGS := $(NO_TABLES)
$P/stacks-no-tables: STACK_FLAGS := $(NO_TABLES) -g0

# On arm64, return addresses are signed.
$(STACK_PROGRAMS): selftests/subjects/stacks.c
	$(Q)$(CC) $(PROGRAM_FLAGS) -fomit-frame-pointer $(STACK_FLAGS) \
		$(if $(filter arm64,$(GO_ARCH)),-mbranch-protection=pac-ret) $< -pthread -lm -o $@

$(STACK_LIBRARIES): $P/lib%.so: selftests/subjects/callback.c
	$(Q)$(CC) $(PROGRAM_FLAGS) -DRELAY=$*_relay -shared -fPIC $< -o $@

$P/primes: selftests/subjects/primes.c
	$(Q)$(CC) $(PROGRAM_FLAGS) -O0 $< -o $@
