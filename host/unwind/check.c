// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/unwind/check.h"

#include "host/unwind/rule.h"

static const struct gator_symbol *function_at(struct gator_spot spot, bool interrupted)
{
	uint64_t address;

	if (!gator_object_address(spot.object, spot.offset - !interrupted, &address))
		return NULL;
	return gator_object_symbol(spot.object, address);
}

static bool keeps_record(int machine, const struct gator_rule *rule)
{
	struct gator_place fp = rule->caller[GATOR_FP], pc = rule->caller[GATOR_PC];

	if (rule->kind == GATOR_RULE_SIGNAL || fp.kind != GATOR_PLACE_SAVED)
		return false;
	if (machine == EM_X86_64)
		return fp.base == GATOR_FP;
	fp.offset += 8;
	return machine == EM_ARM || gator_place_equal(fp, pc);
}

static enum gator_check check(const struct gator_search *search, struct gator_spot spot,
			      bool interrupted, bool last)
{
	const struct gator_object *object = spot.object;
	const struct gator_symbol *symbol;
	const struct gator_rule *rule;
	bool thumb = false;

	if (!object->code || object->machine == EM_386)
		return GATOR_CHECK_GO_ON;
	if (object->machine == EM_ARM) {
		/* Frames do not keep the bit that tells the instruction set. */
		symbol = function_at(spot, interrupted);
		thumb = symbol ? symbol->thumb : spot.offset & 2;
	}
	rule = gator_rule_at(search, spot.object, spot.offset | thumb, interrupted);
	if (rule->kind == GATOR_RULE_ROOT)
		return GATOR_CHECK_ROOT;
	if (!last && !thumb && (!rule->kind || keeps_record(object->machine, rule)))
		return GATOR_CHECK_GO_ON;
	return rule->starts_thread ? GATOR_CHECK_ROOT : GATOR_CHECK_CUT;
}

/* Whether gator_x86_link() has found the return address. */
static bool is_x86_caller(const struct gator_search *search, struct gator_spot pc,
			  struct gator_spot link, bool repeats)
{
	const struct gator_rule *rule = gator_rule_at(search, pc.object, pc.offset, true);
	struct gator_place top = gator_place_load(gator_place_value(GATOR_SP, 0), 0);

	/* Only a function that calls itself can have the same return address twice in a row. */
	if (rule->kind != GATOR_RULE_TABLE ||
	    (repeats && (pc.object != link.object || !function_at(pc, true) ||
			 function_at(pc, true) != function_at(link, false))))
		return false;
	if (gator_place_equal(rule->caller[GATOR_PC], top))
		return true;
	return gator_place_equal(rule->caller[GATOR_FP], top) &&
	       rule->caller[GATOR_PC].offset == sizeof(uint64_t) && link.object->code;
}

enum gator_check gator_check_pc(const struct gator_search *search, struct gator_spot pc,
				const struct gator_spot *link, bool repeats, bool last)
{
	if (link &&
	    (pc.object->machine == EM_X86_64 ? is_x86_caller(search, pc, *link, repeats) :
					       gator_link_confirmed(search, pc, *link, repeats)))
		return GATOR_CHECK_LINK;
	return check(search, pc, true, last);
}

enum gator_check gator_check_caller(const struct gator_search *search, struct gator_spot caller,
				    bool last)
{
	return check(search, caller, false, last);
}
