// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/sched/signal.h>
#include <linux/seq_file.h>
#include <linux/sizes.h>
#include <linux/uio.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "core/module_loads.h"
#include "core/symbols.h"

#define FIRST_ROOM	SZ_8M
#define MOST_ROOM	SZ_256M
/* Long enough for a script that adds its probes one by one. */
#define KEPT_FOR	(30 * HZ)
/* Each line starts with the address, a space, a letter and a space. */
#define NAME_COLUMN	(2 * sizeof(long) + 3)

static DEFINE_MUTEX(lock);
static char *list;
static u64 listed_at;

static void forget(struct work_struct *work)
{
	mutex_lock(&lock);
	vfree(list);
	list = NULL;
	mutex_unlock(&lock);
}

static DECLARE_DELAYED_WORK(forgetting, forget);

static char *with_more_room(char *text, size_t size, size_t room)
{
	const gfp_t gfp = GFP_KERNEL_ACCOUNT | __GFP_NORETRY | __GFP_NOWARN;
	char *larger = room <= MOST_ROOM ? __vmalloc(room, gfp) : NULL;

	if (larger && text)
		memcpy(larger, text, size);
	vfree(text);
	return larger;
}

/* kernel_read() refuses this file, which has only the older kind of read method. */
static char *read_all(struct file *file)
{
	static struct lock_class_key unshared;
	size_t size = 0, room = 0;
	struct kiocb request;
	char *text = NULL;
	ssize_t got;

	/* Nobody else has this file. Taken for a sysfs file's, its lock would close a cycle. */
	lockdep_set_class(&((struct seq_file *)file->private_data)->lock, &unshared);
	init_sync_kiocb(&request, file);
	do {
		struct iov_iter to;
		struct kvec rest;

		if (room - size < PAGE_SIZE) {
			room = room ? 2 * room : FIRST_ROOM;
			text = with_more_room(text, size, room);
			if (!text)
				return ERR_PTR(-ENOMEM);
		}
		rest = (struct kvec) { text + size, room - size - 1 };
		iov_iter_kvec(&to, READ, &rest, 1, rest.iov_len);
		got = fatal_signal_pending(current) ? -EINTR : seq_read_iter(&request, &to);
		size += max_t(ssize_t, got, 0);
		cond_resched();
	} while (got > 0);
	text[size] = '\0';
	if (got)
		vfree(text);
	return got ? ERR_PTR(got) : text;
}

/* From a mount of its own, since anything may be at /proc/kallsyms. */
static char *read_list(void)
{
	struct file_system_type *proc = get_fs_type("proc");
	struct vfsmount *mount = proc ? kern_mount(proc) : ERR_PTR(-ENODEV);
	struct file *file;
	char *text;

	if (IS_ERR(mount))
		return ERR_CAST(mount);
	file = file_open_root_mnt(mount, "kallsyms", O_RDONLY, 0);
	text = IS_ERR(file) ? ERR_CAST(file) : read_all(file);
	if (!IS_ERR(file))
		fput(file);
	kern_unmount(mount);
	return text;
}

static int refresh(void)
{
	u64 changes = kw_module_changes();
	char *text;

	if (list && listed_at == changes)
		return 0;
	text = read_list();
	vfree(list);
	list = IS_ERR(text) ? NULL : text;
	listed_at = changes;
	return PTR_ERR_OR_ZERO(text);
}

/* After its name, a module's symbol has a tab and "[MODULE]". */
static bool is_of_module(const char *after, const char *module, size_t length)
{
	return after[0] == '\t' && !strncmp(after + 2, module, length) && after[2 + length] == ']';
}

/* Returns the number of symbols of that name with different addresses; above 1 it is rough. */
static unsigned int search(const char *whole, size_t length, unsigned long *address)
{
	const char *colon = memchr(whole, ':', length), *name = colon ? colon + 1 : whole;
	const char *line, *end;
	unsigned int count = 0;

	length -= name - whole;
	for (line = list; (end = strchr(line, '\n')); line = end + 1) {
		const char *after = line + NAME_COLUMN + length;
		char digits[2 * sizeof(long) + 1];
		unsigned long found;

		if (after > end || (after < end && *after != '\t') ||
		    memcmp(line + NAME_COLUMN, name, length) ||
		    (colon && !is_of_module(after, whole, colon - whole)))
			continue;
		strscpy(digits, line, sizeof(digits));
		if (kstrtoul(digits, 16, &found))
			continue;
		count += !count || !found || found != *address;
		*address = found;
	}
	return count;
}

int kw_symbol_address(const char *name, size_t length, unsigned long *address)
{
	unsigned int count = 0;
	int err;

	mutex_lock(&lock);
	err = refresh();
	if (!err)
		count = search(name, length, address);
	/* Whoever comes next may be allowed to see the addresses. */
	if (count && !*address)
		listed_at--;
	mod_delayed_work(system_long_wq, &forgetting, KEPT_FOR);
	mutex_unlock(&lock);

	return err ?: count > 1 ? -EADDRNOTAVAIL : count ? 0 : -ENOENT;
}

/* A function's split-off parts are its own; any other clone may be of a namesake. */
static bool is_namesake(const char *after)
{
	if (*after == '.')
		return !str_has_prefix(after, ".part.") && !str_has_prefix(after, ".cold");
	return *after == '\n' || *after == '\t';
}

bool kw_is_sole_external_function(const char *name)
{
	size_t length = strlen(name);
	bool is_external = false, is_hidden = false;
	unsigned int count = 0;
	const char *line, *end;

	mutex_lock(&lock);
	for (line = refresh() ? "" : list; (end = strchr(line, '\n')); line = end + 1) {
		const char *after = line + NAME_COLUMN + length;

		if (after > end || memcmp(line + NAME_COLUMN, name, length) || !is_namesake(after))
			continue;
		is_external = line[NAME_COLUMN - 2] == 'T' && after == end;
		is_hidden = strspn(line, "0") == 2 * sizeof(long);
		count++;
	}
	/* As in kw_symbol_address(). */
	listed_at -= is_hidden;
	mod_delayed_work(system_long_wq, &forgetting, KEPT_FOR);
	mutex_unlock(&lock);
	return count == 1 && is_external;
}

const char *kw_symbol_error(int err)
{
	if (err == -EADDRNOTAVAIL)
		return "several symbols have that name; give the address";
	return err == -ENOENT ? "there is no such symbol" : "the kernel's symbols cannot be read";
}

bool kw_is_per_cpu_template(unsigned long address)
{
	static const char first[] = "__per_cpu_start", last[] = "__per_cpu_end";
	unsigned long start, end;

	return !kw_symbol_address(first, strlen(first), &start) &&
	       !kw_symbol_address(last, strlen(last), &end) && address >= start && address < end;
}

void kw_symbols_exit(void)
{
	cancel_delayed_work_sync(&forgetting);
	forget(NULL);
}
