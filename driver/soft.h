/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Software events and tracepoints as counters. Creating or releasing one takes the CPU hotplug
 * lock, so unlike the PMU's counters they cannot be handled in a hotplug callback.
 */
#ifndef GATOR_DRIVER_SOFT_H
#define GATOR_DRIVER_SOFT_H

#include "driver/capture.h"

/* Before the CPUs start, and after they have stopped. */
int gator_soft_start(struct gator_capture *capture);
void gator_soft_stop(struct gator_capture *capture);

/* Once the CPUs have started: gives their tallies events. */
int gator_soft_attach(struct gator_capture *capture);

/* From a hotplug callback. Going offline ends a CPU's events for good, so it gets new ones soon. */
void gator_soft_renew(unsigned int number);

#endif
