/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The way from each source to its sink, taken for a capture. All want gator_units_lock held. */
#ifndef GATOR_DRIVER_CORESIGHT_PATHS_H
#define GATOR_DRIVER_CORESIGHT_PATHS_H

#include "driver/coresight/units.h"

/*
 * Finds each source's sink and maps the trace units. With @tracing it also starts the sinks and
 * opens the funnels, and a unit that cannot be had is an error; without, that unit is left out.
 * gator_paths_close() follows, also after a failure.
 */
int gator_paths_open(bool tracing);
/* Drains each sink into the backlog. With @go_on they run again; without, they are given back. */
void gator_paths_drain(bool go_on);
/* With the trace units given back. */
void gator_paths_close(void);

/* Leaves the cause of a unit's error with gator_refuse(), and returns the error. */
int gator_unit_refuse(const struct gator_unit *unit, int code);

#endif
