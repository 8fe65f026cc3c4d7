/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Takes the place of driver/pmu/midr.h: CPU 0 is a Cortex-A53, and the others are Cortex-A72. */
#ifndef GATOR_DRIVER_PMU_MIDR_H
#define GATOR_DRIVER_PMU_MIDR_H

#define gator_read_cpuid() (raw_smp_processor_id() ? 0x41d08 : 0x41d03)

#endif
