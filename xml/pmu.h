/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which events a cluster's PMU counts, and what they are called. */
#ifndef GATOR_XML_PMU_H
#define GATOR_XML_PMU_H

#include "xml/counters.h"

#define GATOR_PMU_EVENTS_MAX 512
#define GATOR_PMU_TEXT_SIZE 256

/* Stands in for instructions on the Cortex-A9, which cannot count those that retire. */
#define GATOR_INSTRUCTIONS_STAND_IN "INST_RENAMED"

/* These two make a cluster with no CPUs. The second returns whether it knows the prefix. */
void gator_cluster_from_type(struct gator_cluster *cluster, const struct gator_core_type *type);
bool gator_cluster_from_prefix(struct gator_cluster *cluster, const char *prefix);

/* Lists, in rising order, what the slots count: by the PMU's own word, else by the table. */
size_t gator_pmu_events(const struct gator_cluster *cluster, uint32_t events[GATOR_PMU_EVENTS_MAX]);

/* True for a listed event, and for any that fits the PMU of a core that is not in the table. */
bool gator_pmu_counts(const struct gator_cluster *cluster, int64_t event);

/* Empty if the event has none. */
const char *gator_pmu_mnemonic(const struct gator_cluster *cluster, int64_t event);

/* The listed event with that mnemonic, or GATOR_NO_EVENT. */
int64_t gator_pmu_find(const struct gator_cluster *cluster, const char *mnemonic);

/* Calls @visit for the mnemonics of every core, some of them more than once. */
void gator_pmu_visit_mnemonics(void (*visit)(void *context, const char *mnemonic), void *context);

/* Compares names as users type them: letter case is ignored, and '-' equals '_'. */
bool gator_same_name(const char *a, const char *b);

/*
 * Describes @event of @cluster. With @text, a description or name that has to be composed is put
 * there; without, every string is a constant and some may be empty.
 */
void gator_pmu_describe(const struct gator_cluster *cluster, int64_t event,
			struct gator_event *description, char text[GATOR_PMU_TEXT_SIZE]);

#endif
