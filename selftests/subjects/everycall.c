// SPDX-License-Identifier: GPL-2.0
/* Makes the common system calls, in the current folder. Some are meant to fail. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/openat2.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-unused-return-value): the tracers look at the results. */

/* A constant's page may not be in memory yet, which has a test of its own. */
#define TEXT(literal) ((char []) { literal })

static char buffer[256];
static struct iovec halves[] = { { buffer, 3 }, { buffer + 100, 100 } };

static void use_contents(void)
{
	struct iovec words[] = { { TEXT("one "), 4 }, { NULL, 0 }, { TEXT("two"), 3 } };
	int file = open(TEXT("file"), O_RDWR | O_CREAT | O_TRUNC | O_DSYNC, 0640), ends[2];
	off_t offset = 2;

	write(file, "hello world", 5);
	writev(file, words, 3);
	pwrite(file, "J", 1, 0);
	pwritev(file, words, 1, 12);
	lseek(file, 0, SEEK_SET);
	read(file, buffer, 4);
	readv(file, halves, 2);
	pread(file, buffer, sizeof(buffer), 1);
	preadv(file, halves, 2, 2);
	pipe2(ends, O_CLOEXEC | O_NONBLOCK);
	sendfile(ends[1], file, &offset, 3);
	splice(ends[0], NULL, file, NULL, 3, SPLICE_F_MOVE | SPLICE_F_MORE);
	fcntl(ends[0], F_SETFL, fcntl(ends[0], F_GETFL) | O_APPEND);
	fcntl(dup(file), F_SETFD, FD_CLOEXEC);
	dup3(file, fcntl(ends[1], F_DUPFD_CLOEXEC, 20), O_CLOEXEC);
	ioctl(file, FIONREAD, buffer);
	ioctl(file, TIOCGWINSZ, buffer);
	flock(file, LOCK_EX | LOCK_NB);
	fallocate(file, FALLOC_FL_KEEP_SIZE, 0, 4096);
	posix_fadvise(file, 0, 0, POSIX_FADV_SEQUENTIAL);
	ftruncate(file, 9);
	fsync(file);
	fdatasync(file);
	fchmod(file, 04711);
	fchown(file, -1, 0);
	fsetxattr(file, "trusted.a", TEXT("value"), 5, XATTR_CREATE);
	fgetxattr(file, "trusted.a", buffer, sizeof(buffer));
	syscall(SYS_fstat, file, buffer);
	close(file);
	close(file);
}

static void use_names(void)
{
	struct open_how how = { .flags = O_PATH | O_DIRECTORY, .resolve = RESOLVE_BENEATH };
	struct statx extended;
	struct stat status;
	int folder;

	umask(022);
	mkdirat(AT_FDCWD, "folder", 01755);
	folder = (int)syscall(SYS_openat2, AT_FDCWD, "folder", &how, sizeof(how));
	openat(folder, ".", O_WRONLY | O_TMPFILE | O_NOATIME, 0600);
	mknodat(folder, "null", S_IFCHR | 0666, makedev(1, 3));
	symlinkat("../file", folder, "link");
	readlinkat(folder, "link", buffer, sizeof(buffer));
	linkat(folder, "link", AT_FDCWD, "other", AT_SYMLINK_FOLLOW);
	renameat2(AT_FDCWD, "other", folder, "moved", RENAME_NOREPLACE);
	fstatat(folder, "link", &status, AT_SYMLINK_NOFOLLOW);
	statx(folder, "", AT_EMPTY_PATH, STATX_MODE | STATX_SIZE, &extended);
	syscall(SYS_faccessat, folder, "moved", R_OK | W_OK);
	syscall(SYS_faccessat2, folder, "missing", F_OK, AT_EACCESS);
	fchmodat(folder, "moved", 0600, 0);
	fchownat(folder, "link", 1, -1, AT_SYMLINK_NOFOLLOW);
	utimensat(folder, "link", NULL, AT_SYMLINK_NOFOLLOW);
	unlinkat(folder, "null", AT_REMOVEDIR);
	getcwd(buffer, sizeof(buffer));
	inotify_add_watch(inotify_init1(IN_CLOEXEC), "folder", IN_CREATE | IN_DELETE);
	unshare(CLONE_NEWNS);
	mount(TEXT("none"), TEXT("folder"), TEXT("tmpfs"), MS_NOSUID | MS_NODEV, TEXT("size=1m"));
	umount2(TEXT("folder"), MNT_DETACH);
	fchdir(folder);
}

