// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* libdw's expressions for a frame, reduced to places. */
#include <dwarf.h>

#include "host/unwind/rule.h"

#define OPERANDS_MAX 8
/* The base of an operand that is a number. */
#define CONSTANT GATOR_REGISTERS

struct evaluation {
	const struct gator_stop *stop;
	struct gator_place cfa;
	struct gator_place operands[OPERANDS_MAX];
	size_t count;
};

static const struct gator_place lost;

static struct gator_place constant(uint64_t value)
{
	return gator_place_value(CONSTANT, (int32_t)value);
}

static bool is_constant(struct gator_place place)
{
	return place.kind == GATOR_PLACE_VALUE && place.base == CONSTANT;
}

/* A PLT's rule looks at the low bits of the PC, which are the same wherever it is loaded. */
static struct gator_place from_register(const struct evaluation *evaluation, uint64_t number,
					uint64_t offset)
{
	enum gator_register base = gator_register_of(evaluation->stop->object->machine, number);

	if (base == GATOR_PC)
		return constant(evaluation->stop->address + offset);
	return base < GATOR_PC ? gator_place_value(base, (int32_t)offset) : lost;
}

static struct gator_place combine(uint8_t atom, struct gator_place a, struct gator_place b)
{
	if (atom == DW_OP_plus && is_constant(a))
		return gator_place_add(b, a.offset);
	if (!is_constant(b))
		return lost;
	if (atom == DW_OP_plus || atom == DW_OP_minus)
		return gator_place_add(a, atom == DW_OP_plus ? b.offset : -(int64_t)b.offset);
	if (!is_constant(a))
		return lost;
	if (atom == DW_OP_and)
		return constant(a.offset & b.offset);
	if (atom == DW_OP_ge)
		return constant(a.offset >= b.offset);
	return atom == DW_OP_shl ? constant((uint64_t)a.offset << (b.offset & 63)) : lost;
}

static struct gator_place pop(struct evaluation *evaluation)
{
	return evaluation->count ? evaluation->operands[--evaluation->count] : lost;
}

static struct gator_place apply(struct evaluation *evaluation, const Dwarf_Op *operation)
{
	uint8_t atom = operation->atom;
	struct gator_place last;

	if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
		return constant(atom - DW_OP_lit0);
	if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
		return constant(operation->number);
	if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
		return from_register(evaluation, atom - DW_OP_breg0, operation->number);
	if (atom == DW_OP_bregx || atom == DW_OP_regx)
		return from_register(evaluation, operation->number,
				     atom == DW_OP_bregx ? operation->number2 : 0);
	if (atom == DW_OP_call_frame_cfa)
		return evaluation->cfa;
	last = pop(evaluation);
	if (atom == DW_OP_stack_value)
		return last;
	if (atom == DW_OP_deref)
		return gator_place_load(last, 0);
	if (atom == DW_OP_plus_uconst)
		return gator_place_add(last, operation->number);
	return combine(atom, pop(evaluation), last);
}

static struct gator_place evaluate(struct evaluation *evaluation, const Dwarf_Op *operations,
				   size_t count)
{
	struct gator_place result;

	evaluation->count = 0;
	for (size_t i = 0; i < count; i++) {
		result = apply(evaluation, &operations[i]);
		if (evaluation->count == OPERANDS_MAX)
			return lost;
		evaluation->operands[evaluation->count++] = result;
	}
	result = pop(evaluation);
	return result.base == CONSTANT ? lost : result;
}

/* Sets @place unless the register has no rule. Returns whether it is marked as undefined. */
static bool locate(struct evaluation *evaluation, Dwarf_Frame *frame, int number,
		   struct gator_place *place)
{
	Dwarf_Op room[3], *operations;
	size_t count;
	uint8_t last;

	if (dwarf_frame_register(frame, number, room, &operations, &count)) {
		*place = lost;
		return false;
	}
	if (!count)
		return operations;
	last = operations[count - 1].atom;
	*place = evaluate(evaluation, operations, count);
	if (last != DW_OP_stack_value && last != DW_OP_regx)
		*place = gator_place_load(*place, 0);
	return false;
}

/* glibc's lazy binding on arm64 leaves out of its frame what the PLT has pushed. */
static void cover_return_address(struct gator_place *caller)
{
	struct gator_place pc = caller[GATOR_PC], sp = caller[GATOR_SP];

	if (pc.kind == GATOR_PLACE_SAVED && sp.kind == GATOR_PLACE_VALUE && pc.base == GATOR_SP &&
	    sp.base == GATOR_SP && pc.offset == sp.offset + 8LL)
		caller[GATOR_SP] = gator_place_add(sp, 16);
}

bool gator_rule_from_cfi(const struct gator_search *search, const struct gator_stop *stop,
			 struct gator_rule *rule)
{
	g_autofree Dwarf_Frame *frame =
		gator_object_frame(search, stop->object, gator_stop_inside(stop));
	struct evaluation evaluation = { .stop = stop };
	struct gator_place *caller = rule->caller;
	Dwarf_Op *operations;
	bool is_signal;
	size_t count;
	int link;

	if (!frame || dwarf_frame_cfa(frame, &operations, &count))
		return false;
	link = dwarf_frame_info(frame, NULL, NULL, &is_signal);
	evaluation.cfa = evaluate(&evaluation, operations, count);
	gator_places_init(caller);
	caller[GATOR_SP] = evaluation.cfa;
	for (int number = 0; number < 32; number++) {
		enum gator_register known = gator_register_of(stop->object->machine, number);

		if (known == GATOR_FP || known == GATOR_OTHER_FP)
			locate(&evaluation, frame, number, &caller[known]);
	}
	caller[GATOR_PC] = caller[GATOR_LINK];
	if (link >= 0 && locate(&evaluation, frame, link, &caller[GATOR_PC]))
		rule->kind = GATOR_RULE_ROOT;
	else
		rule->kind = is_signal ? GATOR_RULE_SIGNAL : GATOR_RULE_TABLE;
	if (stop->object->machine == EM_AARCH64)
		cover_return_address(caller);
	return true;
}
