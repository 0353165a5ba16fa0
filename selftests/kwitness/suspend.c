// SPDX-License-Identifier: GPL-2.0
/* The machine sleeps and wakes while every hook and front end is on the way there. */
#include "lib/files.h"
#include "lib/test.h"

#define API_TRACER "/sys/module/kwattach/parameters/"

/* These never return, and are each inside the one before. */
#define WRAPPED "acpi_enter_sleep_state"
#define PROBED "acpi_hw_legacy_sleep"
#define BY_DEBUGFS "acpi_hw_write_pm1_control"
#define BY_API "acpi_hw_write"

static uint64_t lost_to_suspend(struct trace trace, const char *probe)
{
	return number_at(summary_of(trace, probe), "/lost/suspend");
}

/* QEMU really sleeps only once in a boot, so this has them all. */
TEST(suspend_to_memory)
{
	struct run *wrappers, *kretprobes;
	struct trace wrapped, probed;

	NEEDS_DISPOSABLE();
	ASSERT_EQ(0, load_module("kwattach"));
	write_text(API_TRACER "function", BY_API);
	write_text(API_TRACER "tracer", "call");
	reset_ours();
	add_probe("r:sleep " BY_DEBUGFS);
	wrappers = START_TRACE("--hook=auto", "--kstack", WRAPPED, "suspend_devices_and_enter");
	kretprobes = START_TRACE("--hook=kprobe", PROBED, "acpi_suspend_enter", "pm_suspend",
				 PROBED "%entry", "tracepoint:power:suspend_resume");
	write_text("/sys/class/rtc/rtc0/wakealarm", "+3");
	write_text("/sys/power/state", "mem");
	wrapped = stop_trace(wrappers);
	probed = stop_trace(kretprobes);

	EXPECT_STREQ("wrapper", hook_of(wrapped, WRAPPED));
	EXPECT_EQ(1, lost_to_suspend(wrapped, WRAPPED));
	EXPECT_EQ(1, lost_to_suspend(probed, PROBED));
	EXPECT_EQ(1, length_of(lines_of(probed, "hit", PROBED)));
	EXPECT_CONTAINS(slurp(OURS "stats"), " suspend=");
	/* Those that the sleep is inside of return as ever. */
	EXPECT_JSON(only_call(wrapped, "suspend_devices_and_enter"), "{'retval':0}");
	EXPECT_JSON(only_call(probed, "pm_suspend"), "{'retval':0}");
	reset_ours();
	EXPECT_EQ(0, unload_module("kwattach"));
	EXPECT_EQ(0, module_info().lingering_calls);
}

/* The image holds the calls that were making it, which do not return once it is restored. */
static void hibernate_under(struct __test_metadata *_metadata, const char *hook)
{
	struct trace trace;
	struct run *run;

	NEEDS_DISPOSABLE();
	/* There it fails with no tracer too, and swapoff then never ends. */
	SKIP_UNLESS(strncmp(slurp("/proc/sys/kernel/osrelease"), "6.1.", 4) != 0,
		    "this kernel cannot read an image back from swap that is on");
	run = START_TRACE(hook, "hibernate", "hibernation_snapshot", "swsusp_save");
	shell("mkswap /dev/vda && swapon /dev/vda && cat /sys/block/vda/dev >/sys/power/resume && "
	      "echo test_resume >/sys/power/disk");
	write_text("/sys/power/state", "disk");
	trace = stop_trace(run);
	shell("swapoff /dev/vda");

	EXPECT_EQ(1, lost_to_suspend(trace, "swsusp_save"));
	EXPECT_JSON(only_call(trace, "hibernate"), "{'retval':0}");
	EXPECT_EQ(0, module_info().lingering_calls);
}

TEST(hibernation_under_wrappers)
{
	hibernate_under(_metadata, "--hook=auto");
}

TEST(hibernation_under_kretprobes)
{
	hibernate_under(_metadata, "--hook=kprobe");
}

TEST_HARNESS_MAIN
