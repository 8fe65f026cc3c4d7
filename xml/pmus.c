// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The pmus document: cores that the built-in table lacks. */
#include "xml/documents.h"
#include "xml/pmu.h"
#include "xml/tree.h"

#define CORES_MAX 1024

static void add_core(struct gator_xml_reader *reader, const xmlNode *node, struct gator_pmus *pmus)
{
	struct gator_core_type *cores;
	struct gator_cluster named;
	char word[64];

	/* Later releases of Arm's file say counter_set, or just id, for the prefix. */
	if (!gator_xml_word(reader, node, "counter_set", word, sizeof(word)) &&
	    !gator_xml_word(reader, node, "id", word, sizeof(word)))
		gator_xml_require(reader, node, "pmnc_name", word, sizeof(word));
	gator_cluster_from_prefix(&named, word);
	gator_xml_require(reader, node, "core_name", named.name, sizeof(named.name));
	gator_xml_require(reader, node, "cpuid", word, sizeof(word));
	named.cpuid = gator_xml_number(reader, node, "cpuid", 16, UINT32_MAX, 0);
	named.slots = gator_xml_number(reader, node, "pmnc_counters", 10, GATOR_SLOTS_MAX, 6);
	if (pmus->count == CORES_MAX)
		gator_xml_fail(reader, node, "more than %d cores", CORES_MAX);
	if (reader->status)
		return;

	cores = reallocarray(pmus->cores, pmus->count + 1, sizeof(*cores));
	if (!cores) {
		gator_xml_no_memory(reader);
		return;
	}
	pmus->cores = cores;
	cores += pmus->count++;
	*cores = (struct gator_core_type){
		.cpuid = named.cpuid,
		.family = named.family,
		.slots = named.slots,
		.name = strdup(named.name),
		.prefix = strdup(named.prefix),
	};
	if (!cores->name || !cores->prefix)
		gator_xml_no_memory(reader);
}

int gator_pmus_parse(struct gator_pmus *pmus, const void *text, size_t size,
		     struct gator_error *error)
{
	struct gator_xml_reader reader = { .error = error };
	xmlNode *root = gator_xml_parse(text, size, "pmus", error);
	xmlNode *node;

	if (!root)
		return -EINVAL;
	gator_xml_for_each(node, root, "uncore_pmu")
		gator_xml_fail(&reader, node, "gatord does not count uncore units");
	gator_xml_for_each(node, root, "pmu")
		add_core(&reader, node, pmus);
	gator_xml_free(root);
	return reader.status;
}

const struct gator_core_type *gator_pmus_find(const struct gator_pmus *pmus, uint32_t cpuid,
					      enum gator_pmu_family fallback)
{
	for (size_t i = pmus ? pmus->count : 0; i--;)
		if (pmus->cores[i].cpuid == cpuid)
			return &pmus->cores[i];
	return gator_core_find(cpuid, fallback);
}

void gator_pmus_clear(struct gator_pmus *pmus)
{
	for (size_t i = 0; i < pmus->count; i++) {
		free((char *)pmus->cores[i].name);
		free((char *)pmus->cores[i].prefix);
	}
	free(pmus->cores);
	memset(pmus, 0, sizeof(*pmus));
}
