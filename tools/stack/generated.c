// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/pool.h"
#include "stack/generated.h"

#define FOLDER		"/tmp"
#define MAX_FILE_SIZE	(1 << 30)
#define MAX_MEMORY	(256 << 20)
/* A file's time, and a start time in /proc, can be early by one tick of the slowest kernel. */
#define TICK_NS		10000000ULL
#define TAIL_SIZE	64
#define NO_FOLDER	(-1)

enum refusal { NO_REFUSAL, NOT_PLAIN, NOT_OWN, STALE, TOO_LARGE, OUT_OF_REACH, NR_REFUSALS };

static const char *const refusals[NR_REFUSALS] = {
	[NOT_PLAIN] = "it is a link, or not a regular file",
	[NOT_OWN] = "it belongs neither to the process's user nor to root",
	[STALE] = "it is older than the process",
	[TOO_LARGE] = "it is too large",
	[OUT_OF_REACH] = ("the process's " FOLDER " could not be opened while it ran"),
};

struct contents {
	int descriptor;
	dev_t device;
	ino_t inode;
	u64 size, modified_ns;	/* of what has been read */
	char tail[TAIL_SIZE];	/* its last bytes */
	u64 rewritten_ns;	/* nothing is known of the time before */
	bool is_too_large;
	struct perf_map map;
};

struct generated {
	pid_t pid;
	char path[sizeof(FOLDER "/perf-4294967295.map")];
	/* A server may write the file before it changes its user, or after. */
	uid_t first_uid, uid;
	u64 started_ns;
	bool has_own_root, sought_folder, was_gone, has_anonymous_code;
	int folder;		/* only with its own root */
	u64 updated_ns;
	struct contents *contents;
};

/* Whether that folder in /proc is still the process's, and not that of a later one with its id. */
static bool is_same_process(const struct generated *generated, int process)
{
	enum { START_FIELD = 22 };
	int descriptor = openat(process, "stat", O_RDONLY | O_CLOEXEC);
	char text[1024] = "";
	const char *at = read(descriptor, text, sizeof(text) - 1) > 0 ? strrchr(text, ')') : NULL;
	u64 started_ns;

	close(descriptor);
	for (int field = 2; at && field < START_FIELD; field++)
		at = strchr(at + 1, ' ');
	if (!at)
		return false;
	started_ns = strtoull(at, NULL, 10) * (NS_PER_SECOND / (u64)sysconf(_SC_CLK_TCK)) +
		     clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_BOOTTIME);
	return started_ns < generated->started_ns + TICK_NS;
}

/* Holding it keeps a container's /tmp readable after the container has gone. */
static void seek_folder(struct generated *generated)
{
	struct open_how how = {
		.flags = O_PATH | O_DIRECTORY | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT
	};
	char path[sizeof("/proc/-2147483648")];
	int process, root;

	if (!generated->has_own_root || generated->sought_folder)
		return;
	generated->sought_folder = true;
	snprintf(path, sizeof(path), "/proc/%d", generated->pid);
	process = open(path, (int)how.flags);
	root = is_same_process(generated, process) ? openat(process, "root", (int)how.flags) : -1;
	generated->was_gone = root < 0;
	generated->folder = (int)syscall(SYS_openat2, root, FOLDER, &how, sizeof(how));
	close(root);
	close(process);
}

struct generated *generated_note(struct generated *known, const struct kwitness_mapping *change)
{
	if (!change->own_pid)
		return known;
	if (!known) {
		known = must_realloc(NULL, sizeof(*known));
		*known = (struct generated) {
			.pid = (pid_t)change->pid, .first_uid = change->uid,
			.started_ns = change->started_ns, .folder = NO_FOLDER,
		};
		snprintf(known->path, sizeof(known->path), FOLDER "/perf-%u.map", change->own_pid);
	}
	known->uid = change->uid;
	known->has_own_root = change->has_own_root;
	known->has_anonymous_code |= change->change == KWITNESS_MAPPING_ANONYMOUS;
	if (known->has_anonymous_code)
		seek_folder(known);
	return known;
}

static void drop_contents(struct generated *generated)
{
	struct contents *contents = generated->contents;

	if (!contents)
		return;
	perf_map_clear(&contents->map);
	close(contents->descriptor);
	free(contents);
	generated->contents = NULL;
}

void generated_free(struct generated *generated)
{
	if (!generated)
		return;
	drop_contents(generated);
	if (generated->folder != NO_FOLDER)
		close(generated->folder);
	free(generated);
}

/* Each cause is told once, since a busy machine has many such processes. */
static void refuse(const struct generated *generated, enum refusal refusal)
{
	static bool was_told[NR_REFUSALS];

	if (!was_told[refusal])
		notice("%s of process %d is not used: %s", generated->path, generated->pid,
		       refusals[refusal]);
	was_told[refusal] = true;
}

