/* SPDX-License-Identifier: GPL-2.0 */
/* The text files of debugfs and of tracefs. */
#ifndef KW_FILES_H
#define KW_FILES_H

#include <stdint.h>

#define OURS "/sys/kernel/debug/kwitness/"
#define THEIRS "/sys/kernel/tracing/"

/* One write. Both return 0 or an errno, also that of the close. */
int append_to(const char *path, const char *contents);
int replace_in(const char *path, const char *contents);

/* No probes, records or errors; and only this process is traced. */
void reset_ours(void);
/* Gives up with the error log if it is refused. */
void add_probe(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For each of that event's records, the part from its first value, and a newline. */
const char *values_in(const char *trace, const char *event);
#define our_values(event) values_in(slurp(OURS "trace"), event)

/* Where the function of a program that lies beside the tests is entered, in its file. */
uint64_t entry_offset(const char *program, const char *function);

/* Makes a system call with the double in the first register for one. */
long syscall_with_double(long number, long a, long b, long c, double value);

#endif
