// SPDX-License-Identifier: GPL-2.0
/* peer OBJECT PID [FUNCTION]: with libbpf, a line for each vfs_read, or call of that function. */
#include <bpf/libbpf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "peer.h"

static int print(void *context, void *data, size_t size)
{
	const struct peer_record *record = data;

	printf("%llu %.16s/%u call(%#llx, %#llx, %llu, %#llx) = %lld <%llu>\n", record->time_ns,
	       record->comm, record->tid, record->arguments[0], record->arguments[1],
	       record->arguments[2], record->arguments[3], record->result, record->duration_ns);
	return 0;
}

static bool attach(struct bpf_program *program, pid_t pid, const char *function)
{
	LIBBPF_OPTS(bpf_uprobe_opts, options, .func_name = function,
		    .retprobe = !strcmp(bpf_program__name(program), "user_exit"));
	char path[32];

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	return function ? bpf_program__attach_uprobe_opts(program, pid, path, 0, &options) :
			  bpf_program__attach(program);
}

int main(int argc, char **argv)
{
	struct bpf_object *object = argc > 2 ? bpf_object__open(argv[1]) : NULL;
	struct bpf_program *program;
	struct ring_buffer *ring;
	pid_t pid;

	if (!object)
		return 2;
	pid = (pid_t)strtol(argv[2], NULL, 10);
	bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"), &pid,
				   sizeof(pid));
	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program, *bpf_program__name(program) == "ku"[!!argv[3]]);
	if (bpf_object__load(object))
		return 1;
	bpf_object__for_each_program(program, object)
		if (bpf_program__autoload(program) && !attach(program, pid, argv[3]))
			return 1;
	ring = ring_buffer__new(bpf_object__find_map_fd_by_name(object, "ring"), print, NULL, NULL);
	setvbuf(stdout, malloc(1 << 16), _IOFBF, 1 << 16);
	puts("tracing");
	while (ring && ring_buffer__consume(ring) >= 0 && !fflush(stdout))
		usleep(50000);
	return 1;
}
