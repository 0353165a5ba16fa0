// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "session/signals.h"

static const int handled[] = { SIGINT, SIGTERM, SIGHUP, SIGCHLD, SIGPIPE, SIGXFSZ };
static struct sigaction inherited[ARRAY_SIZE(handled)];
static sigset_t inherited_mask, handled_set;

static volatile sig_atomic_t stop_signal, has_news, forward_to;

/* timeout(1) sends each signal twice at once, so a repeat counts only after a while. */
static void give_up_if_repeated(int number)
{
	static time_t first;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	first = first ?: now.tv_sec;
	if (now.tv_sec - first < 2)
		return;
	signal(number, SIG_DFL);
	raise(number);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;

	has_news = true;
	if (number == SIGCHLD)
		return;
	stop_signal = number;
	/* A terminal's Ctrl-C has already reached the tool's whole process group. */
	if (!forward_to)
		give_up_if_repeated(number);
	else if (info->si_code != SI_KERNEL || number != SIGINT || getpgid(forward_to) != getpgrp())
		kill(forward_to, number);
	errno = saved_errno;
}

void signals_catch(void)
{
	const struct sigaction ignore = { .sa_handler = SIG_IGN };
	const struct sigaction note = { .sa_sigaction = on_signal,
					.sa_flags = SA_SIGINFO | SA_RESTART };

	sigemptyset(&handled_set);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++) {
		int number = handled[i];
		bool is_write_error = number == SIGPIPE || number == SIGXFSZ;

		sigaddset(&handled_set, number);
		sigaction(number, NULL, &inherited[i]);
		/* Obey nohup, but not an ignored SIGINT: shells do that to every background job. */
		if (number != SIGHUP || inherited[i].sa_handler != SIG_IGN)
			sigaction(number, is_write_error ? &ignore : &note, NULL);
	}
	sigprocmask(SIG_UNBLOCK, &handled_set, &inherited_mask);
}

void signals_restore(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++)
		sigaction(handled[i], &inherited[i], NULL);
	sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
}

int signals_stop_requested(void)
{
	return stop_signal;
}

void signals_forward_to(pid_t pid)
{
	forward_to = pid;
	if (pid && stop_signal)
		kill(pid, stop_signal);
}

void signals_wait(int descriptor, u64 timeout_ns)
{
	struct timespec timeout = { (time_t)(timeout_ns / NS_PER_SECOND),
				    (long)(timeout_ns % NS_PER_SECOND) };
	struct pollfd readable = { .fd = descriptor, .events = POLLIN | POLLPRI };
	sigset_t open;

	sigprocmask(SIG_BLOCK, &handled_set, &open);
	if (!has_news)
		ppoll(&readable, 1, &timeout, &open);
	has_news = false;
	sigprocmask(SIG_SETMASK, &open, NULL);
}
