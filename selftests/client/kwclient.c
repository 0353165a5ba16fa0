// SPDX-License-Identifier: GPL-2.0
/* Traces the fixture through the exported API, and reports what its callbacks see. */
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/seq_buf.h>
#include <linux/stacktrace.h>
#include <kwitness.h>

#define FIRST_ARGUMENT (IS_ENABLED(CONFIG_X86) ? "di" : IS_ENABLED(CONFIG_ARM64) ? "x0" : "r3")
#define FIRST_DWARF (IS_ENABLED(CONFIG_X86) ? 5 : IS_ENABLED(CONFIG_ARM64) ? 0 : 3)

static DEFINE_RAW_SPINLOCK(lock);
static char text[4000];
static struct seq_buf report;

#define say(...) do {					\
	unsigned long irq_flags;			\
							\
	raw_spin_lock_irqsave(&lock, irq_flags);	\
	seq_buf_printf(&report, __VA_ARGS__);		\
	raw_spin_unlock_irqrestore(&lock, irq_flags);	\
} while (0)

static void say_stack(const char *title, const struct kwitness_stack_entry *entries, int count)
{
	int i;

	say("%s:", title);
	if (count < 0)
		say(" %d", count);
	for (i = 0; i < count; i++)
		if (entries[i].kind <= KWITNESS_STACK_INSTRUCTION)
			say(" %s%#lx", entries[i].kind ? "@" : "", entries[i].address);
		else
			say(" <%s>", entries[i].kind == KWITNESS_STACK_UNKNOWN ? "unknown" : "cut");
	say("\n");
}

/* It leaves its storage dirty for the next call. */
static void enter_level(struct kwitness_tracer *tracer, struct kwitness_call *call)
{
	unsigned long depth, by_name, by_number, result;
	u8 *storage = kwitness_storage(call);
	int register_err = tracer->may_wrap ? -ENODATA : 0;
	bool was_zero = !memchr_inv(storage, 0, tracer->storage_size);

	kwitness_argument(call, 1, &depth);
	if (kwitness_read_register(call, FIRST_ARGUMENT, &by_name, sizeof(long)) != register_err ||
	    kwitness_read_dwarf_register(call, FIRST_DWARF, &by_number, sizeof(long)) !=
	    register_err)
		say(" wrong");
	memset(storage, depth + 1, tracer->storage_size);
	if (!was_zero || by_name != (register_err ? 0 : depth) || by_number != by_name ||
	    kwitness_result(call, &result) != -ENODATA)
		say(" wrong");
}

static void leave_level(struct kwitness_tracer *tracer, struct kwitness_call *call)
{
	u8 *storage = kwitness_storage(call);
	unsigned long depth, result;

	kwitness_argument(call, 1, &depth);
	kwitness_result(call, &result);
	say(" %lu=%lu%s", depth, result,
	    memchr_inv(storage, depth + 1, tracer->storage_size) ? " mixed" : "");
}

static void on_many(struct kwitness_tracer *tracer, struct kwitness_call *call)
{
	unsigned long first, last, past;
	u8 wide[100];

	kwitness_argument(call, 1, &first);
	kwitness_argument(call, 10, &last);
	say("many: %d %#lx; %d %d %d %d\n", (int)first, last, kwitness_argument(call, 11, &past),
	    kwitness_read_register(call, FIRST_ARGUMENT, &past, sizeof(past)),
	    kwitness_read_register(call, "nothing", &past, sizeof(past)),
	    kwitness_read_register(call, FIRST_ARGUMENT, wide, sizeof(wide)));
}

static void on_leaf(struct kwitness_tracer *tracer, struct kwitness_call *call)
{
	struct kwitness_stack_entry entries[24];

	say_stack("leaf", entries, kwitness_stack(call, entries, ARRAY_SIZE(entries)));
	say_stack("short", entries, kwitness_stack(call, entries, 3));
}

static int on_kprobe(struct kprobe *probe, struct pt_regs *regs)
{
	struct kwitness_stack_entry entries[24];
	struct pt_regs before = *regs;

	instruction_pointer_set(&before, (unsigned long)probe->addr);
	say_stack("stopped", entries,
		  kwitness_stack_from_regs(&before, entries, ARRAY_SIZE(entries)));
	return 0;
}

