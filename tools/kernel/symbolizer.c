// SPDX-License-Identifier: GPL-2.0
#include "kernel/modules.h"
#include "kernel/symbolizer.h"

/* A record is read in the batch that is running when it is written, or in the next. */
#define BATCHES_IN_FLIGHT 2

void symbolizer_init(struct symbolizer *symbolizer, const struct kernel *kernel)
{
	symbolizer->current = (struct symbol_edition) {
		.symbols = kernel->symbols,
		.modules = kernel->modules_fingerprint,
		.loaded_ns = symbolizer->last_module_load(symbolizer->context),
	};
	symbolizer->history.files = kernel->files;
	symbolizer->history.context = symbolizer->context;
	symbolizer->nr_editions = 1;
	symbolizer->batches_since_change = BATCHES_IN_FLIGHT;
}

void symbolizer_expire(struct symbolizer *symbolizer)
{
	symbolizer->is_checked = false;
	if (symbolizer->batches_since_change < BATCHES_IN_FLIGHT)
		symbolizer->batches_since_change++;
}

static void refresh(struct symbolizer *symbolizer)
{
	struct symbol_edition fresh = { .modules = modules_fingerprint(), .is_owned = true };
	struct error ignored;

	symbolizer->is_checked = true;
	/* A module that is loaded again may come back to the same place. */
	if (fresh.modules == symbolizer->current.modules &&
	    symbolizer->last_module_load(symbolizer->context) == symbolizer->current.loaded_ns)
		return;
	symbolizer->nr_editions++;
	if (!symbols_read(&fresh.symbols, &ignored)) {
		symbolizer->current.symbols.count = symbolizer->current.symbols.nr_core;
		symbolizer->batches_since_change = BATCHES_IN_FLIGHT;
		return;
	}
	fresh.loaded_ns = symbolizer->last_module_load(symbolizer->context);
	if (symbolizer->previous.is_owned)
		symbols_free(&symbolizer->previous.symbols);
	symbolizer->previous = symbolizer->current;
	symbolizer->current = fresh;
	symbolizer->batches_since_change = 0;
}

/* Whether no module can ever have that address. */
static bool is_lasting(const struct symbolizer *symbolizer, u64 address)
{
	return (s64)address >= 0 || range_has(symbolizer->current.symbols.text, address);
}

unsigned int symbolizer_edition(struct symbolizer *symbolizer, u64 address, u64 time_ns)
{
	if (is_lasting(symbolizer, address))
		return 1;
	if (!symbolizer->is_checked)
		refresh(symbolizer);
	return time_ns > symbolizer->current.loaded_ns &&
	       symbolizer->batches_since_change == BATCHES_IN_FLIGHT ? symbolizer->nr_editions : 0;
}

static const struct symbol *find_in(const struct symbol_edition *edition, u64 address, u64 time_ns)
{
	const struct symbol *symbol = symbols_find(&edition->symbols, address);

	/* Code made at run time is replaced without any change to the modules. */
	return symbol && symbol->module &&
	       ((!symbol_is_function(symbol) && !symbol_is_variable(symbol)) ||
		time_ns <= edition->loaded_ns) ? NULL : symbol;
}

const struct symbol *symbolizer_find(struct symbolizer *symbolizer, u64 address, u64 time_ns)
{
	const struct symbol *now = is_lasting(symbolizer, address) ? NULL :
				   load_history_find(&symbolizer->history, address, time_ns);
	bool is_settled;

	if (now)
		return now;
	is_settled = symbolizer_edition(symbolizer, address, time_ns);
	now = find_in(&symbolizer->current, address, time_ns);
	if (now || is_settled || symbolizer->batches_since_change == BATCHES_IN_FLIGHT)
		return now;
	/*
	 * The previous symbols serve only if no module was loaded since: another may have come and
	 * gone.
	 */
	return symbolizer->previous.loaded_ns == symbolizer->current.loaded_ns ?
		find_in(&symbolizer->previous, address, time_ns) : NULL;
}
