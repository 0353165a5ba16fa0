/* SPDX-License-Identifier: GPL-2.0 */
/* All that a test program needs. Include it once: it sets the machine up before main(). */
#ifndef KW_TEST_H
#define KW_TEST_H

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "kselftest_harness.h"
#include "lib/device.h"
#include "lib/machine.h"
#include "lib/trace.h"

/* Emulated machines are slow; this only has to end a hang. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

#define SKIP_UNLESS(condition, reason) do {	\
	if (!(condition))			\
		SKIP(return, reason);		\
} while (0)

#define EXPECT_ERRNO(wanted, call) EXPECT_EQ(wanted, (long)(call) == -1 ? errno : 0)

#define NEEDS_KERNEL_TYPES() SKIP_UNLESS(exists(KERNEL_BTF), "this kernel has no BTF")
#define NEEDS_DISPOSABLE() \
	SKIP_UNLESS(is_disposable(), "it changes the whole machine; set KWITNESS_DISPOSABLE=1")

static void __attribute__((constructor)) before_main(void)
{
	prepare_machine();
}

#endif
