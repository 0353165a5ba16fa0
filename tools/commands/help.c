// SPDX-License-Identifier: GPL-2.0
#include "commands/commands.h"

static const char overview[] =
	"kwitness shows each call of a function, in the kernel or in a program: its\n"
	"arguments as they were at entry, its result and its duration.\n"
	"\n"
	"  kwitness trace [OPTIONS] PROBE... [-- COMMAND...]   one line per call\n"
	"  kwitness stat  [OPTIONS] PROBE... [-- COMMAND...]   counts and histograms\n"
	"  kwitness record [OPTIONS] PROBE... [-- COMMAND...]  as trace, into a file\n"
	"  kwitness report [OPTIONS] [FILE]                    reads that file, anywhere\n"
	"  kwitness list  [OPTIONS] TARGET...                  what can be probed\n"
	"  kwitness define [OPTIONS] PROBE...                  lines for any machine's tracefs\n"
	"  kwitness check [OPTIONS]                            what works on this machine\n"
	"\n";

static const char trace_usage[] =
	"Usage: kwitness trace [OPTIONS] PROBE... [-- COMMAND...]\n"
	"\n";

static const char trace_help[] =
	"Examples:\n"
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
	"  kwitness trace './a.out:main@main.c:42 $vars' -- ./a.out\n"
	"\n"
	"A PROBE is one word, in single quotes: 'TARGET [VALUE...]'\n"
	"  TARGET   [SCOPE:]FUNC[@FILE[:LINE]][+OFFSET][%entry]; FUNC may hold * ? [ ]\n"
	"  SCOPE    a kernel module, a program, or a library's path or soname;\n"
	"           or tracepoint, tracepoint:GROUP or syscall\n"
	"  VALUE    [NAME=]EXPR[:TYPE]; without any, all the parameters\n"
	"  EXPR     C, on parameters and globals: p->a.b[2], *p, &p->a, (struct s *)p\n"
	"           $params $vars $arg1 $retval $duration $comm $pid %REGISTER (%xmm0 too)\n"
	"           @exit(EXPR) reads memory and registers at the return\n"
	"  TYPE     u8..u64 s8..s64 x8..x64 f32 f64 string ustring symbol bytes[N] u32[N]\n"
	"\n";

static const char stat_help[] =
	"Usage: kwitness stat [OPTIONS] PROBE... [-- COMMAND...]\n"
	"\n"
	"Counts calls in the kernel, and draws a histogram of their durations or of a value.\n"
	"A PROBE here has no values. 'kwitness trace --help' describes it, and an EXPR.\n"
	"\n"
	"Examples:\n"
	"  kwitness stat vfs_read -- cat /etc/hostname\n"
	"  kwitness stat --by '$comm' --of count --interval 1s vfs_write\n"
	"  kwitness stat --errors --by '$comm, $retval' --time 10s syscall:openat\n"
	"  kwitness stat --format prometheus --interval 15s -o fsync.prom vfs_fsync_range\n"
	"\n";

static const char selection_help[] =
	"Which functions:\n"
	"  -f, --file FILE      more probes, one on each line; # begins a comment\n"
	"Which tasks (by default all, or COMMAND and its descendants):\n"
	"  -p, --pid PID[,PID]  these processes, their threads and their later children\n"
	"  -a, --all            all tasks, even with a COMMAND\n"
	"  --comm NAME          of those, only tasks with this name\n"
	"  --cgroup PATH        of those, only tasks in or below this cgroup (version 2)\n"
	"Which calls (all of these must hold):\n"
	"  --if EXPR            with == != < <= > >= && || !, as in '$comm == \"cat\"'\n"
	"  --slower TIME        those that take at least so long, such as 10ms\n"
	"  --errors             those that return a negative number or an ERR_PTR\n";

static const char stat_options[] =
	"What is counted:\n"
	"  --by VALUE[,VALUE]   one histogram for each key; may be repeated\n"
	"  --of EXPR            an integer to measure, instead of the duration\n"
	"  --string-size SIZE   the longest string in a key (512)\n"
	"Output:\n"
	"  --interval TIME      report so often, and not only at the end\n"
	"  --format FORMAT      text (the default), json or prometheus; --json is short\n"
	"  -o, --output FILE    instead of standard output\n"
	"When to stop (or with Ctrl-C, or when COMMAND ends):\n"
	"  --time TIME          such as 5s, 250ms or 2m\n"
	"Resources:\n"
	"  --buffer SIZE        for each CPU's keys of one second (4M, or about 6000)\n";

static const char trace_options[] =
	"Output:\n"
	"  --json               JSON Lines\n"
	"  --tree               each call above those that it made, which are indented\n"
	"  -o, --output FILE    instead of standard output\n"
	"  --kstack, --ustack   add the kernel stack, the user stack\n"
	"  --stack-size SIZE    how much of a user stack is copied to unwind it (64K)\n"
	"  --regs               add the general registers, at entry and at return\n"
	"  --string-size SIZE   the longest string or :bytes[EXPR] (512)\n"
	"When to stop (or with Ctrl-C, or when COMMAND ends):\n"
	"  --time TIME          such as 5s, 250ms or 2m\n"
	"  --count N            after N records\n"
	"Resources:\n"
	"  --buffer SIZE        for each CPU (4M; 16M with --ustack)\n";

static const char hook_help[] =
	"  --max-calls N        calls in progress at once, in each function\n"
	"                       (2048 in the kernel, 65536 in a program)\n"
	"  --hook auto|kprobe   for kernel functions; auto takes the cheapest safe hook\n";

