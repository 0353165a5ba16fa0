# SPDX-License-Identifier: GPL-2.0
# Feature tests for compat.h. Distributions backport, so versions tell nothing.

# $(call kw-has,HEADER,FROM,TO,WORD): y if WORD is between those lines of the header.
kw-has = $(shell sed -n '/$(2)/,/$(3)/p' $(srctree)/include/$(1) | grep -qw '$(4)' && echo y)

ccflags-$(call kw-has,trace/events/sched.h,sched_process_exit,TP_ARGS,group_dead) += \
	-DKW_HAVE_EXIT_GROUP_DEAD
ccflags-$(call kw-has,../arch/$(SRCARCH)/include/asm/processor.h,^,^,x86_task_fpu) += \
	-DKW_HAVE_X86_TASK_FPU
ccflags-$(call kw-has,../arch/$(SRCARCH)/include/asm/processor.h,^,^,fp_type) += \
	-DKW_HAVE_ARM64_FP_TYPE
ccflags-$(call kw-has,linux/uprobes.h,^extern,^$$,uprobe_unregister_nosync) += \
	-DKW_HAVE_UPROBE_NOSYNC
ccflags-$(call kw-has,linux/uprobes.h,^struct uprobe_consumer,^};,uprobe_filter_ctx) += \
	-DKW_HAVE_UPROBE_FILTER_CTX
ccflags-$(call kw-has,linux/uprobes.h,^struct uprobe_consumer,^};,data) += -DKW_HAVE_UPROBE_COOKIE
ccflags-$(call kw-has,linux/uprobes.h,^struct uprobe_consumer,^};,cons_node) += \
	-DKW_HAVE_UPROBE_CONSUMER_LIST
ccflags-$(call kw-has,linux/uprobes.h,^,^,arch_uprobe_optimize) += -DKW_HAVE_UPROBE_OPTIMIZE
ccflags-$(call kw-has,linux/fs.h,^,^,inode_get_mtime) += -DKW_HAVE_INODE_GET_MTIME
ccflags-$(call kw-has,linux/fs.h,^,^,file_user_path) += -DKW_HAVE_FILE_USER_PATH
ccflags-$(call kw-has,linux/ftrace.h,^,^,ftrace_regs_set_instruction_pointer) += \
	-DKW_HAVE_FTRACE_REGS_SET
ccflags-$(call kw-has,linux/mm.h,^,^,mm_flags_clear) += -DKW_HAVE_MM_FLAGS
ccflags-$(call kw-has,linux/mm.h,^long get_user_pages_remote,;,vmas) += -DKW_HAVE_GUP_VMAS
ccflags-$(call kw-has,linux/hrtimer.h,^,^,hrtimer_setup) += -DKW_HAVE_HRTIMER_SETUP
