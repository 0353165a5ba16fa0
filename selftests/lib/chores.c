// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <net/if.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/base.h"
#include "lib/campaign.h"
#include "lib/chores.h"
#include "lib/files.h"
#include "lib/machine.h"

#define MUST(condition) do {							\
	if (!(condition))							\
		give_up("the chore %s failed at %s: %m", __func__, #condition);	\
} while (0)

static int status_after(pid_t child)
{
	int status;

	MUST(child > 0 && waitpid(child, &status, 0) == child);
	return status;
}

static void pass_text(int to, int from)
{
	char got[8] = "";

	MUST(write(to, "witness", 8) == 8);
	MUST(read(from, got, 8) == 8 && !strcmp(got, "witness"));
}

static void use_files(void)
{
	const char *folder = text("chore-%d", getpid());
	const char *name = text("%s/a", folder), *other = text("%s/b", folder);
	int writer, reader, entries = 0;
	DIR *listing;

	MUST(!mkdir(folder, 0700));
	writer = open(name, O_WRONLY | O_CREAT, 0600);
	reader = open(name, O_RDONLY);
	pass_text(writer, reader);
	MUST(!fsync(writer) && !ftruncate(writer, 1 << 20) && !rename(name, other));
	listing = opendir(folder);
	while (listing && readdir(listing))
		entries++;
	MUST(listing && entries == 3 && !closedir(listing));
	MUST(!close(writer) && !close(reader) && !unlink(other) && !rmdir(folder));
	MUST(strstr(slurp("/proc/self/status"), "Pid:"));
	MUST(strstr(slurp("/proc/self/smaps_rollup"), "Rss:"));
}

static void use_memory(void)
{
	size_t page = getpagesize(), size = 8 * page;
	char *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	pid_t child;

	MUST(area != MAP_FAILED);
	memset(area, 7, size);
	child = fork();
	if (!child)
		_exit(++area[page]);
	MUST(WEXITSTATUS(status_after(child)) == 8 && area[page] == 7);
	area = mremap(area, size, 64 * size, MREMAP_MAYMOVE);
	MUST(area != MAP_FAILED && area[size - 1] == 7 && !area[size]);
	MUST(!madvise(area, page, MADV_DONTNEED) && !area[0]);
	MUST(!mprotect(area, page, PROT_NONE) && !munmap(area, 64 * size));
}

static void run_program(void)
{
	pid_t child = fork();

	if (!child) {
		execl(test_file("workload"), "workload", "nesting", NULL);
		_exit(1);
	}
	MUST(!status_after(child));
}

static void *add_across_switches(void *sum)
{
	double total = 0;

	for (int i = 0; i < 8; i++) {
		total += i * 0.5;
		sched_yield();
	}
	*(double *)sum = total;
	return NULL;
}

static void use_threads(void)
{
	pthread_t thread;
	double own, other;

	MUST(!pthread_create(&thread, NULL, add_across_switches, &other));
	add_across_switches(&own);
	MUST(!pthread_join(thread, NULL) && own == 14 && other == 14);
}

static sigjmp_buf after_signal;

static void on_signal(int number)
{
	if (number == SIGSEGV)
		siglongjmp(after_signal, 1);
}

static void take_signals(void)
{
	char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	signal(SIGUSR1, on_signal);
	signal(SIGSEGV, on_signal);
	MUST(!raise(SIGUSR1));
	if (!sigsetjmp(after_signal, true)) {
		__atomic_store_n(forbidden, 1, __ATOMIC_SEQ_CST);
		give_up("a forbidden page was written to");
	}
	signal(SIGSEGV, SIG_DFL);
}

/* A step takes the same trap as a kprobe does. */
static void debug_child(void)
{
	pid_t child = fork();

	if (!child) {
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		raise(SIGSTOP);
		_exit(0);
	}
	MUST(WIFSTOPPED(status_after(child)));
	MUST(!ptrace(PTRACE_SINGLESTEP, child, 0, 0) && WSTOPSIG(status_after(child)) == SIGTRAP);
	MUST(!kill(child, SIGKILL) && WTERMSIG(status_after(child)) == SIGKILL);
}

