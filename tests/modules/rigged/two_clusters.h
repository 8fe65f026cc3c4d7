/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Takes the place of driver/pmu/midr.h. On request, all CPUs but the first are Cortex-A72. */
#ifndef GATOR_DRIVER_PMU_MIDR_H
#define GATOR_DRIVER_PMU_MIDR_H

extern bool rig_two_clusters;

#define gator_read_cpuid() (rig_two_clusters && raw_smp_processor_id() ? 0x41d08 : 0x41d03)

#endif