static void use_memory(void)
{
	int file = memfd_create("scratch", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	size_t size = (size_t)getpagesize();
	char *at = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	mmap(at, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0);
	mprotect(at, size, PROT_READ);
	madvise(at, size, MADV_DONTNEED);
	msync(at, size, MS_SYNC);
	munmap(mremap(at, size, 2 * size, MREMAP_MAYMOVE), 2 * size);
	mlockall(MCL_FUTURE | MCL_ONFAULT);
}

static void exchange(int client, int server)
{
	struct iovec word = { TEXT("message"), 7 };
	struct epoll_event event = { .events = EPOLLIN | EPOLLET, .data.u64 = 7 };
	struct pollfd polled[] = { { server, POLLIN }, { client, POLLOUT | POLLRDHUP } };
	int epoll = epoll_create1(EPOLL_CLOEXEC);

	epoll_ctl(epoll, EPOLL_CTL_ADD, server, &event);
	sendto(client, TEXT("pings"), 4, MSG_NOSIGNAL, NULL, 0);
	epoll_pwait(epoll, &event, 1, -1, NULL);
	ppoll(polled, 2, &(struct timespec) { 1, 5 }, NULL);
	recvfrom(server, buffer, sizeof(buffer), MSG_DONTWAIT, NULL, NULL);
	sendmsg(client, &(struct msghdr) { .msg_iov = &word, .msg_iovlen = 1 }, 0);
	recvmsg(server, &(struct msghdr) { .msg_iov = halves, .msg_iovlen = 2 }, MSG_CMSG_CLOEXEC);
	sendto(client, TEXT("lost"), 4, 0, NULL, 0);
	recvfrom(server, buffer, 4, MSG_TRUNC, NULL, NULL);
	shutdown(client, SHUT_WR);
}

static void use_sockets(void)
{
	struct sockaddr_in address = { AF_INET, htons(8080), { htonl(INADDR_LOOPBACK) } }, peer;
	struct sockaddr_un named = { AF_UNIX, "socket" };
	int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, IPPROTO_TCP), ends[2], on = 1;
	int client = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(peer);

	setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
	setsockopt(client, SOL_TCP, TCP_NODELAY, &on, sizeof(on));
	setsockopt(client, SOL_TCP, TCP_CONGESTION, TEXT("reno"), 4);
	bind(listener, (void *)&address, sizeof(address));
	listen(listener, 5);
	connect(client, (void *)&address, sizeof(address));
	exchange(client, accept4(listener, (void *)&peer, &size, SOCK_CLOEXEC));
	getsockname(client, (void *)&peer, &size);
	getpeername(client, (void *)&peer, &size);
	getsockopt(client, SOL_SOCKET, SO_ERROR, &on, &(socklen_t) { sizeof(on) });
	socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends);
	bind(ends[0], (void *)&named, sizeof(named));
}

static void use_signals_and_time(void)
{
	struct timespec time = { 0, 1000 };
	sigset_t set, old;
	int word = 0;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sigaddset(&set, SIGPIPE);
	sigprocmask(SIG_BLOCK, &set, &old);
	sigaction(SIGHUP, &(struct sigaction) { .sa_handler = SIG_IGN, .sa_flags = SA_RESTART },
		  NULL);
	kill(getpid(), SIGUSR1);
	tgkill(getpid(), gettid(), SIGPIPE);
	sigpending(&old);
	signalfd(-1, &set, SFD_CLOEXEC);
	eventfd(1, EFD_SEMAPHORE | EFD_NONBLOCK);
	timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC);
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
	syscall(SYS_clock_gettime, CLOCK_REALTIME, &time);
	syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, 1);
	syscall(SYS_futex, &word, FUTEX_WAIT_BITSET | FUTEX_CLOCK_REALTIME, 1, NULL, NULL, 1);
}

static void use_processes(void)
{
	char *words[] = { TEXT("missing"), TEXT("two words"), TEXT(""), NULL };
	struct rlimit limit;
	int status;

	prlimit(0, RLIMIT_NOFILE, NULL, &limit);
	getrusage(RUSAGE_SELF, (void *)buffer);
	getpriority(PRIO_PROCESS, 0);
	getrandom(buffer, 1, GRND_NONBLOCK);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, TEXT("renamed"));
	execve(words[0], words, NULL);
	if (!fork())
		_exit(3);
	wait4(-1, &status, __WALL, NULL);
}

int main(void)
{
	use_contents();
	use_names();
	use_memory();
	use_sockets();
	use_signals_and_time();
	use_processes();
	return 0;
}

/* NOLINTEND(bugprone-unused-return-value) */
