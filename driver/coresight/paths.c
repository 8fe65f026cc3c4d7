// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/coresight/paths.h"

#include "driver/backlog.h"
#include "driver/coresight/bus.h"
#include "driver/coresight/component.h"
#include "driver/cpu.h"
#include "driver/notices.h"

#define LINKS_MAX 16

static struct gator_trace_data *piece;

int gator_unit_refuse(const struct gator_unit *unit, int code)
{
	const char *cause = "its registers make no sense; is the address right?";

	if (code == -EBUSY)
		cause = "a debugger or other software has claimed it";
	else if (code == -ETIMEDOUT)
		cause = "it does not answer in time";
	else if (code == -ENODEV)
		cause = "it is an ETR, which only the kernel's driver can use";
	else if (code == -ENOSPC)
		cause = "all 111 trace IDs of its sink are taken";
	else if (code == -EOPNOTSUPP)
		cause = "the module cannot make it leave the kernel out";
	else if (code == -ENOMEM)
		cause = "there is no memory";
	return gator_refuse(code, "CoreSight unit %s: %s", unit->name, cause);
}

/* Sets source->sink, if its output leads to one, and notes the funnel ports on the way. */
static void follow(struct gator_unit *source)
{
	struct gator_unit *unit = source;

	for (int links = 0; links < LINKS_MAX; links++) {
		struct gator_unit *next = gator_unit_find(unit->next);

		if (!next || gator_unit_is_source(next))
			return;
		next->ports |= BIT(unit->port);
		if (gator_unit_is_sink(next)) {
			source->sink = next;
			return;
		}
		unit = next;
	}
}

static int map(struct gator_unit *unit, bool needed)
{
	const char *cause;
	int result = gator_bus_map(unit, &cause);

	if (result && needed)
		return gator_refuse(result, "CoreSight unit %s: %s", unit->name, cause);
	return 0;
}

static int take_link(struct gator_unit *unit)
{
	int result = map(unit, true);

	if (result)
		return result;
	if (!gator_unit_is_sink(unit)) {
		result = gator_funnel_take(unit);
	} else {
		unit->ids = kzalloc(sizeof(*unit->ids), GFP_KERNEL);
		result = unit->ids ? gator_sink_take(unit) : -ENOMEM;
		if (unit->ids)
			gator_ids_begin(unit->ids);
	}
	return result ? gator_unit_refuse(unit, result) : 0;
}

static int open_source(struct gator_unit *unit, bool tracing)
{
	int id;

	if (gator_unit_is_etm(unit))
		return map(unit, tracing);
	if (!tracing)
		return 0;
	id = gator_ids_get_system(unit->sink->ids);
	if (id < 0)
		return gator_unit_refuse(unit, id);
	unit->id = id;
	return 0;
}

/* From the sinks back to the sources, so that no trace flows before it has somewhere to go. */
static int take_links(void)
{
	struct gator_unit *unit;
	int result = 0;

	piece = kvzalloc(sizeof(*piece) + GATOR_TRACE_PIECE_MAX, GFP_KERNEL);
	if (!piece)
		return -ENOMEM;
	list_for_each_entry(unit, &gator_units, link)
		if (!result && unit->ports && gator_unit_is_sink(unit))
			result = take_link(unit);
	list_for_each_entry(unit, &gator_units, link)
		if (!result && unit->ports && unit->kind == GATOR_UNIT_FUNNEL)
			result = take_link(unit);
	return result;
}

int gator_paths_open(bool tracing)
{
	struct gator_unit *unit;
	u32 number = 0, sources = 0;
	int result = 0;

	list_for_each_entry(unit, &gator_units, link) {
		unit->number = ++number;
		if (!gator_unit_is_source(unit))
			continue;
		sources++;
		follow(unit);
		if (tracing && !unit->sink)
			return gator_refuse(-ENXIO, "CoreSight unit %s: no sink is on its path",
					    unit->name);
	}
	if (tracing && !sources)
		return gator_refuse(-ENXIO, "no CoreSight trace unit is described");
	if (tracing)
		result = take_links();
	list_for_each_entry(unit, &gator_units, link)
		if (!result && gator_unit_is_source(unit))
			result = open_source(unit, tracing);
	return result;
}

static int emit(struct gator_drain *drain)
{
	gator_record_init(&drain->piece->head, GATOR_RECORD_TRACE_DATA,
			  sizeof(*drain->piece) + drain->piece->size, 0, gator_clock());
	/* A report of loss must get through when the trace's own budget is spent. */
	if (!drain->piece->size)
		return gator_backlog_add(drain->piece, sizeof(*drain->piece));
	return gator_backlog_trace(&drain->piece->head);
}

void gator_paths_drain(bool go_on)
{
	struct gator_unit *unit;

	list_for_each_entry(unit, &gator_units, link) {
		size_t room = gator_backlog_trace_room();
		/* Each piece's header counts against the budget too. */
		struct gator_drain drain = { room - room / 512, unit->follows, piece, emit };
		int result;

		if (!gator_unit_is_sink(unit) || !unit->held)
			continue;
		piece->sink = unit->number;
		result = gator_sink_empty(unit, &drain, go_on);
		unit->follows = drain.follows;
		if (!result)
			continue;
		gator_unit_refuse(unit, result);
		*piece = (struct gator_trace_data){ .sink = unit->number,
						    .flags = GATOR_TRACE_TRUNCATED };
		if (emit(&drain))
			gator_cpu_count_lost_event();
	}
}

void gator_paths_close(void)
{
	struct gator_unit *unit;

	gator_paths_drain(false);
	list_for_each_entry(unit, &gator_units, link) {
		if (unit->kind == GATOR_UNIT_FUNNEL && unit->held)
			gator_funnel_give_back(unit);
		if (unit->kind == GATOR_UNIT_SYSTEM && unit->id)
			gator_ids_put_system(unit->sink->ids, unit->id);
	}
	list_for_each_entry(unit, &gator_units, link) {
		if (unit->map)
			gator_bus_unmap(unit);
		if (unit->ids)
			gator_ids_end(unit->ids);
		kfree(unit->ids);
		unit->ids = NULL;
		unit->sink = NULL;
		unit->id = 0;
		unit->ports = 0;
		unit->follows = false;
	}
	kvfree(piece);
	piece = NULL;
}
