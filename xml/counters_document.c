// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The counters document. Beyond protocol 680 it has `absent`, and more attributes in `cluster`. */
#include "xml/builtin.h"
#include "xml/documents.h"
#include "xml/pmu.h"
#include "xml/tree.h"

static const char *const families[] = {
	[GATOR_PMU_ARM11] = "arm11",
	[GATOR_PMU_ARMV7] = "armv7",
	[GATOR_PMU_ARMV8] = "armv8",
	[GATOR_PMU_GENERIC] = "generic",
	NULL,
};

/* Adds @text, less the @separators that would end it early, and then @end. */
static void write_warning_part(xmlNode *node, const char *text, const char *separators,
			       const char *end)
{
	char copy[1024];

	snprintf(copy, sizeof(copy), "%s", text);
	for (char *at = copy; (at = strpbrk(at, separators));)
		*at = ' ';
	gator_xml_add_text(node, copy);
	gator_xml_add_text(node, end);
}

static void write_clusters(xmlNode *root, const struct gator_inventory *inventory)
{
	for (size_t i = 0; i < inventory->cluster_count; i++) {
		const struct gator_cluster *cluster = &inventory->clusters[i];
		xmlNode *node = gator_xml_add(root, "cluster");

		gator_xml_set_decimal(node, "id", i);
		gator_xml_set(node, "name", cluster->prefix);
		gator_xml_set(node, "core", cluster->name);
		gator_xml_set_hex(node, "cpuid", cluster->cpuid);
		gator_xml_set(node, "family", families[cluster->family]);
		if (cluster->events_known) {
			gator_xml_set_hex(node, "events", cluster->events[0]);
			gator_xml_set_hex(node, "events_4000", cluster->events[1]);
		}
	}
	for (uint32_t cpu = 0; cpu < GATOR_CPUS_MAX; cpu++) {
		for (size_t i = 0; i < inventory->cluster_count; i++) {
			xmlNode *node;

			if (!gator_cluster_has_cpu(&inventory->clusters[i], cpu))
				continue;
			node = gator_xml_add(root, "cpu");
			gator_xml_set_decimal(node, "id", cpu);
			gator_xml_set_decimal(node, "cluster", i);
		}
	}
}

int gator_counters_build(const struct gator_inventory *inventory, struct gator_buffer *out)
{
	xmlNode *root;
	xmlNode *node;

	if (inventory->failed)
		return -ENOMEM;
	root = gator_xml_start("counters");
	for (size_t i = 0; i < inventory->offer_count; i++) {
		const struct gator_offer *offer = &inventory->offers[i];

		if (gator_is_account(offer->name))
			continue;
		node = gator_xml_add(root, offer->absent ? "absent" : "counter");
		gator_xml_set(node, "name", offer->name);
		gator_xml_set(node, "reason", offer->absent);
	}
	for (size_t i = 0; i < GATOR_ACCOUNTS; i++)
		gator_xml_set(gator_xml_add(root, "counter"), "name", gator_account_names[i]);
	node = gator_xml_add(root, "setup_warnings");
	for (size_t i = 0; i < inventory->warning_count; i++) {
		write_warning_part(node, inventory->warnings[i].heading, "|\n", "\n");
		write_warning_part(node, inventory->warnings[i].detail, "|", "|");
	}
	write_clusters(root, inventory);
	return gator_xml_finish(root, out);
}

static void read_warnings(struct gator_inventory *inventory, const xmlNode *node)
{
	xmlChar *text = xmlNodeGetContent(node);
	char *rest = (char *)text;

	for (int i = 0; rest && i < GATOR_WARNINGS_MAX; i++) {
		char *detail = strsep(&rest, "|");
		char *heading;

		detail += strspn(detail, " \n");
		heading = strsep(&detail, "\n");
		if (*heading)
			gator_inventory_warn(inventory, heading, "%s", detail ? detail : "");
	}
	xmlFree(text);
}

