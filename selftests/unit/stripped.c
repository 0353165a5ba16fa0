// SPDX-License-Identifier: GPL-2.0
/* "kwitness list" on stripped files, with elfutils' client and a server on the loopback. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/pool.h"
#include "commands/commands.h"
#include "kselftest_harness.h"
#include "user/debug_files.h"
#include "user/symbols.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

#define FOLDER		"build/unit/stripped"
#define PROGRAM		FOLDER "/a"
#define BUILD_ID	"5ca1ab1e00c0ffee"
#define COST		"cost(const struct order *order, int discount)"
#define SEPARATE	"gcc -O2 -g $S/described.c -Wl,--build-id=0x" BUILD_ID " -o a && " \
			"objcopy --only-keep-debug a debug && strip a"

#define EXPECT_IN(text, wanted) do {					\
	const char *text_ = (text);					\
	EXPECT_NE(NULL, strstr(text_, wanted)) TH_LOG("in %s", text_);	\
} while (0)

/* Runs in an empty folder, with $S naming the subjects' one. */
static bool build(const char *command)
{
	/* NOLINTNEXTLINE(cert-env33-c): the commands are the test's own. */
	return !system(pool_printf("S=$PWD/selftests/subjects; export GOCACHE=$PWD/build/unit/go; "
				   "rm -rf %s && mkdir -p %s && cd %s && %s", FOLDER, FOLDER, FOLDER,
				   command));
}

/* Returns all that the tool prints. */
static const char *run(const char *const *words)
{
	struct error error = {};
	struct options options;
	int count = 0;
	pid_t child;

	while (words[count])
		count++;
	fflush(NULL);
	child = fork();
	if (!child) {
		if (!freopen(FOLDER "/out", "w", stdout) || dup2(STDOUT_FILENO, STDERR_FILENO) < 0)
			abort();
		if (parse_options(count, (char **)words, &options, &error))
			exit(options.verb == VERB_LIST ? run_list(&options) : run_define(&options));
		error_print(&error);
		exit(STATUS_USAGE);
	}
	waitpid(child, NULL, 0);
	return read_file(FOLDER "/out", NULL);
}

#define TOOL(...) run((const char *const[]) { "kwitness", __VA_ARGS__, NULL })

#define MINI(pack) SEPARATE " && strip -g debug && " pack " >names && " \
		   "objcopy --add-section .gnu_debugdata=names a"

TEST(gnu_debugdata)
{
	ASSERT_TRUE(build(MINI("xz <debug")));
	EXPECT_IN(TOOL("list", PROGRAM ":c*"), "cost(");
	ASSERT_TRUE(build(MINI("xz <debug | head -c 300")));
	EXPECT_IN(TOOL("list", PROGRAM ":cost"), "its .gnu_debugdata is damaged");
	ASSERT_TRUE(build(MINI("head -c 300M /dev/zero | xz -0")));
	EXPECT_IN(TOOL("list", PROGRAM ":cost"), "more than 256 MiB");
}

TEST(a_package_is_found_or_its_fault_is_named)
{
#define PACKED(flags) "clang -O2 -g -gsplit-dwarf " flags " -c $S/described.c -o a.o && " \
		      "clang a.o -o a && llvm-dwp -e a -o a.dwp && rm a.dwo"
	ASSERT_TRUE(build(PACKED("")));
	EXPECT_IN(TOOL("list", PROGRAM ":cost"), COST);
	ASSERT_TRUE(build(PACKED("") " && mkdir d && mv a.dwp d"));
	EXPECT_IN(TOOL("list", "--debug-dir=" FOLDER "/d", PROGRAM ":cost"), COST);
	EXPECT_IN(TOOL("define", "--debug-dir=" FOLDER "/d", PROGRAM ":cost"), "discount=");
	ASSERT_TRUE(build(PACKED("") " && clang -O0 -g -gsplit-dwarf -c $S/described.c -o a.o && "
			  "clang a.o -o a && rm a.dwo"));
	EXPECT_IN(TOOL("list", PROGRAM ":cost"), "a.dwp is from another build");
}

static struct binary *load(const char *path)
{
	static const struct paths none;
	struct binary *binary = pool_new(struct binary);

	*binary = (struct binary) { .path = path, .root = &own_root, .debug_folders = &none };
	if (!binary_load(binary, open(path, O_RDONLY), arch_running(), &(struct error) {}))
		abort();
	return binary;
}

static const char *spelt(const struct source *sources, size_t count)
{
	const char *text = "";

	/* Go's DWARF and its table spell the names of generic functions differently. */
	for (size_t i = 0; i < count; i++)
		text = pool_printf("%s %.*s:%lu", text, (int)strcspn(sources[i].function ?: "", "["),
				   sources[i].function ?: "", sources[i].line);
	return text;
}

