/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What a target has (the inventory) and what to collect from it (the selection). A zeroed one of
 * either is empty. Look-ups by name ignore letter case. A pointer into either stays valid until
 * the next addition.
 */
#ifndef GATOR_XML_COUNTERS_H
#define GATOR_XML_COUNTERS_H

#include "protocol/cores.h"
#include "protocol/gatorfs.h"
#include "protocol/record.h"
#include "xml/events.h"

#define GATOR_NAME_SIZE 128
#define GATOR_CLUSTERS_MAX 8
#define GATOR_SLOTS_MAX 32
#define GATOR_SELECTION_MAX 2048
#define GATOR_OFFERS_MAX 8192
#define GATOR_WARNINGS_MAX 1024

/* Counters that both sampling sources offer under these names. */
#define GATOR_PAGE_FAULTS "Linux_page_faults"
#define GATOR_PAGE_FAULTS_MAJOR "Linux_page_faults_major"
#define GATOR_MIGRATIONS "Linux_migrations"
/* Slots 0 to 3 of this set count the tracepoint whose tracefs id is their event number. */
#define GATOR_TRACEPOINT_SET "Linux_tracepoint_cnt"

/* No target offers it; the perf source adds it to the selection of a capture that may need it. */
#define GATOR_MULTIPLEXED "gator_multiplexed"
#define GATOR_LOST_STACKS "gator_lost_stacks"

/* The CPUs of one kind of core. */
struct gator_cluster {
	char prefix[64]; /* of its counter names: "ARMv8_Cortex_A53" */
	char name[64];	 /* "Cortex-A53" */
	uint32_t cpuid;
	enum gator_pmu_family family;
	uint32_t slots; /* programmable counters, where a source lists any */
	/*
	 * If @events_known, bit n of @events[0] says that the PMU implements event n, and of
	 * @events[1] event 0x4000 + n, as PMCEID or the PMU's folder in sysfs tell.
	 */
	bool events_known;
	uint64_t events[2];
	uint64_t cpus[GATOR_CPUS_MAX / 64];
};

struct gator_offer {
	char *name;
	char *absent; /* NULL if it counts; otherwise the reason why not */
};

struct gator_warning {
	char *heading;
	char *detail;
};

struct gator_inventory {
	struct gator_offer *offers;
	size_t offer_count;
	struct gator_cluster clusters[GATOR_CLUSTERS_MAX];
	size_t cluster_count;
	struct gator_warning *warnings;
	size_t warning_count;
	/* Entries beyond the built-in ones: -e and -E files, then what sources add (sensors). */
	struct gator_catalogue catalogue;
	/* An addition ran out of memory or passed a limit. Whoever builds a document reports it. */
	bool failed;
};

/* The additions report failure only through inventory->failed, so sources need not check. */

/* Adds a counter that counts. A repeat is harmless, and it replaces an absent one. */
void gator_inventory_add(struct gator_inventory *inventory, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/*
 * Records why counter @name cannot count, unless it has been added as one that does. For all the
 * slots of a set, name the set: "ARMv8_Cortex_A53_cnt".
 */
void gator_inventory_add_absent(struct gator_inventory *inventory, const char *name,
				const char *reason);

/* Adds a setup warning. A repeat is dropped. */
void gator_inventory_warn(struct gator_inventory *inventory, const char *heading,
			  const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Adds the fixed counter event->counter together with its description. */
void gator_inventory_add_event(struct gator_inventory *inventory, const struct gator_event *event);

/*
 * Puts @cpu in the cluster with @type's prefix, which is made if it is new, with @type's slots.
 * Adds no counter. Returns the cluster, or NULL when there are too many.
 */
struct gator_cluster *gator_inventory_add_cpu(struct gator_inventory *inventory,
					      const struct gator_core_type *type, uint32_t cpu);

/* Sets cluster->slots, and adds PREFIX_cnt0 and onwards and, with @cycles, PREFIX_ccnt. */
void gator_inventory_add_pmu(struct gator_inventory *inventory, struct gator_cluster *cluster,
			     bool cycles, uint32_t slots);

/* Records why PREFIX_ccnt and the slots of @cluster, as far as they were not added, are absent. */
void gator_inventory_add_absent_pmu(struct gator_inventory *inventory,
				    const struct gator_cluster *cluster, const char *reason);

/* The entry for @name, whether it counts or is absent (itself or with its set); or NULL. */
const struct gator_offer *gator_inventory_find(const struct gator_inventory *inventory,
					       const char *name);

/* Whether @name is there and counts. */
bool gator_inventory_has(const struct gator_inventory *inventory, const char *name);

/*
 * The cluster that counter @name belongs to, or NULL. If @suffix is not NULL, it gets what follows
 * "PREFIX_": "ccnt", "cnt2", "irq".
 */
const struct gator_cluster *gator_inventory_cluster_of(const struct gator_inventory *inventory,
						       const char *name, const char **suffix);

void gator_inventory_clear(struct gator_inventory *inventory);

static inline bool gator_cluster_has_cpu(const struct gator_cluster *cluster, uint32_t cpu)
{
	return cpu < GATOR_CPUS_MAX && (cluster->cpus[cpu / 64] >> (cpu % 64) & 1);
}

/* Notes that the PMU implements @event, and sets events_known. Other ranges are ignored. */
void gator_cluster_add_event(struct gator_cluster *cluster, uint32_t event);

/* The number of a slot such as "ARMv8_Cortex_A53_cnt2", or -1 if @name is not a slot. */
int gator_slot_number(const char *name);
/* The length of @name without its closing digits: that of the set, if it is a slot. */
size_t gator_slot_set_length(const char *name);

/* One counter to collect. */
struct gator_counter {
	char name[GATOR_NAME_SIZE];
	/* "sched:sched_wakeup" in a tracepoint slot; binding sets @event to its id. */
	char tracepoint[GATOR_NAME_SIZE];
	int64_t event;	/* or GATOR_NO_EVENT */
	uint64_t count; /* take a sample every so many events; 0 for none */
	uint32_t cores; /* units of an activity counter; 0 if not given */
	uint32_t key;	/* 0 until a source claims it */
	bool estimated; /* set by the source: multiplexed, so its counts are scaled */
	/* Nobody asked for it by name: a source that cannot count it leaves it without a key. */
	bool optional;
};

struct gator_selection {
	struct gator_counter *counters;
	size_t count;
};

/* Returns the new counter, or NULL: out of memory, name too long, or GATOR_SELECTION_MAX reached.
 */
struct gator_counter *gator_selection_add(struct gator_selection *selection, const char *name,
					  int64_t event);
struct gator_counter *gator_selection_find(const struct gator_selection *selection,
					   const char *name);
struct gator_counter *gator_selection_find_key(const struct gator_selection *selection,
					       uint32_t key);
/* Makes @copy, which is cleared first, equal to @selection. Returns 0 or -ENOMEM. */
int gator_selection_copy(struct gator_selection *copy, const struct gator_selection *selection);
void gator_selection_clear(struct gator_selection *selection);

#endif
