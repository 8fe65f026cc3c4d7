// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Rules from Arm code itself, for addresses that no table covers. Every path from an address to a
 * return undoes the same frame, and every path to it from the function's start builds the same, so
 * one path is enough. A call may never return, so paths with fewer calls are tried first.
 */
#include "host/unwind/flow.h"

#define STEPS_NEAR 12
#define STEPS_MAX 4096

static const struct gator_place lost;

struct search {
	const struct gator_stop *stop;
	bool to_stop; /* the goal is the stop, and not a return */
	unsigned int steps;
	GQueue paths;
	GHashTable *visited;
};

static enum gator_register known(const struct gator_flow *flow, unsigned int number)
{
	return gator_register_of(flow->object->machine, number);
}

static struct gator_place get(const struct gator_flow *flow, unsigned int number)
{
	return known(flow, number) < GATOR_PC ? flow->places[known(flow, number)] : lost;
}

static void set(struct gator_flow *flow, unsigned int number, struct gator_place place)
{
	if (known(flow, number) < GATOR_REGISTERS)
		flow->places[known(flow, number)] = place;
	if (known(flow, number) == GATOR_PC)
		flow->event = GATOR_FLOW_RETURN;
}

void gator_flow_add(struct gator_flow *flow, unsigned int to, unsigned int from, int64_t offset)
{
	set(flow, to, offset ? gator_place_add(get(flow, from), offset) : get(flow, from));
}

void gator_flow_lose(struct gator_flow *flow, unsigned int number)
{
	set(flow, number, lost);
}

static void move(struct gator_flow *flow, unsigned int number, struct gator_place address,
		 bool load)
{
	struct gator_place word = gator_place_load(address, 0);
	enum gator_register moved = known(flow, number);

	if (!load) {
		if (moved < GATOR_PC && !flow->homes[moved].kind) {
			flow->homes[moved] = word;
			flow->stored[moved] = flow->places[moved];
		}
		return;
	}
	for (int i = 0; word.kind && i < GATOR_PC; i++) {
		if (gator_place_equal(flow->homes[i], word)) {
			set(flow, number, flow->stored[i]);
			return;
		}
	}
	/* The path itself has put something else there. */
	set(flow, number, word.base == GATOR_SP && word.offset < 0 ? lost : word);
}

void gator_flow_transfer(struct gator_flow *flow, unsigned int first,
			 const struct gator_transfer *transfer)
{
	struct gator_place address =
		gator_place_add(get(flow, transfer->base), transfer->before ? transfer->offset : 0);

	/* Other registers may have changed unseen. */
	if (known(flow, transfer->base) != GATOR_SP)
		address = lost;
	if (transfer->write_back)
		gator_flow_add(flow, transfer->base, transfer->base, transfer->offset);
	move(flow, first, address, transfer->load);
	if (transfer->second >= 0)
		move(flow, transfer->second,
		     gator_place_add(address, flow->object->machine == EM_ARM ? 4 : 8),
		     transfer->load);
}

void gator_flow_multiple(struct gator_flow *flow, unsigned int base, unsigned int mask, bool load,
			 bool write_back)
{
	int64_t size = 4LL * __builtin_popcount(mask);
	struct gator_place address = gator_place_add(get(flow, base), load ? 0 : -size);

	if (known(flow, base) != GATOR_SP)
		address = lost;
	if (write_back)
		gator_flow_add(flow, base, base, load ? size : -size);
	for (; mask; mask &= mask - 1, address = gator_place_add(address, 4))
		move(flow, __builtin_ctz(mask), address, load);
}

void gator_flow_branch(struct gator_flow *flow, uint64_t distance)
{
	flow->event = GATOR_FLOW_BRANCH;
	flow->target = flow->address + distance;
}

void gator_flow_leave(struct gator_flow *flow)
{
	flow->event = GATOR_FLOW_RETURN;
	flow->places[GATOR_PC] = flow->places[GATOR_LINK];
}

/* Any jump but a return may be a switch. It is a tail call if the link register has been popped. */
void gator_flow_jump(struct gator_flow *flow, unsigned int number)
{
	struct gator_place link = flow->places[GATOR_LINK], sp = flow->places[GATOR_SP];

	if (known(flow, number) == GATOR_LINK ||
	    (link.kind == GATOR_PLACE_SAVED && link.base == sp.base && link.offset < sp.offset))
		gator_flow_leave(flow);
	else
		flow->event = GATOR_FLOW_END;
}

static bool is_whole_return(const struct gator_flow *flow)
{
	struct gator_place sp = flow->places[GATOR_SP], pc = flow->places[GATOR_PC];

	if (pc.kind == GATOR_PLACE_VALUE ?
		    pc.base != GATOR_LINK || pc.offset :
		    !pc.kind || (pc.base == sp.base && pc.offset >= sp.offset))
		return false;
	return sp.kind && (sp.base != GATOR_SP || sp.offset >= 0);
}

