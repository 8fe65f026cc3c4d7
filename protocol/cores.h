/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The table of Arm cores, which the module, gatord and the catalogue share. Freestanding. */
#ifndef GATOR_PROTOCOL_CORES_H
#define GATOR_PROTOCOL_CORES_H

#include "protocol/env.h"

enum gator_pmu_family {
	GATOR_PMU_ARM11,
	GATOR_PMU_ARMV7,
	GATOR_PMU_ARMV8,   /* PMUv3, Armv9 included */
	GATOR_PMU_GENERIC, /* not Arm: event numbers are perf's PERF_COUNT_HW_* */
};

#define GATOR_CPUID_UNKNOWN 0xffffffffU

struct gator_core_type {
	uint32_t cpuid; /* implementer << 12 | part */
	uint8_t family;
	uint8_t slots;	    /* programmable counters, where the PMU cannot be asked */
	const char *name;   /* "Cortex-A53" */
	const char *prefix; /* of its counter names: "ARMv8_Cortex_A53" */
};

/* Returns each known core in turn, then NULL. */
const struct gator_core_type *gator_core_at(size_t index);

/*
 * Never returns NULL. A core that is not in the table gets the prefix "Other" and the @fallback
 * family; for GATOR_PMU_GENERIC it gets "Perf_Hardware".
 */
const struct gator_core_type *gator_core_find(uint32_t cpuid, enum gator_pmu_family fallback);

static inline uint32_t gator_core_cpuid(uint32_t midr)
{
	return (midr >> 24) << 12 | ((midr >> 4) & 0xfff);
}

/* The event number of a family's cycle counter. */
static inline uint32_t gator_core_cycle_event(enum gator_pmu_family family)
{
	if (family == GATOR_PMU_GENERIC)
		return 0;
	return family == GATOR_PMU_ARMV8 ? 0x11 : 0xff;
}

#endif
