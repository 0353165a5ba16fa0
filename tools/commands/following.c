// SPDX-License-Identifier: GPL-2.0
#include "commands/following.h"

#include <stdlib.h>
#include <string.h>

#include "kernel/kernel.h"
#include "kernel/modules.h"
#include "output/stayed_out.h"

static size_t nr_ops_of(const struct program *program)
{
	return program ? program->nr_entry_ops + program->nr_return_ops : 0;
}

bool should_follow(const struct session *session, const struct site *site,
		   const struct probe_request *request)
{
	struct object *object = site->object;

	if (object->file)
		return true;
	if (!site->follows_module || request->only_asks || !object->own_build_id ||
	    !(session->info.features & KWITNESS_FEATURE_FOLLOWING))
		return false;
	for (size_t i = 0; i < nr_ops_of(request->program); i++)
		if (reads_passing_address(&request->program->ops[i]))
			return false;
	/* The types may be those of either build, if one has just replaced the other. */
	return !strcmp(object->own_build_id, running_build_id(object->module) ?: "") &&
	       (site->kind == SITE_TRACEPOINT || anchor_of_function(object, site->kernel_symbol));
}

const struct program *program_for_this_load(const struct site *site, const struct program *program)
{
	struct program *own = NULL;
	u64 address;

	for (size_t i = 0; i < nr_ops_of(program); i++) {
		size_t size = nr_ops_of(program) * sizeof(*program->ops);

		if (!anchor_read_by(&site->object->anchors, &program->ops[i], &address))
			continue;
		if (!own) {
			own = memcpy(pool_new(struct program), program, sizeof(*program));
			own->ops = memcpy(pool_alloc(size), program->ops, size);
		}
		own->ops[i].code = KWITNESS_OP_CONST;
		own->ops[i].imm = address;
	}
	return own ?: program;
}

/* By these, addresses can be named after the module has gone. Code is first, should room lack. */
static void anchor_sections(struct object *object, bool of_code)
{
	for (size_t i = 0; object->file && i < object->file->nr_sections; i++)
		if (object->file->sections[i].is_code == of_code)
			anchored_address(object, object->file->sections[i].start);
}

/* All programs are compiled by now, so the anchors are complete. */
static const struct module_request *request_for(struct object *object)
{
	const struct anchors *anchors = &object->anchors;
	struct module_request *request;
	const char *digits = object->own_build_id;
	char *names;

	if (object->request)
		return object->request;
	object->request = request = pool_new(struct module_request);
	for (; *digits && request->build_id_size < KWITNESS_MAX_BUILD_ID; digits += 2)
		request->build_id[request->build_id_size++] =
			(u8)strtoul(pool_strndup(digits, 2), NULL, 16);
	anchor_sections(object, true);
	anchor_sections(object, false);
	for (size_t i = 0; i < anchors->nr_named; i++)
		request->symbols_size += (u32)strlen(anchors->named[i]->name) + 1;
	request->symbols = names = pool_alloc(request->symbols_size);
	for (size_t i = 0; i < anchors->nr_named; i++)
		names = stpcpy(names, anchors->named[i]->name) + 1;
	return request;
}

/* The module makes an exception for an exit function. */
static bool is_notrace(const struct module_file *file, const struct symbol *function)
{
	const struct module_section *section = module_file_section_at(file, function->address);

	return strcmp(section->name, ".exit.text") != 0 && module_file_lacks_site(file, function);
}

bool attach_follower(struct session *session, const struct site *site,
		     struct probe_request *request, u32 *id)
{
	struct object *object = site->object;
	const struct symbol *anchor;

	if (object->file && !request->is_tracepoint &&
	    is_notrace(object->file, site->kernel_symbol)) {
		session->refusal = (struct refusal) { .reason = KWITNESS_REASON_NOTRACE };
		return false;
	}
	/* The rest only the kernel can tell, once the module has come. */
	if (request->only_asks)
		return true;
	if (!(session->info.features & KWITNESS_FEATURE_FOLLOWING)) {
		session->refusal = (struct refusal) { .reason = KWITNESS_REASON_UNKNOWN };
		return false;
	}
	if (!request->is_tracepoint) {
		anchor = anchor_of_function(object, site->kernel_symbol);
		if (!anchor) {
			session->refusal = (struct refusal) { .reason = REASON_NO_ANCHOR };
			return false;
		}
		request->address = 0;
		request->symbol = pool_printf("%s:%s", object->module, anchor->name);
		request->distance = (s64)(site->kernel_symbol->address - anchor->address);
	}
	request->module = request_for(object);
	if (!session_add(session, request, id))
		return false;
	object->follower = *id;
	return true;
}

void announce_waiting(const struct output *output)
{
	const char **told = NULL;
	size_t nr_told = 0;

	for (size_t i = 0; i < output->nr_places; i++) {
		const struct place *place = &output->places[i];
		u32 reason = place->module ? stayed_out_reason(&place->counts) : 0;
		size_t known = 0;

		while (reason && known < nr_told && strcmp(told[known], place->module) != 0)
			known++;
		if (!reason || known < nr_told)
			continue;
		*pool_append(told, nr_told) = place->module;
		notice("waiting for the module %s to be loaded%s", place->module,
		       reason == KWITNESS_REASON_OTHER_BUILD ? "; another build of it is there" :
		       module_is_loaded(place->module) ? " again; its init has run" : "");
	}
}
