// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The register back end for ARMv7 and for PMUv3, in 32-bit and 64-bit kernels. Counters run freely
 * and only their low 32 bits are used.
 */
#include "driver/pmu/pmu.h"
#include "driver/pmu/pmuv3_registers.h"

#define PMCR_ENABLE 0x1U
#define PMCR_DIVIDE 0x8U
#define PMCR_LONG_CYCLES 0x40U
#define PMCR_SETTINGS 0xf9U /* not the two reset bits */
#define PMCR_SLOTS(pmcr) ((pmcr) >> 11 & 0x1f)

#define TYPE_EXCLUDE_KERNEL (1U << 31)
#define TYPE_INCLUDE_EL2 (1U << 27)

#define CYCLE_INDEX 31
#define ALL_COUNTERS 0xffffffffU

#define ARMV7_COMMON_EVENTS 0x1e /* the rest of the first 64 are reserved */
#define CORTEX_A9 0x41c09

static void read_implemented_events(struct gator_cluster *cluster)
{
	uint64_t low = pmu_read(PMCEID0);
	uint64_t high = pmu_read(PMCEID1);

	cluster->lacks[0] = ~((low & 0xffffffff) | high << 32);
	/* In AArch32 the second range has registers of its own; it is taken on trust there. */
	if (sizeof(long) == 8)
		cluster->lacks[1] = ~(low >> 32 | (high & ~0xffffffffULL));
}

void gator_pmuv3_identify(struct gator_cluster *cluster)
{
	unsigned int version = pmu_version();

	/* Cortex-A8 and A9 have a first-version PMU without saying so. */
	if (!version && cluster->type->family == GATOR_PMU_ARMV7 &&
	    cluster->type->cpuid != GATOR_CPUID_UNKNOWN)
		version = 1;
	if (!version || version == PMU_VERSION_PRIVATE)
		return;

	cluster->has_registers = true;
	cluster->has_filters = version >= 2;
	cluster->slots = PMCR_SLOTS(pmu_read(PMCR));
	cluster->event_max = version < 3 ? 0xff : version == 3 ? 0x3ff : 0xffff;
	if (version >= 3)
		read_implemented_events(cluster);
	else
		cluster->lacks[0] = ~0ULL << ARMV7_COMMON_EVENTS;
	if (cluster->type->cpuid == CORTEX_A9)
		cluster->lacks[0] |= 1 << 0x08 | 1 << 0x0e;
}

static void select_counter(uint32_t index)
{
	pmu_write(PMSELR, index);
	isb();
}

static int pmuv3_open(struct gator_pmu *pmu)
{
	pmu->saved.control = pmu_read(PMCR);
	pmu->saved.enabled = pmu_read(PMCNTENSET);
	pmu->saved.interrupts = pmu_read(PMINTENSET);
	pmu->saved.select = pmu_read(PMSELR);
	return (pmu->saved.control & PMCR_ENABLE) && pmu->saved.enabled ? -EBUSY : 0;
}

static uint64_t read_cycles(const struct gator_tally *tally)
{
	return pmu_read(PMCCNTR);
}

static uint64_t read_counter(const struct gator_tally *tally)
{
	select_counter(tally->index);
	return pmu_read(PMXEVCNTR);
}

/* The first version has no type register for the cycle counter. */
static bool has_type(const struct gator_pmu *pmu, const struct gator_tally *tally)
{
	return tally->index != CYCLE_INDEX || pmu->cluster->has_filters;
}

/* Cores without AArch32 have no divider, and ignore the attempt. */
static bool can_divide(const struct gator_pmu *pmu)
{
	uint32_t control;

	pmu_write(PMCR, PMCR_DIVIDE);
	isb();
	control = pmu_read(PMCR);
	pmu_write(PMCR, pmu->saved.control & PMCR_SETTINGS);
	return (control & (PMCR_DIVIDE | PMCR_LONG_CYCLES)) == PMCR_DIVIDE;
}

static int pmuv3_claim(struct gator_pmu *pmu, struct gator_tally *tally)
{
	const struct gator_choice *choice = tally->choice;

	if (choice->period)
		return -EOPNOTSUPP;
	if (choice->kind == GATOR_KIND_CYCLES) {
		tally->index = CYCLE_INDEX;
		tally->read = read_cycles;
		tally->shift = choice->divide && can_divide(pmu) ? 6 : 0;
	} else if (gator_cluster_has_event(pmu->cluster, choice->event)) {
		tally->read = read_counter;
	} else {
		return -EINVAL;
	}
	tally->mask = 0xffffffff;
	if (has_type(pmu, tally)) {
		select_counter(tally->index);
		pmu->saved.types[tally->index] = pmu_read(PMXEVTYPER);
	}
	return 0;
}

static uint32_t claimed_counters(const struct gator_pmu *pmu)
{
	uint32_t counters = 0;

	for (uint32_t i = 0; i < pmu->count; i++)
		counters |= 1U << pmu->tallies[i]->index;
	return counters;
}

static void pmuv3_start(struct gator_pmu *pmu)
{
	uint32_t control = PMCR_ENABLE;
	uint32_t filter = 0;

	if (pmu->user_only)
		filter = TYPE_EXCLUDE_KERNEL;
	else if (pmu_kernel_at_el2())
		filter = TYPE_INCLUDE_EL2;

	pmu_write(PMCNTENCLR, ALL_COUNTERS);
	pmu_write(PMINTENCLR, ALL_COUNTERS);
	for (uint32_t i = 0; i < pmu->count; i++) {
		const struct gator_tally *tally = pmu->tallies[i];

		if (tally->shift)
			control |= PMCR_DIVIDE;
		if (!has_type(pmu, tally))
			continue;
		select_counter(tally->index);
		pmu_write(PMXEVTYPER,
			  filter | (tally->index == CYCLE_INDEX ? 0 :
								  (uint32_t)tally->choice->event));
	}
	pmu_write(PMCR, control);
	pmu_write(PMCNTENSET, claimed_counters(pmu));
	isb();
}

static void pmuv3_stop(struct gator_pmu *pmu)
{
	pmu_write(PMCNTENCLR, claimed_counters(pmu));
	isb();
}

static void pmuv3_reset(struct gator_pmu *pmu)
{
	for (uint32_t i = 0; i < pmu->count; i++) {
		const struct gator_tally *tally = pmu->tallies[i];

		if (!has_type(pmu, tally))
			continue;
		select_counter(tally->index);
		pmu_write(PMXEVTYPER, pmu->saved.types[tally->index]);
	}
	pmu_write(PMOVSCLR, claimed_counters(pmu));
	pmu_write(PMCR, pmu->saved.control & PMCR_SETTINGS);
	pmu_write(PMCNTENSET, pmu->saved.enabled);
	pmu_write(PMINTENSET, pmu->saved.interrupts);
	select_counter(pmu->saved.select);
}

const struct gator_pmu_ops gator_pmu_pmuv3 = {
	.open = pmuv3_open,
	.claim = pmuv3_claim,
	.start = pmuv3_start,
	.stop = pmuv3_stop,
	.reset = pmuv3_reset,
};
