// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Inlined functions and source lines. libdw's own look-up walks a whole unit for each address, so
 * each unit is walked once here, when an address first falls in it, into a sorted list of ranges.
 */
#include <dwarf.h>

#include "host/symbols/object.h"

#define NESTING_MAX 256
#define NONE UINT32_MAX

struct range {
	uint64_t start;
	uint64_t end;
	uint32_t owner;	    /* a unit, or an inlined call; outer calls have lower numbers */
	uint32_t enclosing; /* the range around this one, or NONE */
};

struct inlined_call {
	Dwarf_Die die;
	uint32_t outer; /* or NONE */
};

struct unit {
	Dwarf_Die die;
	GArray *calls; /* these two are NULL until the unit has been walked */
	GArray *ranges;
};

struct gator_inlines {
	GArray *units;
	GArray *ranges;
};

static void add_ranges(GArray *ranges, Dwarf_Die *die, uint32_t owner)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0) {
		struct range range = { .start = start, .end = end, .owner = owner };

		/* The linker leaves the code that it has discarded at address 0 or 1. */
		if (start > 1 && start < end)
			g_array_append_val(ranges, range);
	}
}

static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return GATOR_COMPARE(a->start, b->start) ?: GATOR_COMPARE(a->owner, b->owner);
}

static void finish_ranges(GArray *all)
{
	struct range *ranges = (struct range *)all->data;

	g_array_sort(all, compare_ranges);
	for (uint32_t i = 0; i < all->len; i++) {
		uint32_t around = i - 1;

		while (around != NONE && ranges[around].end <= ranges[i].start)
			around = ranges[around].enclosing;
		ranges[i].enclosing = around;
	}
}

/* The owner of the innermost range that holds @address, or NONE. */
static uint32_t find_owner(const GArray *all, uint64_t address)
{
	const struct range *ranges = (const struct range *)all->data;
	uint32_t at = gator_addresses_after(all, address) - 1;

	while (at != NONE && ranges[at].end <= address)
		at = ranges[at].enclosing;
	return at == NONE ? NONE : ranges[at].owner;
}

static void walk(struct unit *unit, Dwarf_Die *parent, uint32_t outer, unsigned int depth)
{
	Dwarf_Die die;

	if (depth > NESTING_MAX || dwarf_child(parent, &die))
		return;
	do {
		struct inlined_call call = { .die = die, .outer = outer };

		switch (dwarf_tag(&die)) {
		case DW_TAG_inlined_subroutine:
			add_ranges(unit->ranges, &die, unit->calls->len);
			g_array_append_val(unit->calls, call);
			walk(unit, &die, unit->calls->len - 1, depth + 1);
			break;
		case DW_TAG_lexical_block:
		case DW_TAG_try_block:
		case DW_TAG_catch_block:
			walk(unit, &die, outer, depth + 1);
			break;
		case DW_TAG_subprogram:
		case DW_TAG_namespace:
		case DW_TAG_module:
		case DW_TAG_class_type:
		case DW_TAG_structure_type:
		case DW_TAG_union_type:
		case DW_TAG_enumeration_type:
			walk(unit, &die, NONE, depth + 1);
			break;
		}
	} while (!dwarf_siblingof(&die, &die));
}

static void unit_clear(void *data)
{
	struct unit *unit = data;

	g_clear_pointer(&unit->calls, g_array_unref);
	g_clear_pointer(&unit->ranges, g_array_unref);
}

/* .debug_aranges would do, but some compilers leave it out. */
static struct gator_inlines *list_units(Dwarf *dwarf)
{
	struct gator_inlines *inlines = g_new(struct gator_inlines, 1);
	struct unit unit = { 0 };
	Dwarf_CU *cu = NULL;

	inlines->units = g_array_new(FALSE, FALSE, sizeof(struct unit));
	g_array_set_clear_func(inlines->units, unit_clear);
	inlines->ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
	while (!dwarf_get_units(dwarf, cu, &cu, NULL, NULL, &unit.die, NULL)) {
		if (!unit.die.addr)
			continue;
		add_ranges(inlines->ranges, &unit.die, inlines->units->len);
		g_array_append_val(inlines->units, unit);
	}
	finish_ranges(inlines->ranges);
	return inlines;
}

void gator_inlines_free(struct gator_inlines *inlines)
{
	if (!inlines)
		return;
	g_array_unref(inlines->units);
	g_array_unref(inlines->ranges);
	g_free(inlines);
}

static struct unit *unit_at(struct gator_inlines *inlines, uint64_t address)
{
	uint32_t index = find_owner(inlines->ranges, address);
	struct unit *unit;

	if (index == NONE)
		return NULL;
	unit = gator_array_at(inlines->units, struct unit, index);
	if (!unit->calls) {
		unit->calls = g_array_new(FALSE, FALSE, sizeof(struct inlined_call));
		unit->ranges = g_array_new(FALSE, FALSE, sizeof(struct range));
		walk(unit, &unit->die, NONE, 0);
		finish_ranges(unit->ranges);
	}
	return unit;
}

static const char *name_of(Dwarf_Die *die)
{
	static const unsigned int names[] = { DW_AT_linkage_name, DW_AT_MIPS_linkage_name,
					      DW_AT_name };
	Dwarf_Attribute attribute;

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		const char *name =
			dwarf_formstring(dwarf_attr_integrate(die, names[i], &attribute));

		if (name && name[0])
			return name;
	}
	return NULL;
}

static void find_call_site(struct unit *unit, Dwarf_Die *call, struct gator_source_place *place)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) ||
	    dwarf_getsrcfiles(&unit->die, &files, NULL))
		return;
	place->file = dwarf_filesrc(files, file, NULL, NULL);
	place->line = line;
}

size_t gator_inlines_find(struct gator_object *object, Dwarf *dwarf, uint64_t address, bool lines,
			  struct gator_source_place *places, size_t room)
{
	struct inlined_call *call;
	Dwarf_Line *line;
	struct unit *unit;
	size_t last = 0;

	object->inlines = object->inlines ?: list_units(dwarf);
	unit = unit_at(object->inlines, address);
	places[0] = (struct gator_source_place){ 0 };
	if (!unit)
		return 1;
	line = lines ? dwarf_getsrc_die(&unit->die, address) : NULL;
	if (line && !dwarf_lineno(line, &places[0].line))
		places[0].file = dwarf_linesrc(line, NULL, NULL);

	for (uint32_t at = find_owner(unit->ranges, address); at != NONE; at = call->outer) {
		call = gator_array_at(unit->calls, struct inlined_call, at);
		places[last].inlined = name_of(&call->die);
		/* A call that has no name, or no room, counts as part of the one around it. */
		if (places[last].inlined && last + 1 < room)
			last++;
		places[last] = (struct gator_source_place){ 0 };
		if (lines)
			find_call_site(unit, &call->die, &places[last]);
	}
	return last + 1;
}
