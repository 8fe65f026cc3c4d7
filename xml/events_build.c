// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The events document, for the cores that the target has. */
#include "xml/builtin.h"
#include "xml/documents.h"
#include "xml/pmu.h"
#include "xml/tree.h"

#define CLUSTER_VARIABLE "${cluster}"

static xmlNode *write_event(xmlNode *category, const struct gator_event *event)
{
	xmlNode *node = gator_xml_add(category, "event");
	char multiplier[32];

	gator_xml_set(node, "counter", event->counter);
	if (event->event >= 0)
		gator_xml_set_hex(node, "event", event->event);
	gator_xml_set(node, "title", event->title);
	gator_xml_set(node, "name", event->name);
	gator_xml_set(node, "mnemonic", event->mnemonic);
	if (event->class != GATOR_CLASS_DELTA)
		gator_xml_set(node, "class", gator_class_names[event->class]);
	if (strcmp(event->display, "accumulate"))
		gator_xml_set(node, "display", event->display);
	gator_xml_set(node, "units", event->units);
	if (event->multiplier != 1) {
		snprintf(multiplier, sizeof(multiplier), "%.9f", event->multiplier);
		for (char *last = strchr(multiplier, '\0') - 1; *last == '0' && last[-1] != '.';)
			*last-- = '\0';
		gator_xml_set(node, "multiplier", multiplier);
	}
	gator_xml_set_flag(node, "per_cpu", event->per_cpu && *event->counter);
	gator_xml_set_flag(node, "proc", event->proc);
	gator_xml_set_flag(node, "derived", event->derived);
	if (event->class == GATOR_CLASS_ACTIVITY) {
		gator_xml_set(node, "rendering_type", "bar");
		gator_xml_set_flag(node, "average_selection", true);
		gator_xml_set_flag(node, "average_cores", true);
		gator_xml_set_flag(node, "percentage", true);
	}
	gator_xml_set(node, "description", event->description);
	return node;
}

static xmlNode *add_category(xmlNode *root, const char *name)
{
	xmlNode *category = gator_xml_add(root, "category");

	gator_xml_set(category, "name", name);
	return category;
}

static xmlNode *add_slot_category(xmlNode *root, const char *name, const char *set, uint32_t slots)
{
	xmlNode *node = gator_xml_add(root, "counter_set");

	gator_xml_set(node, "name", set);
	gator_xml_set_decimal(node, "count", slots);
	node = add_category(root, name);
	gator_xml_set(node, "counter_set", set);
	gator_xml_set_flag(node, "per_cpu", true);
	gator_xml_set_flag(node, "supports_event_based_sampling", true);
	return node;
}

/* @cluster is NULL unless the counter is per cluster. */
static void write_builtin(xmlNode *category, const struct gator_inventory *inventory,
			  const struct gator_builtin *builtin, const struct gator_cluster *cluster)
{
	char counter[GATOR_NAME_SIZE];
	char name[GATOR_NAME_SIZE];
	struct gator_event event;

	snprintf(counter, sizeof(counter), "%s%s%s", cluster ? cluster->prefix : "",
		 cluster ? "_" : "", builtin->counter);
	if (gator_catalogue_find(&inventory->catalogue, counter, GATOR_NO_EVENT))
		return;
	gator_builtin_describe(builtin, &event);
	event.counter = counter;
	if (cluster && builtin->samples)
		event.event = gator_core_cycle_event(cluster->family);
	if (cluster && inventory->cluster_count > 1) {
		snprintf(name, sizeof(name), "%s (%s)", builtin->name, cluster->name);
		event.name = name;
	}
	gator_xml_set_flag(write_event(category, &event), "supports_event_based_sampling",
			   builtin->samples);
}

