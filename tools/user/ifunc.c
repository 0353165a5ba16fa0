// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "user/ifunc.h"
#include "user/symbols.h"

/* Without a symbol to say so, ppc64le's local entry follows two instructions that set r2. */
static u8 local_entry(const struct binary *binary, u64 address)
{
	enum { ADDIS_R2_R12 = 0x3c4c, LIS_R2 = 0x3c40, ADDI_R2_R2 = 0x3842 };
	u64 size = 2 * sizeof(u32);
	const u8 *bytes = binary_read(binary, address, &size);
	u32 words[2];

	if (binary->header.e_machine != EM_PPC64 || !bytes || size < sizeof(words))
		return 0;
	memcpy(words, bytes, sizeof(words));
	return (words[0] >> 16 == ADDIS_R2_R12 || words[0] >> 16 == LIS_R2) &&
	       words[1] >> 16 == ADDI_R2_R2 ? sizeof(words) : 0;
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
	/* It may leave the choice to a helper. */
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
