// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "commands/commands.h"
#include "commands/option_table.h"

#define HELP_COLUMN 23

static const char *const introductions[NR_VERBS] = {
	[VERB_NONE] =
	"kwitness shows each call of a function, in the kernel or in a program: its\n"
	"arguments as they were at entry, its result and its duration.\n"
	"\n"
	"  kwitness trace [OPTIONS] PROBE... [-- COMMAND...]   one line per call\n"
	"  kwitness stat  [OPTIONS] PROBE... [-- COMMAND...]   counts and histograms\n"
	"  kwitness run   [NAME [OPTIONS] [-- COMMAND...]]     a recipe, such as opensnoop\n"
	"  kwitness record [OPTIONS] PROBE... [-- COMMAND...]  as trace, into a file\n"
	"  kwitness report [OPTIONS] [FILE]                    reads that file, anywhere\n"
	"  kwitness list  [OPTIONS] TARGET...                  what can be probed\n"
	"  kwitness define [OPTIONS] PROBE...                  lines for any machine's tracefs\n"
	"  kwitness check [OPTIONS]                            what works on this machine\n"
	"\n"
	"After a command's name, --help lists only the options that it takes.\n",
	[VERB_TRACE] = "Usage: kwitness trace [OPTIONS] PROBE... [-- COMMAND...]\n",
	[VERB_STAT] =
	"Usage: kwitness stat [OPTIONS] PROBE... [-- COMMAND...]\n"
	"\n"
	"Counts calls in the kernel, and draws a histogram of their durations or of a value.\n"
	"Only a span has values here. 'kwitness trace --help' describes a PROBE and an EXPR.\n"
	"\n"
	"Examples:\n"
	"  kwitness stat vfs_read -- cat /etc/hostname\n"
	"  kwitness stat --by '$comm' --of count --interval 1s vfs_write\n"
	"  kwitness stat --errors --by '$comm, $retval' --time 10s syscall:openat\n"
	"  kwitness stat --format prometheus --interval 15s -o fsync.prom vfs_fsync_range\n"
	"  kwitness stat --table --top 10 --sort sum 'syscall:*' -- make\n"
	"  kwitness stat --format flamegraph -o cpu.svg --time 10s profile:99hz\n",
	[VERB_RUN] =
	"Usage: kwitness run [NAME [OPTIONS] [-- COMMAND...]]\n"
	"\n"
	"Runs a recipe, which stands for a command of trace or stat, and takes its options.\n"
	"With no NAME it lists them.\n"
	"\n"
	"Examples:\n"
	"  kwitness run opensnoop --errors -- make\n"
	"  kwitness run biolatency --interval 5s\n"
	"  kwitness run offcputime -p 812 --time 10s --format flamegraph -o waits.svg\n"
	"  kwitness run memleak --show\n",
	[VERB_RECORD] =
	"Usage: kwitness record [OPTIONS] PROBE... [-- COMMAND...]\n"
	"\n"
	"Traces into a file that 'kwitness report' reads later, on any machine.\n"
	"An old file is replaced by one that only its owner can read.\n"
	"'kwitness trace --help' describes a PROBE.\n"
	"\n"
	"Examples:\n"
	"  kwitness record --time 10s 'vfs_read file->f_path.dentry->d_name.name count'\n"
	"  kwitness record --kstack --ustack -o build.data syscall:openat -- make\n",
	[VERB_REPORT] =
	"Usage: kwitness report [OPTIONS] [FILE]\n"
	"\n"
	"Reads what 'kwitness record' wrote: FILE, else " DEFAULT_RECORDING ";"
	" - is standard input.\n"
	"It needs no module and no root, and the file may be from another architecture.\n"
	"The status is 0, also for a file that was cut short; 2 for a wrong command line\n"
	"or filter; or 1 for other failures, such as a damaged file.\n"
	"\n"
	"Examples:\n"
	"  kwitness report --slower 10ms --if 'count > 4K'\n"
	"  kwitness report --format flamegraph -o build.svg build.data\n",
	[VERB_LIST] =
	"Usage: kwitness list [OPTIONS] TARGET...\n"
	"\n"
	"Shows the functions that can be probed, with their signatures.\n"
	"\n"
	"Examples:\n"
	"  kwitness list vfs_read\n"
	"  kwitness list 'tcp_*'\n"
	"  kwitness list './a.out:*' 'libc.so.6:str*'\n"
	"  kwitness list 'tracepoint:sched:*' 'syscall:open*'\n"
	"  kwitness list --json 'ext4:*'\n",
	[VERB_DEFINE] =
	"Usage: kwitness define [OPTIONS] PROBE...\n"
	"\n"
	"Prints lines for kprobe_events and uprobe_events, from the files of any machine.\n"
	"It needs no module and no root. 'kwitness trace --help' describes a PROBE.\n"
	"\n"
	"Examples:\n"
	"  kwitness define --vmlinux vmlinux 'do_sys_open $params'\n"
	"  kwitness define --vmlinux vmlinux 'vfs_read file->f_path.dentry->d_name.name $retval'\n"
	"  kwitness define './ext4.ko:ext4_sync_file@fsync.c:150 $vars'\n"
	"  kwitness define --format debugfs './a.out:scale x $retval'\n",
	[VERB_CHECK] =
	"Usage: kwitness check [OPTIONS]\n"
	"\n"
	"Says what works on this machine and how to fix the rest, then traces one call\n"
	"as a trial. The status is 0 if tracing works.\n",
};

