# SPDX-License-Identifier: GPL-2.0
# What the kernel's options decide: whether the module can be built, and which files it does without.

# $(call kw-need,MET,WHAT)
kw-need = $(if $(1),,$(error kwitness needs a kernel $(2)))

# "make clean" does not read the configuration.
ifdef CONFIG_MODULES
$(call kw-need,$(CONFIG_X86_64)$(CONFIG_ARM64)$(CONFIG_PPC64),for x86_64 or arm64 or ppc64le)
$(call kw-need,$(if $(CONFIG_CPU_BIG_ENDIAN),,y),without CONFIG_CPU_BIG_ENDIAN)
$(call kw-need,$(CONFIG_KPROBES),with CONFIG_KPROBES)
$(call kw-need,$(CONFIG_TRACEPOINTS),with CONFIG_TRACEPOINTS; CONFIG_KPROBE_EVENTS turns that on)
$(call kw-need,$(CONFIG_PERF_EVENTS),with CONFIG_PERF_EVENTS)
$(call kw-need,$(if $(CONFIG_PPC64),$(CONFIG_VSX),y),with CONFIG_VSX)
endif

kw-left-out := $(if $(CONFIG_UPROBES),,hooks/uprobe/% arch/%/emulate arch/%/emulation_plan) \
	$(if $(CONFIG_DYNAMIC_FTRACE),,hooks/wrapper/% arch/%/wrapper hooks/kprobe/kprobe_batch) \
	$(if $(CONFIG_DEBUG_FS),,frontends/debugfs/%)