static struct kprobe plain_probe = { .symbol_name = "kwf_inner", .pre_handler = on_kprobe };

static void on_waking(struct kwitness_tracer *tracer, struct kwitness_call *call)
{
	say("woke after %llu ms\n", kwitness_duration_ns(call) / NSEC_PER_MSEC);
}

static struct kwitness_tracer tracers[] = {
	{ .symbol = "kwf_recurse", .on_entry = enter_level, .on_return = leave_level,
	  .storage_size = KWITNESS_MAX_STORAGE, .max_calls = 8 },
	{ .tracepoint = "kwf_many", .on_entry = on_many, .nr_arguments = 10 },
	{ .symbol = "kwfixture:kwf_leaf", .on_entry = on_leaf, .on_return = on_leaf },
	{ .symbol = "kwf_sleep", .on_return = on_waking },
};

static void say_refusal(struct kwitness_tracer tracer)
{
	int err = kwitness_register(&tracer);

	say("refused: %d %s\n", err, tracer.refusal);
	kwitness_unregister(&tracer);
}

/* The kernel's own unwinder is right where there are no probes. */
static noinline void say_own_stack(void)
{
	struct kwitness_stack_entry entries[24];
	int count = kwitness_stack_here(entries, ARRAY_SIZE(entries)), i = 0;
	unsigned long expected[24];

	say_stack("here", entries, count);
	count = stack_trace_save(expected, ARRAY_SIZE(expected), 0);
	while (i < count && expected[i] != _RET_IP_)
		i++;
	say("callers:");
	for (; i < count && (long)expected[i] < 0; i++)
		say(" %#lx", expected[i]);
	say("\n");
}

static int read_report(char *to, const struct kernel_param *parameter)
{
	struct kwitness_totals totals;

	kwitness_read_totals(tracers, &totals);
	return scnprintf(to, PAGE_SIZE, "%s\ntotals: %llu %llu %llu %llu\n", text, totals.hits,
			 totals.delivered, totals.lost, totals.missed);
}

static void unregister_all(void)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(tracers); i++)
		kwitness_unregister(&tracers[i]);
}

static int register_all(bool may_wrap)
{
	struct kwitness_tracer *tracer;
	int err = 0;

	say("wrapped:");
	for (tracer = tracers; tracer < tracers + ARRAY_SIZE(tracers) && !err; tracer++) {
		tracer->may_wrap = may_wrap && tracer->on_return;
		err = kwitness_register(tracer);
		say(" %d", tracer->is_wrapped);
	}
	say("\n");
	return err;
}

static int stop(const char *value, const struct kernel_param *parameter)
{
	unregister_all();
	return sysfs_streq(value, "wrap") ? register_all(true) : 0;
}

/* Writing to it unregisters; "wrap" then registers again, with may_wrap. */
static const struct kernel_param_ops report_operations = { .get = read_report, .set = stop };
module_param_cb(report, &report_operations, NULL, 0600);

static int __init client_init(void)
{
	int err;

	seq_buf_init(&report, text, sizeof(text) - 1);
	say_own_stack();
	say_refusal((struct kwitness_tracer) { .symbol = "no_such_thing", .on_entry = on_leaf });
	say_refusal((struct kwitness_tracer) { .tracepoint = "kwf_many", .on_return = on_leaf });
	say_refusal((struct kwitness_tracer) { .symbol = "kwf_leaf" });
	say_refusal((struct kwitness_tracer) { .symbol = "kwf_twin", .on_entry = on_leaf });
	err = register_all(false) ?: register_kprobe(&plain_probe);
	if (err)
		unregister_all();
	return err;
}
module_init(client_init);

static void __exit client_exit(void)
{
	unregister_kprobe(&plain_probe);
	unregister_all();
}
module_exit(client_exit);

MODULE_DESCRIPTION("A user of kwitness's API, for the tests");
MODULE_LICENSE("GPL");
