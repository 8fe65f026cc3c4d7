/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Access to the PMU of ARMv7 and ARMv8, whose registers have the same layout in both states. */
#ifndef GATOR_DRIVER_PMU_PMUV3_REGISTERS_H
#define GATOR_DRIVER_PMU_PMUV3_REGISTERS_H

#include <asm/barrier.h>

#ifdef CONFIG_ARM64

#define PMCR "pmcr_el0"
#define PMCNTENSET "pmcntenset_el0"
#define PMCNTENCLR "pmcntenclr_el0"
#define PMOVSCLR "pmovsclr_el0"
#define PMSELR "pmselr_el0"
#define PMCEID0 "pmceid0_el0"
#define PMCEID1 "pmceid1_el0"
#define PMCCNTR "pmccntr_el0"
#define PMXEVTYPER "pmxevtyper_el0"
#define PMXEVCNTR "pmxevcntr_el0"
#define PMINTENSET "pmintenset_el1"
#define PMINTENCLR "pmintenclr_el1"

#define PMU_READ(name) "mrs %0, " name
#define PMU_WRITE(name) "msr " name ", %0"

#else

#define PMCR "c9, c12, 0"
#define PMCNTENSET "c9, c12, 1"
#define PMCNTENCLR "c9, c12, 2"
#define PMOVSCLR "c9, c12, 3"
#define PMSELR "c9, c12, 5"
#define PMCEID0 "c9, c12, 6"
#define PMCEID1 "c9, c12, 7"
#define PMCCNTR "c9, c13, 0"
#define PMXEVTYPER "c9, c13, 1"
#define PMXEVCNTR "c9, c13, 2"
#define PMINTENSET "c9, c14, 1"
#define PMINTENCLR "c9, c14, 2"
#define ID_DFR0 "c0, c1, 2"

#define PMU_READ(name) "mrc p15, 0, %0, " name
#define PMU_WRITE(name) "mcr p15, 0, %0, " name

#endif

#define pmu_read(name)                                      \
	({                                                  \
		unsigned long value;                        \
		asm volatile(PMU_READ(name) : "=r"(value)); \
		value;                                      \
	})

#define pmu_write(name, value) asm volatile(PMU_WRITE(name) : : "r"((unsigned long)(value)))

/* The PMU's version as ID_DFR0 numbers them: 1 and 2 for ARMv7, 3 for PMUv3, 4 from Armv8.1. */
#define PMU_VERSION_PRIVATE 15

static inline unsigned int pmu_version(void)
{
#ifdef CONFIG_ARM64
	unsigned int version = pmu_read("id_aa64dfr0_el1") >> 8 & 0xf;

	return version == 1 ? 3 : version;
#else
	return pmu_read(ID_DFR0) >> 24 & 0xf;
#endif
}

static inline bool pmu_kernel_at_el2(void)
{
#ifdef CONFIG_ARM64
	return (pmu_read("CurrentEL") >> 2 & 3) == 2;
#else
	return false;
#endif
}

#endif
