// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The -C list. docs/counters.md gives its grammar. */
#include "xml/choose.h"

#include <ctype.h>
#include <stdio.h>

#include "xml/bind.h"
#include "xml/builtin.h"
#include "xml/item.h"
#include "xml/pmu.h"
#include "xml/suggest.h"

/* What a step returns for an item that is not of its kind. */
#define NOT_MINE 1

/* perf's names for events, each with the mnemonics that can serve, best first. */
static const struct alias {
	const char *name;
	const char *mnemonics[3];
} aliases[] = {
	{ "instructions", { "INST_RETIRED", GATOR_INSTRUCTIONS_STAND_IN } },
	{ "branches", { "BR_RETIRED", "PC_WRITE_RETIRED" } },
	{ "branch-misses", { "BR_MIS_PRED" } },
	{ "cache-references", { "CACHE_REFERENCES", "L1D_CACHE" } },
	{ "cache-misses", { "CACHE_MISSES", "L1D_CACHE_REFILL" } },
};

/* Names for all the counters that start in a certain way. */
static const struct group {
	const char *name;
	const char *starts[3];
} groups[] = {
	{ "memory", { "Linux_meminfo_" } },
	{ "disk", { "Linux_block_" } },
	{ "network", { "Linux_net_" } },
	{ "idle", { "Linux_cpuidle_", "Linux_power_cpu_idle" } },
	{ "sensors", { "hwmon_", "thermal_" } },
};

/* What "default" and "system" stand for. */
static const char *const default_names[] = {
	"cycles", "instructions", "user-activity", "system-activity", NULL,
};
static const char *const system_names[] = { "memory", "disk", "network", "frequency", NULL };

/* One item of the list. */
struct choice {
	struct gator_selection *selection;
	const struct gator_inventory *inventory;
	struct gator_error *error;
	char name[GATOR_NAME_SIZE]; /* as typed, without the period */
	uint64_t period;
	bool optional;
};

static int take(const struct choice *choice, const char *name, int64_t event,
		const char *tracepoint)
{
	struct gator_counter *counter = gator_selection_find(choice->selection, name);

	if (counter && counter->event != event)
		return gator_fail(choice->error, -EINVAL, "%s is given two different events", name);
	if (counter && counter->count && choice->period && counter->count != choice->period)
		return gator_fail(choice->error, -EINVAL, "%s is given two periods", choice->name);
	if (!counter) {
		counter = gator_selection_add(choice->selection, name, event);
		if (!counter)
			return gator_fail(choice->error, -ENOMEM, "no room for counter %s", name);
		snprintf(counter->tracepoint, sizeof(counter->tracepoint), "%s", tracepoint);
		counter->optional = true;
	}
	counter->optional &= choice->optional;
	if (choice->period)
		counter->count = choice->period;
	return 0;
}

/* An optional item goes on past a cluster that cannot count it. */
static bool ends_item(const struct choice *choice, int status)
{
	return status && (!choice->optional || status == -ENOMEM);
}

static int refuse_missing(const struct choice *choice, const char *name)
{
	const struct gator_offer *offer = gator_inventory_find(choice->inventory, name);

	return gator_fail(choice->error, -ENODEV, "cannot count %s: %s", choice->name,
			  offer && offer->absent ? offer->absent :
						   "this target has no such counter");
}

static int take_fixed(const struct choice *choice, const char *name)
{
	const struct gator_offer *offer = gator_inventory_find(choice->inventory, name);
	const struct gator_cluster *cluster;
	const char *suffix;

	if (!offer || offer->absent)
		return refuse_missing(choice, name);
	cluster = gator_inventory_cluster_of(choice->inventory, name, &suffix);
	if (cluster && !strcasecmp(suffix, "ccnt"))
		return take(choice, offer->name, gator_core_cycle_event(cluster->family), "");
	return take(choice, offer->name, GATOR_NO_EVENT, "");
}

