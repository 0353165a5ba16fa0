// SPDX-License-Identifier: GPL-2.0
/* kwitness check: what works on this machine, and how to fix the rest. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/pool.h"
#include "commands/attach.h"
#include "kernel/modules.h"
#include "kernel/settings.h"
#include "session/rings.h"

/* The trial traces one write of a size that nothing else here has. */
#define TRIAL_PROBE "kernel:vfs_write count=$arg3:u64 written=$retval:s64"
#define TRIAL_SIZE 37

enum grade { GOOD, LIMITED, BROKEN };

struct checker {
	struct resolver resolver;
	struct session session;
	bool is_broken;
};

static void report(struct checker *checker, enum grade grade, const char *topic, const char *text,
		   const char *hint)
{
	static const char *const grades[] = {
		[GOOD] = "ok", [LIMITED] = "limited", [BROKEN] = "FAILED",
	};

	checker->is_broken |= grade == BROKEN;
	printf("%-8s %-10s ", grades[grade], topic);
	escape_plain(stdout, text, strlen(text));
	while (hint) {
		const char *end = strchrnul(hint, '\n');

		printf("\n%22s", "");
		escape_plain(stdout, hint, (size_t)(end - hint));
		hint = *end ? end + 1 : NULL;
	}
	putchar('\n');
}

static bool require(struct checker *checker, bool works, const char *topic, const char *if_good,
		    const struct error *error)
{
	report(checker, works ? GOOD : BROKEN, topic, works ? if_good : error->cause,
	       works ? NULL : error->hint);
	return works;
}

static void check_types(struct checker *checker)
{
	struct object *core = &checker->resolver.kernel.core;
	struct debug_file *debug = object_debug(core);

	if (checker->resolver.kernel.symbols.text.start)
		report(checker, GOOD, "symbols", "addresses are readable", NULL);
	else
		report(checker, LIMITED, "symbols", "addresses are hidden: pointers get no names",
		       "run as root, with sysctl kernel.kptr_restrict=1");

	if (object_btf(core) || debug)
		report(checker, GOOD, "types", core->btf ? "from BTF" : "from DWARF", NULL);
	else
		report(checker, LIMITED, "types",
		       "none: only $argN, registers, casts and the result work",
		       "boot a kernel with CONFIG_DEBUG_INFO_BTF, or get DWARF");
	if (debug)
		report(checker, GOOD, "DWARF", debug_file_path(debug), NULL);
	else
		report(checker, LIMITED, "DWARF",
		       "none: clones, same-named statics and locals get no values",
		       object_debug_hint(core));
}

struct trial {
	const struct place *place;
	struct value_buffer buffer;
	unsigned int nr_records, nr_right;
};

static void on_record(void *context, const struct kwitness_record *record)
{
	struct trial *trial = context;
	const struct layout *layout = &trial->place->layout;
	bool is_right = record->probe == trial->place->id &&
			record_is_sound(record, layout, trial->place->nr_slots);

	for (size_t i = 0; is_right && i < layout->values.count; i++) {
		value_buffer_fill(&trial->buffer, &layout->values.items[i], record);
		is_right = !value_buffer_absence(&trial->buffer, 0, sizeof(u64)) &&
			   value_buffer_bits(&trial->buffer, 0, 64, false) == TRIAL_SIZE;
	}
	trial->nr_records++;
	trial->nr_right += is_right;
}

static bool write_once(struct error *error)
{
	static const char bytes[TRIAL_SIZE];
	int ends[2];
	bool written = !pipe2(ends, O_CLOEXEC) &&
		       write(ends[1], bytes, sizeof(bytes)) == TRIAL_SIZE;

	return written || fail(error, "cannot write to a pipe: %s", strerror(errno));
}

