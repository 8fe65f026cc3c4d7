// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/unwind/walk.h"

struct walk {
	struct gator_walker *walker;
	const struct gator_process *process;
	const struct gator_stack *stack;
	enum gator_abi abi;
	uint64_t registers[GATOR_REGISTERS]; /* 0 where unknown */
	bool interrupted;
	bool sp_unknown; /* an arm64 frame record does not say where its frame ends */
	struct gator_rule record;
};

static bool has_jit(const struct gator_process *process)
{
	/* x86-64 processes have the vsyscall page, which is in the kernel's half. */
	for (uint32_t i = 0; i < process->space->count; i++)
		if (!process->space->ranges[i].file && !(process->space->ranges[i].start >> 63))
			return true;
	return false;
}

/* Sets *rule for the walk's PC; to NULL if that lies in no code. */
static int find_rule(struct walk *walk, const struct gator_rule **rule)
{
	static const struct gator_rule none;
	uint64_t pc = walk->registers[GATOR_PC];
	const struct gator_range *range = gator_process_find(walk->process, pc);
	struct gator_object *object = NULL;

	*rule = range ? &none : NULL;
	if (!range)
		return 0;
	/* JIT compilers keep frame pointers. */
	if (!range->file && walk->stack->word == 8)
		*rule = &walk->record;
	if (range->file && walk->walker->open(walk->walker, range->file, &object))
		return -EAGAIN;
	if (object)
		*rule = gator_rule_at(walk->walker->search, object,
				      pc - range->start + range->offset, walk->interrupted);
	return 0;
}

static uint64_t fetch(const struct walk *walk, const struct gator_rule *rule,
		      enum gator_register wanted)
{
	struct gator_place place = rule->caller[wanted];
	uint64_t base = place.kind ? walk->registers[place.base] : 0;
	uint64_t address = base + place.offset, value = 0;

	if (!base || place.kind == GATOR_PLACE_VALUE)
		return base ? address : 0;
	/* An epilogue has popped it already, and the table does not bother to say so. */
	if (walk->interrupted && address < walk->registers[GATOR_SP] && wanted != GATOR_SP)
		return walk->registers[wanted == GATOR_PC ? GATOR_LINK : wanted];
	if (address >= walk->registers[GATOR_SP])
		gator_stack_read(walk->stack, address, &value);
	return value;
}

/* The frame pointer points at the frame's record, and the rule says where in the frame that is. */
static bool find_sp(struct walk *walk, const struct gator_rule *rule)
{
	struct gator_place record = rule->caller[GATOR_FP];

	if (rule->caller[GATOR_SP].base == GATOR_FP)
		return true;
	if (record.kind != GATOR_PLACE_SAVED || record.base != GATOR_SP)
		return false;
	walk->registers[GATOR_SP] = walk->registers[GATOR_FP] - record.offset;
	return true;
}

/* Moves to the caller. Returns false if there is no telling where that is. */
static bool step(struct walk *walk, const struct gator_rule *rule)
{
	bool is_signal = rule->kind == GATOR_RULE_SIGNAL;
	uint64_t next[GATOR_REGISTERS];

	/* A frame pointer that this function did not set would skip its caller. */
	if (rule->kind == GATOR_RULE_NONE ||
	    (rule->kind == GATOR_RULE_RECORD && !rule->framed && !has_jit(walk->process)) ||
	    (walk->sp_unknown && !find_sp(walk, rule)))
		return false;
	for (int i = 0; i < GATOR_REGISTERS; i++)
		next[i] = fetch(walk, rule, i);
	if (!is_signal) {
		next[GATOR_LINK] = 0;
		if (next[GATOR_SP] < walk->registers[GATOR_SP] + !walk->interrupted)
			return false;
	}
	memcpy(walk->registers, next, sizeof(next));
	walk->interrupted = is_signal;
	walk->sp_unknown = rule->kind == GATOR_RULE_RECORD && walk->abi == GATOR_ABI_ARM64;
	return true;
}

/* Readers look a caller up at the byte before its entry, so one that made no call is moved on. */
static uint64_t entry_of(const struct walk *walk, const struct gator_rule *rule)
{
	uint64_t pc = walk->registers[GATOR_PC] & (walk->stack->word == 4 ? ~1ULL : ~0ULL);

	return pc + (walk->interrupted || rule->kind == GATOR_RULE_SIGNAL);
}

static bool is_credible(const struct walk *walk, const struct gator_rule *callee,
			const struct gator_rule *caller)
{
	if (!caller || callee->kind != GATOR_RULE_CODE)
		return caller;
	return caller->follows_call || caller->kind == GATOR_RULE_SIGNAL || caller == &walk->record;
}

int gator_walk(struct gator_walker *walker, const struct gator_process *process,
	       const struct gator_stack *stack, struct gator_sample *sample)
{
	uint64_t *frames = sample->data + sample->counters + sample->kernel;
	struct walk walk = {
		.walker = walker,
		.process = process,
		.stack = stack,
		.abi = sample->abi,
		.registers = { stack->registers.sp, stack->registers.fp, stack->registers.thumb_fp,
			       sample->link, frames[0] | (sample->abi == GATOR_ABI_THUMB) },
		.interrupted = true,
		.record.framed = true,
	};
	const struct gator_rule *rule = NULL, *caller;
	unsigned int count = 1;
	bool whole = false;

	gator_rule_of_record(&walk.record);
	if (process && find_rule(&walk, &rule))
		return -EAGAIN;
	for (; rule; rule = caller) {
		whole |= rule->starts_thread || rule->kind == GATOR_RULE_ROOT;
		if (rule->kind == GATOR_RULE_ROOT || count == GATOR_DEPTH_MAX || !step(&walk, rule))
			break;
		if (find_rule(&walk, &caller))
			return -EAGAIN;
		if (!is_credible(&walk, rule, caller))
			break;
		frames[count++] = entry_of(&walk, caller);
	}
	sample->user = count;
	sample->link = 0;
	sample->flags |= whole ? 0 : GATOR_SAMPLE_CUT;
	return 0;
}
