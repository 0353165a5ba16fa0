// SPDX-License-Identifier: GPL-2.0
#include "kernel/modules.h"
#include "kernel/symbolizer.h"

void symbolizer_init(struct symbolizer *symbolizer, const struct symbols *symbols, u64 modules)
{
	*symbolizer = (struct symbolizer) { .symbols = *symbols, .modules = modules };
}

void symbolizer_expire(struct symbolizer *symbolizer)
{
	symbolizer->checked = false;
}

static void refresh(struct symbolizer *symbolizer)
{
	u64 modules = modules_fingerprint();
	struct symbols fresh;
	struct error ignored;

	symbolizer->checked = true;
	if (modules == symbolizer->modules)
		return;
	if (!symbols_read(&fresh, &ignored)) {
		symbolizer->symbols.count = symbolizer->symbols.nr_core;
		return;
	}
	if (symbolizer->owns_symbols)
		symbols_free(&symbolizer->symbols);
	symbolizer->symbols = fresh;
	symbolizer->owns_symbols = true;
	symbolizer->modules = modules;
}

const char *symbolizer_name(void *context, u64 address, u64 *offset)
{
	struct symbolizer *symbolizer = context;
	const struct symbol *symbol;

	if ((s64)address >= 0)
		return NULL;
	if (!symbolizer->checked && !range_has(symbolizer->symbols.text, address))
		refresh(symbolizer);
	symbol = symbols_find(&symbolizer->symbols, address);
	/* Code made at run time is replaced without any change to the modules. */
	if (!symbol ||
	    (symbol->module && !symbol_is_function(symbol) && !symbol_is_variable(symbol)))
		return NULL;
	*offset = address - symbol->address;
	return symbol->name;
}
