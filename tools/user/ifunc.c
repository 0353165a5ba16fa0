// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "user/ifunc.h"
#include "user/symbols.h"

static u8 local_entry(const struct binary *binary, u64 address)
{
	u32 words[2];

	return binary->arch->local_entry_in_code &&
	       binary_copy(binary, address, words, sizeof(words)) ?
	       binary->arch->local_entry_in_code(words) : 0;
}

static bool function_at(struct binary *binary, const struct binary_symbol *resolver, u64 address,
			struct binary_symbol *function)
{
	const struct binary_symbol *symbol = binary_symbol_at(binary, address);
	u64 ignored;

	if (!binary_code_offset(binary, address, &ignored))
		return false;
	if (symbol) {
		*function = *symbol;
		return symbol->address == address && symbol->kind == STT_FUNC;
	}
	*function = (struct binary_symbol) {
		.name = resolver->name,
		.address = address,
		.size = binary_function_extent(binary, address),
		.kind = STT_FUNC,
		.entry = local_entry(binary, address),
	};
	return function->size;
}

static void add_taken(struct binary *binary, const struct binary_symbol *resolver,
		      struct flow_analysis *analysis, struct binary_symbols *found)
{
	struct binary_symbol function;

	for (size_t i = 0; i < analysis->slots.count; i++)
		addresses_add(&analysis->formed,
			      binary_pointer_at(binary, analysis->slots.items[i]));
	for (size_t i = 0; i < analysis->formed.count; i++)
		if (analysis->formed.items[i] != resolver->address &&
		    function_at(binary, resolver, analysis->formed.items[i], &function))
			*pool_append(found->items, found->count) = function;
}

struct binary_symbols ifunc_implementations(struct binary *binary,
					    const struct binary_symbol *resolver)
{
	struct binary_symbols found = {};
	struct flow_analysis analysis;
	struct code code;

	if (!symbol_code(binary, resolver, &code))
		return found;
	analysis = code_analyze_flow(&code);
	add_taken(binary, resolver, &analysis, &found);
	/*
	 * A resolver that takes no address itself may leave the choice to a function that it calls.
	 */
	for (size_t i = 0, count = found.count ? 0 : analysis.callees.count; i < count; i++) {
		const struct binary_symbol *helper = binary_symbol_at(binary,
								      analysis.callees.items[i]);
		struct flow_analysis inner;

		if (!helper || !symbol_code(binary, helper, &code))
			continue;
		inner = code_analyze_flow(&code);
		add_taken(binary, resolver, &inner, &found);
	}
	return found;
}
