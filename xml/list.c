// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The inventory as text for people. */
#include <stdarg.h>
#include <stdio.h>

#include "xml/bind.h"
#include "xml/builtin.h"
#include "xml/choose.h"
#include "xml/pmu.h"

struct listing {
	const struct gator_inventory *inventory;
	struct gator_buffer *out;
	int status;
};

/* The text comes from a target, so no control character in it reaches the terminal. */
__attribute__((format(printf, 2, 3))) static void line(struct listing *listing, const char *format,
						       ...)
{
	unsigned char text[1400];
	va_list arguments;
	size_t length;

	va_start(arguments, format);
	vsnprintf((char *)text, sizeof(text), format, arguments);
	va_end(arguments);
	for (length = 0; text[length]; length++) {
		if (text[length] == 0xc2 && (text[length + 1] & 0xe0) == 0x80)
			memset(text + length, ' ', 2);
		else if (text[length] < ' ' || text[length] == 0x7f)
			text[length] = ' ';
	}
	while (length && text[length - 1] == ' ')
		length--;
	text[length++] = '\n';
	if (gator_buffer_append(listing->out, text, length))
		listing->status = -ENOMEM;
}

static void heading(struct listing *listing, const char *text)
{
	if (gator_buffer_size(listing->out))
		line(listing, " ");
	line(listing, "%s", text);
}

/* Writes ranges such as "0-3,6". */
static void format_cpus(const struct gator_cluster *cluster, char *text, size_t size)
{
	size_t used = 0;

	*text = '\0';
	for (uint32_t cpu = 0; cpu < GATOR_CPUS_MAX && used < size; cpu++) {
		uint32_t first = cpu;

		if (!gator_cluster_has_cpu(cluster, cpu))
			continue;
		while (gator_cluster_has_cpu(cluster, cpu + 1))
			cpu++;
		used += snprintf(text + used, size - used, "%s%u", used ? "," : "", first);
		if (cpu > first && used < size)
			used += snprintf(text + used, size - used, "-%u", cpu);
	}
}

static void list_events(struct listing *listing, const struct gator_cluster *cluster)
{
	uint32_t events[GATOR_PMU_EVENTS_MAX];
	size_t count = gator_pmu_events(cluster, events);
	struct gator_counter slot = { 0 };
	char text[4 * GATOR_NAME_SIZE];
	char cpus[GATOR_NAME_SIZE];

	snprintf(slot.name, sizeof(slot.name), "%s_cnt0", cluster->prefix);
	if (!gator_inventory_has(listing->inventory, slot.name))
		return;
	format_cpus(cluster, cpus, sizeof(cpus));
	snprintf(text, sizeof(text), "Events of %s (CPU %s), %u at a time, in %s to _cnt%u",
		 cluster->name, cpus, cluster->slots, slot.name, cluster->slots - 1);
	heading(listing, text);
	for (size_t i = 0; i < count; i++) {
		char label[GATOR_NAME_SIZE];
		struct gator_event event;

		slot.event = events[i];
		gator_pmu_describe(cluster, events[i], &event, text);
		gator_counter_label(&slot, listing->inventory, label);
		line(listing, "  %-30s 0x%-4x %s%s%s", *event.mnemonic ? event.mnemonic : label,
		     events[i], event.description,
		     *event.mnemonic && strcmp(label, event.mnemonic) ? "; -C " : "",
		     *event.mnemonic && strcmp(label, event.mnemonic) ? "instructions" : "");
	}
}

static void list_counters(struct listing *listing)
{
	const struct gator_inventory *inventory = listing->inventory;

	heading(listing, "Counters");
	for (size_t i = 0; i < inventory->offer_count; i++) {
		const struct gator_offer *offer = &inventory->offers[i];
		struct gator_counter counter = { .event = GATOR_NO_EVENT };
		char label[GATOR_NAME_SIZE];
		struct gator_event event;

		if (offer->absent || gator_is_account(offer->name))
			continue;
		if (!strcmp(offer->name, GATOR_TRACEPOINT_SET "0"))
			line(listing,
			     "  %-30s %-17s Any tracepoint, such as sched:sched_wakeup; %d at a "
			     "time",
			     offer->name, "SYSTEM:EVENT", GATOR_TRACEPOINT_SLOTS);
		if (gator_is_slot(inventory, offer->name) &&
		    (gator_inventory_cluster_of(inventory, offer->name, NULL) ||
		     strstr(offer->name, GATOR_TRACEPOINT_SET)))
			continue;
		snprintf(counter.name, sizeof(counter.name), "%s", offer->name);
		gator_counter_label(&counter, inventory, label);
		gator_counter_describe(&counter, inventory, &event);
		line(listing, "  %-30s %-17s %s", offer->name,
		     strcmp(label, offer->name) ? label : "",
		     *event.description ? event.description :
		     event.parsed	? event.name :
					  "");
	}
}

static void list_absent(struct listing *listing)
{
	const struct gator_inventory *inventory = listing->inventory;
	bool first = true;

	for (size_t i = 0; i < inventory->offer_count; i++) {
		if (!inventory->offers[i].absent)
			continue;
		if (first)
			heading(listing, "Not available");
		first = false;
		line(listing, "  %-30s %s", inventory->offers[i].name, inventory->offers[i].absent);
	}
}

int gator_inventory_list(const struct gator_inventory *inventory, struct gator_buffer *out)
{
	struct listing listing = { .inventory = inventory, .out = out };

	list_counters(&listing);
	for (size_t i = 0; i < inventory->cluster_count; i++)
		list_events(&listing, &inventory->clusters[i]);
	list_absent(&listing);
	if (inventory->warning_count)
		heading(&listing, "Notes");
	for (size_t i = 0; i < inventory->warning_count; i++)
		line(&listing, "  %s: %s", inventory->warnings[i].heading,
		     inventory->warnings[i].detail);
	return listing.status;
}
