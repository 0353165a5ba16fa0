# SPDX-License-Identifier: GPL-2.0

obj-m := kwitness.o

kw-sources := $(wildcard $(addprefix $(src)/kmod/, *.c */*.c arch/$(SRCARCH)/*.[cS]))
kwitness-y := $(patsubst $(src)/%,%.o,$(basename $(sort $(kw-sources))))

ccflags-y := -I$(src) -I$(src)/kmod -I$(src)/kmod/arch/$(SRCARCH) \
	-DKW_RELEASE='"$(file < $(src)/VERSION)"'
asflags-y := -I$(src)/kmod

# With no ftrace sites, the handlers cannot themselves be traced.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
CFLAGS_kmod/hooks/relay_point.o := $(CC_FLAGS_FTRACE)

include $(src)/kmod/compat.mk
