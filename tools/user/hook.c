// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/pool.h"
#include "site/usdt_notes.h"
#include "user/hook.h"

static bool reads_at_entry(const struct program *program, u64 first, u64 last)
{
	for (u32 i = 0; i < program->nr_entry_ops; i++)
		if (program->ops[i].code == KWITNESS_OP_REG && program->ops[i].imm >= first &&
		    program->ops[i].imm <= last)
			return true;
	return false;
}

static bool is_vector(u32 number)
{
	return number >= KWITNESS_REG_VECTOR(0, 0) && number < KWITNESS_REG_VECTOR(32, 0);
}

/* The kernel cannot probe many AVX instructions, nor at times the nop that can become a call. */
static bool can_pass(const struct instruction *step, const struct program *program)
{
	enum { X86_CALL_SIZE = 5, LAST_WORD = 7 };
	u32 changed = (u32)step->only_register;

	if (step->only_register < 0)
		return step->is_padding && step->length == X86_CALL_SIZE;
	/* A comparison may also raise an exception flag. */
	if (changed == KWITNESS_REG_FLAGS &&
	    reads_at_entry(program, KWITNESS_REG_X86_MXCSR, KWITNESS_REG_X86_MXCSR))
		return false;
	return !reads_at_entry(program, changed, changed + (is_vector(changed) ? LAST_WORD : 0));
}

static u64 probeable_entry(const struct code *code, const struct program *program)
{
	struct instruction step;
	u64 address = code->entry;

	while (!reads_at_entry(program, KWITNESS_REG_PC, KWITNESS_REG_PC) &&
	       code_decode(code, address, &step) && can_pass(&step, program) &&
	       address + step.length < code->address + code->size &&
	       !code_jumps_to(code, address + step.length))
		address += step.length;
	return address;
}

/* Whether the number comes from a register as it was at the entry. */
static bool is_from_entry(const struct program *program, const struct step *step)
{
	while (step->moment == AT_RETURN && step_reads_a(step))
		step = &program->steps[step->a];
	return step->moment == AT_ENTRY;
}

/* Whether the return follows a pointer from the entry, which is stale if Go has moved the stack. */
static bool follows_old_pointer_at_return(const struct program *program)
{
	for (size_t i = 0; i < program->nr_steps; i++) {
		const struct step *step = &program->steps[i];
		u16 code = step->op.code;

		if ((step->kept || step->last_reader) && step->moment == AT_RETURN &&
		    (code == KWITNESS_OP_LOAD ||
		     (code >= KWITNESS_OP_BYTES && code <= KWITNESS_OP_STRING)) &&
		    is_from_entry(program, step))
			return true;
	}
	return false;
}

static void add_returns(const struct site *site, const struct flow_analysis *analysis,
			struct user_hook *hook)
{
	/* swapcontext() returns through whichever function switches back to it. */
	bool is_resumed = strstr(site->name, "swapcontext");
	struct user_request *request = &hook->request;

	for (size_t i = 0; i < analysis->returns.count; i++)
		binary_code_offset(site->binary, analysis->returns.items[i],
				   pool_append(request->returns, request->nr_returns));
	request->flags =
		(analysis->has_other_exits || is_resumed ? KWITNESS_PROBE_OTHER_EXITS : 0) |
		(analysis->loops_to_entry ? KWITNESS_PROBE_LOOPS_TO_ENTRY : 0) |
		(site->language == LANGUAGE_GO ? KWITNESS_PROBE_GOROUTINES : 0);
	/*
	 * A .part clone often never returns, since it holds the error path; that needs no notice.
	 */
	if (!analysis->returns.count && !analysis->has_other_exits &&
	    !strstr(site->title, ".part."))
		hook->caveat = pool_printf("%s never returns, so its calls are only counted; "
					   "%%entry shows them", site->title);
}

/* The C library resolves these to code of the kernel's, which belongs to no file. */
static bool may_be_in_vdso(const struct site *site)
{
	const char *name = site->name + strspn(site->name, "_");

	return site->ifunc && (!strcmp(name, "time") || !strcmp(name, "gettimeofday"));
}

/* A breakpoint anywhere but on the probe's nop could be in the middle of an instruction. */
static bool choose_usdt_hook(const struct site *site, struct user_request *request,
			     struct error *error)
{
	enum { LONGEST_INSTRUCTION = 15 };
	const struct binary *binary = site->binary;
	const struct usdt_note *note = site->usdt;
	struct code code = { binary->arch, NULL, note->address, LONGEST_INSTRUCTION, note->address };
	struct instruction nop;
	GElf_Phdr data;

	code.bytes = binary_read(binary, code.address, &code.size);
	if (!code.bytes || !code_decode(&code, code.address, &nop) || !nop.is_padding ||
	    nop.flow != FLOW_NEXT || !binary_code_offset(binary, note->address, &request->offset))
		return fail(error, "%s is damaged: its note puts %s where there is no nop",
			    binary->path, site->name);
	if (!note->semaphore)
		return true;
	if (!binary_segment(binary, PT_LOAD, note->semaphore, &data))
		return fail(error, "the semaphore of %s is not in the data of %s, so the kernel "
				   "cannot raise it", site->name, binary->path) ||
		       hint(error, "define it with __attribute__((section(\".probes\")))");
	request->semaphore = data.p_offset + note->semaphore - data.p_vaddr;
	return true;
}

bool choose_user_hook(const struct site *site, const struct program *program,
		      struct user_hook *hook, struct error *error)
{
	const char *name = site->name;
	u64 address = site->address + site->offset;
	struct flow_analysis analysis = {};
	struct instruction probed;
	struct code code;

	*hook = (struct user_hook) { .request = {
		.kind = site->is_point ? KWITNESS_PROBE_USER_POINT : KWITNESS_PROBE_USER_CALL,
		.file = site->binary->descriptor,
	} };
	if (site->usdt)
		return choose_usdt_hook(site, &hook->request, error);
	if (may_be_in_vdso(site))
		return fail(error, "%s runs in the vDSO, where no probe can be put", name) ||
		       hint(error, "trace a function that calls it");
	if (site->language == LANGUAGE_GO && follows_old_pointer_at_return(program))
		return fail(error, "Go may move the stack during %s, so what a pointer leads to "
			    "at the return is not certain", name) ||
		       hint(error, "read it at the entry, or at a line");
	if (!symbol_code(site->binary, site->binary_symbol, &code))
		return fail(error, "%s is damaged: it lacks the code of %s", site->binary->path,
			    name);
	if (site->kind == SITE_ENTRY) {
		analysis = code_analyze_flow(&code);
		address = probeable_entry(&code, program);
	}
	if (!site->is_point)
		add_returns(site, &analysis, hook);
	else if (analysis.loops_to_entry)
		hook->caveat = pool_printf("%s jumps back to its first instruction, so one call "
					   "can hit it several times", name);
	else if (code_decode(&code, address, &probed) && probed.is_repeated)
		hook->caveat = pool_printf("that point of %s is a repeated instruction, and each "
					   "of its turns is a hit", name);
	return binary_code_offset(site->binary, address, &hook->request.offset) ||
	       fail(error, "the debug information puts that place outside the code of %s",
		    site->binary->path);
}
