// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "kernel/settings.h"

#define LOCKDOWN "/sys/kernel/security/lockdown"

bool settings_check_privilege(struct error *error)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	if (syscall(SYS_capget, &header, sets) ||
	    sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN))
		return true;
	if (geteuid())
		return fail(error, "tracing needs root (CAP_SYS_ADMIN)") ||
		       hint(error, "run it with sudo");
	return fail(error, "tracing needs CAP_SYS_ADMIN, and this root user lacks it") ||
	       hint(error, "run it outside the container or service that drops the capability");
}

bool settings_check_lockdown(struct error *error)
{
	return !file_contains(LOCKDOWN, "[confidentiality]") ||
	       fail(error, "the kernel is in lockdown (confidentiality), which forbids probes") ||
	       hint(error,
		    "boot with lockdown=integrity or without lockdown; it cannot be lowered live");
}

bool settings_check_switches(struct error *error)
{
	if (file_contains("/sys/kernel/debug/kprobes/enabled", "0"))
		return fail(error, "kprobes are switched off, so no call would be seen") ||
		       hint(error, "echo 1 > /sys/kernel/debug/kprobes/enabled");
	if (file_contains("/proc/sys/kernel/ftrace_enabled", "0"))
		return fail(error, "ftrace is switched off, so calls could go unseen") ||
		       hint(error, "sysctl kernel.ftrace_enabled=1");
	return true;
}

const char *settings_signature_rule(void)
{
	if (file_contains("/sys/module/module/parameters/sig_enforce", "Y"))
		return "module.sig_enforce is set";
	if (file_contains(LOCKDOWN, "[integrity]") || file_contains(LOCKDOWN, "[confidentiality]"))
		return "it is in lockdown, as under Secure Boot";
	return NULL;
}

bool settings_built_by_clang(void)
{
	return file_contains("/proc/version", "clang version");
}

u64 settings_available_memory(void)
{
	static const char key[] = "MemAvailable:";
	char *file = read_file("/proc/meminfo", NULL);
	const char *at = file ? strstr(file, key) : NULL;
	u64 bytes = at ? 1024 * strtoull(at + strlen(key), NULL, 10) : UINT64_MAX;

	free(file);
	return bytes;
}
