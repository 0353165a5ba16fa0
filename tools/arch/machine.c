// SPDX-License-Identifier: GPL-2.0
#include "arch/foreign.h"
#include "arch/machine.h"

/* Sets the architecture where the byte order or the flags choose it; NULL for an unknown ABI. */
static void choose_variant(const GElf_Ehdr *header, bool is_kernel, struct machine *machine)
{
	unsigned int abi = header->e_flags & EF_PPC64_ABI;
	bool is_big = machine->model.is_big_endian, is_v1 = abi ? abi == 1 : is_big;

	switch (header->e_machine) {
	case EM_AARCH64:
		machine->arch = is_big ? arch_arm64_be() : &arch_arm64;
		break;
	case EM_PPC64:
		machine->arch = is_big || is_v1 ? arch_ppc64(is_v1) : &arch_ppc64le;
		machine->has_local_entries = !is_v1;
		machine->has_dot_symbols = is_v1;
		break;
	case EM_PPC:
		machine->arch = arch_ppc32();
		break;
	case EM_386:
		machine->arch = arch_i386(is_kernel ? MAX_REGPARM : 0, is_kernel);
		break;
	case EM_ARM:	/* The old ABI aligns arguments differently. */
		machine->arch = EF_ARM_EABI_VERSION(header->e_flags) ? &arch_arm : NULL;
		break;
	case EM_RISCV:	/* The embedded ABI has fewer registers for arguments. */
		machine->arch = header->e_flags & EF_RISCV_RVE ? NULL : &arch_riscv32;
		break;
	}
}

#define ROW(number, bits, fixed, size, ...) \
	{ number, bits, { .arch = (fixed), .instruction_size = (size), __VA_ARGS__ } }

/* POWER has no .retval: its $retval is negated whenever a condition bit is set. */
static const struct {
	u16 number;
	u8 bits;
	struct machine machine;
} machines[] = {
	ROW(EM_X86_64, 64, &arch_x86_64, 0, .retval = "ax"),
	ROW(EM_AARCH64, 64, NULL, 4, .retval = "x0"),
	ROW(EM_PPC64, 64, NULL, 4),
	ROW(EM_S390, 64, &arch_s390x, 0, .retval = "r2", .has_separate_spaces = true),
	ROW(EM_SPARCV9, 64, &arch_sparc64, 4, .retval = "i0", .has_separate_spaces = true),
	ROW(EM_RISCV, 64, &arch_riscv64, 0, .retval = "a0", .has_separate_spaces = true),
	ROW(EM_386, 32, NULL, 0, .retval = "ax"),
	ROW(EM_ARM, 32, NULL, 4, .retval = "r0", .has_thumb = true),
	ROW(EM_PPC, 32, NULL, 4),
	ROW(EM_SH, 32, &arch_sh, 2, .retval = "r0", .has_separate_spaces = true,
	    .has_addends_in_place = true),
	ROW(EM_SPARC, 32, &arch_sparc, 4, .retval = "i0", .lacks_probes = true),
	ROW(EM_SPARC32PLUS, 32, &arch_sparc, 4, .retval = "i0", .lacks_probes = true),
	ROW(EM_XTENSA, 32, &arch_xtensa, 0, .retval = "a2", .lacks_probes = true,
	    .has_window_entry = true, .has_addends_in_place = true),
	ROW(EM_RISCV, 32, NULL, 0, .retval = "a0", .has_separate_spaces = true),
};

bool machine_of(const GElf_Ehdr *header, bool is_kernel, const char *path, struct machine *machine,
		struct error *error)
{
	u8 bits = header->e_ident[EI_CLASS] == ELFCLASS64 ? 64 : 32;

	*machine = (struct machine) {};
	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		if (machines[i].number != header->e_machine || machines[i].bits != bits)
			continue;
		*machine = machines[i].machine;
		machine->model =
			(struct data_model) { bits / 8, header->e_ident[EI_DATA] == ELFDATA2MSB };
		if (!machine->arch)
			choose_variant(header, is_kernel, machine);
	}
	return machine->arch ||
	       fail(error, "%s is for a machine or ABI that is not known: ELF machine %u, %d bits, "
			   "flags %#x", path, header->e_machine, bits, header->e_flags) ||
	       hint(error, "these are: i386, x86_64, arm (EABI), arm64, powerpc, s390x, sh,\n"
			   "sparc, xtensa and riscv");
}
