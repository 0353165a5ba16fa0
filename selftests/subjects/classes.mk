# SPDX-License-Identifier: GPL-2.0
# C++ functions, from each compiler and in each form of DWARF; one caller serves them all.

CLASSES_FROM := selftests/subjects/classes
CLASSES := $(O)/$(CLASSES_FROM)
CLASSES_TRIPLET := $(shell $(CC) -dumpmachine)
CLASSES_FLAGS := -std=c++17 -g -fno-rtti -fno-exceptions -Wno-psabi
CLASSES_BUILDS := gcc-O0 gcc-O2 clang-O0 clang-O2
SUBJECTS += $(CLASSES_BUILDS:%=$(CLASSES)-%)

classes-gcc-O0 := $(CLASSES_TRIPLET)-g++ -O0 -gdwarf-4 -fdebug-types-section
classes-gcc-O2 := $(CLASSES_TRIPLET)-g++ -O2
classes-clang-O0 := clang++ --target=$(CLASSES_TRIPLET) -O0 -fdebug-types-section
classes-clang-O2 := clang++ --target=$(CLASSES_TRIPLET) -O2 -gdwarf-4

$(CLASSES)/caller.o: $(CLASSES_FROM)/caller.cc $(CLASSES_FROM)/classes.hh $(CLASSES_FROM).mk
	@mkdir -p $(@D)
	$(Q)$(CLASSES_TRIPLET)-g++ $(CLASSES_FLAGS) -c $< -o $@

$(CLASSES_BUILDS:%=$(CLASSES)-%): $(CLASSES)-%: $(CLASSES_FROM)/callee.cc $(CLASSES)/caller.o
	$(Q)$(classes-$*) $(CLASSES_FLAGS) -c $< -o $(CLASSES)/$*.o
	$(Q)$(CC) -static $(CLASSES)/$*.o $(CLASSES)/caller.o -o $@
