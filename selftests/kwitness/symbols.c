// SPDX-License-Identifier: GPL-2.0
/* Symbols from the kernel's own tables are those of /proc/kallsyms, or else that is read. */
#include "kernel/kernel.h"
#include "lib/test.h"

#define KCORE "/proc/kcore"
#define REACH 32

#define NEEDS_TABLES() \
	SKIP_UNLESS(exists(KERNEL_BTF) && !access(KCORE, R_OK), "there is no BTF, or no " KCORE)

static struct kernel *open_kernel(void)
{
	struct kernel *kernel = malloc(sizeof(*kernel));
	struct error error = {};

	if (!kernel || !kernel_open(kernel, &error))
		give_up("cannot open the kernel: %s", error.cause);
	return kernel;
}

static bool reads_the_listing(struct kernel *kernel)
{
	return kernel_symbols(kernel)->file;
}

static const struct symbols *read_listing(void)
{
	static struct symbols listed;
	struct error error = {};

	if (!symbols_read(&listed, &error))
		give_up("%s", error.cause);
	return &listed;
}

static bool is_same(const struct symbol *a, const struct symbol *b)
{
	return a->address == b->address && a->kind == b->kind && !strcmp(a->name, b->name) &&
	       !strcmp(a->module ?: "", b->module ?: "");
}

static bool is_made_at_run_time(const struct symbol *symbol)
{
	return symbol->module &&
	       (!strcmp(symbol->module, "bpf") || !strncmp(symbol->module, "__builtin__", 11));
}

static const char *line_of(const struct symbol *symbol)
{
	return text("%jx %c %s [%s]", symbol->address, symbol->kind, symbol->name,
		    symbol->module ?: "");
}

/* Gives up unless @own is all of @listed that starts with @prefix, in order. */
static void compare(const struct symbols *listed, const struct symbols *own, const char *prefix)
{
	size_t count = 0, length = strlen(prefix);

	for_each_symbol(symbol, listed) {
		if (strncmp(symbol->name, prefix, length) != 0 || is_made_at_run_time(symbol))
			continue;
		if (count == own->count || !is_same(symbol, &own->all[count]))
			give_up("'%s' has %s in the place of %s", prefix,
				count < own->count ? line_of(&own->all[count]) : "nothing",
				line_of(symbol));
		count++;
	}
	if (count != own->count)
		give_up("'%s' also has %s", prefix, own->all[count].name);
}

static bool have_same_ranges(const struct symbols *a, const struct symbols *b)
{
	return !memcmp(&a->text, &b->text, sizeof(a->text)) &&
	       !memcmp(&a->init_text, &b->init_text, sizeof(a->init_text)) &&
	       !memcmp(&a->init, &b->init, sizeof(a->init)) &&
	       !memcmp(&a->per_cpu, &b->per_cpu, sizeof(a->per_cpu));
}

TEST(the_tables_hold_what_is_listed)
{
	const struct symbols *listed = read_listing();
	struct kernel *kernel;

	NEEDS_TABLES();
	kernel = open_kernel();
	EXPECT_TRUE(have_same_ranges(listed, kernel_ranges(kernel)));
	ASSERT_FALSE(reads_the_listing(kernel));
	compare(listed, kernel_symbols(kernel), "");
	EXPECT_TRUE(have_same_ranges(listed, kernel_symbols(kernel)));
	EXPECT_EQ(listed->nr_core, kernel_symbols(kernel)->nr_core);
	EXPECT_GT(kernel_symbols(kernel)->count, listed->nr_core);
}

TEST(a_selection_has_every_name_that_starts_so)
{
	const struct symbols *listed = read_listing();
	const char *const prefixes[] = {
		"vfs_read", "kwf_", "_", "t", "jiffies", "__traceiter_", "_RNv", "no such name",
		listed->all[0].name, listed->all[listed->nr_core - 1].name,
	};

	NEEDS_TABLES();
	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		compare(listed, kernel_symbols_starting(open_kernel(), prefixes[i]), prefixes[i]);
}

