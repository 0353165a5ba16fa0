// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/machine.h"
#include "lib/server.h"

static long read_answer(const struct server *server)
{
	char line[32];

	if (!fgets(line, sizeof(line), server->answers))
		give_up("the server has died");
	return strtol(line, NULL, 10);
}

struct server start_server(const char *program, void (*in_child)(void))
{
	int requests[2], answers[2];
	struct server server;

	if (pipe2(requests, O_CLOEXEC) || pipe2(answers, O_CLOEXEC))
		give_up("cannot make pipes: %m");
	server.pid = fork();
	if (!server.pid) {
		dup2(requests[0], STDIN_FILENO);
		dup2(answers[1], STDOUT_FILENO);
		if (in_child)
			in_child();
		execl(program, program, "serve", NULL);
		give_up("cannot run %s: %m", program);
	}
	close(requests[0]);
	close(answers[1]);
	server.requests = fdopen(requests[1], "w");
	server.answers = fdopen(answers[0], "r");
	read_answer(&server);
	return server;
}

/*
 * When a 64K page is replaced, QEMU's POWER CPUs forget only the code in its first 4K, and
 * would run the rest with its old breakpoints. Changing address space makes them forget all.
 */
static void visit_every_cpu(void)
{
	cpu_set_t allowed;

	if (getpagesize() == 4096 || sched_getaffinity(0, sizeof(allowed), &allowed))
		return;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, &allowed))
			move_to_cpu(cpu);
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

long ask_server_for(const struct server *server, const char *line)
{
	visit_every_cpu();
	fprintf(server->requests, "%s\n", line);
	fflush(server->requests);
	return read_answer(server);
}

void ask_server(const struct server *server, long number)
{
	long answer = ask_server_for(server, text("%ld", number));

	if (answer != 3 * (number + 1))
		give_up("the server answered %ld to %ld", answer, number);
}

void stop_server(const struct server *server)
{
	int status;

	fclose(server->requests);
	if (waitpid(server->pid, &status, 0) != server->pid || status)
		give_up("the server ended badly");
	fclose(server->answers);
}
