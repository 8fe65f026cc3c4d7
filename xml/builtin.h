/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The built-in entries of the catalogue, apart from the events of the PMUs' slots. */
#ifndef GATOR_XML_BUILTIN_H
#define GATOR_XML_BUILTIN_H

#include "xml/counters.h"

struct gator_builtin {
	const char *counter; /* with @per_cluster, what follows "PREFIX_" */
	const char *label;   /* its short name, or NULL */
	const char *arm;     /* what Arm's gatord calls it in perf mode, or NULL */
	const char *title;
	const char *name;
	const char *units;
	const char *description;
	enum gator_class class;
	bool per_cluster;
	bool per_cpu;
	bool proc;
	bool samples; /* it can have a period */
};

/* Returns each in turn, then NULL. */
const struct gator_builtin *gator_builtin_at(size_t index);

/* The entry for a counter's whole name, or NULL. @inventory may be NULL. */
const struct gator_builtin *gator_builtin_find(const struct gator_inventory *inventory,
					       const char *name);

/* Fills in all but event->counter. */
void gator_builtin_describe(const struct gator_builtin *builtin, struct gator_event *event);

/* Whether @name is one of gator_account_names. */
bool gator_is_account(const char *name);

/*
 * Finds the cluster of counter @name in @inventory (which may be NULL) or, failing that, by its
 * prefix. Returns what follows "PREFIX_", or NULL if it belongs to no cluster.
 */
const char *gator_counter_cluster(const struct gator_inventory *inventory, const char *name,
				  struct gator_cluster *cluster);

/* Gives each string that is NULL, the display and the multiplier their defaults. */
void gator_event_complete(struct gator_event *event);

#endif
