/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One counter on one CPU: a raw value that may wrap, and the 64-bit total formed from it. */
#ifndef GATOR_DRIVER_TALLY_H
#define GATOR_DRIVER_TALLY_H

#include "protocol/env.h"

enum gator_kind {
	GATOR_KIND_CYCLES,   /* the PMU's cycle counter */
	GATOR_KIND_SLOT,     /* one of its programmable counters */
	GATOR_KIND_SOFTWARE, /* a software event of perf's */
	GATOR_KIND_TRACEPOINT,
	GATOR_KIND_IRQ,
	GATOR_KIND_SOFTIRQ,
	GATOR_KIND_SWITCH,
	/* The kinds above have a tally on each CPU. */
	GATOR_KIND_FREQUENCY,
	GATOR_KIND_IDLE,
	GATOR_KIND_SYSTEM, /* polled; the event is an index into driver/system.c's table */
	GATOR_KIND_TRACE_ID,
	GATOR_KIND_ACCOUNT,
	GATOR_KIND_DERIVED, /* the host computes it */
};

struct gator_cluster;

/* A counter and its settings. A capture works on its own copy. */
struct gator_choice {
	char name[48];
	uint32_t key;
	enum gator_kind kind;
	const struct gator_cluster *cluster; /* NULL if it is on every CPU */
	int64_t enabled;
	int64_t event;	/* -1 for none */
	int64_t period; /* events between samples; 0 for none */
	int64_t divide; /* count every 64th cycle, where the core can */
};

struct gator_tally {
	/* Called on the tally's CPU with interrupts off. */
	uint64_t (*read)(const struct gator_tally *tally);
	uint64_t last;
	uint64_t total;
	uint64_t mask;	/* the raw value's width */
	uint32_t shift; /* log2 of the events in one raw step */
	uint32_t index; /* of the hardware counter */
	void *event;	/* the kernel's perf event */
	const struct gator_choice *choice;
};

/* Takes a reading. Unless @counting, what happened since the last one is left out. */
static inline void gator_tally_update(struct gator_tally *tally, bool counting)
{
	uint64_t raw = tally->read(tally);

	if (likely(counting))
		tally->total += ((raw - tally->last) & tally->mask) << tally->shift;
	tally->last = raw;
}

/* The reading of a tally that stands still. */
static inline uint64_t gator_tally_stopped(const struct gator_tally *tally)
{
	return tally->last;
}

#endif
