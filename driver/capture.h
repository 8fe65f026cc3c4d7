/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One capture: the settings that it started with, its CPUs, and its start and stop. */
#ifndef GATOR_DRIVER_CAPTURE_H
#define GATOR_DRIVER_CAPTURE_H

#include <linux/irq_work.h>
#include <linux/timekeeping.h>
#include <linux/wait.h>

#include "driver/tally.h"
#include "protocol/gatorfs.h"
#include "protocol/ring.h"

/* The values of the gatorfs files with these names. */
struct gator_controls {
	s64 tick;
	s64 backtrace_depth;
	s64 response_type;
	s64 live_rate;
};

struct gator_cpu;

struct gator_capture {
	/* These are fixed from gator_capture_new() on. */
	struct gator_controls controls;
	u32 flags;     /* GATOR_RINGS_* */
	u32 period;    /* of the sampling timer in nanoseconds; 0 for none */
	u32 frames;    /* the most in each part of a stack */
	bool accounts; /* the accounting counters are sent */
	u32 choice_count;
	struct gator_choice *choices;
	const struct gator_choice *trigger; /* samples come from its overflows, if not NULL */
	struct gator_cpu **cpus;	    /* by number; NULL for a CPU that is not present */
	u64 clock_base;

	/* driver/follow.h; a NULL map follows everything. */
	unsigned long *followed;
	pid_t awaited;

	/* Changed by start and stop alone. */
	bool starting;
	bool running;
	int hotplug_state;

	/* The reader waits on *wait for @ready, which writers raise through the irq_work. */
	wait_queue_head_t *wait;
	struct irq_work wake;
	bool ready;
};

/* The clock of every record. Safe in any context. */
static inline u64 gator_clock(void)
{
	return ktime_get_raw_fast_ns();
}

/* The caller serialises these four. Each leaves the cause of a failure with gator_refuse(). */
struct gator_capture *gator_capture_new(const struct gator_controls *controls, u32 flags,
					u32 ring_size, wait_queue_head_t *wait);
int gator_capture_start(struct gator_capture *capture);
/* Afterwards nothing writes to the rings or the backlog, and they hold the last totals. */
void gator_capture_stop(struct gator_capture *capture);
void gator_capture_free(struct gator_capture *capture);

/* Everything up to this time is in the rings and the backlog, given that they are read after. */
u64 gator_capture_horizon(struct gator_capture *capture);

/* The enabled counter of this kind for @cluster, or NULL. */
const struct gator_choice *gator_capture_choice(const struct gator_capture *capture,
						enum gator_kind kind,
						const struct gator_cluster *cluster);

#endif
