/* SPDX-License-Identifier: GPL-2.0 */
/* The machine under test: its modules, and the fixture's scenarios. */
#ifndef KW_MACHINE_H
#define KW_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
#define FIXTURE_BTF "/sys/kernel/btf/kwfixture"

/* Ends the test as failed. */
void give_up(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));
/* Never freed: each test is a process of its own. */
char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The folder of the test programs, the tool and the modules; and a file in it. */
const char *test_folder(void);
const char *test_file(const char *name);

bool exists(const char *path);
char *slurp(const char *path);
void write_text(const char *path, const char *contents);
uint64_t now_ns(void);

/* Both return 0 or an errno. */
int load_module(const char *name);
int unload_module(const char *name);
/* Unloads it once nothing holds it any more. */
void await_unloading(const char *name);

/* Loads kwitness and the fixture if they are not, and moves to an empty folder. */
void prepare_machine(void);
/* After that, /proc/kallsyms is a copy, unless a test calls this. */
void use_live_symbols(void);

/* Whether a test may change the whole machine, as it may a guest. */
bool is_disposable(void);
/* With KWITNESS_HOOK=kprobe, calls get kretprobes wherever a test does not choose. */
bool prefers_kprobes(void);

/* Returns the scenario's result, or a negative errno. */
long run_scenario(const char *scenario, uint64_t number, uint64_t pointer);
void await_sleepers(long count);

/* Its address, or 0; with @is_prefix, of the first symbol that starts so. */
uint64_t symbol_address(const char *name, bool is_prefix);

/* Gives the calling process mounts of its own, and an empty tmpfs at @path. */
void hide_folder(const char *path);
/* The same, with the file @substitute at @path. */
void replace_file(const char *path, const char *substitute);
/* For this process, @index is modules.dep, and kwitness.ko lies beside it. */
void install_modules(const char *index);
void move_to_cpu(int cpu);
/* Gives the calling process a network of its own, with only a loopback. */
void enter_own_network(void);

#endif
