// SPDX-License-Identifier: GPL-2.0
/*
 * peer OBJECT PID JOB [FUNCTION]: does one job of peer.bpf.c with libbpf and printf, until SIGTERM.
 * The job "user" traces that function of the process; the others trace all tasks.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "peer.h"

#define POLL_US 10000

static const char *job;
static volatile sig_atomic_t is_stopped;

#define PRINT_CALL(record, format, ...) \
	printf("%llu %u/%.16s call(" format ") = %lld <%llu>\n", (record)->time_ns, \
	       (record)->tid, (record)->comm.text, __VA_ARGS__, (record)->result, \
	       (record)->duration_ns)

static int print_read(void *context, void *data, size_t size)
{
	const struct peer_record *record = data;
	const __u64 *values = record->arguments;

	if (size > sizeof(*record))
		PRINT_CALL(record, "%llu, \"%s\"", values[0], record->name);
	else
		PRINT_CALL(record, "%#llx, %#llx, %llu, %#llx", values[0], values[1], values[2],
			   values[3]);
	return 0;
}

static int print_system_call(void *context, void *data, size_t size)
{
	const struct peer_record *record = data;
	const __u64 *values = record->arguments;

	PRINT_CALL(record, "%llu, %#llx, %llu", values[0], values[1], values[2]);
	return 0;
}

static int print_user_call(void *context, void *data, size_t size)
{
	const struct peer_record *record = data;

	PRINT_CALL(record, "%llu", record->arguments[0]);
	return 0;
}

static ring_buffer_sample_fn choose_printer(void)
{
	if (!strcmp(job, "user"))
		return print_user_call;
	return strcmp(job, "syscall") ? print_read : print_system_call;
}

/* In the words of kwitness, so that one check serves both. */
static void print_counts(const struct bpf_object *object)
{
	int histograms = bpf_object__find_map_fd_by_name(object, "histograms");
	size_t nr_cpus = (size_t)libbpf_num_possible_cpus();
	struct peer_histogram *of_cpu = calloc(nr_cpus, sizeof(*of_cpu));
	union peer_comm comm, *previous = NULL;
	__u64 filtered = 0;
	__u32 first = 0;

	for (; of_cpu && !bpf_map_get_next_key(histograms, previous, &comm); previous = &comm) {
		__u64 count = 0;

		bpf_map_lookup_elem(histograms, &comm, of_cpu);
		for (size_t i = 0; i < nr_cpus * PEER_BUCKETS; i++)
			count += of_cpu[i / PEER_BUCKETS].buckets[i % PEER_BUCKETS];
		printf("\"key\":\"%.16s\",\"count\":%llu\n", comm.text, count);
	}
	free(of_cpu);
	bpf_map_lookup_elem(bpf_object__find_map_fd_by_name(object, ".data"), &first, &filtered);
	printf("%llu filtered\n", filtered);
}

static bool is_of_job(const struct bpf_program *program)
{
	const char *name = bpf_program__name(program);

	return !strncmp(name, job, strlen(job)) && name[strlen(job)] == '_';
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

static void stop(int number)
{
	is_stopped = 1;
}

int main(int argc, char **argv)
{
	struct bpf_object *object = argc > 3 ? bpf_object__open(argv[1]) : NULL;
	static char output[1 << 16];
	struct bpf_program *program;
	struct ring_buffer *ring;
	pid_t pid;

	if (!object)
		return 2;
	pid = (pid_t)strtol(argv[2], NULL, 10);
	job = argv[3];
	bpf_object__for_each_program(program, object)
		bpf_program__set_autoload(program, is_of_job(program));
	if (bpf_object__load(object))
		return 1;
	bpf_object__for_each_program(program, object)
		if (is_of_job(program) && !attach(program, pid, argv[4]))
			return 1;
	ring = ring_buffer__new(bpf_object__find_map_fd_by_name(object, "ring"), choose_printer(),
				NULL, NULL);
	if (!ring)
		return 1;
	signal(SIGTERM, stop);
	setvbuf(stdout, output, _IOFBF, sizeof(output));
	puts("tracing");
	while (!is_stopped && ring_buffer__consume(ring) >= 0 && !fflush(stdout))
		usleep(POLL_US);
	print_counts(object);
	return 0;
}
