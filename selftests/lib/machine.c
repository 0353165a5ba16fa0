// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "fixture/request.h"
#include "kselftest.h"
#include "lib/machine.h"
#include "lib/tool.h"

#define KALLSYMS "/proc/kallsyms"

void give_up(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	fputs("# ", stderr);
	vfprintf(stderr, format, arguments);
	fputc('\n', stderr);
	va_end(arguments);
	_exit(KSFT_FAIL);
}

char *text(const char *format, ...)
{
	va_list arguments;
	char *result;

	va_start(arguments, format);
	if (vasprintf(&result, format, arguments) < 0)
		give_up("out of memory");
	va_end(arguments);
	return result;
}

const char *test_folder(void)
{
	static const char *folder;

	if (!folder)
		folder = dirname(realpath("/proc/self/exe", NULL));
	return folder;
}

const char *test_file(const char *name)
{
	return text("%s/%s", test_folder(), name);
}

bool exists(const char *path)
{
	return !access(path, F_OK);
}

char *slurp(const char *path)
{
	FILE *file = fopen(path, "re");
	char *contents = NULL;
	size_t capacity = 0;

	if (!file)
		give_up("cannot read %s: %m", path);
	if (getdelim(&contents, &capacity, '\0', file) < 0)
		contents = text("%s", "");
	fclose(file);
	return contents;
}

void write_text(const char *path, const char *contents)
{
	FILE *file = fopen(path, "we");

	if (!file || fputs(contents, file) < 0 || fclose(file))
		give_up("cannot write to %s: %m", path);
}

uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

int load_module(const char *name)
{
	int file = open(test_file(text("%s.ko", name)), O_RDONLY | O_CLOEXEC);
	int err = file < 0 || syscall(SYS_finit_module, file, "", 0) ? errno : 0;

	if (file >= 0)
		close(file);
	return err;
}

int unload_module(const char *name)
{
	return syscall(SYS_delete_module, name, O_NONBLOCK) ? errno : 0;
}

void await_unloading(const char *name)
{
	int err;

	while ((err = unload_module(name)) == EWOULDBLOCK)
		usleep(10000);
	if (err)
		give_up("cannot unload %s: %s", name, strerror(err));
}

static char scratch[] = "/tmp/kwitness-test-XXXXXX";
static bool found_kwitness;
static pid_t owner;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	return remove(path);
}

static void restore_machine(void)
{
	if (getpid() != owner)
		return;
	nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
	/* The next program can then use the same copy of the symbols. */
	if (is_disposable())
		return;
	unload_module("kwfixture");
	if (!found_kwitness)
		unload_module("kwitness");
}

static void own_mounts(void)
{
	if (unshare(CLONE_NEWNS) || mount("none", "/", "none", MS_REC | MS_PRIVATE, NULL))
		give_up("cannot make a mount namespace: %m");
}

/* An emulated kernel takes seconds to list its symbols, and the tool runs a hundred times. */
static void freeze_symbols(void)
{
	const char *copy = is_disposable() ? "/tmp/kwitness-symbols" : "kallsyms";
	const char *stamp = text("%s.modules", copy);
	/* A module that is loaded again may have its code in the same place, and its data not. */
	const char *modules = text("%s%s", slurp("/proc/modules"),
				   slurp("/sys/kernel/uevent_seqnum"));

	if (!exists(stamp) || strcmp(slurp(stamp), modules) != 0) {
		write_text(copy, slurp(KALLSYMS));
		write_text(stamp, modules);
	}
	replace_file(KALLSYMS, copy);
}

void use_live_symbols(void)
{
	own_mounts();
	if (umount(KALLSYMS))
		give_up("cannot unmount " KALLSYMS ": %m");
}

void prepare_machine(void)
{
	int err;

	if (geteuid())
		ksft_exit_skip("the tests load modules, which needs root\n");
	if (!mkdtemp(scratch) || chdir(scratch))
		give_up("cannot make a folder in /tmp: %m");
	found_kwitness = exists("/sys/module/kwitness");
	owner = getpid();
	atexit(restore_machine);
	err = found_kwitness ? 0 : load_module("kwitness");
	if (!err && !exists("/sys/module/kwfixture"))
		err = load_module("kwfixture");
	if (err)
		give_up("cannot load the modules in %s: %s", test_folder(), strerror(err));
	freeze_symbols();
}

bool is_disposable(void)
{
	return getenv("KWITNESS_DISPOSABLE");
}

bool prefers_kprobes(void)
{
	return !strcmp(getenv("KWITNESS_HOOK") ?: "", "kprobe");
}

long run_scenario(const char *scenario, uint64_t number, uint64_t pointer)
{
	struct fixture_request request = { .number = number, .pointer = pointer };
	int device = open(FIXTURE_DEVICE, O_RDWR | O_CLOEXEC);
	long result;

	if (device < 0)
		give_up("cannot open " FIXTURE_DEVICE ": %m");
	snprintf(request.scenario, sizeof(request.scenario), "%s", scenario);
	result = ioctl(device, FIXTURE_RUN, &request);
	if (result < 0)
		result = -errno;
	close(device);
	return result;
}

void await_sleepers(long count)
{
	while (run_scenario("sleepers", 0, 0) != count)
		usleep(10000);
}

uint64_t symbol_address(const char *name, bool is_prefix)
{
	static const char *symbols;
	const char *needle = text(" %s", name);

	if (!symbols)
		symbols = slurp(KALLSYMS);
	/* A line is 16 digits, a space, a letter, a space and the name. */
	for (const char *at = strstr(symbols, needle); at; at = strstr(at + 1, needle))
		if (is_prefix || strchr("\t\n", at[strlen(needle)]))
			return strtoull(at - 18, NULL, 16);
	return 0;
}

void hide_folder(const char *path)
{
	own_mounts();
	if (mount("none", path, "tmpfs", 0, NULL))
		give_up("cannot hide %s: %m", path);
}

void replace_file(const char *path, const char *substitute)
{
	own_mounts();
	if (mount(substitute, path, "none", MS_BIND, NULL))
		give_up("cannot mount over %s: %m", path);
}

void move_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		give_up("cannot move to CPU %d: %m", cpu);
}

void enter_own_network(void)
{
	if (unshare(CLONE_NEWNET))
		give_up("cannot make a network namespace: %m");
	shell("ip link set lo up");
}

void install_modules(const char *index)
{
	struct utsname system;
	const char *folder;

	uname(&system);
	folder = text("/lib/modules/%s", system.release);
	hide_folder(folder);
	write_text(text("%s/modules.dep", folder), index);
	write_text(text("%s/modules.symbols", folder), "alias symbol:exported_by_it kw_absent\n");
	if (symlink(test_file("kwitness.ko"), text("%s/kwitness.ko", folder)))
		give_up("cannot install the module: %m");
}
