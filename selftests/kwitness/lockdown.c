// SPDX-License-Identifier: GPL-2.0
/* Lockdown lasts until the next boot, so these run last, and only on a disposable machine. */
#include <sys/mount.h>

#include "lib/files.h"
#include "lib/test.h"

#define LOCKDOWN "/sys/kernel/security/lockdown"

/* One test, because the steps cannot be undone and each needs the one before. */
TEST(unsigned_modules_and_probes_are_refused)
{
	struct kwitness_probe probe = probe_on("kwf_count");
	struct kwitness_start start = {};
	int status, probes, trace, api;
	struct session session;
	char byte;

	NEEDS_DISPOSABLE();
	SKIP_UNLESS(exists(LOCKDOWN), "the kernel has no lockdown");

	ASSERT_EQ(0, load_module("kwattach"));
	probes = open(OURS "probes", O_WRONLY | O_APPEND);
	trace = open(OURS "trace", O_RDONLY);
	api = open("/sys/module/kwattach/parameters/tracer", O_WRONLY);

	write_text(LOCKDOWN, "integrity");
	EXPECT_JSON(only_call(TRACE("kwf_count n=$arg1:u64", WORKLOAD("count", "1")), "kwf_count"),
		    "{'values':{'n':0}}");

	/* It could not be loaded again, so it stays, hidden from the tool and from modprobe. */
	if (!fork()) {
		hide_folder("/sys/module/kwitness");
		hide_folder("/dev");
		write_text("none", "");
		if (mount("none", "/proc/modules", "none", MS_BIND, NULL))
			give_up("cannot hide /proc/modules: %m");
		install_modules("kwitness.ko:\n");
		_exit(!ended_with(TOOL("trace", "vfs_read"), 1,
				  WORDS("unsigned", "lockdown", "sign-file")));
	}
	wait(&status);
	EXPECT_EQ(0, status);

	session = open_session();
	write_text(LOCKDOWN, "confidentiality");
	EXPECT_REFUSAL(session.device, ADD, &probe, EPERM, LOCKDOWN, 0);
	EXPECT_REFUSAL(session.device, START, &start, EPERM, LOCKDOWN, 0);
	EXPECT_ERRNO(EPERM, open(KWITNESS_DEVICE, O_RDWR));
	EXPECT_ERRNO(EPERM, dprintf(probes, "p kwf_count\n"));
	EXPECT_ERRNO(EPERM, read(trace, &byte, 1));
	EXPECT_ERRNO(EPERM, open(OURS "stats", O_RDONLY));
	EXPECT_ERRNO(EPERM, dprintf(api, "call"));
	EXPECT_ERRNO(EPERM, dprintf(api, "tracepoint"));
	EXPECT_END(TOOL("trace", "vfs_read"), 1, "lockdown (confidentiality)", "boot with");
	EXPECT_CONTAINS(TOOL("check")->out, "FAILED   lockdown");
	/* The symbols are still found. */
	EXPECT_CONTAINS(TOOL("list", "vfs_read")->out, "vfs_read");
}

TEST_HARNESS_MAIN
