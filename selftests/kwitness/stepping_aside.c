// SPDX-License-Identifier: GPL-2.0
/* A program lives, and the summary tells, when a debugger has it or it copies its code. */
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "lib/files.h"
#include "lib/server.h"
#include "lib/test.h"

/* As gdb writes them. */
#if defined(__x86_64__)
static const uint8_t trap = 0xcc;
#elif defined(__aarch64__)
static const uint32_t trap = 0xd4200000;
#else
static const uint32_t trap = 0x7d821008;
#endif

struct debuggee {
	struct server server;
	unsigned long address;
	long saved;
};

FIXTURE(debugger) {
};

FIXTURE_VARIANT(debugger) {
	int request;
	bool uses_file;
};

FIXTURE_VARIANT_ADD(debugger, like_gdb) { PTRACE_ATTACH, true };
FIXTURE_VARIANT_ADD(debugger, with_ptrace_alone) { PTRACE_ATTACH, false };
FIXTURE_VARIANT_ADD(debugger, seizing) { PTRACE_SEIZE, true };

static unsigned long address_in(const struct server *server)
{
	return strtoul(shell("head -1 /proc/%d/maps", server->pid), NULL, 16) +
	       entry_offset("flow", "tail");
}

static struct debuggee start_debuggee(void)
{
	struct server server = start_server(test_file("flow"), NULL);

	return (struct debuggee) { .server = server, .address = address_in(&server) };
}

FIXTURE_SETUP(debugger)
{
}

FIXTURE_TEARDOWN(debugger)
{
}

static int await_stop(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status))
		give_up("the program did not stop, but has the status %#x", status);
	return WSTOPSIG(status);
}

static void attach(pid_t pid, int request)
{
	if (ptrace(request, pid, 0, 0) ||
	    (request == PTRACE_SEIZE && ptrace(PTRACE_INTERRUPT, pid, 0, 0)))
		give_up("cannot attach: %m");
	await_stop(pid);
}

static void set_breakpoint(struct debuggee *self, int request, bool uses_file)
{
	pid_t pid = self->server.pid;
	long word;

	attach(pid, request);
	if (!uses_file)
		self->saved = ptrace(PTRACE_PEEKTEXT, pid, self->address, 0);
	else if (pread(open(text("/proc/%d/mem", pid), O_RDWR), &self->saved, sizeof(word),
		       (off_t)self->address) != sizeof(word))
		give_up("cannot read its code: %m");
	word = self->saved;
	memcpy(&word, &trap, sizeof(trap));
	ptrace(PTRACE_POKETEXT, pid, self->address, word);
}

/* The stop is left by running the instruction again, which on x86 takes a step back. */
static bool stops_there(struct debuggee *self)
{
	const struct server *server = &self->server;
	bool has_stopped;

	fputs("1\n", server->requests);
	fflush(server->requests);
	ptrace(PTRACE_CONT, server->pid, 0, 0);
	alarm(60);
	has_stopped = await_stop(server->pid) == SIGTRAP;
	alarm(0);
#ifdef __x86_64__
	ptrace(PTRACE_POKEUSER, server->pid, offsetof(struct user, regs.rip), self->address);
#endif
	return has_stopped;
}

static void leave(struct debuggee *self)
{
	char answer[8];

	ptrace(PTRACE_POKETEXT, self->server.pid, self->address, self->saved);
	ptrace(PTRACE_DETACH, self->server.pid, 0, 0);
	if (!fgets(answer, sizeof(answer), self->server.answers))
		give_up("the program has died");
	ask_server(&self->server, 2);
	stop_server(&self->server);
}

TEST_F(debugger, comes_while_it_is_traced)
{
	struct debuggee program = start_debuggee();
	struct run *run = START_TRACE(text("-p%d", program.server.pid), "user:tail");

	ask_server(&program.server, 1);
	set_breakpoint(&program, variant->request, variant->uses_file);
	ASSERT_TRUE(stops_there(&program));
	EXPECT_JSON(summary_of(stop_trace(run), "tail"),
		    "{'hits':1,'delivered':1,'debugged':true}");
	leave(&program);
}

/* The first visit leaves a private page behind, as gdb's does in the dynamic linker. */
TEST_F(debugger, comes_a_second_time)
{
	struct debuggee program = start_debuggee();
	pid_t pid = program.server.pid;
	unsigned long library = strtoul(shell("grep 'r-xp.*libc' /proc/%d/maps", pid), NULL, 16);
	struct run *run;

	attach(pid, variant->request);
	ASSERT_EQ(0, ptrace(PTRACE_POKETEXT, pid, library,
			    ptrace(PTRACE_PEEKTEXT, pid, library, 0)));
	ptrace(PTRACE_DETACH, pid, 0, 0);
	run = START_TRACE(text("-p%d", pid), "user:tail");
	set_breakpoint(&program, variant->request, variant->uses_file);
	ASSERT_TRUE(stops_there(&program));
	stop_trace(run);
	leave(&program);
}

