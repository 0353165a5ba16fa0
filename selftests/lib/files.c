// SPDX-License-Identifier: GPL-2.0
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/files.h"
#include "lib/machine.h"

static int put(const char *path, int flags, const char *contents)
{
	int file = open(path, O_WRONLY | flags), err = 0;

	if (file < 0)
		give_up("cannot open %s: %m", path);
	if (write(file, contents, strlen(contents)) != strlen(contents))
		err = errno;
	return close(file) && !err ? errno : err;
}

int append_to(const char *path, const char *contents)
{
	return put(path, O_APPEND, contents);
}

int replace_in(const char *path, const char *contents)
{
	return put(path, O_TRUNC, contents);
}

void reset_ours(void)
{
	if (replace_in(OURS "probes", "") || replace_in(OURS "trace", "\n") ||
	    replace_in(OURS "error_log", "") || replace_in(OURS "pids", text("%d\n", getpid())))
		give_up("cannot reset " OURS);
}

void add_probe(const char *format, ...)
{
	va_list arguments;
	char *line;

	va_start(arguments, format);
	if (vasprintf(&line, format, arguments) < 0)
		give_up("out of memory");
	va_end(arguments);
	if (append_to(OURS "probes", text("%s\n", line)))
		give_up("%s", slurp(OURS "error_log"));
}

const char *values_in(const char *trace, const char *event)
{
	const char *marker = text(": %s: ", event), *all = "";

	for (const char *at = trace; (at = strstr(at, marker));) {
		at += strlen(marker);
		/* tracefs puts the place first. */
		if (*at == '(')
			at = strstr(at, ") ") + 2;
		all = text("%s%.*s\n", all, (int)strcspn(at, "\n"), at);
	}
	return all;
}

uint64_t entry_offset(const char *program, const char *function)
{
	int file = open(test_file(program), O_RDONLY);
	const char *image = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
	const Elf64_Ehdr *header = (const void *)image;
	const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);

	for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
		const Elf64_Sym *symbol = (const void *)(image + table->sh_offset);
		size_t count = table->sh_type == SHT_SYMTAB ? table->sh_size / sizeof(*symbol) : 0;

		for (; count--; symbol++) {
			const char *names = image + sections[table->sh_link].sh_offset;

			if (!strcmp(names + symbol->st_name, function))
				return symbol->st_value - sections[symbol->st_shndx].sh_addr +
				       sections[symbol->st_shndx].sh_offset +
				       (header->e_machine == EM_PPC64 ?
					PPC64_LOCAL_ENTRY_OFFSET(symbol->st_other) : 0);
		}
	}
	give_up("%s has no %s", program, function);
}

/* The double is passed on untouched, as the C library's function uses no such register. */
long syscall_with_double(long number, long a, long b, long c, double value)
{
	long (*volatile with_double)(long, long, long, long, double) = (void *)syscall;

	return with_double(number, a, b, c, value);
}
