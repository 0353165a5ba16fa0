// SPDX-License-Identifier: GPL-2.0
#include "base/pool.h"
#include "kernel/load_history.h"

static const struct kwitness_load *load_at(const struct kwitness_loads *loads, u64 time_ns)
{
	for (size_t i = 0; i < min_u64(loads->count, KWITNESS_KEPT_LOADS); i++) {
		const struct kwitness_load *load = &loads->last[i];

		if (time_ns >= load->loaded_ns && time_ns <= (load->unloaded_ns ?: UINT64_MAX))
			return load;
	}
	return NULL;
}

static bool find_in(const struct object *object, const struct kwitness_load *load, u64 address,
		    u64 time_ns, struct symbol *found)
{
	for (size_t i = 0; i < object->anchors.nr_named; i++) {
		const struct symbol *anchor = object->anchors.named[i], *symbol;
		const struct module_section *section =
			module_file_section_at(object->file, anchor->address);
		u64 shift = load->addresses[i] - anchor->address;

		if (!load->addresses[i] || address - shift - section->start >= section->size ||
		    (section->is_init && time_ns > (load->live_ns ?: UINT64_MAX)))
			continue;
		symbol = symbols_find(&object->file->symbols, address - shift);
		if (!symbol || symbol->address < section->start)
			return false;
		*found = *symbol;
		found->address += shift;
		return true;
	}
	return false;
}

const struct symbol *load_history_find(struct load_history *history, u64 address, u64 time_ns)
{
	for (struct object *object = history->files; object; object = object->next) {
		const struct kwitness_load *load;

		if (!object->follower)
			continue;
		object->loads = object->loads ?: pool_new(struct kwitness_loads);
		if (time_ns > object->loads->time_ns &&
		    !history->read(history->context, object->follower, object->loads))
			continue;
		load = load_at(object->loads, time_ns);
		if (load && find_in(object, load, address, time_ns, &history->found))
			return &history->found;
	}
	return NULL;
}
