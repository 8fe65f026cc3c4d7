/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The counters that gatorfs offers under events/, with the settings that users have written. */
#ifndef GATOR_DRIVER_COUNTERS_H
#define GATOR_DRIVER_COUNTERS_H

#include "driver/pmu/pmu.h"

/* Counters are added, also while a CPU comes online, and go only with the module. */
int gator_counters_init(void);
void gator_counters_uninit(void);
int gator_counters_add_cluster(const struct gator_cluster *cluster);
int gator_counters_add(enum gator_kind kind, const char *name);

/* Copies the enabled counters into a new array for kfree(). Returns how many, or an error. */
int gator_counters_snapshot(struct gator_choice **choices);

#endif
