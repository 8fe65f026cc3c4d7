// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Labels and descriptions of selected or captured counters. */
#include <stdio.h>

#include "xml/builtin.h"
#include "xml/choose.h"
#include "xml/pmu.h"

static bool is_pmu_slot(const struct gator_counter *counter,
			const struct gator_inventory *inventory, struct gator_cluster *cluster)
{
	return gator_slot_number(counter->name) >= 0 && counter->event >= 0 &&
	       gator_counter_cluster(inventory, counter->name, cluster);
}

static const struct gator_event *catalogue_entry(const struct gator_counter *counter,
						 const struct gator_inventory *inventory)
{
	return inventory ?
		       gator_catalogue_find(&inventory->catalogue, counter->name, counter->event) :
		       NULL;
}

static const char *event_label(const char *mnemonic)
{
	if (!strcmp(mnemonic, "INST_RETIRED"))
		return "instructions";
	return strcmp(mnemonic, GATOR_INSTRUCTIONS_STAND_IN) ? mnemonic : "instructions (stand-in)";
}

const char *gator_counter_label(const struct gator_counter *counter,
				const struct gator_inventory *inventory,
				char label[GATOR_NAME_SIZE])
{
	const struct gator_builtin *builtin = gator_builtin_find(inventory, counter->name);
	unsigned long long event = counter->event;
	struct gator_cluster cluster;
	const char *text = counter->name;

	if (*counter->tracepoint) {
		text = counter->tracepoint;
	} else if (builtin && builtin->label) {
		text = builtin->label;
	} else if (is_pmu_slot(counter, inventory, &cluster)) {
		text = event_label(gator_pmu_mnemonic(&cluster, counter->event));
		if (!*text) {
			snprintf(label, GATOR_NAME_SIZE, "0x%llx", event);
			return label;
		}
	} else if (gator_slot_number(counter->name) >= 0 && counter->event >= 0) {
		snprintf(label, GATOR_NAME_SIZE, "%.100s:0x%llx", counter->name, event);
		return label;
	}
	snprintf(label, GATOR_NAME_SIZE, "%s", text);
	return label;
}

static void describe_builtin(const struct gator_counter *counter,
			     const struct gator_inventory *inventory, struct gator_event *event)
{
	const struct gator_builtin *builtin = gator_builtin_find(inventory, counter->name);
	struct gator_cluster cluster;

	if (builtin) {
		gator_builtin_describe(builtin, event);
	} else if (is_pmu_slot(counter, inventory, &cluster)) {
		gator_pmu_describe(&cluster, counter->event, event, NULL);
	} else if (!strncasecmp(counter->name, GATOR_TRACEPOINT_SET,
				strlen(GATOR_TRACEPOINT_SET))) {
		*event = (struct gator_event){
			.title = "Tracepoints",
			.name = counter->tracepoint,
			.per_cpu = true,
		};
	} else {
		*event = (struct gator_event){ .title = counter->name };
	}
	gator_event_complete(event);
	if (!*event->name)
		event->name = counter->name;
	event->counter = counter->name;
	event->event = counter->event;
}

void gator_counter_describe(const struct gator_counter *counter,
			    const struct gator_inventory *inventory, struct gator_event *event)
{
	const struct gator_event *entry = catalogue_entry(counter, inventory);
	const char *mnemonic;

	describe_builtin(counter, inventory, event);
	if (!entry)
		return;
	/* Arm's catalogue has no mnemonics. */
	mnemonic = event->mnemonic;
	*event = *entry;
	if (*mnemonic)
		event->mnemonic = mnemonic;
}