static const char record_help[] =
	"Usage: kwitness record [OPTIONS] PROBE... [-- COMMAND...]\n"
	"\n"
	"Traces into a file that 'kwitness report' reads later, on any machine.\n"
	"'kwitness trace --help' describes a PROBE and the other options, which are the same.\n"
	"\n"
	"Examples:\n"
	"  kwitness record --time 10s 'vfs_read file->f_path.dentry->d_name.name count'\n"
	"  kwitness record --kstack --ustack -o build.data syscall:openat -- make\n"
	"\n"
	"  -o, --output FILE    instead of " DEFAULT_RECORDING "; - is standard output.\n"
	"                       An old file is replaced by one that only its owner can read\n";

static const char report_help[] =
	"Usage: kwitness report [OPTIONS] [FILE]\n"
	"\n"
	"Reads what 'kwitness record' wrote: FILE, else " DEFAULT_RECORDING ";"
	" - is standard input.\n"
	"It needs no module and no root, and the file may be from another architecture.\n"
	"\n"
	"Examples:\n"
	"  kwitness report --slower 10ms --if 'count > 4K'\n"
	"  kwitness report --format flamegraph -o build.svg build.data\n"
	"\n"
	"Output:\n"
	"  --format FORMAT      text (the default) or json, as trace writes them; --json is short\n"
	"                       chrome: trace events, for Perfetto\n"
	"                       folded, flamegraph (SVG): the number of calls with each stack\n"
	"  --tree               text, with each call above those that it made\n"
	"  -o, --output FILE    instead of standard output\n"
	"Which records (all of these must hold):\n"
	"  -p, --pid PID[,PID]  of these processes (or threads' processes), but no children\n"
	"  --comm NAME          of tasks with this name\n"
	"  --if EXPR            on the recorded values, $retval, $duration, $comm and $pid\n"
	"  --slower TIME        calls that took at least so long, such as 10ms\n"
	"  --errors             calls that returned a negative number or an ERR_PTR\n"
	"  --count N            the first N of those\n"
	"\n"
	"The status is 0, also for a file that was cut short; 2 for a wrong command line\n"
	"or filter; or 1 for other failures, such as a damaged file.\n";

static const char list_help[] =
	"Usage: kwitness list [--json] [-p PID] [OPTIONS] TARGET...\n"
	"\n"
	"Shows the functions that can be probed, with their signatures.\n"
	"\n"
	"Examples:\n"
	"  kwitness list vfs_read\n"
	"  kwitness list 'tcp_*'\n"
	"  kwitness list './a.out:*' 'libc.so.6:str*'\n"
	"  kwitness list 'tracepoint:sched:*' 'syscall:open*'\n"
	"  kwitness list --json 'ext4:*'\n"
	"\n";

static const char define_help[] =
	"Usage: kwitness define [OPTIONS] PROBE...\n"
	"\n"
	"Prints lines for kprobe_events and uprobe_events, from the files of any machine.\n"
	"It needs no module and no root. 'kwitness trace --help' describes a PROBE.\n"
	"\n"
	"Examples:\n"
	"  kwitness define --vmlinux vmlinux 'do_sys_open $params'\n"
	"  kwitness define --vmlinux vmlinux 'vfs_read file->f_path.dentry->d_name.name $retval'\n"
	"  kwitness define './ext4.ko:ext4_sync_file@fsync.c:150 $vars'\n"
	"  kwitness define --format debugfs './a.out:scale x $retval'\n"
	"\n"
	"  --vmlinux FILE       the kernel, with its symbols and DWARF or BTF\n"
	"  --debug-dir DIR      holds modules, or programs' debug files; may be repeated\n"
	"  --format FORMAT      tracefs (the default), or debugfs for kwitness/probes there\n";

static const char check_help[] =
	"Usage: kwitness check [OPTIONS]\n"
	"\n"
	"Says what works on this machine and how to fix the rest, then traces one call\n"
	"as a trial. The status is 0 if tracing works.\n"
	"\n";

static const char debug_help[] =
	"Debug information, if it is not in the usual places:\n"
	"  --vmlinux FILE       the running kernel's, with DWARF\n"
	"  --debug-dir DIR      holds debug files, modules or vmlinux; may be repeated\n";

static const char status_help[] =
	"\n"
	"The status is 0, 2 for a wrong command line or probe, or 1 for other failures.\n"
	"With a COMMAND it is the command's, or 125 if kwitness itself fails.\n";

void print_help(FILE *out, enum verb verb)
{
	if (verb == VERB_RECORD || verb == VERB_REPORT) {
		fputs(verb == VERB_RECORD ? record_help : report_help, out);
		return;
	}
	if (verb == VERB_DEFINE) {
		fputs(define_help, out);
		return;
	}
	if (verb == VERB_LIST || verb == VERB_CHECK) {
		fputs(verb == VERB_LIST ? list_help : check_help, out);
		fputs(debug_help, out);
		return;
	}
	if (verb != VERB_STAT)
		fputs(verb == VERB_TRACE ? trace_usage : overview, out);
	fputs(verb == VERB_STAT ? stat_help : trace_help, out);
	fputs(selection_help, out);
	fputs(verb == VERB_STAT ? stat_options : trace_options, out);
	fputs(hook_help, out);
	fputs(debug_help, out);
	fputs(status_help, out);
}
