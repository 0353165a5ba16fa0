// SPDX-License-Identifier: GPL-2.0
#include "arch/foreign.h"
#include "define/machine.h"

static void set(struct machine *machine, const struct arch *arch, unsigned int instruction_size,
		const char *retval)
{
	machine->arch = arch;
	machine->instruction_size = instruction_size;
	machine->retval = retval;
}

/* Its $retval is negated whenever a condition bit is set, as after a failed system call. */
static void choose_power(const GElf_Ehdr *header, struct machine *machine)
{
	unsigned int abi = header->e_flags & EF_PPC64_ABI;
	bool is_big = machine->model.is_big_endian, is_v1 = abi ? abi == 1 : is_big;

	set(machine, is_big || is_v1 ? arch_ppc64(is_v1) : &arch_ppc64le, 4, NULL);
	machine->has_local_entries = !is_v1;
}

static void choose_64(const GElf_Ehdr *header, struct machine *machine)
{
	switch (header->e_machine) {
	case EM_X86_64:
		set(machine, &arch_x86_64, 0, "ax");
		break;
	case EM_AARCH64:
		set(machine, machine->model.is_big_endian ? arch_arm64_be() : &arch_arm64, 4, "x0");
		break;
	case EM_PPC64:
		choose_power(header, machine);
		break;
	case EM_S390:
		set(machine, &arch_s390x, 0, "r2");
		break;
	case EM_SPARCV9:
		set(machine, &arch_sparc64, 4, "i0");
		break;
	case EM_RISCV:
		set(machine, &arch_riscv64, 0, "a0");
		break;
	}
}

static void choose_32(const GElf_Ehdr *header, bool is_kernel, struct machine *machine)
{
	switch (header->e_machine) {
	case EM_386:
		set(machine, arch_i386(is_kernel ? MAX_REGPARM : 0, is_kernel), 0, "ax");
		break;
	case EM_ARM:
		/* The old ABI aligns arguments differently. */
		if (EF_ARM_EABI_VERSION(header->e_flags))
			set(machine, &arch_arm, 4, "r0");
		break;
	case EM_PPC:
		set(machine, arch_ppc32(), 4, NULL);
		break;
	case EM_SH:
		set(machine, &arch_sh, 2, "r0");
		break;
	case EM_SPARC:
	case EM_SPARC32PLUS:
		set(machine, &arch_sparc, 4, "i0");
		machine->lacks_probes = true;
		break;
	case EM_XTENSA:
		set(machine, &arch_xtensa, 0, "a2");
		machine->lacks_probes = true;
		break;
	case EM_RISCV:
		/* The embedded ABI has fewer registers for arguments. */
		if (!(header->e_flags & EF_RISCV_RVE))
			set(machine, &arch_riscv32, 0, "a0");
		break;
	}
}

bool machine_of(const GElf_Ehdr *header, bool is_kernel, const char *path, struct machine *machine,
		struct error *error)
{
	bool is_64 = header->e_ident[EI_CLASS] == ELFCLASS64;

	*machine = (struct machine) {
		.model = { is_64 ? 8 : 4, header->e_ident[EI_DATA] == ELFDATA2MSB },
		.has_separate_spaces = header->e_machine == EM_S390 || header->e_machine == EM_SH ||
				       header->e_machine == EM_SPARCV9 ||
				       header->e_machine == EM_RISCV,
	};
	if (is_64)
		choose_64(header, machine);
	else
		choose_32(header, is_kernel, machine);
	return machine->arch ||
	       fail(error, "%s is for a machine or ABI that is not known: ELF machine %u, %d bits, "
			   "flags %#x", path, header->e_machine, is_64 ? 64 : 32,
		    header->e_flags) ||
	       hint(error, "these are: i386, x86_64, arm (EABI), arm64, powerpc, s390x, sh,\n"
			   "sparc, xtensa and riscv");
}
