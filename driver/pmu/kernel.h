/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Tallies that rest on the kernel's perf events. Without CONFIG_PERF_EVENTS there are none. */
#ifndef GATOR_DRIVER_PMU_KERNEL_H
#define GATOR_DRIVER_PMU_KERNEL_H

#include <linux/perf_event.h>

#include "driver/pmu/pmu.h"

/* Returns a pinned, running event for @choice on @cpu, or an error pointer. @pmu may be NULL. */
struct perf_event *gator_event_create(const struct gator_choice *choice, unsigned int cpu,
				      bool user_only, struct gator_pmu *pmu);

/* Reads tally->event, which may be NULL. */
u64 gator_event_read(const struct gator_tally *tally);

#endif
