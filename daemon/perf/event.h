/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Opening and reading single perf events. */
#ifndef GATOR_DAEMON_PERF_EVENT_H
#define GATOR_DAEMON_PERF_EVENT_H

#include <linux/perf_event.h>
#include <sched.h>
#include <sys/types.h>

#include "protocol/env.h"

/* PERF_FORMAT_LOST, from Linux 6.0; a toolchain's headers may be older. */
#define GATOR_PERF_FORMAT_LOST (1U << 4)
#define GATOR_PERF_FORMAT_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* An event's figures, its inherited copies included. What its format lacks is 0. */
struct gator_perf_reading {
	uint64_t value;
	uint64_t enabled;
	uint64_t running;
	uint64_t lost;
};

/* Starts each sample, and ends each other record. */
struct gator_perf_origin {
	uint32_t pid, tid;
	uint64_t time;
};

static inline const struct gator_perf_origin *
gator_perf_origin(const struct perf_event_header *record)
{
	if (record->type == PERF_RECORD_SAMPLE)
		return (const void *)(record + 1);
	return (const struct gator_perf_origin *)((const uint8_t *)record + record->size) - 1;
}

/* A disabled event on the records' clock, whose records all carry a thread and a time. */
struct perf_event_attr gator_perf_attr(uint32_t type, uint64_t config);

/*
 * Returns a descriptor or a negative errno. @tid is -1 for a whole CPU and 0 for the caller;
 * @group is -1 for none. A PMU that cannot tell modes apart is asked again without the filter.
 */
int gator_perf_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int group);

/* Whether the PMU of an event that opens can leave the kernel out. */
bool gator_perf_can_filter(const struct perf_event_attr *attr, int cpu);

/* Opens and closes an event. Returns 0 or a negative errno. */
int gator_perf_try(const struct perf_event_attr *attr, pid_t tid, int cpu);

/*
 * @format is the event's read_format; in a group's, @position picks the member. Gives -EBUSY for
 * a pinned event that found no free counter.
 */
int gator_perf_read(int fd, uint64_t format, uint32_t position, struct gator_perf_reading *reading);

/* Moves the caller to @cpu. On success, gator_perf_leave() must follow. */
int gator_perf_visit(uint32_t cpu, cpu_set_t *home);
void gator_perf_leave(const cpu_set_t *home);

#endif