static void read_cluster(struct gator_xml_reader *reader, const xmlNode *node,
			 const struct gator_inventory *inventory, struct gator_cluster *cluster)
{
	char word[sizeof(cluster->prefix)];
	char slot[GATOR_NAME_SIZE];

	gator_xml_require(reader, node, "name", word, sizeof(word));
	gator_cluster_from_prefix(cluster, word);
	if (gator_xml_word(reader, node, "core", word, sizeof(word)))
		memcpy(cluster->name, word, sizeof(word));
	cluster->cpuid = gator_xml_number(reader, node, "cpuid", 16, UINT32_MAX, cluster->cpuid);
	cluster->family = gator_xml_choice(reader, node, "family", families, cluster->family);
	cluster->events_known = *gator_xml_get(node, "events");
	cluster->events[0] = gator_xml_number(reader, node, "events", 16, UINT64_MAX, 0);
	cluster->events[1] = gator_xml_number(reader, node, "events_4000", 16, UINT64_MAX, 0);
	cluster->slots = 0;
	for (int i = 0; i < GATOR_SLOTS_MAX; i++) {
		snprintf(slot, sizeof(slot), "%s_cnt%d", cluster->prefix, i);
		cluster->slots += gator_inventory_has(inventory, slot);
	}
}

static void read_clusters(struct gator_xml_reader *reader, const xmlNode *root,
			  struct gator_inventory *inventory)
{
	uint64_t ids[GATOR_CLUSTERS_MAX];
	size_t count = 0;
	xmlNode *node;

	gator_xml_for_each(node, root, "cluster") {
		if (count == GATOR_CLUSTERS_MAX) {
			gator_xml_fail(reader, node, "more than %d clusters", GATOR_CLUSTERS_MAX);
			break;
		}
		ids[count] = gator_xml_number(reader, node, "id", 10, UINT32_MAX, count);
		read_cluster(reader, node, inventory, &inventory->clusters[count++]);
	}
	inventory->cluster_count = count;
	gator_xml_for_each(node, root, "cpu") {
		uint64_t cpu = gator_xml_number(reader, node, "id", 10, GATOR_CPUS_MAX - 1, 0);
		uint64_t id;

		/* Arm's gatord gives -1 for a CPU that it could not identify. */
		if (!gator_xml_parse_number(gator_xml_get(node, "cluster"), 10, &id))
			continue;
		for (size_t i = 0; i < count; i++)
			if (ids[i] == id)
				inventory->clusters[i].cpus[cpu / 64] |= 1ULL << (cpu % 64);
	}
}

int gator_counters_parse(struct gator_inventory *inventory, const void *text, size_t size,
			 struct gator_error *error)
{
	struct gator_xml_reader reader = { .error = error };
	xmlNode *root = gator_xml_parse(text, size, "counters", error);
	char name[GATOR_NAME_SIZE];
	size_t elements = 0;

	if (!root)
		return -EINVAL;
	for (xmlNode *node = root->children; node && !reader.status; node = node->next) {
		if (++elements > GATOR_OFFERS_MAX)
			gator_xml_fail(&reader, root, "more than %d entries", GATOR_OFFERS_MAX);
		else if (gator_xml_is(node, "counter") &&
			 gator_xml_require(&reader, node, "name", name, sizeof(name)))
			gator_inventory_add(inventory, "%s", name);
		else if (gator_xml_is(node, "absent") &&
			 gator_xml_require(&reader, node, "name", name, sizeof(name)))
			gator_inventory_add_absent(inventory, name, gator_xml_get(node, "reason"));
		else if (gator_xml_is(node, "setup_warnings") ||
			 gator_xml_is(node, "other_warnings"))
			read_warnings(inventory, node);
	}
	read_clusters(&reader, root, inventory);
	if (inventory->failed)
		gator_xml_no_memory(&reader);
	gator_xml_free(root);
	return reader.status;
}