/* Gives up unless REACH functions follow both in that direction, and all up to there agree. */
static void compare_side(const struct symbol *listed, const struct symbols *run,
			 const struct symbol *own, int step)
{
	for (int seen = 0; seen <= REACH; listed += step, own += step) {
		if (own < run->all || own >= run->all + run->count || !is_same(listed, own))
			give_up("%s is not among the neighbours", listed->name);
		seen += symbol_is_function(listed);
	}
}

TEST(a_function_has_the_neighbours_that_are_listed)
{
	const struct symbols *listed = read_listing();
	size_t nr_functions = 0, nr_short_runs = 0;
	struct kernel *kernel = NULL;

	NEEDS_TABLES();
	for_each_symbol(symbol, listed) {
		const struct symbol *own = symbol;
		const struct symbols *run;

		if (symbol->module || !symbol_is_function(symbol) ||
		    !range_has(listed->text, symbol->address) || ++nr_functions % 3000 != 1000)
			continue;
		/* After some questions, it spells out all the names. Both ways are to be tried. */
		kernel = kernel ?: open_kernel();
		run = kernel_symbols_around(kernel, &own, REACH);
		nr_short_runs += run->count < listed->nr_core;
		compare_side(symbol, run, own, 1);
		compare_side(symbol, run, own, -1);
	}
	EXPECT_GT(nr_short_runs, 0);
}

TEST(the_tool_says_the_same_without_the_tables)
{
	const char *const *words = WORDS("list", "do_sys_openat2", "m_show", "syscall:read*",
					 "tracepoint:sched_s*", "kwf_count", "vfs_get*");
	struct run *with, *without;

	NEEDS_TABLES();
	with = finish_tool(start_tool(words, NULL));
	replace_file(KCORE, "/dev/null");
	ASSERT_TRUE(reads_the_listing(open_kernel()));
	without = finish_tool(start_tool(words, NULL));
	EXPECT_EQ(0, with->status);
	EXPECT_CONTAINS(with->out, "vfs_getattr", "kwf_count", "readv", "sched_switch");
	EXPECT_STREQ(without->out, with->out);
	EXPECT_STREQ(without->err, with->err);
}

TEST(without_btf_the_listing_is_read)
{
	NEEDS_TABLES();
	hide_folder("/sys/kernel/btf");
	EXPECT_TRUE(reads_the_listing(open_kernel()));
}

TEST(a_listing_that_disagrees_is_believed)
{
	NEEDS_TABLES();
	write_text("listing", "ffffffff81000000 T of_another_kernel\n");
	replace_file("/proc/kallsyms", "listing");
	EXPECT_STREQ("of_another_kernel", kernel_symbols(open_kernel())->all->name);
}

TEST(no_module_is_left_out)
{
	char *all = slurp("/proc/modules");

	NEEDS_TABLES();
	write_text("modules", all);
	replace_file("/proc/modules", "modules");
	ASSERT_FALSE(reads_the_listing(open_kernel()));
	write_text("modules", strchr(all, '\n') + 1);
	EXPECT_TRUE(reads_the_listing(open_kernel()));
	write_text("modules", "");
	EXPECT_TRUE(reads_the_listing(open_kernel()));
	write_text("modules", text("%sabsent 4096 0 - Live 0x0\n", all));
	EXPECT_TRUE(reads_the_listing(open_kernel()));
}

TEST(hidden_addresses_stay_hidden)
{
	static const char setting[] = "/proc/sys/kernel/kptr_restrict";
	const char *before = slurp(setting);
	size_t nr_addresses = 0;
	struct kernel *kernel;

	NEEDS_DISPOSABLE();
	use_live_symbols();
	write_text(setting, "2");
	kernel = open_kernel();
	write_text(setting, before);
	for_each_symbol(symbol, kernel_symbols(kernel))
		nr_addresses += symbol->address != 0;
	EXPECT_EQ(0, nr_addresses);
	EXPECT_GT(kernel_symbols(kernel)->count, 0);
}

TEST_HARNESS_MAIN
