// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/rculist.h>
#include <linux/string.h>
#include <linux/uaccess.h>
#include <asm/insn.h>

#include "arch/text_end.h"
#include "arch/wrapper.h"

/* The list's head is its only member that lies in the kernel's own image. */
static struct list_head *all_modules(void)
{
	struct list_head *member = &THIS_MODULE->list;

	while ((unsigned long)member >= MODULES_VADDR)
		member = rcu_dereference(list_next_rcu(member));
	return member;
}

static unsigned long size_in(const struct module *module, unsigned long start)
{
	const struct mod_kallsyms *table = rcu_dereference(module->kallsyms);
	unsigned int i;

	for (i = 0; i < table->num_symtab; i++)
		if (table->symtab[i].st_value == start &&
		    ELF_ST_TYPE(table->symtab[i].st_info) == STT_FUNC)
			return table->symtab[i].st_size;
	return 0;
}

/* The size that the compiler gave a module's function, or 0. */
static unsigned long own_size(unsigned long start)
{
	struct list_head *modules;
	struct module *module;
	unsigned long size = 0;

	rcu_read_lock();
	modules = all_modules();
	list_for_each_entry_rcu(module, modules, list)
		if (READ_ONCE(module->state) != MODULE_STATE_UNFORMED &&
		    within_module(start, module))
			size = size_in(module, start);
	rcu_read_unlock();
	return size;
}

/* Two zeros are one instruction. */
static bool ends_in_whole_instructions(unsigned long start, unsigned long size)
{
	unsigned long at = own_size(start);
	u16 pair;

	if (!at || at > size || (size - at) % sizeof(pair))
		return false;
	for (; at < size; at += sizeof(pair))
		if (copy_from_kernel_nofault(&pair, (void *)start + at, sizeof(pair)) || pair)
			return false;
	return true;
}

bool kw_text_end_is_unsafe(unsigned long start, unsigned long size, bool at_entry)
{
	u8 byte;

	if (!copy_from_kernel_nofault(&byte, (void *)(start + size + MAX_INSN_SIZE), sizeof(byte)))
		return false;
	if (ends_in_whole_instructions(start, size))
		return false;
	return !at_entry || !IS_ENABLED(CONFIG_KPROBES_ON_FTRACE) ||
	       !kw_arch_ftrace_site(start, size);
}

static unsigned long find_in(const struct module *module, const char *name)
{
	const struct mod_kallsyms *table = rcu_dereference(module->kallsyms);
	unsigned int i;

	for (i = 0; i < table->num_symtab; i++)
		if (table->symtab[i].st_shndx != SHN_UNDEF &&
		    !strcmp(table->strtab + table->symtab[i].st_name, name))
			return table->symtab[i].st_value;
	return 0;
}

static bool is_named(const struct module *module, const char *name, size_t length)
{
	return strlen(module->name) == length && !memcmp(module->name, name, length);
}

unsigned long kw_peek_module_symbol(const char *name)
{
	const char *colon = strchr(name, ':');
	unsigned long address = 0;
	struct list_head *modules;
	struct module *module;

	rcu_read_lock();
	modules = all_modules();
	list_for_each_entry_rcu(module, modules, list) {
		if (READ_ONCE(module->state) == MODULE_STATE_UNFORMED ||
		    (colon && !is_named(module, name, colon - name)))
			continue;
		address = find_in(module, colon ? colon + 1 : name);
		if (address)
			break;
	}
	rcu_read_unlock();
	return address;
}