static int count_slots(const struct gator_inventory *inventory, const char *set)
{
	char name[2 * GATOR_NAME_SIZE];
	int slots = 0;

	for (int i = 0; i < GATOR_SLOTS_MAX; i++) {
		snprintf(name, sizeof(name), "%s%d", set, i);
		slots += gator_inventory_has(inventory, name);
	}
	return slots;
}

/* Uses the slot of @set that already counts the same, or else the first free one. */
static int take_slot(const struct choice *choice, const char *set, const char *owner, int64_t event,
		     const char *tracepoint)
{
	char name[2 * GATOR_NAME_SIZE];
	int slots = count_slots(choice->inventory, set);
	int vacant = -1;

	if (!slots)
		return refuse_missing(choice, set);
	for (int i = GATOR_SLOTS_MAX; i--;) {
		const struct gator_counter *counter;

		snprintf(name, sizeof(name), "%s%d", set, i);
		counter = gator_selection_find(choice->selection, name);
		if (counter && counter->event == event && !strcmp(counter->tracepoint, tracepoint))
			return take(choice, name, event, tracepoint);
		if (!counter && gator_inventory_has(choice->inventory, name))
			vacant = i;
	}
	if (vacant < 0)
		return gator_fail(choice->error, -ENOSPC,
				  "too many events: %s has %d slots, and none is left for %s",
				  owner, slots, choice->name);
	snprintf(name, sizeof(name), "%s%d", set, vacant);
	return take(choice, name, event, tracepoint);
}

static int64_t event_named(const struct gator_cluster *cluster, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++) {
		if (!gator_same_name(aliases[i].name, name))
			continue;
		for (const char *const *mnemonic = aliases[i].mnemonics; *mnemonic; mnemonic++) {
			int64_t event = gator_pmu_find(cluster, *mnemonic);

			if (event >= 0)
				return event;
		}
	}
	return gator_pmu_find(cluster, name);
}

/* Stops looking, by setting the name to NULL, once it has been found. */
static void match_name(void *context, const char *mnemonic)
{
	const char **name = context;

	if (*name && gator_same_name(*name, mnemonic))
		*name = NULL;
}

/* Whether any core has an event of that name. */
static bool is_event_name(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		match_name(&name, aliases[i].name);
	if (name)
		gator_pmu_visit_mnemonics(match_name, &name);
	return !name;
}

