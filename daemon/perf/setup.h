/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The counters that the perf source offers, and those that one capture takes. */
#ifndef GATOR_DAEMON_PERF_SETUP_H
#define GATOR_DAEMON_PERF_SETUP_H

#include "daemon/perf/machine.h"
#include "daemon/source.h"

enum gator_perf_kind {
	GATOR_PERF_HARDWARE,
	GATOR_PERF_SOFTWARE,
	GATOR_PERF_KERNEL,   /* a software event or tracepoint that only ever fires in the kernel */
	GATOR_PERF_SWITCHES, /* no event: the switch records are counted */
};

struct gator_perf_counter {
	char name[GATOR_NAME_SIZE];
	uint32_t key;
	enum gator_perf_kind kind;
	const struct gator_perf_cluster *cluster; /* NULL for every CPU */
	uint32_t type;				  /* not for hardware */
	uint64_t event;
	uint64_t period; /* it takes the samples, one every so many events; 0 if not */
	bool optional;
};

struct gator_perf_setup {
	struct gator_perf_counter *counters;
	size_t count;
	uint32_t multiplexed_key;
	uint32_t lost_stacks_key;
};

static inline bool gator_perf_counts_on(const struct gator_perf_counter *counter, uint32_t cpu)
{
	return !counter->cluster || CPU_ISSET(cpu, &counter->cluster->cpus);
}

void gator_perf_describe(const struct gator_perf_machine *machine,
			 struct gator_inventory *inventory);

/* Replaces @setup, which points into @machine, and settles @plan. */
int gator_perf_prepare(struct gator_perf_setup *setup, const struct gator_perf_machine *machine,
		       struct gator_plan *plan, struct gator_error *error);
void gator_perf_setup_clear(struct gator_perf_setup *setup);

#endif
