/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which kind of core each CPU is. A CPU is identified when it is first seen online. */
#ifndef GATOR_DRIVER_CLUSTERS_H
#define GATOR_DRIVER_CLUSTERS_H

#include "driver/pmu/pmu.h"

int gator_clusters_init(void);
void gator_clusters_uninit(void);

/* NULL for a CPU that has not been identified. */
const struct gator_cluster *gator_cluster_of(unsigned int cpu);
u32 gator_cpuid_of(unsigned int cpu);

#endif
