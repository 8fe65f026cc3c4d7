// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "xml/pmu.h"

#include <ctype.h>
#include <stdio.h>

#include "xml/pmu_table.h"

/* The two ranges that PMCEID covers. */
#define COMMON_RANGE 64
#define COMMON_HIGH 0x4000

void gator_cluster_from_type(struct gator_cluster *cluster, const struct gator_core_type *type)
{
	*cluster = (struct gator_cluster){
		.cpuid = type->cpuid,
		.family = type->family,
		.slots = type->slots,
	};
	snprintf(cluster->prefix, sizeof(cluster->prefix), "%s", type->prefix);
	snprintf(cluster->name, sizeof(cluster->name), "%s", type->name);
}

static const struct gator_core_events *find_listed(uint32_t cpuid)
{
	for (const struct gator_core_events *core = gator_core_events; core->cpuid; core++)
		if (core->cpuid == cpuid)
			return core;
	return NULL;
}

/* Of the cores that share a prefix, the first whose events are in the table, or else any. */
static const struct gator_core_type *find_prefix(const char *prefix)
{
	const struct gator_core_type *found = NULL;
	const struct gator_core_type *type;

	for (size_t i = 0; (type = gator_core_at(i)); i++) {
		if (strcasecmp(type->prefix, prefix))
			continue;
		if (find_listed(type->cpuid))
			return type;
		found = type;
	}
	return found;
}

bool gator_cluster_from_prefix(struct gator_cluster *cluster, const char *prefix)
{
	const struct gator_core_type *generic =
		gator_core_find(GATOR_CPUID_UNKNOWN, GATOR_PMU_GENERIC);
	const struct gator_core_type *type =
		strcasecmp(prefix, generic->prefix) ? find_prefix(prefix) : generic;
	struct gator_core_type other = {
		.cpuid = GATOR_CPUID_UNKNOWN,
		.family = strncasecmp(prefix, "ARMv7", 5) ? GATOR_PMU_ARMV8 : GATOR_PMU_ARMV7,
		.name = prefix,
		.prefix = prefix,
	};

	gator_cluster_from_type(cluster, type ? type : &other);
	return type || !strcasecmp(prefix, "Other");
}

static const struct gator_core_events *events_of(const struct gator_cluster *cluster)
{
	const struct gator_core_events *core = find_listed(cluster->cpuid);
	const struct gator_core_type *sibling = core ? NULL : find_prefix(cluster->prefix);

	if (sibling)
		core = find_listed(sibling->cpuid);
	return core ? core : &gator_family_events[cluster->family];
}

/* Which of cluster->events has a bit for @event, or -1. */
static int common_word(int64_t event)
{
	if (event >= 0 && event < COMMON_RANGE)
		return 0;
	return event >= COMMON_HIGH && event < COMMON_HIGH + COMMON_RANGE ? 1 : -1;
}

void gator_cluster_add_event(struct gator_cluster *cluster, uint32_t event)
{
	int word = common_word(event);

	cluster->events_known = true;
	if (word >= 0)
		cluster->events[word] |= 1ULL << (event % COMMON_RANGE);
}

static bool pmu_tells(const struct gator_cluster *cluster, int64_t event)
{
	return cluster->events_known && cluster->family != GATOR_PMU_ARM11 &&
	       common_word(event) >= 0;
}

static int compare_events(const void *a, const void *b)
{
	uint32_t left = *(const uint32_t *)a;
	uint32_t right = *(const uint32_t *)b;

	return (left > right) - (left < right);
}

size_t gator_pmu_events(const struct gator_cluster *cluster, uint32_t events[GATOR_PMU_EVENTS_MAX])
{
	size_t count = 0;

	for (uint32_t bit = 0; pmu_tells(cluster, 0) && bit < 2 * COMMON_RANGE; bit++)
		if (cluster->events[bit / COMMON_RANGE] >> (bit % COMMON_RANGE) & 1)
			events[count++] = bit / COMMON_RANGE * COMMON_HIGH + bit % COMMON_RANGE;
	for (char *at = (char *)events_of(cluster)->events; *at;) {
		uint32_t first = strtoul(at, &at, 16);
		uint32_t last = *at == '-' ? strtoul(at + 1, &at, 16) : first;

		for (uint32_t event = first; event <= last && count < GATOR_PMU_EVENTS_MAX; event++)
			if (!pmu_tells(cluster, event))
				events[count++] = event;
	}
	qsort(events, count, sizeof(*events), compare_events);
	return count;
}

bool gator_pmu_counts(const struct gator_cluster *cluster, int64_t event)
{
	uint32_t events[GATOR_PMU_EVENTS_MAX];
	size_t count = gator_pmu_events(cluster, events);

	for (size_t i = 0; i < count; i++)
		if (events[i] == event)
			return true;
	if (event < 0 || pmu_tells(cluster, event) || cluster->family == GATOR_PMU_GENERIC ||
	    events_of(cluster)->cpuid != GATOR_CPUID_UNKNOWN)
		return false;
	return event <= (cluster->family == GATOR_PMU_ARMV8 ? 0xffff : 0xff);
}

const char *gator_pmu_mnemonic(const struct gator_cluster *cluster, int64_t event)
{
	const struct gator_core_events *core = events_of(cluster);
	const struct gator_mnemonic *mnemonic;
	uint32_t key = event;

	for (mnemonic = core->own; mnemonic && mnemonic->name; mnemonic++)
		if (mnemonic->event == event)
			return mnemonic->name;
	if (event < 0 || event >= core->common_below)
		return "";
	/* Between the common ranges, the architecture only recommends. */
	if (core->cpuid == GATOR_CPUID_UNKNOWN && event >= COMMON_RANGE && event < COMMON_HIGH)
		return "";
	mnemonic = bsearch(&key, gator_common_mnemonics, gator_common_mnemonic_count,
			   sizeof(*mnemonic), compare_events);
	return mnemonic ? mnemonic->name : "";
}

bool gator_same_name(const char *a, const char *b)
{
	for (; *a && *b; a++, b++)
		if (tolower((unsigned char)*a) != tolower((unsigned char)*b) &&
		    !(strchr("-_", *a) && strchr("-_", *b)))
			return false;
	return *a == *b;
}

int64_t gator_pmu_find(const struct gator_cluster *cluster, const char *mnemonic)
{
	uint32_t events[GATOR_PMU_EVENTS_MAX];
	size_t count = gator_pmu_events(cluster, events);

	for (size_t i = 0; i < count; i++)
		if (gator_same_name(gator_pmu_mnemonic(cluster, events[i]), mnemonic))
			return events[i];
	return GATOR_NO_EVENT;
}

static void visit_list(const struct gator_mnemonic *list,
		       void (*visit)(void *context, const char *mnemonic), void *context)
{
	for (; list && list->name; list++)
		visit(context, list->name);
}

void gator_pmu_visit_mnemonics(void (*visit)(void *context, const char *mnemonic), void *context)
{
	visit_list(gator_common_mnemonics, visit, context);
	visit_list(gator_family_events[GATOR_PMU_GENERIC].own, visit, context);
	for (const struct gator_core_events *core = gator_core_events; core->cpuid; core++)
		visit_list(core->own, visit, context);
}