static int refuse_unknown(const struct choice *choice, const char *name)
{
	const struct gator_inventory *inventory = choice->inventory;
	struct gator_suggestions suggestions = { .typed = name };
	const struct gator_builtin *builtin;

	if (gator_builtin_find(inventory, name))
		return refuse_missing(choice, name);
	for (size_t i = 0; (builtin = gator_builtin_at(i)); i++)
		if (builtin->label)
			gator_suggestions_consider(&suggestions, builtin->label);
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		gator_suggestions_consider(&suggestions, groups[i].name);
	for (size_t i = 0; i < inventory->offer_count; i++)
		gator_suggestions_consider(&suggestions, inventory->offers[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		gator_suggestions_consider(&suggestions, aliases[i].name);
	gator_pmu_visit_mnemonics(gator_suggestions_consider, &suggestions);
	return gator_suggestions_fail(&suggestions, choice->error);
}

static int refuse_lacking(const struct choice *choice, const struct gator_cluster *cluster)
{
	return gator_fail(
		choice->error, -ENODEV, "cannot count %s: this %s has no such event%s",
		choice->name, cluster->name,
		choice->inventory->cluster_count > 1 ?
			"; to count on one cluster only, name its slot, as in PREFIX_cnt0:EVENT" :
			"");
}

/* @event is GATOR_NO_EVENT to look up the item's name. */
static int take_event(const struct choice *choice, const struct gator_cluster *cluster,
		      int64_t event)
{
	char set[GATOR_NAME_SIZE];

	snprintf(set, sizeof(set), "%s_cnt", cluster->prefix);
	if (!count_slots(choice->inventory, set))
		return refuse_missing(choice, set);
	if (event < 0)
		event = event_named(cluster, choice->name);
	if (gator_check_event(choice->inventory, set, event, choice->error))
		return refuse_lacking(choice, cluster);
	return take_slot(choice, set, cluster->name, event, "");
}

static int choose_event(const struct choice *choice)
{
	const struct gator_inventory *inventory = choice->inventory;
	int64_t event = GATOR_NO_EVENT;

	if (isdigit((unsigned char)*choice->name))
		event = gator_item_event(choice->name);
	if (event < 0 && !is_event_name(choice->name))
		return NOT_MINE;
	if (!inventory->cluster_count)
		return refuse_missing(choice, choice->name);
	for (size_t i = 0; i < inventory->cluster_count; i++) {
		int status = take_event(choice, &inventory->clusters[i], event);

		if (ends_item(choice, status))
			return status;
	}
	return 0;
}

static int take_on_clusters(const struct choice *choice, const char *suffix)
{
	const struct gator_inventory *inventory = choice->inventory;
	char name[GATOR_NAME_SIZE];

	if (!inventory->cluster_count)
		return refuse_missing(choice, choice->name);
	for (size_t i = 0; i < inventory->cluster_count; i++) {
		int status;

		snprintf(name, sizeof(name), "%s_%s", inventory->clusters[i].prefix, suffix);
		status = take_fixed(choice, name);
		if (ends_item(choice, status))
			return status;
	}
	return 0;
}

static int choose_label(const struct choice *choice)
{
	const struct gator_builtin *builtin;

	for (size_t i = 0; (builtin = gator_builtin_at(i)); i++) {
		if (!builtin->label || !gator_same_name(builtin->label, choice->name))
			continue;
		if (builtin->per_cluster)
			return take_on_clusters(choice, builtin->counter);
		if (builtin->arm && gator_inventory_has(choice->inventory, builtin->arm))
			return take_fixed(choice, builtin->arm);
		return take_fixed(choice, builtin->counter);
	}
	return NOT_MINE;
}

static bool in_group(const struct gator_inventory *inventory, const struct group *group,
		     const char *name)
{
	/* It would repeat the other one. */
	if (!strcmp(name, "Linux_meminfo_memused2") &&
	    gator_inventory_has(inventory, "Linux_meminfo_memused"))
		return false;
	for (const char *const *start = group->starts; *start; start++)
		if (!strncmp(name, *start, strlen(*start)))
			return true;
	return false;
}

static int take_group(const struct choice *choice, const struct group *group)
{
	const struct gator_inventory *inventory = choice->inventory;
	const char *missing = choice->name;
	bool found = false;

	for (size_t i = 0; i < inventory->offer_count; i++) {
		const struct gator_offer *offer = &inventory->offers[i];
		int status;

		if (!in_group(inventory, group, offer->name))
			continue;
		if (offer->absent) {
			missing = offer->name;
			continue;
		}
		status = take_fixed(choice, offer->name);
		if (status)
			return status;
		found = true;
	}
	return found ? 0 : refuse_missing(choice, missing);
}

static int choose_group(const struct choice *choice)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		if (gator_same_name(groups[i].name, choice->name))
			return take_group(choice, &groups[i]);
	return NOT_MINE;
}

static int refuse_slot(const struct choice *choice, const char *name)
{
	char set[GATOR_NAME_SIZE];
	int slots;

	snprintf(set, sizeof(set), "%.*s", (int)gator_slot_set_length(name), name);
	slots = count_slots(choice->inventory, set);
	if (!slots)
		return refuse_unknown(choice, name);
	return gator_fail(choice->error, -ENOSPC,
			  "there is no %s: this target has %d slots, from %s0", name, slots, set);
}

/* A counter by its own name. @event_text is what followed a colon, or NULL. */
static int choose_counter(const struct choice *choice, const char *name, const char *event_text)
{
	const struct gator_inventory *inventory = choice->inventory;
	const struct gator_cluster *cluster = gator_inventory_cluster_of(inventory, name, NULL);
	const struct gator_offer *offer = gator_inventory_find(inventory, name);
	int64_t event = event_text ? gator_item_event(event_text) : GATOR_NO_EVENT;
	int status;

	if (!offer)
		return gator_slot_number(name) < 0 ? refuse_unknown(choice, name) :
						     refuse_slot(choice, name);
	if (offer->absent)
		return refuse_missing(choice, name);
	if (event_text && event < 0 && cluster)
		event = event_named(cluster, event_text);
	if (event_text && event < 0)
		return gator_fail(choice->error, -EINVAL, "%s: '%s' is no event of this counter",
				  name, event_text);
	/* A fixed counter has its own event, whatever was typed. */
	if (!gator_is_slot(inventory, name))
		return take_fixed(choice, name);
	status = gator_check_event(inventory, offer->name, event, choice->error);
	return status ? status : take(choice, offer->name, event, "");
}

/* Whether the item is COUNTER:EVENT, and if so the counter's @name. */
static bool names_slot(const struct choice *choice, char name[GATOR_NAME_SIZE])
{
	const char *colon = strchr(choice->name, ':');

	if (!colon)
		return false;
	snprintf(name, GATOR_NAME_SIZE, "%.*s", (int)(colon - choice->name), choice->name);
	return gator_inventory_find(choice->inventory, name) || gator_slot_number(name) >= 0 ||
	       (isdigit((unsigned char)colon[1]) && gator_item_event(colon + 1) >= 0);
}

static int choose_short_name(const struct choice *choice)
{
	int status = choose_label(choice);

	if (status == NOT_MINE)
		status = choose_group(choice);
	if (status == NOT_MINE)
		status = choose_event(choice);
	return status;
}

/* Takes, as optional counters, what the target has of the short names and groups in @names. */
static int take_available(const struct choice *choice, const char *const *names)
{
	struct choice each = *choice;
	int status = 0;

	if (choice->period)
		return gator_fail(choice->error, -EINVAL, "%s cannot have a period", choice->name);
	each.optional = true;
	for (; *names && status != -ENOMEM; names++) {
		snprintf(each.name, sizeof(each.name), "%s", *names);
		status = choose_short_name(&each);
	}
	return status == -ENOMEM ? status : 0;
}

static int choose_item(const struct choice *choice)
{
	int status;

	if (!strcasecmp(choice->name, "none") || gator_is_account(choice->name))
		return 0;
	if (gator_inventory_find(choice->inventory, choice->name))
		return choose_counter(choice, choice->name, NULL);
	if (gator_is_tracepoint_name(choice->name))
		return take_slot(choice, GATOR_TRACEPOINT_SET, "gatord, for tracepoints,",
				 GATOR_NO_EVENT, choice->name);
	if (!strcasecmp(choice->name, "default"))
		return take_available(choice, default_names);
	if (!strcasecmp(choice->name, "system"))
		return take_available(choice, system_names);
	status = choose_short_name(choice);
	return status == NOT_MINE ? choose_counter(choice, choice->name, NULL) : status;
}

/* Takes either the items that name a slot or the others. */
static int choose_list(struct choice *choice, const char *list, bool slots)
{
	for (const char *item = list; *item; item += *item == ',') {
		size_t length = strcspn(item, ",");
		char name[GATOR_NAME_SIZE];
		int status = gator_item_parse(item, length, choice->name, &choice->period,
					      choice->error);

		if (!status && *choice->name && names_slot(choice, name) == slots)
			status = slots ? choose_counter(choice, name,
							strchr(choice->name, ':') + 1) :
					 choose_item(choice);
		if (status)
			return status;
		item += length;
	}
	return 0;
}

int gator_choose(struct gator_selection *selection, const struct gator_inventory *inventory,
		 const char *list, struct gator_error *error)
{
	struct choice choice = { .selection = selection, .inventory = inventory, .error = error };
	/* Named slots go first, so that no event is put in one of them. */
	int status = choose_list(&choice, list, true);

	if (!status)
		status = choose_list(&choice, list, false);
	return status ? status : gator_check_periods(selection, inventory, error);
}

int gator_choose_defaults(struct gator_selection *selection,
			  const struct gator_inventory *inventory)
{
	struct gator_error ignored;
	struct choice choice = { .selection = selection,
				 .inventory = inventory,
				 .error = &ignored };

	return take_available(&choice, default_names);
}
