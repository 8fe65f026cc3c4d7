/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What all CoreSight components share: the software lock, the claim tags and bounded waits.
 * Nothing here sleeps. Errors are -EBUSY for a component that somebody else has claimed, and
 * -ETIMEDOUT for one that does not answer.
 */
#ifndef GATOR_DRIVER_CORESIGHT_COMPONENT_H
#define GATOR_DRIVER_CORESIGHT_COMPONENT_H

#include "driver/coresight/drain.h"
#include "driver/coresight/units.h"

static inline u32 gator_unit_read(const struct gator_unit *unit, u32 offset)
{
	unsigned int value = 0;

	regmap_read(unit->map, offset, &value);
	return value;
}

static inline void gator_unit_write(const struct gator_unit *unit, u32 offset, u32 value)
{
	regmap_write(unit->map, offset, value);
}

static inline void gator_unit_change(const struct gator_unit *unit, u32 offset, u32 clear, u32 set)
{
	gator_unit_write(unit, offset, (gator_unit_read(unit, offset) & ~clear) | set);
}

/* Writes lie between these two. */
void gator_unit_unlock(const struct gator_unit *unit);
void gator_unit_lock(const struct gator_unit *unit);

/* With the unit unlocked. They set and clear unit->held. */
int gator_unit_claim(struct gator_unit *unit);
void gator_unit_disclaim(struct gator_unit *unit);

/* Waits until the bits of @mask in a register equal @wanted. */
int gator_unit_await(const struct gator_unit *unit, u32 offset, u32 mask, u32 wanted);

/* etm.c. These run on the unit's own CPU, and unlock and lock it themselves. */

/* Fills in unit->registers, and returns the ID that the unit holds now. */
int gator_etm_inspect(struct gator_unit *unit);
/* Claims the unit, programs it with unit->id, and fills in unit->registers. It stays paused. */
int gator_etm_take(struct gator_unit *unit);
int gator_etm_resume(struct gator_unit *unit);
int gator_etm_pause(struct gator_unit *unit);
int gator_etm_give_back(struct gator_unit *unit);

/* sinks.c */

int gator_funnel_take(struct gator_unit *unit);
void gator_funnel_give_back(struct gator_unit *unit);

/* Claims the sink and starts it. -ENODEV means a TMC that writes to system memory. */
int gator_sink_take(struct gator_unit *unit);
/* With the sources paused: flushes, stops and drains the sink. Then it goes on, or is given back.
 */
int gator_sink_empty(struct gator_unit *unit, struct gator_drain *drain, bool go_on);

#endif
