/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reaching a unit's registers. Tests link a model in the place of bus.c. */
#ifndef GATOR_DRIVER_CORESIGHT_BUS_H
#define GATOR_DRIVER_CORESIGHT_BUS_H

#include "driver/coresight/units.h"

extern const bool gator_bus_simulated;

/*
 * Clocks the unit and sets unit->map, which takes no lock and so works in any context. On failure
 * it sets *cause: -EBUSY means that a kernel driver has the unit.
 */
int gator_bus_map(struct gator_unit *unit, const char **cause);
void gator_bus_unmap(struct gator_unit *unit);

#endif
