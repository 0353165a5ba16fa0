# SPDX-License-Identifier: GPL-2.0
# Builds the test programs in O, and lays them out in INTO as the kernel's runner
# expects. Run from the top folder. KSRC is a kernel source tree.

include tools/tool.mk

# lockdown cannot be undone, so it is last.
TESTS := $(basename $(notdir $(sort $(wildcard selftests/kwitness/*.c))))
# The runner leaves these out: each needs a machine of its own, which guest/boot has.
OF_OTHER_MACHINES := ibt many_cpus suspend
TESTS := $(filter-out workload lockdown $(OF_OTHER_MACHINES),$(TESTS)) lockdown
KSELFTEST := $(KSRC)/tools/testing/selftests

TEST_PROGRAMS := $(addprefix $(O)/selftests/kwitness/,$(TESTS) $(OF_OTHER_MACHINES) workload)
LIB_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard selftests/lib/*.c))

$(O)/selftests/%.o: TOOL_FLAGS += -Iselftests -isystem $(KSELFTEST)
# The harness's macros declare the same names at each level, and mix signs.
$(O)/selftests/%.o: WARNINGS += -Wno-shadow -Wno-sign-compare -Wno-missing-prototypes

$(TEST_PROGRAMS): %: %.o $(LIB_OBJECTS)
	$(Q)$(LINK) $^ -ljson-c $(TOOL_LIBS) -pthread -o $@

# This one calls the tool's own code.
$(O)/selftests/kwitness/symbols $(O)/selftests/kwitness/everything: \
	$(filter-out %/main.o,$(TOOL_OBJECTS))

$(O)/selftests/kwitness/user_emulation: $(O)/selftests/kwitness/emulation/samples.o
$(O)/selftests/kwitness/emulation/samples.o: selftests/kwitness/emulation/samples.S
	@mkdir -p $(@D)
	$(Q)$(CC) -c $< -o $@

# The programs that the tests trace. Each of these files adds to SUBJECTS.
SUBJECTS :=
include $(wildcard selftests/subjects/*.mk)

.PHONY: copy-selftests
copy-selftests: $(TEST_PROGRAMS) $(SUBJECTS) $(O)/kwitness docs/cookbook.md docs/guide.md
	$(Q)rm -rf $(INTO)
	$(Q)mkdir -p $(INTO)/kwitness
	$(Q)cp $^ $(MODULES) $(INTO)/kwitness/
	$(Q)cp -r $(KSELFTEST)/kselftest $(KSELFTEST)/run_kselftest.sh $(INTO)/
	$(Q)echo timeout=900 >$(INTO)/kwitness/settings
	$(Q)printf 'kwitness:%s\n' $(TESTS) >$(INTO)/kselftest-list.txt

-include $(LIB_OBJECTS:.o=.d) $(TEST_PROGRAMS:=.d)
