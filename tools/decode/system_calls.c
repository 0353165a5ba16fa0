// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "base/word_list.h"
#include "decode/system_calls.h"

/* Text that is declared const, and a umode_t, need no word: their types say enough. */
const struct system_call system_calls[] = {
	{ "|read|", "fd >data" },
	{ "|write|", "fd data:3" },
	{ "|pread64|", "fd >data" },
	{ "|pwrite64|", "fd data:3" },
	{ "|readv|preadv|", "fd >iovec" },
	{ "|writev|pwritev|", "fd iovec:3" },
	{ "|preadv2|", "fd >iovec - signed - RWF_" },
	{ "|pwritev2|", "fd iovec:3 - signed - RWF_" },
	{ "|open|", "- O_ = fd" },
	{ "|openat|", "folder - O_ = fd" },
	{ "|openat2|", "folder - open_how = fd" },
	{ "|creat|", "= fd" },
	{ "|close|fsync|fdatasync|syncfs|fchdir|fchmod|ftruncate|getdents"
	  "|getdents64|listen|fstatfs|readahead|inotify_rm_watch|timerfd_gettime"
	  "|flistxattr|fremovexattr|finit_module|", "fd" },
	{ "|close_range|", "- - CLOSE_RANGE_" },
	{ "|dup|", "fd = fd" },
	{ "|dup2|", "fd fd = fd" },
	{ "|dup3|", "fd fd O_CLOEXEC = fd" },
	{ "|pipe|", ">pair" },
	{ "|pipe2|", ">pair O_CLOEXEC" },
	{ "|lseek|", "fd - SEEK_" },
	{ "|llseek|", "fd - - >offset SEEK_" },
	{ "|fcntl|", "fd F_ fcntl?2 = fcntl_result?2" },
	{ "|ioctl|", "fd TCGETS hex" },
	{ "|flock|", "fd LOCK_" },
	{ "|fallocate|", "fd FALLOC_FL_" },
	{ "|fadvise64|", "fd - - POSIX_FADV_" },
	{ "|sync_file_range|", "fd - - SYNC_FILE_RANGE_" },
	{ "|sync_file_range2|", "fd SYNC_FILE_RANGE_" },
	{ "|sendfile|", "fd fd offset" },
	{ "|splice|", "fd offset fd offset - SPLICE_F_" },
	{ "|copy_file_range|", "fd offset fd offset" },
	{ "|tee|", "fd fd - SPLICE_F_" },
	{ "|stat|lstat|", "- >stat" },
	{ "|fstat|", "fd >stat" },
	{ "|newfstatat|", "folder - >stat AT_" },
	{ "|statx|", "folder - AT_ STATX_ >statx" },
	{ "|access|", "- R_OK" },
	{ "|faccessat|", "folder - R_OK" },
	{ "|faccessat2|", "folder - R_OK AT_EACCESS" },
	{ "|readlink|", "- >data" },
	{ "|readlinkat|", "folder - >data" },
	{ "|getcwd|", ">string" },
	{ "|mkdirat|fchmodat|", "folder" },
	{ "|fchmodat2|utimensat|", "folder - - AT_" },
	{ "|mknod|", "- - device" },
	{ "|mknodat|", "folder - - device" },
	{ "|unlinkat|", "folder - AT_" },
	{ "|renameat|", "folder - folder" },
	{ "|renameat2|", "folder - folder - RENAME_" },
	{ "|linkat|", "folder - folder - AT_" },
	{ "|symlinkat|", "- folder" },
	{ "|chown|lchown|", "- signed signed" },
	{ "|fchown|", "fd signed signed" },
	{ "|fchownat|", "folder - signed signed AT_" },
	{ "|umask|", "S_ = S_" },
	{ "|getxattr|lgetxattr|", "- - >data:4" },
	{ "|fgetxattr|", "fd - >data:4" },
	{ "|setxattr|lsetxattr|", "- - data:4 - XATTR_" },
	{ "|fsetxattr|", "fd - data:4 - XATTR_" },
	{ "|mount|", "string string string MS_ string" },
	{ "|umount2|", "string MNT_" },
	{ "|inotify_init1|", "IN_CLOEXEC = fd" },
	{ "|inotify_add_watch|", "fd - IN_" },
	{ "|memfd_create|", "- MFD_ = fd" },
	{ "|mmap|", "hex - PROT_ MAP_ fd hex = hex" },
	{ "|munmap|mlock|munlock|mincore|", "hex" },
	{ "|mprotect|", "hex - PROT_" },
	{ "|mremap|", "hex - - MREMAP_ hex = hex" },
	{ "|madvise|", "hex - MADV_" },
	{ "|msync|", "hex - MS_SYNC" },
	{ "|mlockall|", "MCL_" },
	{ "|brk|", "hex = hex" },
	{ "|socket|", "AF_ SOCK_ protocol?1 = fd" },
	{ "|socketpair|", "AF_ SOCK_ protocol?1 >pair" },
	{ "|bind|connect|", "fd sockaddr:3" },
	{ "|accept|", "fd >sockaddr:3 >int = fd" },
	{ "|accept4|", "fd >sockaddr:3 >int SOCK_ = fd" },
	{ "|getsockname|getpeername|", "fd >sockaddr:3 >int" },
	{ "|send|", "fd data:3 - MSG_" },
	{ "|recv|", "fd >received:4 - MSG_" },
	{ "|sendto|", "fd data:3 - MSG_ sockaddr:6" },
	{ "|recvfrom|", "fd >received:4 - MSG_ >sockaddr:6 >int" },
	{ "|sendmsg|", "fd message MSG_" },
	{ "|recvmsg|", "fd >message:3 MSG_" },
	{ "|sendmmsg|", "fd - - MSG_" },
	{ "|recvmmsg|", "fd - - MSG_ timespec" },
	{ "|shutdown|", "fd SHUT_" },
	{ "|setsockopt|", "fd SOL_ option?2 setting:5" },
	{ "|getsockopt|", "fd SOL_ option?2 >setting:5 >int" },
	{ "|poll|", ">polled:2" },
	{ "|ppoll|", ">polled:2 - timespec sigset" },
	{ "|select|", "- - - - timeval" },
	{ "|pselect6|", "- - - - timespec" },
	{ "|epoll_create|inotify_init|eventfd|", "= fd" },
	{ "|epoll_create1|", "EPOLL_CLOEXEC = fd" },
	{ "|epoll_ctl|", "fd EPOLL_CTL_ fd epoll_event" },
	{ "|epoll_wait|", "fd >events" },
	{ "|epoll_pwait|", "fd >events - - sigset" },
	{ "|epoll_pwait2|", "fd >events - timespec sigset" },
	{ "|eventfd2|", "- EFD_ = fd" },
	{ "|signalfd4|", "fd sigset - SFD_ = fd" },
	{ "|timerfd_create|", "CLOCK_ TFD_ = fd" },
	{ "|timerfd_settime|", "fd TFD_" },
	{ "|execve|", "- strings" },
	{ "|execveat|", "folder - strings - AT_" },
	{ "|clone|", "CLONE_ hex" },
	{ "|clone3|", "clone_args" },
	{ "|unshare|", "CLONE_" },
	{ "|setns|", "fd CLONE_" },
	{ "|wait4|waitpid|", "- >status WNOHANG" },
	{ "|waitid|", "P_ - - WNOHANG" },
	{ "|pidfd_open|", "= fd" },
	{ "|pidfd_send_signal|", "fd SIG" },
	{ "|kill|tkill|rt_sigqueueinfo|", "- SIG" },
	{ "|tgkill|", "- - SIG" },
	{ "|rt_sigaction|", "SIG sigaction >sigaction" },
	{ "|rt_sigprocmask|", "SIG_ sigset >sigset" },
	{ "|rt_sigsuspend|", "sigset" },
	{ "|rt_sigpending|", ">sigset" },
	{ "|rt_sigtimedwait|", "sigset - timespec = SIG" },
	{ "|futex|", "- FUTEX_" },
	{ "|nanosleep|", "timespec" },
	{ "|clock_nanosleep|", "CLOCK_ TIMER_ timespec" },
	{ "|clock_gettime|clock_getres|", "CLOCK_ >timespec" },
	{ "|gettimeofday|", ">timeval" },
	{ "|timer_create|", "CLOCK_" },
	{ "|setitimer|getitimer|", "ITIMER_" },
	{ "|getrlimit|", "RLIMIT_ >rlimit" },
	{ "|setrlimit|", "RLIMIT_ rlimit" },
	{ "|prlimit64|", "- RLIMIT_ rlimit >rlimit" },
	{ "|getrusage|", "RUSAGE_" },
	{ "|getpriority|setpriority|", "PRIO_" },
	{ "|sched_setscheduler|", "- SCHED_" },
	{ "|setreuid|setregid|", "signed signed" },
	{ "|setresuid|setresgid|", "signed signed signed" },
	{ "|sethostname|", "data:2" },
	{ "|getrandom|", ">data - GRND_" },
	{ "|prctl|", "PR_ prctl?1" },
	{ "|arch_prctl|", "hex hex" },
	{ "|seccomp|", "SECCOMP_" },
	{ "|io_uring_setup|perf_event_open|userfaultfd|", "= fd" },
	{ "|io_uring_enter|io_uring_register|", "fd" },
	{}
};

