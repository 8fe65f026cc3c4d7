/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The kernel's PMU devices, and trials of their counters. */
#ifndef GATOR_DAEMON_PERF_PMU_H
#define GATOR_DAEMON_PERF_PMU_H

#include "daemon/perf/machine.h"

#define GATOR_PERF_DEVICES "/sys/bus/event_source/devices"
/* Stands for the cycle counter where an event number is wanted. */
#define GATOR_PERF_CYCLES (~0ULL)

/* Fills in machine->pmu_types. */
void gator_perf_find_pmus(struct gator_perf_machine *machine);

/* Tries the PMU of @cluster, whose type and CPUs are set, and fills in the rest. */
void gator_perf_probe_pmu(const struct gator_perf_machine *machine,
			  struct gator_perf_cluster *cluster);

/* The attributes that count @event, by the catalogue's number, on @cpu of @cluster. */
struct perf_event_attr gator_perf_pmu_attr(const struct gator_perf_machine *machine,
					   const struct gator_perf_cluster *cluster, uint32_t cpu,
					   uint64_t event);

/* Whether an overflow really brings a sample. Takes up to 50 ms of CPU time when it does not. */
bool gator_perf_overflow_works(const struct gator_perf_machine *machine,
			       const struct gator_perf_cluster *cluster);

#endif
