/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Starts and stops each CPU's part of a capture: at its ends, on hotplug and on power-down. */
#ifndef GATOR_DRIVER_HOTPLUG_H
#define GATOR_DRIVER_HOTPLUG_H

#include "driver/cpu.h"

int gator_hotplug_init(void);
void gator_hotplug_uninit(void);

int gator_hotplug_start(struct gator_capture *capture);
void gator_hotplug_stop(struct gator_capture *capture);

#endif
