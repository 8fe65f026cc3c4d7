/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Takes trace from the kernel's drivers, a window at a time. Private to this folder. */
#ifndef GATOR_DAEMON_TRACE_WINDOWS_H
#define GATOR_DAEMON_TRACE_WINDOWS_H

#include "daemon/source.h"
#include "daemon/trace/area.h"
#include "daemon/trace/pmu.h"

struct trace_source {
	struct gator_source source;
	struct gator_trace_pmu pmu;
	struct perf_event_attr attr;
	bool wanted;
	uint32_t key; /* of the ID counter, or 0. The module sends the values of an odd one. */

	/* From start to release. */
	struct gator_aux_reader reader;
	struct gator_aux *cpus;
	size_t cpu_count;
	bool system_wide;
	bool stopped;
	bool finished;
	bool asked_sysfs;
	uint64_t started; /* until the first record has said that there is trace */
	uint64_t window_end;
};

static inline struct trace_source *trace_of(struct gator_source *source)
{
	return container_of(source, struct trace_source, source);
}

/* Gives a CPU's trace ID to the module, if that is there. */
void gator_trace_tell_module(uint32_t cpu, uint32_t id);

/* The calls of struct gator_source_ops. They do nothing unless the trace is @wanted. */
int gator_trace_start(struct gator_source *source, const struct gator_plan *plan,
		      struct gator_error *error);
int gator_trace_drain(struct gator_source *source, struct gator_sink *sink, uint64_t *horizon,
		      struct gator_error *error);
void gator_trace_discard(struct gator_source *source);
void gator_trace_stop(struct gator_source *source);
void gator_trace_release(struct gator_source *source);

#endif