static bool run_trial(struct checker *checker, struct error *error)
{
	struct session *session = &checker->session;
	const struct compile_options compile = { .limits = session_limits(session) };
	struct kwitness_setup setup = { .ring_size = session->info.min_ring_size };
	struct output output = {};
	struct trial trial = {};
	struct plan plan = {};
	struct rings rings;

	if (!parse_probe(TRIAL_PROBE, &plan.syntax, error) ||
	    !plan_probe(&plan, &checker->resolver, &compile, error))
		return false;
	/* The report has told about missing types already, so the trial need not. */
	plan.items[0].caveat = NULL;
	plan.count = 1;
	if (!session_setup(session, setup) || !session_select(session, getpid(), false))
		return fail_refused(error, session->refusal, "cannot set up a session");
	if (!rings_map(&rings, session, error) ||
	    attach_plans(session, &plan, 1, &(struct options) {}, &output, &(struct routes) {},
			 error))
		return false;
	if (!session_start(session, &output.start_ns))
		return fail_refused(error, session->refusal, "cannot start tracing");
	if (!write_once(error))
		return false;
	session_stop(session);

	trial.place = output.places;
	rings_drain(&rings, on_record, &trial);
	return (trial.nr_records == 1 && trial.nr_right == 1) ||
	       fail(error, "one call of vfs_write gave %u record%s, %u with the right values",
		    trial.nr_records, plural(trial.nr_records), trial.nr_right) ||
	       hint(error, "please report this, with the kernel's version and configuration");
}

static void check_hooks(struct checker *checker)
{
	const struct kwitness_info *info = &checker->session.info;

	if (info->features & KWITNESS_FEATURE_WRAPPERS)
		report(checker, GOOD, "hooks", "wrappers, else kretprobes", NULL);
	else
		report(checker, LIMITED, "hooks", "only kretprobes, which cost more",
		       "wrappers are not safe with this kernel's options, or its MMU");
	if (!(info->features & KWITNESS_FEATURE_USER_PROBES))
		report(checker, LIMITED, "programs", "cannot be probed: this kernel has no uprobes",
		       "boot one with CONFIG_UPROBE_EVENTS");
	if (info->lingering_calls)
		report(checker, LIMITED, "unloading",
		       pool_printf("rmmod must wait for %u call%s to return (one is in %.*s)",
				   info->lingering_calls, plural(info->lingering_calls),
				   (int)sizeof(info->lingering_in), info->lingering_in),
		       "they began during an earlier trace; waking or ending their tasks lets go\n"
		       "trace with --hook kprobe to avoid this");
}

static void check_module(struct checker *checker)
{
	const struct kwitness_info *info = &checker->session.info;
	struct error error = {};
	bool is_open = session_open(&checker->session, &error);

	require(checker, is_open, "module",
		pool_printf("kwitness %.*s, ABI %u", (int)sizeof(info->release), info->release,
			    info->abi_version), &error);
	if (is_open)
		check_hooks(checker);
}

int run_check(const struct options *options)
{
	static struct checker checker;
	struct error error = {};
	bool is_allowed, has_symbols;

	is_allowed = require(&checker, settings_check_privilege(&error), "privilege",
			     "CAP_SYS_ADMIN", &error);
	is_allowed &= require(&checker, settings_check_lockdown(&error), "lockdown",
			      "does not forbid probes", &error);
	if (is_allowed)
		check_module(&checker);
	else
		report(&checker, LIMITED, "module", module_is_loaded("kwitness") ?
		       "loaded, but not checked" : "not loaded", NULL);
	require(&checker, settings_check_switches(&error), "switches",
		"kprobes and ftrace are not switched off", &error);
	has_symbols = resolver_init(&checker.resolver, options, -1, &error) &&
		      resolver_open_kernel(&checker.resolver, &error);
	if (require(&checker, has_symbols, "kernel", kernel_release(), &error))
		check_types(&checker);
	if (!checker.is_broken)
		require(&checker, run_trial(&checker, &error), "trial",
			"traced one call of vfs_write, with the right argument and result", &error);
	return checker.is_broken ? STATUS_FAILED : STATUS_OK;
}