static void write_pmu(xmlNode *root, const struct gator_inventory *inventory,
		      const struct gator_cluster *cluster)
{
	uint32_t events[GATOR_PMU_EVENTS_MAX];
	size_t count = gator_pmu_events(cluster, events);
	const struct gator_builtin *builtin;
	char set[GATOR_NAME_SIZE];
	xmlNode *category;

	snprintf(set, sizeof(set), "%s_cnt", cluster->prefix);
	category = add_slot_category(root, cluster->name, set, cluster->slots);
	for (size_t i = 0; (builtin = gator_builtin_at(i)); i++)
		if (builtin->per_cluster && builtin->samples)
			write_builtin(category, inventory, builtin, cluster);
	for (size_t i = 0; i < count; i++) {
		char text[GATOR_PMU_TEXT_SIZE];
		struct gator_event event;

		if (gator_catalogue_find(&inventory->catalogue, set, events[i]))
			continue;
		gator_pmu_describe(cluster, events[i], &event, text);
		write_event(category, &event);
	}
}

static void write_builtins(xmlNode *root, const struct gator_inventory *inventory)
{
	bool replaced = inventory->catalogue.replaces;
	const struct gator_builtin *builtin;
	xmlNode *category;

	for (size_t i = 0; !replaced && i < inventory->cluster_count; i++)
		write_pmu(root, inventory, &inventory->clusters[i]);
	if (!replaced)
		add_slot_category(root, "Tracepoints", GATOR_TRACEPOINT_SET,
				  GATOR_TRACEPOINT_SLOTS);

	category = add_category(root, replaced ? "Profiler" : "Linux");
	for (size_t i = 0; (builtin = gator_builtin_at(i)); i++) {
		if (replaced && !gator_is_account(builtin->counter))
			continue;
		if (!builtin->per_cluster)
			write_builtin(category, inventory, builtin, NULL);
		else if (!builtin->samples)
			for (size_t j = 0; j < inventory->cluster_count; j++)
				write_builtin(category, inventory, builtin,
					      &inventory->clusters[j]);
	}
}

static void write_added(xmlNode *root, const struct gator_catalogue *catalogue)
{
	const char *name = NULL;
	xmlNode *category = NULL;

	for (size_t i = 0; i < catalogue->count; i++) {
		const struct gator_event *event = &catalogue->events[i];

		if (event->parsed)
			continue;
		if (!name || strcmp(name, event->category)) {
			name = event->category;
			category = add_category(root, name);
		}
		write_event(category, event);
	}
}

/* Replaces each event whose counter starts with ${cluster} by one for each cluster. */
static void expand_clusters(xmlNode *category, const struct gator_inventory *inventory)
{
	const size_t length = strlen(CLUSTER_VARIABLE);
	xmlNode *previous;

	/* Backwards, since the copies go to the end. */
	for (xmlNode *node = category ? category->last : NULL; node; node = previous) {
		const char *counter =
			gator_xml_is(node, "event") ? gator_xml_get(node, "counter") : "";

		previous = node->prev;
		if (strncmp(counter, CLUSTER_VARIABLE, length))
			continue;
		for (size_t i = 0; i < inventory->cluster_count; i++) {
			char name[2 * GATOR_NAME_SIZE];

			snprintf(name, sizeof(name), "%s%s", inventory->clusters[i].prefix,
				 counter + length);
			gator_xml_set(gator_xml_add_copy(category, node), "counter", name);
		}
		xmlUnlinkNode(node);
		xmlFreeNode(node);
	}
}

int gator_events_build(const struct gator_inventory *inventory, struct gator_buffer *out)
{
	const xmlNode *kept = inventory->catalogue.kept;
	xmlNode *root;

	if (inventory->failed)
		return -ENOMEM;
	root = gator_xml_start("events");
	write_builtins(root, inventory);
	write_added(root, &inventory->catalogue);
	for (xmlNode *node = kept ? kept->children : NULL; node; node = node->next)
		expand_clusters(gator_xml_add_copy(root, node), inventory);
	return gator_xml_finish(root, out);
}
