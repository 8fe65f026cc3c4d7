/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What sysfs says of a trace PMU. */
#ifndef GATOR_DAEMON_TRACE_PMU_H
#define GATOR_DAEMON_TRACE_PMU_H

#include <linux/perf_event.h>

#include "protocol/error.h"
#include "protocol/trace.h"

struct gator_trace_pmu {
	char name[64];
	const char *options; /* separated by commas or slashes */
	uint32_t type;
	bool coresight; /* it has sinks and a unit for each CPU; otherwise it gives branch records
			 */
	bool simulated; /* it is neither cs_etm nor intel_bts */
};

/* Finds "NAME[/OPTION,...]", which outlives @pmu, or for NULL the best. False if there is none. */
bool gator_trace_pmu_find(struct gator_trace_pmu *pmu, const char *choice);

/* Sets the event's type and options. @sink is NULL for the kernel's choice. */
int gator_trace_pmu_configure(const struct gator_trace_pmu *pmu, const char *sink,
			      struct perf_event_attr *attr, struct gator_error *error);

/* Fills in all of @source but its header, ID, origin and sink. False if the CPU has no unit. */
bool gator_trace_pmu_describe(const struct gator_trace_pmu *pmu, const struct perf_event_attr *attr,
			      uint32_t cpu, struct gator_trace_source *source);

/* Reads a unit's ID register. From Linux 6.3 that takes an ID away for good, so it is a last
 * resort. */
uint32_t gator_trace_pmu_read_id(const struct gator_trace_pmu *pmu,
				 const struct gator_trace_source *source);

/* The name of the sink with this number; empty if there is none. */
void gator_trace_pmu_name_sink(const struct gator_trace_pmu *pmu, uint32_t sink, char *name,
			       size_t size);

#endif
