// SPDX-License-Identifier: GPL-2.0
#include "commands/destination.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pool.h"

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_at(const struct stat *file, const char *path)
{
	struct stat other;

	return path && !stat(path, &other) && is_same_file(file, &other);
}

static bool is_open_as(const struct stat *file, int descriptor)
{
	struct stat other;

	return !fstat(descriptor, &other) && is_same_file(file, &other);
}

static bool is_elf(const char *path)
{
	int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	char magic[SELFMAG] = "";

	if (descriptor < 0)
		return false;
	if (read(descriptor, magic, sizeof(magic)) < 0)
		*magic = '\0';
	close(descriptor);
	return !memcmp(magic, ELFMAG, SELFMAG);
}

/* Returns what the command line also uses the file as, or NULL. */
static const char *other_use(const struct options *options, const struct stat *file)
{
	if (options->command && is_at(file, find_program(*options->command)))
		return "the command itself";
	if (is_elf(options->output))
		return "a program, a library or a debug file";
	for (size_t i = 1; options->command && options->command[i]; i++)
		if (is_at(file, options->command[i]))
			return "an argument of the command";
	for (size_t i = 0; i < options->probe_files.count; i++)
		if (is_at(file, options->probe_files.items[i]))
			return "the file of probes";
	return is_open_as(file, STDIN_FILENO) ? "standard input" : NULL;
}

bool destination_check(const struct options *options, struct error *error)
{
	struct stat file;
	const char *use;

	if (!options->output || stat(options->output, &file) || !S_ISREG(file.st_mode) ||
	    !file.st_size)
		return true;
	use = other_use(options, &file);
	return !use ||
	       fail(error, "%s is %s, and the output would destroy it", options->output, use) ||
	       hint(error, "give -o another file, or remove that one first");
}

static bool fail_to_write(const char *path, struct error *error)
{
	return fail(error, "cannot write to %s: %s", path, strerror(errno));
}

/* A trace holds kernel addresses, and other users' data. */
static int open_trace(struct destination *destination, const char *path)
{
	struct stat file;
	int descriptor;

	destination->is_new = lstat(path, &file);
	descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (descriptor >= 0 && !fstat(descriptor, &file) && S_ISREG(file.st_mode))
		destination->path = path;
	return descriptor;
}

/* An old file is not written over: others may own it, have it open, or be allowed to read it. */
static int open_recording(struct destination *destination, const char *path, struct error *error)
{
	char *temporary = pool_printf("%s/.kwitness-XXXXXX", dirname(pool_strdup(path)));
	struct stat file;
	int descriptor;

	if (lstat(path, &file) || S_ISREG(file.st_mode)) {
		destination->path = path;
		destination->temporary = temporary;
		return mkostemp(temporary, O_CLOEXEC);
	}
	descriptor = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
	if (descriptor < 0 || (!fstat(descriptor, &file) && !S_ISREG(file.st_mode)))
		return descriptor;
	error_set(error, NULL, "%s is a symbolic link, and a recording needs a new file", path);
	error_add_hint(error, "name the file itself, or write -o - for standard output");
	close(descriptor);
	return -1;
}

/* The descriptor by which the command writes to that file too, or -1. */
static int commands_descriptor(const struct options *options, const struct stat *file)
{
	bool has_output = options->format == FORMAT_TEXT || options->output;

	if (options->command && has_output && is_open_as(file, STDOUT_FILENO))
		return STDOUT_FILENO;
	return options->command && is_open_as(file, STDERR_FILENO) ? STDERR_FILENO : -1;
}

/*
 * copy_file_range(), sendfile() and splice() take a file's position without its lock, so two
 * writers of one file destroy each other's output. Appending is safe.
 */
static bool has_position(int descriptor)
{
	return !(fcntl(descriptor, F_GETFL) & O_APPEND);
}

/* The spool goes beside the shared file, since that is where the user has room for a trace. */
static bool open_spool(struct destination *destination, int shared, struct error *error)
{
	char *path = realpath(pool_printf("/proc/self/fd/%d", shared), NULL);
	char *name = pool_printf("%s/.kwitness-XXXXXX", path ? dirname(path) : P_tmpdir);

	free(path);
	destination->shared = shared;
	destination->spool = mkostemp(name, O_CLOEXEC);
	if (destination->spool < 0)
		return fail(error, "the command writes to the same file, and %s cannot be made to "
			    "hold the trace meanwhile: %s", name, strerror(errno)) ||
		       hint(error, "give the trace a file of its own with -o, or append with >>");
	unlink(name);
	return true;
}

