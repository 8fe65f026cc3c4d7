// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

#include "xml/counters.h"
#include "xml/pmu.h"

static struct gator_offer *find_exactly(const struct gator_inventory *inventory, const char *name,
					size_t length)
{
	for (size_t i = 0; i < inventory->offer_count; i++) {
		struct gator_offer *offer = &inventory->offers[i];

		if (!strncasecmp(offer->name, name, length) && !offer->name[length])
			return offer;
	}
	return NULL;
}

static char *copy_text(struct gator_inventory *inventory, const char *text)
{
	char *copy = strdup(text);

	if (!copy)
		inventory->failed = true;
	return copy;
}

static void append_offer(struct gator_inventory *inventory, const char *name, const char *absent)
{
	struct gator_offer offer = { strdup(name), absent ? strdup(absent) : NULL };
	struct gator_offer *offers = NULL;

	if (offer.name && !absent == !offer.absent && strlen(name) < GATOR_NAME_SIZE &&
	    inventory->offer_count < GATOR_OFFERS_MAX)
		offers = reallocarray(inventory->offers, inventory->offer_count + 1, sizeof(offer));
	if (!offers) {
		free(offer.name);
		free(offer.absent);
		inventory->failed = true;
		return;
	}
	inventory->offers = offers;
	offers[inventory->offer_count++] = offer;
}

void gator_inventory_add(struct gator_inventory *inventory, const char *format, ...)
{
	char name[GATOR_NAME_SIZE + 1];
	struct gator_offer *offer;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(name, sizeof(name), format, arguments);
	va_end(arguments);
	offer = find_exactly(inventory, name, strlen(name));
	if (!offer) {
		append_offer(inventory, name, NULL);
		return;
	}
	free(offer->absent);
	offer->absent = NULL;
}

void gator_inventory_add_absent(struct gator_inventory *inventory, const char *name,
				const char *reason)
{
	if (!find_exactly(inventory, name, strlen(name)))
		append_offer(inventory, name, reason);
}

void gator_inventory_warn(struct gator_inventory *inventory, const char *heading,
			  const char *format, ...)
{
	struct gator_warning *warning;
	va_list arguments;
	char detail[1024];

	va_start(arguments, format);
	vsnprintf(detail, sizeof(detail), format, arguments);
	va_end(arguments);
	if (inventory->warning_count == GATOR_WARNINGS_MAX)
		return;
	for (size_t i = 0; i < inventory->warning_count; i++) {
		warning = &inventory->warnings[i];
		if (!strcmp(warning->heading, heading) && !strcmp(warning->detail, detail))
			return;
	}
	warning = reallocarray(inventory->warnings, inventory->warning_count + 1, sizeof(*warning));
	if (!warning) {
		inventory->failed = true;
		return;
	}
	inventory->warnings = warning;
	warning += inventory->warning_count;
	warning->heading = copy_text(inventory, heading);
	warning->detail = copy_text(inventory, detail);
	if (warning->heading && warning->detail) {
		inventory->warning_count++;
		return;
	}
	free(warning->heading);
	free(warning->detail);
}

void gator_inventory_add_event(struct gator_inventory *inventory, const struct gator_event *event)
{
	gator_inventory_add(inventory, "%s", event->counter);
	/* What an events file says about the counter stands. */
	if (!gator_catalogue_find(&inventory->catalogue, event->counter, GATOR_NO_EVENT) &&
	    gator_catalogue_add(&inventory->catalogue, event))
		inventory->failed = true;
}

struct gator_cluster *gator_inventory_add_cpu(struct gator_inventory *inventory,
					      const struct gator_core_type *type, uint32_t cpu)
{
	struct gator_cluster *cluster = inventory->clusters;
	struct gator_cluster *end = cluster + inventory->cluster_count;

	while (cluster < end && strcasecmp(cluster->prefix, type->prefix))
		cluster++;
	if (cluster == end) {
		if (inventory->cluster_count == GATOR_CLUSTERS_MAX) {
			inventory->failed = true;
			return NULL;
		}
		inventory->cluster_count++;
		gator_cluster_from_type(cluster, type);
	}
	if (cpu < GATOR_CPUS_MAX)
		cluster->cpus[cpu / 64] |= 1ULL << (cpu % 64);
	return cluster;
}

void gator_inventory_add_pmu(struct gator_inventory *inventory, struct gator_cluster *cluster,
			     bool cycles, uint32_t slots)
{
	cluster->slots = slots;
	if (cycles)
		gator_inventory_add(inventory, "%s_ccnt", cluster->prefix);
	for (uint32_t i = 0; i < slots; i++)
		gator_inventory_add(inventory, "%s_cnt%u", cluster->prefix, i);
}

void gator_inventory_add_absent_pmu(struct gator_inventory *inventory,
				    const struct gator_cluster *cluster, const char *reason)
{
	char name[GATOR_NAME_SIZE];

	snprintf(name, sizeof(name), "%s_ccnt", cluster->prefix);
	gator_inventory_add_absent(inventory, name, reason);
	snprintf(name, sizeof(name), "%s_cnt0", cluster->prefix);
	if (gator_inventory_has(inventory, name))
		return;
	snprintf(name, sizeof(name), "%s_cnt", cluster->prefix);
	gator_inventory_add_absent(inventory, name, reason);
}

size_t gator_slot_set_length(const char *name)
{
	size_t length = strlen(name);

	while (length && isdigit((unsigned char)name[length - 1]))
		length--;
	return length;
}

int gator_slot_number(const char *name)
{
	size_t set = gator_slot_set_length(name);
	size_t digits = strlen(name + set);

	if (set < 4 || !digits || digits > 4 || strncasecmp(name + set - 4, "_cnt", 4))
		return -1;
	return (int)strtol(name + set, NULL, 10);
}

const struct gator_offer *gator_inventory_find(const struct gator_inventory *inventory,
					       const char *name)
{
	const struct gator_offer *offer = find_exactly(inventory, name, strlen(name));

	if (offer || gator_slot_number(name) < 0)
		return offer;
	offer = find_exactly(inventory, name, gator_slot_set_length(name));
	return offer && offer->absent ? offer : NULL;
}

bool gator_inventory_has(const struct gator_inventory *inventory, const char *name)
{
	const struct gator_offer *offer = find_exactly(inventory, name, strlen(name));

	return offer && !offer->absent;
}

const struct gator_cluster *gator_inventory_cluster_of(const struct gator_inventory *inventory,
						       const char *name, const char **suffix)
{
	const char *last = strrchr(name, '_');

	for (size_t i = 0; last && i < inventory->cluster_count; i++) {
		const struct gator_cluster *cluster = &inventory->clusters[i];
		size_t length = last - name;

		if (strlen(cluster->prefix) != length || strncasecmp(cluster->prefix, name, length))
			continue;
		if (suffix)
			*suffix = last + 1;
		return cluster;
	}
	return NULL;
}

void gator_inventory_clear(struct gator_inventory *inventory)
{
	for (size_t i = 0; i < inventory->offer_count; i++) {
		free(inventory->offers[i].name);
		free(inventory->offers[i].absent);
	}
	for (size_t i = 0; i < inventory->warning_count; i++) {
		free(inventory->warnings[i].heading);
		free(inventory->warnings[i].detail);
	}
	free(inventory->offers);
	free(inventory->warnings);
	gator_catalogue_clear(&inventory->catalogue);
	memset(inventory, 0, sizeof(*inventory));
}
