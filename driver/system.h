/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The counters of the whole machine: memory, block and network bytes, frequency, idle states. */
#ifndef GATOR_DRIVER_SYSTEM_H
#define GATOR_DRIVER_SYSTEM_H

#include "driver/capture.h"

/* The name of each GATOR_KIND_SYSTEM counter in turn, then NULL. */
const char *gator_system_name(u32 index);

/* Sends a level of @cpu that changes seldom. May sleep. */
int gator_system_send_level(unsigned int cpu, u32 key, u64 value);

int gator_system_start(struct gator_capture *capture);
void gator_system_stop(struct gator_capture *capture);

#endif