static u64 modified_ns(const struct stat *status)
{
	return (u64)status->st_mtim.tv_sec * NS_PER_SECOND + (u64)status->st_mtim.tv_nsec;
}

/* Anyone can make a file of that name, or a link to one that only root may read. */
static enum refusal judge(const struct generated *generated, const struct stat *status)
{
	if (!S_ISREG(status->st_mode) || status->st_nlink > 1)
		return NOT_PLAIN;
	if (status->st_uid && status->st_uid != generated->uid &&
	    status->st_uid != generated->first_uid)
		return NOT_OWN;
	return modified_ns(status) + TICK_NS < generated->started_ns ? STALE : NO_REFUSAL;
}

/* Opening a device or a FIFO can have side effects, so @place has only been looked up. */
static void open_contents(struct generated *generated, int place, const struct stat *status)
{
	u64 rewritten_ns = generated->contents ? modified_ns(status) + TICK_NS : 0;
	char path[sizeof("/proc/self/fd/-2147483648")];
	int descriptor;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", place);
	/* Otherwise a lease on the file would hold the tool up. */
	descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	drop_contents(generated);
	if (descriptor < 0)
		return;
	generated->contents = must_realloc(NULL, sizeof(*generated->contents));
	*generated->contents = (struct contents) {
		.descriptor = descriptor, .device = status->st_dev, .inode = status->st_ino,
		.rewritten_ns = rewritten_ns,
	};
}

/* A file that has been deleted stays in use. */
static void find_file(struct generated *generated)
{
	const struct contents *contents = generated->contents;
	const int flags = O_PATH | O_NOFOLLOW | O_CLOEXEC;
	struct stat status;
	int place;

	seek_folder(generated);
	if (generated->has_own_root && generated->folder == NO_FOLDER) {
		if (generated->was_gone && generated->has_anonymous_code)
			refuse(generated, OUT_OF_REACH);
		return;
	}
	place = generated->has_own_root ?
		openat(generated->folder, basename(generated->path), flags) :
		open(generated->path, flags);
	if (place < 0)
		return;
	if (!fstat(place, &status) &&
	    !(contents && contents->device == status.st_dev && contents->inode == status.st_ino)) {
		if (judge(generated, &status))
			refuse(generated, judge(generated, &status));
		else
			open_contents(generated, place, &status);
	}
	close(place);
}

static bool read_tail(const struct contents *contents, char *tail)
{
	size_t size = min_u64(contents->size, TAIL_SIZE);

	memset(tail, 0, TAIL_SIZE);
	return pread(contents->descriptor, tail, size, (off_t)(contents->size - size)) ==
	       (ssize_t)size;
}

/* The JVM writes the whole file again each time it is asked to. */
static bool has_only_grown(const struct contents *contents, u64 size)
{
	char tail[TAIL_SIZE];

	return !contents->size || (size > contents->size && read_tail(contents, tail) &&
				   !memcmp(tail, contents->tail, TAIL_SIZE));
}

static void read_more(struct contents *contents, const struct stat *status)
{
	u64 size = (u64)status->st_size, written_ns = modified_ns(status) + TICK_NS;
	char block[1 << 16];

	if (!has_only_grown(contents, size)) {
		perf_map_clear(&contents->map);
		contents->size = 0;
		contents->rewritten_ns = written_ns;
	}
	contents->modified_ns = modified_ns(status);
	contents->is_too_large = size > MAX_FILE_SIZE;
	while (contents->size < size && !contents->is_too_large) {
		ssize_t got = pread(contents->descriptor, block,
				    min_u64(sizeof(block), size - contents->size),
				    (off_t)contents->size);

		if (got <= 0)
			break;
		perf_map_feed(&contents->map, block, (size_t)got, written_ns);
		contents->size += (u64)got;
		contents->is_too_large = contents->map.memory > MAX_MEMORY;
	}
	read_tail(contents, contents->tail);
	/* Any of the lines that are not read may replace one that was. */
	if (contents->is_too_large)
		perf_map_clear(&contents->map);
}

bool generated_update(struct generated *generated, u64 hit_ns)
{
	struct contents *contents;
	struct stat status;

	if (!generated)
		return false;
	if (hit_ns > generated->updated_ns) {
		generated->updated_ns = hit_ns;
		find_file(generated);
		contents = generated->contents;
		if (contents && !contents->is_too_large && !fstat(contents->descriptor, &status) &&
		    ((u64)status.st_size != contents->size ||
		     modified_ns(&status) != contents->modified_ns))
			read_more(contents, &status);
		if (contents && contents->is_too_large)
			refuse(generated, TOO_LARGE);
	}
	return generated->contents && !generated->contents->is_too_large;
}

struct named_code *generated_code_at(const struct generated *generated, u64 address, u64 time_ns)
{
	const struct contents *contents = generated->contents;

	return contents->rewritten_ns <= time_ns ? perf_map_find(&contents->map, address, time_ns) :
						   NULL;
}

const char *generated_path(const struct generated *generated)
{
	return generated->path;
}
