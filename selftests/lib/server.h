/* SPDX-License-Identifier: GPL-2.0 */
/* A program that runs before the tracer does, and makes its calls when it is asked to. */
#ifndef KW_SERVER_H
#define KW_SERVER_H

#include <stdio.h>
#include <sys/types.h>

struct server {
	pid_t pid;
	FILE *requests, *answers;
};

/* Runs "@program serve". @in_child may be NULL; it runs just before the exec. */
struct server start_server(const char *program, void (*in_child)(void));

/* Has it call tail(@number), and gives up unless the answer is right. */
void ask_server(const struct server *server, long number);
/* Sends any line, and returns the answer. */
long ask_server_for(const struct server *server, const char *line);
void stop_server(const struct server *server);

#endif
