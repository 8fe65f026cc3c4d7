/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One CPU's performance monitor, behind a table of back ends. */
#ifndef GATOR_DRIVER_PMU_PMU_H
#define GATOR_DRIVER_PMU_PMU_H

#include "driver/tally.h"
#include "protocol/cores.h"

#define GATOR_PMU_SLOTS_MAX 31

/* The CPUs of one kind of core. It never changes once another CPU can see it. */
struct gator_cluster {
	const struct gator_core_type *type;
	uint32_t number;
	bool has_registers; /* the ID registers promise a PMU that we know how to drive */
	bool has_filters;   /* it can leave kernel mode out */
	uint32_t slots;
	uint32_t event_max;
	/* Bit n of word 0 is event n, and of word 1 event 0x4000 + n. */
	uint64_t lacks[2];
	/* The outcome of the self-test. */
	bool cycles_work;
	bool slots_work;
	bool interrupts;
	bool untested; /* the PMU was in use, so the three above are guesses */
};

struct gator_pmu;

/*
 * All are called on the PMU's own CPU. open(), claim() and reset() may sleep; start() and stop()
 * run with interrupts off. claim() gives the tally its read function.
 */
struct gator_pmu_ops {
	/* Takes the PMU, or returns -EBUSY. */
	int (*open)(struct gator_pmu *pmu);
	/* Maps the tally's event and takes a counter for it. */
	int (*claim)(struct gator_pmu *pmu, struct gator_tally *tally);
	/* Runs the claimed counters, whatever state the registers are in: power may have been off.
	 */
	void (*start)(struct gator_pmu *pmu);
	void (*stop)(struct gator_pmu *pmu);
	/* Gives the counters back, and leaves the PMU as open() found it. */
	void (*reset)(struct gator_pmu *pmu);
};

struct pt_regs;

struct gator_pmu {
	const struct gator_pmu_ops *ops; /* NULL while closed */
	const struct gator_cluster *cluster;
	bool user_only;
	/* Called from the overflow interrupt of a tally that has a period. */
	void (*overflow)(struct gator_pmu *pmu, struct pt_regs *regs);
	uint32_t count;
	uint32_t slots_used;
	struct gator_tally *tallies[GATOR_PMU_SLOTS_MAX + 1];
	/* What the register back ends found. */
	struct {
		uint32_t control;
		uint32_t select;
		uint32_t enabled;
		uint32_t interrupts;
		uint32_t types[GATOR_PMU_SLOTS_MAX + 1];
	} saved;
};

extern const struct gator_pmu_ops gator_pmu_kernel;
extern const struct gator_pmu_ops gator_pmu_pmuv3;
extern const struct gator_pmu_ops gator_pmu_arm11;

/* These fill in what the ID registers of this CPU, or the manual, say of the cluster's PMU. */
void gator_pmuv3_identify(struct gator_cluster *cluster);
void gator_arm11_identify(struct gator_cluster *cluster);

/* The following run in a thread that is bound to the PMU's CPU, and may sleep. */

/* Chooses the back end and opens it. The caller has set cluster, user_only and overflow. */
int gator_pmu_open(struct gator_pmu *pmu);
int gator_pmu_claim(struct gator_pmu *pmu, struct gator_tally *tally);
/* The claimed tallies stand still afterwards. Does nothing to a closed PMU. */
void gator_pmu_close(struct gator_pmu *pmu);

/* Fills in the outcome of the self-test, and leaves a notice for whatever does not work. */
void gator_pmu_test(struct gator_cluster *cluster);

/* These two run with interrupts off. Starting takes the first reading, stopping the last. */
void gator_pmu_start(struct gator_pmu *pmu);
void gator_pmu_stop(struct gator_pmu *pmu, bool counting);

static inline bool gator_cluster_has_event(const struct gator_cluster *cluster, int64_t event)
{
	if (event < 0 || event > cluster->event_max)
		return false;
	if (event & ~0x403f)
		return cluster->type->family != GATOR_PMU_ARM11 || event == 0xff;
	return !(cluster->lacks[event >> 14] >> (event & 63) & 1);
}

#endif
