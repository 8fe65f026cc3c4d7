/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What perf_event_open offers on this machine to this user, found by quick trials. */
#ifndef GATOR_DAEMON_PERF_MACHINE_H
#define GATOR_DAEMON_PERF_MACHINE_H

#include "daemon/perf/event.h"
#include "xml/counters.h"

struct gator_pmus;

enum gator_perf_arch {
	GATOR_PERF_ARCH_OTHER,
	GATOR_PERF_ARCH_ARM,
	GATOR_PERF_ARCH_ARM64,
	GATOR_PERF_ARCH_X86,
};

enum gator_perf_pmu_state {
	GATOR_PERF_PMU_WORKS,
	GATOR_PERF_PMU_NO_DRIVER,
	GATOR_PERF_PMU_NO_FILTER, /* it always counts the kernel, which this user may not */
	GATOR_PERF_PMU_REFUSED,	  /* see @refusal */
	GATOR_PERF_PMU_DEAD,	  /* its counters open but never move */
};

struct gator_perf_cluster {
	const struct gator_core_type *type;
	cpu_set_t cpus;
	uint32_t test_cpu; /* where the trials run; one that we may use, if there is any */
	enum gator_perf_pmu_state state;
	int refusal;
	bool cycles;		/* the cycle counter counts */
	bool dead_instructions; /* that event opens but never moves */
	bool interrupt;		/* the kernel accepts sampling events */
	uint32_t slots;
	/* The events that the PMU implements, in the fields that the inventory has for them. */
	struct gator_cluster implemented;
};

struct gator_perf_machine {
	enum gator_perf_arch arch; /* the kernel's, which may be wider than gatord's */
	bool wide;		   /* it is a 64-bit kernel */
	cpu_set_t present;
	cpu_set_t online;
	/* The perf type of each CPU's own PMU device; 0 where sysfs names none. */
	uint32_t pmu_types[GATOR_CPUS_MAX];
	struct gator_perf_cluster clusters[GATOR_CLUSTERS_MAX];
	size_t cluster_count;

	int refusal; /* why not even our own user code can be sampled; 0 if it can */
	long paranoid;
	bool kernel;	  /* kernel code may be sampled */
	bool system_wide; /* whole CPUs may be sampled */
	bool counts_lost; /* events count their own lost records */
	bool inherited_read;
	bool tracepoints;
};

void gator_perf_machine_probe(struct gator_perf_machine *machine, const struct gator_pmus *pmus);

/* Reads the CPUs that are "online" or "present" now. */
void gator_perf_read_cpus(const char *state, cpu_set_t *cpus);

/* The size of each CPU's ring for a timer of @rate hertz, 0 standing for an unknown rate. */
size_t gator_perf_ring_size(const struct gator_perf_machine *machine, uint32_t rate);

#endif