static const char probe_help[] =
	"\nExamples:\n"
	"  kwitness trace vfs_read 'do_sys_openat2 filename' -- cat /etc/hostname\n"
	"  kwitness trace -p 812 --time 5s 'vfs_write count file->f_op->write_iter'\n"
	"  kwitness trace --json -o out 'vfs_read *pos after=@exit(*pos)' -- dd if=a of=b\n"
	"  kwitness trace --slower 10ms 'vfs_read file->f_path.dentry->d_name.name count'\n"
	"  kwitness trace --if 'count > 4K && $retval < 0' vfs_write\n"
	"  kwitness trace --count 20 'ext4:ext4_*_iter'\n"
	"  kwitness trace 'vfs_read%entry $arg3:u64' --regs -- cat /etc/hostname\n"
	"  kwitness trace --kstack --ustack syscall:openat -- ls\n"
	"  kwitness trace --time 1s 'tracepoint:sched_switch prev->comm next->pid'\n"
	"  kwitness trace ./a.out:scale libm.so.6:pow -- ./a.out\n"
	"  kwitness trace -p 812 --children usdt:postgresql:query__start\n"
	"  kwitness trace './a.out:main@main.c:42 $vars' -- ./a.out\n"
	"  kwitness trace 'syscall:openat filename key=$retval => syscall:close key=fd' -- ls\n"
	"  kwitness trace --tree --errors --within syscall:mount 'kernel:*parse*'\n"
	"\n"
	"A PROBE is one word, in single quotes: 'TARGET [VALUE...] [if EXPR]'\n"
	"or a span from one to another, by key=EXPR or else by thread: 'PROBE => PROBE'\n"
	"  TARGET   [SCOPE:]FUNC[@FILE[:LINE]][+OFFSET][%entry|%inlined]\n"
	"           FUNC may hold * ? [ ]; %inlined means the places where it was inlined\n"
	"  SCOPE    a kernel module or ./my.ko, which is awaited if it is not loaded;\n"
	"           a program, or a library's path or soname;\n"
	"           or tracepoint, tracepoint:GROUP, syscall, or usdt:[FILE:]PROVIDER;\n"
	"           profile:99hz takes samples\n"
	"  VALUE    [NAME=]EXPR[:TYPE]; without any, all the parameters\n"
	"  EXPR     C, on parameters and globals: p->a.b[2], *p, &p->a, (struct s *)p\n"
	"           $params $vars $arg1 $retval $duration %REGISTER (%xmm0 too)\n"
	"           $comm $pid $tid $ppid $uid $gid $cpu $cgroup $task $now; errno; O_CREAT\n"
	"           @exit(EXPR) reads memory and registers at the return\n"
	"  TYPE     u8..u64 s8..s64 x8..x64 f32 f64 string ustring symbol bytes[N] u32[N]\n"
	"           strings path fd sockaddr ipv4 ipv6 be16..be64 errno signal flags(O_) raw\n";

static const char tracing_help[] =
	"\nAll tasks are traced until Ctrl-C, or COMMAND and its descendants until it ends.\n"
	"The status is 0, 2 for a wrong command line or probe, or 1 for other failures.\n"
	"With a COMMAND it is the command's, or 125 if kwitness itself fails.\n";

/* packaging/completion.bash and packaging/renew-manual parse this layout. */
static void print_option(FILE *out, const struct option_row *row, enum verb verb)
{
	char *help = pool_strdup(row->help[verb] ?: row->help[VERB_NONE]);
	const char *letter = row->letter ? pool_printf("-%c, ", row->letter) : "";
	int column = fprintf(out, "  %s--%s%s%s", letter, row->name, row->argument ? " " : "",
			     row->argument ?: "");

	if (column + 2 > HELP_COLUMN) {
		fputc('\n', out);
		column = 0;
	}
	for (; help; column = 0)
		fprintf(out, "%*s%s\n", HELP_COLUMN - column, "", strsep(&help, "\n"));
}

void print_help(FILE *out, enum verb verb)
{
	const char *heading = NULL;

	fprintf(out, "%s%s\n", introductions[verb], !verb || verb == VERB_TRACE ? probe_help : "");
	for (const struct option_row *row = option_table; row->name; row++) {
		heading = row->heading ?: heading;
		if (verb && !(row->verbs & 1 << verb))
			continue;
		if (heading)
			fprintf(out, "%s:\n", heading);
		heading = NULL;
		print_option(out, row, verb);
	}
	if (!verb || verb_traces(verb))
		fputs(tracing_help, out);
}
