# SPDX-License-Identifier: GPL-2.0

obj-m := kwitness.o

include $(src)/kmod/options.mk

kw-patterns := *.c */*.c frontends/*/*.c hooks/*/*.c arch/$(SRCARCH)/*.[cS]
kw-sources := $(wildcard $(addprefix $(src)/kmod/,$(kw-patterns)))
kw-objects := $(patsubst $(src)/%,%.o,$(basename $(sort $(kw-sources))))
kwitness-y := $(filter-out $(kw-left-out:%=kmod/%.o),$(kw-objects))

ccflags-y := -I$(src) -I$(src)/kmod -I$(src)/kmod/arch/$(SRCARCH) \
	-DKW_RELEASE='"$(file < $(src)/VERSION)"'
asflags-y := -I$(src)/kmod

# With no ftrace sites, the handlers cannot themselves be traced.
ccflags-remove-y := $(CC_FLAGS_FTRACE)
CFLAGS_kmod/hooks/kprobe/kprobe_batch_point.o := $(CC_FLAGS_FTRACE)

# Ubuntu has UBSAN everywhere, and each function clear its registers. In the files that wrapped
# calls run through, that would add a fifth to their cost. Older kernels want the bare name.
kw-hot := $(addprefix kmod/,hooks/wrapper/entry.o hooks/wrapper/return.o core/call.o core/fetch.o \
	core/span.o hooks/tracepoint/tracepoint.o decode/quick_path.o)
$(foreach object,$(kw-hot),$(eval CFLAGS_REMOVE_$(object) := -fzero-call-used-regs=used-gpr))
# A kernel with KASAN is one for finding bugs.
ifndef CONFIG_KASAN
$(foreach object,$(kw-hot) $(notdir $(kw-hot)),$(eval UBSAN_SANITIZE_$(object) := n))
endif

include $(src)/kmod/compat.mk