const char *system_call_meanings(const char *name)
{
	for (const struct system_call *call = system_calls; call->names; call++)
		if (is_listed(name, call->names))
			return call->meanings;
	return NULL;
}

const char *library_meanings(const char *name)
{
	/* These take and return the same as the system call, in the same layout. */
	static const char wrappers[] =
		"|read|write|readv|writev|preadv|pwritev|open|openat|creat|close|fsync|fdatasync"
		"|fchdir|fchmod|ftruncate|listen|dup|dup2|dup3|pipe|pipe2|lseek|fcntl|ioctl|flock"
		"|sendfile|stat|lstat|fstat|statx|access|readlink|readlinkat|mkdirat|unlinkat"
		"|renameat|mmap|mprotect|madvise|socket|socketpair|bind|connect|accept|accept4"
		"|getsockname|getpeername|sendto|recvfrom|sendmsg|recvmsg|shutdown|setsockopt"
		"|getsockopt|poll|epoll_create1|epoll_ctl|epoll_wait|execve|wait4|kill|nanosleep"
		"|clock_gettime|getrlimit|setrlimit|send|recv|waitpid|";
	static const char *const others[][2] = {
		{ "|pread|", "fd >data" },
		{ "|pwrite|", "fd data:3" },
		{ "|fstatat|", "folder - >stat AT_" },
		{ "|execv|execvp|", "- strings" },
		{ "|raise|signal|sigaction|", "SIG" },
		{ "|fdopen|fdopendir|isatty|", "fd" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (is_listed(name, others[i][0]))
			return others[i][1];
	return is_listed(name, wrappers) ? system_call_meanings(name) : NULL;
}

const char *meaning_of(const struct scope *scope, const struct variable *variable)
{
	const char *word = scope->meanings;

	if (!word || !variable)
		return NULL;
	if (variable == &scope->result)
		return strchr(word, '=') ? strchr(word, '=') + 2 : NULL;
	for (size_t i = 0; i < scope->nr_parameters && *word && *word != '='; i++) {
		size_t length = strcspn(word, " ");

		if (variable == &scope->variables[i])
			return *word == '-' ? NULL : pool_strndup(word, length);
		word += length + (word[length] == ' ');
	}
	return NULL;
}
