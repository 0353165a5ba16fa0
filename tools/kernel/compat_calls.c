// SPDX-License-Identifier: GPL-2.0
#include "kernel/compat_calls.h"

#include <string.h>

#include "base/pool.h"

#define IN_ORDER "0 1 2 3 4 5"

/* Those whose names or arguments differ from the 64-bit call's in more than their width. */
static const struct difference {
	const char *entry, *name, *registers;
} differences[] = {
	{ "ia32_pread64", "pread64", "0 1 2 34" },
	{ "ia32_pwrite64", "pwrite64", "0 1 2 34" },
	{ "ia32_truncate64", "truncate", "0 12" },
	{ "ia32_ftruncate64", "ftruncate", "0 12" },
	{ "ia32_readahead", "readahead", "0 12 3" },
	{ "ia32_fadvise64", "fadvise64", "0 12 3 4" },
	{ "ia32_fadvise64_64", "fadvise64", "0 12 34 5" },
	{ "ia32_sync_file_range", "sync_file_range", "0 12 34 5" },
	{ "ia32_fallocate", "fallocate", "0 1 23 45" },
	{ "ia32_clone", "clone", "0 1 2 4 3" },
	{ "ia32_mmap", "mmap", "" },
	{ "ia32_stat64", "stat", IN_ORDER },
	{ "ia32_lstat64", "lstat", IN_ORDER },
	{ "ia32_fstat64", "fstat", IN_ORDER },
	{ "ia32_fstatat64", "newfstatat", IN_ORDER },
	{ "mmap_pgoff", "mmap", "0 1 2 3 4 5p" },
	{ "aarch32_pread64", "pread64", "0 1 2 45" },
	{ "aarch32_pwrite64", "pwrite64", "0 1 2 45" },
	{ "aarch32_truncate64", "truncate", "0 23" },
	{ "aarch32_ftruncate64", "ftruncate", "0 23" },
	{ "aarch32_readahead", "readahead", "0 23 4" },
	{ "aarch32_fadvise64_64", "fadvise64", "0 23 45 1" },
	{ "aarch32_sync_file_range2", "sync_file_range", "0 23 45 1" },
	{ "aarch32_fallocate", "fallocate", "0 1 23 45" },
	{ "aarch32_mmap2", "mmap", "0 1 2 3 4 5p" },
	{ "aarch32_statfs64", "statfs", "0 2" },
	{ "aarch32_fstatfs64", "fstatfs", "0 2" },
	{ "statfs64", "statfs", "0 2" },
	{ "fstatfs64", "fstatfs", "0 2" },
	{ "stat64", "stat", IN_ORDER },
	{ "lstat64", "lstat", IN_ORDER },
	{ "fstat64", "fstat", IN_ORDER },
	{ "fstatat64", "newfstatat", IN_ORDER },
	{ "fcntl64", "fcntl", IN_ORDER },
	{ "fanotify_mark", "fanotify_mark", "0 1 23 4 5" },
	{ "lookup_dcookie", "lookup_dcookie", "01 2 3" },
	{ "old_select", "select", "" },
	{ "old_getrlimit", "getrlimit", IN_ORDER },
	{ "old_semctl", "semctl", IN_ORDER },
	{ "old_msgctl", "msgctl", IN_ORDER },
	{ "old_shmctl", "shmctl", IN_ORDER },
	{ "olduname", "uname", IN_ORDER },
};

/* The calls that 64-bit programs lack. Other entries that stand for none are in no table. */
static const char *const alone[] = {
	"socketcall", "ipc", "llseek", "waitpid", "nice", "signal", "sigaction", "sigsuspend",
	"sigpending", "sigprocmask", "sigreturn", "sgetmask", "ssetmask", "stime", "oldumount",
	"old_readdir", "uselib", "send", "recv", "set_thread_area", "get_thread_area",
};

static const char *without_width(const char *entry)
{
	static const char *const suffixes[] = { "_time32", "_time64", "32", "16" };
	size_t length = strlen(entry);

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (length > strlen(suffixes[i]) &&
		    !strcmp(entry + length - strlen(suffixes[i]), suffixes[i]))
			return pool_strndup(entry, length - strlen(suffixes[i]));
	return entry;
}

static struct compat_call call_of(const struct symbol *symbol, const char *entry)
{
	struct compat_call call = {
		.symbol = symbol,
		.name = without_width(entry),
		.registers = IN_ORDER,
		.has_short_ids = strstr(entry, "16"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(differences); i++) {
		if (!strcmp(entry, differences[i].entry)) {
			call.name = differences[i].name;
			call.registers = differences[i].registers;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(alone); i++)
		call.is_alone |= !strcmp(call.name, alone[i]);
	return call;
}

/* A weak symbol is the stub of a call that the kernel was built without. */
static const char *entry_name(const struct symbol *symbol, const char *prefix)
{
	if (symbol->module || symbol->kind != 'T' || !symbol_starts_with(symbol, prefix) ||
	    strchr(symbol->name, '.'))
		return NULL;
	return symbol->name + strlen(prefix);
}

/* Whether a compat entry takes this one's place in the table. Two have both, in some versions. */
static bool is_replaced(const struct compat_calls *own, size_t count, const char *prefix,
			const char *entry)
{
	if (!strcmp(entry, "sendfile64") || !strcmp(entry, "epoll_pwait"))
		return false;
	for (size_t i = 0; i < count; i++)
		if (!strcmp(own->items[i].symbol->name + strlen(prefix), entry))
			return true;
	return false;
}

struct compat_calls find_compat_calls(struct kernel *kernel)
{
	const struct syscall_abi *abi = &kernel->arch->syscalls;
	const struct symbols *symbols;
	struct compat_calls calls = {};
	size_t nr_own;

	if (!abi->compat_prefix)
		return calls;
	symbols = kernel_symbols_starting(kernel, abi->compat_prefix);
	for_each_symbol(symbol, symbols) {
		const char *entry = entry_name(symbol, abi->compat_prefix);

		if (entry)
			*pool_append(calls.items, calls.count) = call_of(symbol, entry);
	}
	nr_own = calls.count;
	if (!nr_own)
		return calls;
	symbols = kernel_symbols_starting(kernel, abi->narrow_prefix);
	for_each_symbol(symbol, symbols) {
		const char *entry = entry_name(symbol, abi->narrow_prefix);

		if (entry && !is_replaced(&calls, nr_own, abi->compat_prefix, entry))
			*pool_append(calls.items, calls.count) = call_of(symbol, entry);
	}
	return calls;
}
