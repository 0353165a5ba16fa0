# SPDX-License-Identifier: GPL-2.0

obj-m := kwitness.o

include $(src)/kmod/options.mk

kw-sources := $(wildcard $(addprefix $(src)/kmod/, *.c */*.c arch/$(SRCARCH)/*.[cS]))
kw-objects := $(patsubst $(src)/%,%.o,$(basename $(sort $(kw-sources))))
kwitness-y := $(filter-out $(kw-left-out:%=kmod/%.o),$(kw-objects))

ccflags-y := -I$(src) -I$(src)/kmod -I$(src)/kmod/arch/$(SRCARCH) \
	-DKW_RELEASE='"$(file < $(src)/VERSION)"'
asflags-y := -I$(src)/kmod

# With no ftrace sites, the handlers cannot themselves be traced.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
CFLAGS_kmod/hooks/relay_point.o := $(CC_FLAGS_FTRACE)

include $(src)/kmod/compat.mk
