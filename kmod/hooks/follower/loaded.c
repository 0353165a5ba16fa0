// SPDX-License-Identifier: GPL-2.0
#include <linux/elf.h>
#include <linux/kobject.h>
#include <linux/mm.h>
#include <linux/uaccess.h>

#include "hooks/follower/loaded.h"
#include "uapi/kwitness.h"

#define NOTE_OF_BUILD_ID 3

struct module *kw_loaded_module(const char *name)
{
	struct kset *all = THIS_MODULE->mkobj.kobj.kset;
	struct kobject *found = all ? kset_find_obj(all, name) : NULL;
	struct module *module;

	if (!found)
		return NULL;
	/* NULL for one that is built in. */
	module = container_of(found, struct module_kobject, kobj)->mod;
	if (module && READ_ONCE(module->state) == MODULE_STATE_GOING)
		module = NULL;
	kobject_put(found);
	return module;
}

static const void *constants_of(const struct module *module, size_t *size)
{
#ifdef for_each_mod_mem_type
	*size = module->mem[MOD_RODATA].size;
	return module->mem[MOD_RODATA].base;
#else
	*size = module->core_layout.ro_size - module->core_layout.text_size;
	return module->core_layout.base + module->core_layout.text_size;
#endif
}

/* Few kernels keep the id, and where its note lies is private. It is among the constants. */
bool kw_loaded_has_build_id(const struct module *module, const u8 *id, u32 size)
{
	struct {
		struct elf_note header;
		char owner[4];
		u8 id[KWITNESS_MAX_BUILD_ID];
	} found, wanted = { { sizeof(wanted.owner), size, NOTE_OF_BUILD_ID }, "GNU" };
	size_t length = sizeof(wanted) - sizeof(wanted.id) + size, left;
	const void *at = constants_of(module, &left);

	memcpy(wanted.id, id, size);
	for (; left >= length; at += sizeof(u32), left -= sizeof(u32)) {
		/* A plain read would stray into KASAN's red zones. */
		if (!copy_from_kernel_nofault(&found, at, length) &&
		    !memcmp(&found, &wanted, length))
			return true;
		if (!offset_in_page(at))
			cond_resched();
	}
	return false;
}

unsigned long kw_loaded_symbol(const struct module *module, const char *name, bool has_init)
{
	const struct mod_kallsyms *table =
		has_init ? rcu_dereference_protected(module->kallsyms, true) :
			   &module->core_kallsyms;
	unsigned int i, nr_lasting = 0, nr_init = 0;
	unsigned long lasting = 0, init = 0;

	for (i = 1; i < table->num_symtab; i++) {
		const Elf_Sym *symbol = &table->symtab[i];

		if (symbol->st_shndx == SHN_UNDEF ||
		    strcmp(table->strtab + symbol->st_name, name))
			continue;
		if (within_module_core(symbol->st_value, module)) {
			lasting = symbol->st_value;
			nr_lasting++;
		} else if (has_init && within_module_init(symbol->st_value, module)) {
			init = symbol->st_value;
			nr_init++;
		}
	}
	if (nr_lasting)
		return nr_lasting == 1 ? lasting : 0;
	return nr_init == 1 ? init : 0;
}

bool kw_loaded_has_blacklist(const struct module *module)
{
	return module->num_kprobe_blacklist || module->kprobes_text_size ||
	       module->noinstr_text_size;
}

bool kw_loaded_is_exit(const struct module *module, unsigned long function)
{
#ifdef CONFIG_MODULE_UNLOAD
	return module != THIS_MODULE && function == (unsigned long)module->exit;
#else
	return false;
#endif
}