TEST(gos_table_agrees_with_symbols_and_dwarf)
{
	const struct go_function *functions;
	size_t count, nr_inlined = 0;
	struct binary *binary;

	ASSERT_TRUE(build("CGO_ENABLED=0 go build -o a $S/routines.go && strip a -o b"));
	binary = load(PROGRAM);
	functions = go_table_functions(binary_go_table(load(FOLDER "/b")), &count);
	ASSERT_GT(count, 500);
	for (const struct go_function *own = functions; own < functions + count; own++) {
		const struct binary_symbol *symbol = binary_symbol_at(binary, own->address);
		u64 middle = own->address + own->size / 2;
		struct source *ours, *theirs;
		size_t depth;

		if (!symbol || !strchr(own->name, '.') || !strncmp(own->name, "go", 2))
			continue;
		ASSERT_EQ(symbol->address, own->address);
		ASSERT_EQ(symbol->size, own->size);
		if (strncmp(own->name, "runtime.gc", 10) != 0 && strncmp(own->name, "main.", 5) != 0)
			continue;
		EXPECT_EQ(0, strncmp(symbol->name, own->name, strcspn(symbol->name + 8, ".") + 8));
		depth = go_sources(binary_go_table(binary),
				   go_function_at(binary_go_table(binary), middle), middle, &ours);
		nr_inlined += depth > 1;
		ASSERT_EQ(depth, debug_file_sources(binary_debug(binary), middle, &theirs));
		EXPECT_STREQ(spelt(theirs, depth), spelt(ours, depth));
	}
	EXPECT_GT(nr_inlined, 3);
	EXPECT_IN(TOOL("list", FOLDER "/b:main.greet"), "without -s and -w");
	EXPECT_IN(TOOL("define", FOLDER "/b:main.greet"), "/b:0x");
}

/* Notes each request, and answers the one for BUILD_ID with the file "debug". */
static void serve(int listener)
{
	for (;;) {
		int connection = accept(listener, NULL, NULL);
		char request[4096] = "", *body;
		FILE *log = fopen(FOLDER "/requests", "a");
		size_t size = 0;

		if (!log || read(connection, request, sizeof(request) - 1) < 0)
			_exit(1);
		fputs(request, log);
		fclose(log);
		body = strstr(request, "/buildid/" BUILD_ID "/debuginfo ") ?
			read_file(FOLDER "/debug", &size) : NULL;
		dprintf(connection, "HTTP/1.0 %s\r\nContent-Length: %zu\r\n\r\n",
			body ? "200 OK" : "404 Not Found", size);
		if (body && write(connection, body, size) < 0)
			_exit(1);
		close(connection);
	}
}

FIXTURE(server) {
	pid_t pid;
};

FIXTURE_SETUP(server)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) }
	};
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);

	ASSERT_EQ(0, bind(listener, &address, size) || listen(listener, 4) ||
		  getsockname(listener, &address, &size));
	setenv("DEBUGINFOD_URLS", pool_printf("http://127.0.0.1:%d", ntohs(address.sin_port)), 1);
	setenv("DEBUGINFOD_CACHE_PATH", FOLDER "/cache", 1);
	setenv("no_proxy", "*", 1);
	self->pid = fork();
	if (!self->pid && !prctl(PR_SET_PDEATHSIG, SIGKILL))
		serve(listener);
	close(listener);
}

FIXTURE_TEARDOWN(server)
{
	kill(self->pid, SIGKILL);
	waitpid(self->pid, NULL, 0);
}

TEST_F(server, is_asked_only_with_the_option)
{
	ASSERT_TRUE(build(SEPARATE));
	EXPECT_IN(TOOL("list", PROGRAM ":cost"), "--debuginfod asks the servers");
	EXPECT_IN(TOOL("define", PROGRAM ":cost"), "has no symbols");
	EXPECT_NE(0, access(FOLDER "/requests", F_OK));
	EXPECT_IN(TOOL("list", "--debuginfod", PROGRAM ":cost"), COST);
	ASSERT_EQ(0, unlink(FOLDER "/requests"));
	EXPECT_IN(TOOL("define", "--debuginfod", PROGRAM ":cost"), "discount=");
	EXPECT_NE(0, access(FOLDER "/requests", F_OK));
}

TEST_F(server, may_lack_the_file_or_send_another)
{
	ASSERT_TRUE(build(SEPARATE " && rm debug"));
	EXPECT_IN(TOOL("list", "--debuginfod", PROGRAM ":cost"), "no debuginfod server has");
	ASSERT_TRUE(build(SEPARATE " && gcc -g $S/described.c -o debug"));
	EXPECT_IN(TOOL("list", "--debuginfod", PROGRAM ":cost"), "is from another build");
}

TEST_F(server, needs_its_address_and_the_client)
{
	ASSERT_TRUE(build("true"));
	setenv("PATH", FOLDER, 1);
	EXPECT_IN(TOOL("list", "--debuginfod", PROGRAM ":cost"), "needs debuginfod-find");
	unsetenv("DEBUGINFOD_URLS");
	EXPECT_IN(TOOL("list", "--debuginfod", PROGRAM ":cost"), "DEBUGINFOD_URLS is not set");
}

TEST_HARNESS_MAIN
