// SPDX-License-Identifier: GPL-2.0
/* Lockdown lasts until the next boot, so these run last, and only on a disposable machine. */
#include <sys/mount.h>

#include "lib/test.h"

#define LOCKDOWN "/sys/kernel/security/lockdown"

/* One test, because the steps cannot be undone and each needs the one before. */
TEST(unsigned_modules_and_probes_are_refused)
{
	struct kwitness_probe probe = probe_on("kwf_count");
	struct session session;
	int status;

	NEEDS_DISPOSABLE();
	SKIP_UNLESS(exists(LOCKDOWN), "the kernel has no lockdown");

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
	EXPECT_EQ(-1, open(KWITNESS_DEVICE, O_RDWR));
	EXPECT_EQ(EPERM, errno);
	EXPECT_END(TOOL("trace", "vfs_read"), 1, "lockdown (confidentiality)", "boot with");
	EXPECT_CONTAINS(TOOL("check")->out, "FAILED   lockdown");
	/* /proc/kcore is closed now, and the symbols are still found. */
	EXPECT_CONTAINS(TOOL("list", "vfs_read")->out, "vfs_read");
}

TEST_HARNESS_MAIN
