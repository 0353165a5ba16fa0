// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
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

void ask_server(const struct server *server, long number)
{
	long answer;

	fprintf(server->requests, "%ld\n", number);
	fflush(server->requests);
	answer = read_answer(server);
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