/* The kernel gives a process its file's page back only if that is in memory. */
TEST(a_debugger_comes_when_the_files_page_has_gone)
{
	struct debuggee program = start_debuggee();
	struct run *run;

	NEEDS_DISPOSABLE();
	run = START_TRACE(text("-p%d", program.server.pid), "user:tail");
	write_text("/proc/sys/vm/drop_caches", "1");
	set_breakpoint(&program, PTRACE_ATTACH, true);
	ASSERT_TRUE(stops_there(&program));
	stop_trace(run);
	leave(&program);
}

TEST(a_debugger_that_was_there_first_keeps_its_breakpoint)
{
	struct debuggee program = start_debuggee();
	struct run *run;

	set_breakpoint(&program, PTRACE_ATTACH, true);
	run = start_tool(WORDS("trace", text("-p%d", program.server.pid), "user:tail"), NULL);
	await_output(run, "tracing 1 function");
	ASSERT_TRUE(stops_there(&program));
	kill(run->pid, SIGINT);
	EXPECT_END(finish_tool(run), 0,
		   "tail: not traced in a process from when a debugger had it");
	leave(&program);
}

TEST(a_tracer_like_strace_changes_nothing)
{
	struct server server = start_server(test_file("flow"), NULL);
	struct run *run = START_TRACE(text("-p%d", server.pid), "user:tail");
	struct iovec far = { (void *)address_in(&server), sizeof(long) };
	struct trace trace;
	long word;

	attach(server.pid, PTRACE_SEIZE);
	EXPECT_EQ(sizeof(word), process_vm_readv(server.pid, &(struct iovec){ &word, sizeof(word) },
						 1, &far, 1, 0));
	EXPECT_EQ(word, ptrace(PTRACE_PEEKDATA, server.pid, far.iov_base, 0));
	ptrace(PTRACE_CONT, server.pid, 0, 0);
	ask_server(&server, 1);
	trace = stop_trace(run);
	EXPECT_STREQ("1=6", calls_of(trace, "tail", "/values/n"));
	EXPECT_EQ(NULL, strstr(trace.run->out, "debugged"));
	stop_server(&server);
}

static void expect_copy_to_run(struct __test_metadata *_metadata, const char *way)
{
	struct trace trace = TRACE(IN("remapper", "moved"), IN("remapper", "stays"),
				   SUBJECT("remapper", way));

	EXPECT_JSON(summary_of(trace, "moved"), "{'hits':1,'delivered':1,'copied':true}");
	EXPECT_STREQ("3=3", calls_of(trace, "stays", "/values/n"));
	EXPECT_EQ(NULL, json_object_object_get(summary_of(trace, "stays"), "copied"));
}

TEST(a_copy_that_is_moved_over_the_code)
{
	expect_copy_to_run(_metadata, "mremap");
}

TEST(a_copy_that_is_copied_back)
{
	expect_copy_to_run(_metadata, "back");
}

TEST(a_copy_in_shared_memory)
{
	expect_copy_to_run(_metadata, "shared");
}

TEST(a_copy_on_huge_pages)
{
	NEEDS_DISPOSABLE();
	shell("echo 4 >/proc/sys/vm/nr_hugepages || true");
	if (!strstr(shell("grep -i ^hugepage /proc/meminfo; true"), "2048 kB") ||
	    strtol(shell("cat /proc/sys/vm/nr_hugepages"), NULL, 10) < 4)
		SKIP(return, "no huge pages of 2 MiB");
	expect_copy_to_run(_metadata, "huge");
	expect_copy_to_run(_metadata, "huge-file");
	shell("echo 0 >/proc/sys/vm/nr_hugepages");
}

TEST(a_sealed_copy_is_not_written_to)
{
	struct trace trace = TRACE(IN("remapper", "moved"), SUBJECT("remapper", "sealed"));

	EXPECT_EQ(NULL, strstr(trace.run->out, "copied"));
}

TEST(other_code_in_its_place_is_left_alone)
{
	struct trace trace = TRACE(IN("remapper", "moved"), SUBJECT("remapper", "other"));

	EXPECT_EQ(NULL, strstr(trace.run->out, "copied"));
}

TEST_HARNESS_MAIN
