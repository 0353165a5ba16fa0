// SPDX-License-Identifier: GPL-2.0
/*
 * BTF names a function, and does not say which of that name is meant. So this believes it only
 * where the tool has no doubt either: for a built-in, external function with no namesake and one
 * entry. Any failure counts as a doubt.
 */
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/kallsyms.h>
#include <linux/mount.h>
#include <linux/slab.h>
#include <uapi/linux/btf.h>

#include "arch/arch.h"
#include "core/symbols.h"
#include "frontends/debugfs/prototype.h"
#include "uapi/btf_tails.h"

#define GFP_OPTIONAL (GFP_KERNEL_ACCOUNT | __GFP_NORETRY | __GFP_NOWARN)
#define MAX_QUALIFIERS 32

struct types {
	const struct btf_type **by_id;	/* but for 0, which is void */
	u32 count;
	const char *names;
	u32 names_size;
};

static void *read_whole(struct file *file, size_t *size)
{
	loff_t position = 0;
	void *bytes;

	*size = i_size_read(file_inode(file));
	bytes = *size > sizeof(struct btf_header) ? kvmalloc(*size, GFP_OPTIONAL) : NULL;
	while (bytes && position < *size) {
		if (kernel_read(file, bytes + position, *size - position, &position) <= 0) {
			kvfree(bytes);
			return NULL;
		}
		cond_resched();
	}
	return bytes;
}

/* Older kernels export no way to it. The mount is our own, as anything may be at /sys. */
static struct btf_header *read_btf(size_t *size)
{
	struct file_system_type *sysfs = get_fs_type("sysfs");
	struct vfsmount *mount = sysfs ? kern_mount(sysfs) : ERR_PTR(-ENODEV);
	struct btf_header *btf = NULL;
	struct file *file;

	if (IS_ERR(mount))
		return NULL;
	file = file_open_root_mnt(mount, "kernel/btf/vmlinux", O_RDONLY, 0);
	if (!IS_ERR(file)) {
		btf = read_whole(file, size);
		fput(file);
	}
	kern_unmount(mount);
	return btf;
}

/* The caller frees @types->by_id, whatever the result. */
static bool index_types(const struct btf_header *btf, size_t size, struct types *types)
{
	const void *at = (void *)btf + btf->hdr_len + btf->type_off, *end = at + btf->type_len;

	types->names = (void *)btf + btf->hdr_len + btf->str_off;
	types->names_size = btf->str_len;
	if (btf->magic != BTF_MAGIC || btf->version != BTF_VERSION || end > (void *)btf + size ||
	    (u64)btf->hdr_len + btf->str_off + btf->str_len > size || !btf->str_len ||
	    types->names[btf->str_len - 1])
		return false;
	types->by_id = kvmalloc_array(1 + btf->type_len / sizeof(struct btf_type),
				      sizeof(*types->by_id), GFP_OPTIONAL);
	if (!types->by_id)
		return false;
	for (types->count = 1; at + sizeof(struct btf_type) <= end; types->count++) {
		const struct btf_type *type = at;
		u32 kind = BTF_INFO_KIND(type->info);

		if (kind >= ARRAY_SIZE(kwitness_btf_tails))
			return false;
		types->by_id[types->count] = type;
		at += sizeof(*type) + kwitness_btf_tails[kind].once +
		      kwitness_btf_tails[kind].each * BTF_INFO_VLEN(type->info);
	}
	return at == end;
}

/* Of the kind BTF_KIND_UNKN for void, or if there is no such type. */
static const struct btf_type *type_of(const struct types *types, u32 id)
{
	static const struct btf_type none;

	return id && id < types->count ? types->by_id[id] : &none;
}

/* Where a struct goes depends on its alignment, which BTF does not record. */
static bool is_one_register(const struct types *types, u32 id)
{
	int depth;

	for (depth = 0; depth < MAX_QUALIFIERS; depth++) {
		const struct btf_type *type = type_of(types, id);

		switch (BTF_INFO_KIND(type->info)) {
		case BTF_KIND_PTR:
			return true;
		case BTF_KIND_INT:
		case BTF_KIND_ENUM:
		case BTF_KIND_ENUM64:
			return type->size <= sizeof(long);
		case BTF_KIND_TYPEDEF:
		case BTF_KIND_CONST:
		case BTF_KIND_VOLATILE:
		case BTF_KIND_RESTRICT:
		case BTF_KIND_TYPE_TAG:
			id = type->type;
			break;
		default:
			return false;
		}
	}
	return false;
}

/* A variadic function's last parameter is void. */
static bool fits_registers(const struct types *types, const struct btf_type *prototype)
{
	const struct btf_param *parameters = (const void *)(prototype + 1);
	u32 count = BTF_INFO_VLEN(prototype->info);

	if (BTF_INFO_KIND(prototype->info) != BTF_KIND_FUNC_PROTO ||
	    count > KW_ARCH_ARGUMENT_REGISTERS)
		return false;
	while (count--)
		if (!is_one_register(types, parameters[count].type))
			return false;
	return !prototype->type || is_one_register(types, prototype->type);
}

/* Void unless exactly one function has that name. */
static const struct btf_type *sole_prototype(const struct types *types, const char *name)
{
	u32 id, prototype = 0, nr_found = 0;

	for (id = 1; id < types->count; id++) {
		const struct btf_type *type = types->by_id[id];

		if (BTF_INFO_KIND(type->info) != BTF_KIND_FUNC ||
		    type->name_off >= types->names_size ||
		    strcmp(types->names + type->name_off, name))
			continue;
		prototype = type->type;
		nr_found++;
	}
	return type_of(types, nr_found == 1 ? prototype : 0);
}

static bool is_safe_by_btf(const char *name)
{
	struct types types = {};
	size_t size;
	struct btf_header *btf = read_btf(&size);
	bool is_safe = btf && index_types(btf, size, &types) &&
		       fits_registers(&types, sole_prototype(&types, name));

	kvfree(types.by_id);
	kvfree(btf);
	return is_safe;
}

bool kw_takes_only_registers(const struct kw_place *place)
{
	bool is_certain;
	char *name;

	name = IS_ENABLED(CONFIG_DEBUG_INFO_BTF) ? kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL) : NULL;
	if (!name)
		return false;
	/* Either way a module's function has its module's name too, and so is not found. */
	if (place->address)
		sprint_symbol_no_offset(name, place->address);
	else
		strscpy(name, place->symbol, KSYM_SYMBOL_LEN);
	is_certain = kw_is_sole_external_function(name) && is_safe_by_btf(name);
	kfree(name);
	return is_certain;
}
