/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A source of records. A capture has one sampling source (module or perf) and any number of
 * others (system counters, annotations, trace). All calls come from gatord's one thread.
 */
#ifndef GATOR_DAEMON_SOURCE_H
#define GATOR_DAEMON_SOURCE_H

#include <sys/types.h>
#include <time.h>

#include "protocol/error.h"
#include "protocol/record.h"
#include "protocol/settings.h"
#include "xml/counters.h"

enum gator_trace_mode {
	GATOR_TRACE_OFF,
	GATOR_TRACE_WINDOWS,
	GATOR_TRACE_SNAPSHOT,
};

/* What one capture collects. It outlives the capture's calls to the sources. */
struct gator_plan {
	uint32_t rate;	     /* hertz; 0 for no timer. prepare() may lower it */
	uint32_t depth;	     /* frames beyond the PC, below GATOR_DEPTH_MAX */
	uint32_t ring_pages; /* for each CPU; 0 leaves it to the source */
	enum gator_unwind unwind;
	bool stack_top;	     /* x86-64: samples have a link, from gator_x86_link() */
	bool has_32_bit;     /* the command, or a process attached to, is a 32-bit program */
	bool exclude_kernel; /* prepare() sets it too, where kernel samples are forbidden */
	bool kernel_annotations;
	enum gator_trace_mode trace;
	const char *trace_sink; /* these two may be NULL */
	const char *trace_pmu;
	/* Set by the module's prepare(), and cleared by the trace source's if the kernel traces. */
	bool module_traces;
	bool system_wide;
	/* Unless system_wide: record only these processes and their descendants. */
	const pid_t *pids;
	size_t pid_count;
	/* pids[0] is our child, which calls exec once every source has started. */
	bool launched;
	/*
	 * In prepare(), a source claims each counter that is its own and has no key yet by giving
	 * it one. The sampling source goes first.
	 */
	struct gator_selection *selection;
	uint32_t next_key; /* the next free key of gatord's; a taker adds 2 */
	char notice[512];  /* prepare() may say here what it has changed, for the user */
};

struct gator_source;

/* A capture is prepare, start, drain many times, stop, drain once more, release. */
struct gator_source_ops {
	const char *name;
	/* Adds the counters, clusters and setup warnings that this target really has. */
	int (*describe)(struct gator_source *source, struct gator_inventory *inventory,
			struct gator_error *error);
	/* Settles keys and the rate. It takes nothing from the machine, and may be repeated. */
	int (*prepare)(struct gator_source *source, struct gator_plan *plan,
		       struct gator_error *error);
	/* Undoes itself on failure. The capture's clock base was read before this call. */
	int (*start)(struct gator_source *source, const struct gator_plan *plan,
		     struct gator_error *error);
	/*
	 * Pushes what is ready, without blocking. It is called at each live interval, at least once
	 * a second, and when @fd is readable. *horizon starts as the present time; the source
	 * lowers it if older records may still come. The caller advances the sink.
	 */
	int (*drain)(struct gator_source *source, struct gator_sink *sink, uint64_t *horizon,
		     struct gator_error *error);
	/*
	 * Optional. Called in place of drain() while the host is not keeping up and @fd is not
	 * watched, by a source that must keep its producers moving. It counts what it drops.
	 */
	void (*discard)(struct gator_source *source);
	/* Stops producing. The next drain pushes all that is left, with the last totals. */
	void (*stop)(struct gator_source *source);
	/* Gives back what start() took. */
	void (*release)(struct gator_source *source);
	void (*destroy)(struct gator_source *source);
};

struct gator_source {
	const struct gator_source_ops *ops;
	/* From start() to release(): readable when drain() should not wait; -1 for none. */
	int fd;
	/* Set by start(): drain at least this often, in milliseconds; 0 for no wish. */
	uint32_t interval_ms;
};

/* The clock of every record. */
static inline uint64_t gator_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return (uint64_t)now.tv_sec * GATOR_NS_PER_S + (uint64_t)now.tv_nsec;
}

#endif
