/* SPDX-License-Identifier: GPL-2.0 */
/* The architectures that only "define" knows. Register names are those of their tracefs. */
#ifndef KW_FOREIGN_H
#define KW_FOREIGN_H

#include "arch/arch.h"

extern const struct arch arch_arm, arch_riscv32, arch_riscv64, arch_s390x, arch_sh, arch_sparc,
	arch_sparc64, arch_xtensa;

#define MAX_REGPARM 3

/* With @regparm words of arguments in registers. Kernels return small structs in registers. */
const struct arch *arch_i386(unsigned int regparm, bool is_kernel);
const struct arch *arch_arm64_be(void);
const struct arch *arch_ppc32(void);
/* 64-bit POWER that is big-endian, or uses ELF v1. */
const struct arch *arch_ppc64(bool is_elf_v1);

#endif