static void await_timer(void)
{
	struct itimerspec soon = { .it_value.tv_nsec = 20000000 };
	int timer = timerfd_create(CLOCK_MONOTONIC, 0), poller = epoll_create1(0), ends[2];
	struct epoll_event event = { .events = EPOLLIN };

	MUST(!timerfd_settime(timer, 0, &soon, NULL));
	MUST(!epoll_ctl(poller, EPOLL_CTL_ADD, timer, &event));
	MUST(epoll_wait(poller, &event, 1, -1) == 1);
	MUST(!pipe(ends));
	pass_text(ends[1], ends[0]);
	MUST(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	pass_text(ends[1], ends[0]);
}

/* In namespaces of its own, which nothing outside can reach. */
static void use_loopback(void)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET, .sin_port = htons(7), .sin_addr = { htonl(INADDR_LOOPBACK) }
	};
	struct ifreq device = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int server, client;

	/* A kernel may lack this one. Some lose a task's mounts if it fails beside the other. */
	if (unshare(CLONE_NEWNET) && errno == EINVAL)
		return;
	MUST(!unshare(CLONE_NEWNS));
	server = socket(AF_INET, SOCK_STREAM, 0);
	client = socket(AF_INET, SOCK_STREAM, 0);
	if (server < 0 && errno == EAFNOSUPPORT)
		return;
	MUST(!ioctl(server, SIOCSIFFLAGS, &device));
	MUST(!bind(server, (void *)&address, sizeof(address)) && !listen(server, 1));
	MUST(!connect(client, (void *)&address, sizeof(address)));
	pass_text(client, accept(server, NULL, NULL));
}

/* perf unwinds the stack in a timer's interrupt. */
static void be_sampled(void)
{
	struct perf_event_attr clock = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(clock),
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 100000000,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN,
	};
	int event = (int)syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0);

	MUST(event >= 0);
	MUST(mmap(NULL, 2UL * getpagesize(), PROT_READ, MAP_SHARED, event, 0) != MAP_FAILED);
	MUST(!run_scenario("interrupts", 0, 0) && !run_scenario("count", 100, 0));
	MUST(!close(event));
}

static void work(size_t first)
{
	static void (*const chores[])(void) = {
		use_files, use_memory, run_program, use_threads, take_signals, debug_child,
		await_timer, use_loopback, be_sampled,
	};

	for (size_t i = 0; i < ARRAY_SIZE(chores); i++)
		chores[(first + i) % ARRAY_SIZE(chores)]();
	_exit(0);
}

void do_chores(void)
{
	pid_t workers[2];

	for (unsigned int i = 0; i < ARRAY_SIZE(workers); i++) {
		size_t first = random_word() / 2;

		workers[i] = fork();
		if (!workers[i])
			work(first);
	}
	for (size_t i = 0; i < ARRAY_SIZE(workers); i++)
		MUST(!status_after(workers[i]));
}

void plug_cpu(bool in)
{
	static const char online[] = "/sys/devices/system/cpu/cpu1/online";

	if (exists(online))
		write_text(online, in ? "1" : "0");
}

void replug_cpu(void)
{
	plug_cpu(false);
	plug_cpu(true);
}

void use_tracefs(void)
{
	MUST(!append_to(THEIRS "kprobe_events", "r:chores/count kwf_count $retval\n"));
	write_text(THEIRS "events/chores/count/enable", "1");
	MUST(!run_scenario("count", 3, 0));
	write_text(THEIRS "events/chores/count/enable", "0");
	MUST(!append_to(THEIRS "kprobe_events", "-:chores/count\n"));
}

void do_heavy_chores(void)
{
	MUST(!load_module("read_latency") && !unload_module("read_latency"));
	write_text("/proc/sys/vm/drop_caches", "2");
	MUST(*slurp("/proc/1/stack"));
}