/* Returns a descriptor, or -1. */
static int open_shared(struct destination *destination, const struct options *options, int shared,
		       struct error *error)
{
	if (options->format == FORMAT_RECORDING) {
		error_set(error, NULL, "the command would write into the recording");
		error_add_hint(error, "give the recording a file of its own with -o");
		return -1;
	}
	if (!has_position(shared))
		return fcntl(shared, F_DUPFD_CLOEXEC, 0);
	if (!open_spool(destination, shared, error))
		return -1;
	notice("the command writes to the same file, so the trace is added when it has ended; "
	       "-o FILE writes at once");
	return fcntl(destination->spool, F_DUPFD_CLOEXEC, 0);
}

static bool shares_errors(const struct options *options)
{
	struct stat errors;

	return options->command && !fstat(STDERR_FILENO, &errors) &&
	       is_open_as(&errors, STDOUT_FILENO) && has_position(STDERR_FILENO);
}

bool destination_open(struct destination *destination, const struct options *options,
		      struct error *error)
{
	bool is_recording = options->format == FORMAT_RECORDING;
	const char *path = options->output;
	int descriptor = STDOUT_FILENO, shared = -1;
	struct stat file;

	*destination = (struct destination) { .spool = -1, .own_errors = -1 };
	error->cause = NULL;
	if (!(path ? stat(path, &file) : fstat(STDOUT_FILENO, &file)))
		shared = commands_descriptor(options, &file);
	if (shared >= 0)
		descriptor = open_shared(destination, options, shared, error);
	else if (path)
		descriptor = is_recording ? open_recording(destination, path, error) :
					    open_trace(destination, path);
	if (descriptor >= 0)
		destination->out = descriptor == STDOUT_FILENO ? stdout : fdopen(descriptor, "w");
	if (!destination->out)
		return !error->cause && fail_to_write(path ?: "standard output", error);
	if (is_recording && isatty(descriptor))
		return fail(error, "a recording is binary, and is not written to a terminal") ||
		       hint(error, "name a file with -o, or use kwitness trace");
	if (!shares_errors(options))
		return true;
	destination->own_errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	return destination->spool >= 0 || open_spool(destination, STDOUT_FILENO, error);
}

bool destination_commit(struct destination *destination, struct error *error)
{
	if (!destination->path)
		return true;
	if (destination->temporary ? rename(destination->temporary, destination->path) :
				     ftruncate(fileno(destination->out), 0))
		return fail_to_write(destination->path, error);
	return true;
}

void destination_discard(const struct destination *destination)
{
	if (destination->out && destination->path &&
	    (destination->temporary || destination->is_new))
		unlink(destination->temporary ?: destination->path);
}

void destination_hold_errors(struct destination *destination)
{
	if (destination->own_errors >= 0)
		dup2(destination->spool, STDERR_FILENO);
}

/* The trace begins on a line of its own. */
static bool end_last_line(int descriptor)
{
	int reader = open(pool_printf("/proc/self/fd/%d", descriptor), O_RDONLY | O_CLOEXEC);
	off_t size = lseek(descriptor, 0, SEEK_END);
	char last;

	if (size <= 0 || pread(reader, &last, 1, size - 1) != 1)
		last = '\n';
	close(reader);
	return last == '\n' || write(descriptor, "\n", 1) == 1;
}

bool destination_release(struct destination *destination, struct error *error)
{
	off_t size = destination->spool < 0 ? 0 : lseek(destination->spool, 0, SEEK_END), done = 0;
	bool is_written = !size || end_last_line(destination->shared);

	if (destination->own_errors >= 0)
		dup2(destination->own_errors, STDERR_FILENO);
	while (is_written && done < size)
		is_written = sendfile(destination->shared, destination->spool, &done,
				      (size_t)(size - done)) > 0;
	return is_written ||
	       fail(error, "cannot write the trace, so it is incomplete: %s", strerror(errno));
}