static struct gator_flow *copy_after(const struct gator_flow *flow, unsigned int size)
{
	struct gator_flow *copy = g_memdup2(flow, sizeof(*flow));

	copy->address += size;
	return copy;
}

/* Code after a call that never returns is another function's, or is data. */
static void resume_after_call(struct search *search, struct gator_flow *flow)
{
	struct gator_object *object = search->stop->object;
	uint64_t next = flow->address + flow->size;

	flow->places[GATOR_LINK] = lost;
	flow->called = true;
	if (gator_object_symbol(object, flow->address) == gator_object_symbol(object, next) ||
	    (search->to_stop && next == search->stop->address))
		g_queue_push_tail(&search->paths, copy_after(flow, flow->size));
}

/* Follows one path, and queues those that leave it. Returns whether it has reached the goal. */
static bool follow(struct search *search, struct gator_flow *flow)
{
	uint32_t code;

	while (!search->to_stop || flow->address != search->stop->address) {
		struct gator_flow before;

		if (!search->steps ||
		    !g_hash_table_add(search->visited, GSIZE_TO_POINTER(flow->address)) ||
		    !gator_object_word(flow->object, flow->address, &code))
			return false;
		search->steps--;
		flow->event = GATOR_FLOW_NEXT;
		flow->conditional = flow->guarded;
		flow->guarded -= flow->conditional;
		before = *flow;
		gator_flow_decode(flow, code);
		if (flow->conditional && flow->event != GATOR_FLOW_NEXT)
			g_queue_push_head(&search->paths, copy_after(&before, flow->size));

		if (flow->event == GATOR_FLOW_CALL)
			resume_after_call(search, flow);
		if (flow->event >= GATOR_FLOW_CALL)
			return flow->event == GATOR_FLOW_RETURN && !search->to_stop &&
			       is_whole_return(flow);
		flow->address = flow->event == GATOR_FLOW_BRANCH ? flow->target :
								   flow->address + flow->size;
	}
	return true;
}

/* Runs from @flow, and leaves there the path that has reached the goal. */
static bool run(struct search *search, struct gator_flow *flow)
{
	bool found;

	search->visited = g_hash_table_new(NULL, NULL);
	while (!(found = follow(search, flow)) && search->paths.length) {
		g_autofree struct gator_flow *next = g_queue_pop_head(&search->paths);

		*flow = *next;
	}
	g_queue_clear_full(&search->paths, g_free);
	g_hash_table_unref(search->visited);
	return found;
}

bool gator_rule_from_exit(const struct gator_stop *stop, bool near, struct gator_rule *rule)
{
	struct search search = { .stop = stop, .steps = near ? STEPS_NEAR : STEPS_MAX };
	struct gator_flow flow = { .object = stop->object, .address = stop->address };

	flow.thumb = stop->thumb;
	gator_places_init(flow.places);
	if (!stop->interrupted)
		flow.places[GATOR_LINK] = lost;
	/* A table is better than any path that has trusted a call to return. */
	if (!run(&search, &flow) || (near && flow.called))
		return false;
	memcpy(rule->caller, flow.places, sizeof(rule->caller));
	rule->kind = GATOR_RULE_CODE;
	return true;
}

/* The stack pointer at the function's start, by the registers at the end of @flow. */
static struct gator_place first_sp(const struct gator_flow *flow)
{
	for (int i = GATOR_SP; i <= GATOR_OTHER_FP; i++)
		if (flow->places[i].kind == GATOR_PLACE_VALUE && flow->places[i].base == GATOR_SP)
			return gator_place_add(gator_place_value(i, 0),
					       -(int64_t)flow->places[i].offset);
	return lost;
}

bool gator_rule_from_entry(const struct gator_stop *stop, struct gator_rule *rule)
{
	const struct gator_symbol *symbol =
		gator_object_symbol(stop->object, gator_stop_inside(stop));
	struct search search = { .stop = stop, .to_stop = true, .steps = STEPS_MAX };
	struct gator_flow flow = { .object = stop->object, .thumb = stop->thumb };
	struct gator_place *caller = rule->caller;

	/* A function's cold part starts inside its frame. */
	if (!symbol || !symbol->sized || strstr(symbol->name, ".cold"))
		return false;
	flow.address = symbol->start;
	gator_places_init(flow.places);
	if (!run(&search, &flow))
		return false;
	caller[GATOR_SP] = first_sp(&flow);
	for (int i = GATOR_FP; i < GATOR_PC; i++) {
		struct gator_place same = gator_place_value(i, 0);

		if (flow.homes[i].kind && flow.homes[i].base == GATOR_SP &&
		    gator_place_equal(flow.stored[i], same))
			caller[i] = gator_place_load(caller[GATOR_SP], flow.homes[i].offset);
		else
			caller[i] = gator_place_equal(flow.places[i], same) ? same : lost;
	}
	caller[GATOR_PC] = caller[GATOR_LINK];
	if (!caller[GATOR_SP].kind || !caller[GATOR_PC].kind)
		return false;
	rule->kind = GATOR_RULE_CODE;
	return true;
}
