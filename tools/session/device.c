// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/file.h"
#include "base/pool.h"
#include "kernel/modules.h"
#include "kernel/settings.h"
#include "session/device.h"

#define MODULE "kwitness"
/* The latest of the features that do not depend on the kernel. A module with it has them all. */
#define NEEDED_FEATURE KWITNESS_FEATURE_DECODING

bool device_request(int device, unsigned long command, struct kwitness_request *request,
		    size_t size)
{
	request->size = (u32)size;
	return !ioctl(device, command, request);
}

/* Returns the first line that modprobe printed. */
static const char *run_modprobe(void)
{
	char *arguments[] = { "modprobe", MODULE, NULL }, *environment[] = { "LC_ALL=C", NULL };
	posix_spawn_file_actions_t actions;
	char output[512] = "";
	size_t length = 0;
	int channel[2], err;
	ssize_t got;
	pid_t pid;

	if (pipe2(channel, O_CLOEXEC))
		return strerror(errno);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, channel[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, channel[1], STDERR_FILENO);
	err = posix_spawn(&pid, "/sbin/modprobe", &actions, NULL, arguments, environment);
	if (err)
		err = posix_spawnp(&pid, "modprobe", &actions, NULL, arguments, environment);
	posix_spawn_file_actions_destroy(&actions);
	close(channel[1]);
	while ((got = read(channel[0], output + length, sizeof(output) - 1 - length)) > 0)
		length += (size_t)got;
	close(channel[0]);
	if (err)
		return pool_printf("cannot run modprobe: %s", strerror(err));
	waitpid(pid, NULL, 0);
	return pool_strndup(output, strcspn(output, "\n"));
}

static bool hint_signature(struct error *error)
{
	return hint(error,
		    "sign kwitness.ko with the kernel's scripts/sign-file, using a key that is\n"
		    "enrolled (mokutil --import), or boot without Secure Boot and sig_enforce");
}

static bool load_module(struct error *error)
{
	const char *rule = settings_signature_rule(), *path = module_installed_path(MODULE),
		   *output;

	if (file_contains("/proc/sys/kernel/modules_disabled", "1"))
		return fail(error,
			    "the kwitness module is not loaded, and loading modules is disabled") ||
		       hint(error, "reboot, and load it before kernel.modules_disabled is set");
	output = run_modprobe();
	if (module_is_loaded(MODULE))
		return true;
	if (!path) {
		error_set(error, NULL,
			  "the kwitness module is not loaded, and not installed for %s",
			  kernel_release());
		error_add_hint(error,
			       "run 'make && sudo make install', or 'sudo insmod kwitness.ko'");
		if (rule)
			error_add_hint(error, "this kernel refuses an unsigned module: %s", rule);
		return rule && hint_signature(error);
	}
	/* Without securityfs the signature rule cannot be read, so go by modprobe's message. */
	if (!rule && (strstr(output, "Key was rejected") || strstr(output, "key not available")))
		rule = "it enforces signatures";
	if (!rule && strstr(output, "not permitted"))
		return fail(error, "the kernel does not permit loading %s", path) ||
		       hint(error, "lockdown refuses an unsigned module; a container, any") ||
		       hint_signature(error);
	if (rule && (strcasestr(output, "key") || strstr(output, "not permitted")))
		return fail(error,
			    "%s is unsigned, or its key is not trusted, and the kernel refuses it: "
			    "%s",
			    path, rule) ||
		       hint_signature(error);
	return fail(error, "cannot load %s: %s", path, output) ||
	       hint(error, "dmesg has the details; if it was built for another kernel, rebuild it");
}

static bool explain_open(int err, struct error *error)
{
	char *numbers;

	if (err == EACCES)
		return fail(error, "tracing needs CAP_SYS_ADMIN on the host, and access to "
			    KWITNESS_DEVICE) ||
		       hint(error, "run it as the real root, outside any user namespace");
	if (err == EPERM)
		return fail(error, "kernel lockdown, or a container's rules, forbid opening "
			    KWITNESS_DEVICE) ||
		       hint(error, "see dmesg; boot with lockdown=integrity or without lockdown");
	error_set(error, NULL, "the module is loaded, but " KWITNESS_DEVICE " cannot be opened: %s",
		  strerror(err));
	numbers = read_file("/sys/class/misc/" MODULE "/dev", NULL);
	if (numbers && strchr(numbers, ':') && err != EMFILE && err != ENOMEM)
		error_add_hint(error,
			       "mount devtmpfs, or run: mknod -m 600 " KWITNESS_DEVICE " c %lu %lu",
			       strtoul(numbers, NULL, 10),
			       strtoul(strchr(numbers, ':') + 1, NULL, 10));
	free(numbers);
	return false;
}

static bool check_version(int device, struct kwitness_info *info, struct error *error)
{
	*info = (struct kwitness_info) {};
	if (!device_request(device, KWITNESS_IOC_INFO, &info->request, sizeof(*info)))
		error_set(error, NULL, "the module and the tool are different versions: "
			  "the module does not answer this tool (" KW_RELEASE ")");
	else if (info->abi_version != KWITNESS_ABI_VERSION ||
		 !(info->features & NEEDED_FEATURE))
		error_set(error, NULL,
			  "the module and the tool are different versions: the module is "
			  "%.*s (ABI %u), the tool " KW_RELEASE " (ABI %d)",
			  (int)sizeof(info->release), info->release, info->abi_version,
			  KWITNESS_ABI_VERSION);
	else if (!arch_running() || info->machine != arch_running()->machine)
		return fail(error, "the kernel's architecture is not the one that uname shows") ||
		       hint(error, "run the tool without setarch or an emulator");
	else
		return true;
	return hint(error,
		    "install both from one build, then unload the old module: rmmod " MODULE);
}

int device_open(struct kwitness_info *info, struct error *error)
{
	int device;

	if (!settings_check_privilege(error) || !settings_check_lockdown(error))
		return -1;
	device = open(KWITNESS_DEVICE, O_RDWR | O_CLOEXEC);
	if (device < 0 && !module_is_loaded(MODULE)) {
		if (!load_module(error))
			return -1;
		device = open(KWITNESS_DEVICE, O_RDWR | O_CLOEXEC);
	}
	if (device < 0) {
		explain_open(errno, error);
		return -1;
	}
	if (check_version(device, info, error))
		return device;
	close(device);
	return -1;
}
