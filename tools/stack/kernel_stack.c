// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <string.h>

#include "base/pool.h"
#include "stack/hook_code.h"
#include "stack/kernel_stack.h"

/* A kernel address has its top bit set, so clearing it gives an exact PC a key of its own. */
#define EXACT_KEY(address) ((address) & ~(1ULL << 63))

struct kernel_site {
	u64 key;
	unsigned int edition;
	struct frame_site site;
	enum hook_code hook;
};

/* A module may have been loaded again, from another build. */
static struct debug_file *current_debug(struct kernel *kernel, const char *module)
{
	struct object *object = kernel_object(kernel, module);

	return object_debug(object) &&
	       (!module || object->file ||
		!strcmp(running_build_id(module) ?: "", object->build_id)) ?
		object->debug : NULL;
}

const struct frame_site *kernel_entry_site(struct kernel *kernel, const struct place *place)
{
	struct debug_file *file = current_debug(kernel, place->module);
	struct source *source = pool_new(struct source);
	struct frame_site *site = pool_new(struct frame_site);

	if (file)
		*source = debug_function_beginning(debug_file_function(file, place->symbol,
								       place->address));
	source->function = place->symbol;
	*site = (struct frame_site) { .module = place->module, .sources = source, .nr_sources = 1 };
	return site;
}

static bool is_tracepoint_stub(const struct source *source)
{
	const char *name = source->function ?: "";

	return !fnmatch("__traceiter_*", name, 0) || !fnmatch("__do_trace_*", name, 0) ||
	       (!fnmatch("trace_*", name, 0) && !fnmatch("*.h", source->file ?: "", 0));
}

/* The name in a module's file lasts, and must stay the same pointer. */
static const char *lasting_name(const struct kernel *kernel, const char *module)
{
	for (const struct object *object = kernel->files; object; object = object->next)
		if (object->module == module)
			return module;
	return pool_strdup(module);
}

static void describe(struct kernel *kernel, const struct symbol *symbol, u64 address, u64 inside,
		     struct frame_site *site)
{
	const char *module = symbol->module ? lasting_name(kernel, symbol->module) : NULL;
	struct debug_file *file = current_debug(kernel, module);
	struct source *sources;
	u64 start = 0;

	if (file && !debug_file_symbol(file, symbol->name, symbol->address, &start))
		file = NULL;
	site->module = module;
	site->offset = address - symbol->address;
	site->nr_sources = debug_file_sources(file, start + inside - symbol->address, &sources);
	sources[site->nr_sources - 1].function = pool_strdup(symbol->name);
	while (site->nr_sources > 1 && is_tracepoint_stub(sources)) {
		site->nr_sources--;
		sources++;
	}
	site->sources = sources;
}

static bool is_site_of(const struct frame_site *site, const struct symbol *symbol, u64 address)
{
	return site->offset == address - symbol->address &&
	       !strcmp(site->sources[site->nr_sources - 1].function ?: "", symbol->name);
}

/* A return address may be past the end of its function, and is of the line after the call. */
static const struct kernel_site *site_at(struct kernel_stacks *stacks, u64 address, bool is_exact,
					 u64 time_ns)
{
	u64 key = is_exact ? EXACT_KEY(address) : address, inside = address - !is_exact;
	unsigned int edition = symbolizer_edition(stacks->symbolizer, inside, time_ns);
	struct kernel_site *known = map_find(&stacks->sites, key);
	const struct symbol *symbol;

	if (known && edition && known->edition == edition)
		return known;
	symbol = symbolizer_find(stacks->symbolizer, inside, time_ns) ?:
		 symbols_find_boot_code(&stacks->kernel->symbols, inside);
	if (!known || (symbol ? !is_site_of(&known->site, symbol, address) :
				known->site.sources->function != NULL)) {
		known = pool_new(struct kernel_site);
		*known = (struct kernel_site) { .key = key, .site = nameless_site };
		known->hook = symbol ? hook_code_of(symbol) : hook_code_at(inside);
		if (symbol)
			describe(stacks->kernel, symbol, address, inside, &known->site);
		map_put(&stacks->sites, known);
	}
	known->edition = edition;
	return known;
}

struct walk {
	struct stack *stack;
	size_t interrupted;	/* the frame where the last interrupt came, or 0 */
	bool is_after_detour;
};

/* An interrupt that came during a hook is shown as if it had come beside it. */
static void add_frame(struct walk *walk, const struct kernel_site *known, u64 address)
{
	struct stack *stack = walk->stack;
	bool is_doubtful = walk->is_after_detour;

	walk->is_after_detour = false;
	if (walk->interrupted && (known->hook == HOOK || known->hook == HOOK_DETOUR)) {
		stack->count = walk->interrupted;
		walk->is_after_detour = known->hook == HOOK_DETOUR;
		if (walk->is_after_detour)
			stack_add_gap(stack, GAP_UNAVAILABLE);
	} else if (!is_doubtful) {
		stack_add(stack, &known->site, address);
	}
	if (known->hook == INTERRUPT_REPLAY)
		walk->interrupted = stack->count;
}

const struct stack *kernel_stack_of(struct kernel_stacks *stacks, const struct frame_site *entry,
				    const struct place *place, const struct kwitness_record *record)
{
	const u64 *words = NULL, time_ns = record->time_ns + record->duration_ns;
	size_t count = record_kernel_stack(record, &place->layout, &words);
	struct stack *stack = &stacks->stack;
	struct walk walk = { .stack = stack };

	stack->count = 0;
	if (!words)
		stack_add_gap(stack, GAP_UNAVAILABLE);
	for (size_t i = 0; words && i < count; i++) {
		bool is_exact = words[i] == KWITNESS_FRAME_EXACT && i + 1 < count;
		u64 word = words[i += is_exact];

		if (!is_exact && (s64)word >= 0) {
			stack_add_gap(stack,
				      word == KWITNESS_FRAME_CUT ? GAP_TRUNCATED : GAP_UNAVAILABLE);
			walk.is_after_detour = false;
			continue;
		}
		if (entry && !stack->count) {
			stack_add(stack, entry, word);
			continue;
		}
		if (is_exact)
			walk.interrupted = stack->count;
		add_frame(&walk, site_at(stacks, word, is_exact, time_ns), word);
	}
	return stack;
}
