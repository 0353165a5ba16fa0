# SPDX-License-Identifier: GPL-2.0

obj-m := kwitness.o

kwitness-y := kmod/main.o
kwitness-y += $(addprefix kmod/core/, call.o fetch.o memory.o probe.o tasks.o tracepoint.o verify.o)
kwitness-y += $(addprefix kmod/hooks/, instances.o kprobe.o site.o)
kwitness-y += kmod/sinks/ring.o
kwitness-y += $(addprefix kmod/fronts/, device.o session.o)
kwitness-y += $(addprefix kmod/arch/$(SRCARCH)/, entry.o memory.o regs.o)

ccflags-y := -I$(src) -I$(src)/kmod -DKW_RELEASE='"$(file < $(src)/VERSION)"'

# With no ftrace sites, the handlers cannot themselves be traced.
ccflags-remove-y := $(CC_FLAGS_FTRACE)

include $(src)/kmod/compat.mk
