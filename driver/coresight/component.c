// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/coresight/component.h"

#include <linux/delay.h>

#define CLAIMSET 0xfa0
#define CLAIMCLR 0xfa4
#define LAR 0xfb0

#define CLAIM_DEBUGGER 1U
#define CLAIM_SOFTWARE 2U
#define CLAIM_BOTH (CLAIM_DEBUGGER | CLAIM_SOFTWARE)
#define LAR_KEY 0xc5acce55

#define PATIENCE_US 100

void gator_unit_unlock(const struct gator_unit *unit)
{
	gator_unit_write(unit, LAR, LAR_KEY);
	mb(); /* the key arrives before the writes that it permits */
}

void gator_unit_lock(const struct gator_unit *unit)
{
	mb(); /* and those arrive before the lock closes */
	gator_unit_write(unit, LAR, 0);
}

int gator_unit_claim(struct gator_unit *unit)
{
	if (gator_unit_read(unit, CLAIMCLR) & CLAIM_BOTH)
		return -EBUSY;
	gator_unit_write(unit, CLAIMSET, CLAIM_SOFTWARE);
	unit->held = true;
	if ((gator_unit_read(unit, CLAIMCLR) & CLAIM_BOTH) == CLAIM_SOFTWARE)
		return 0;
	/* A debugger claimed it in between. */
	gator_unit_disclaim(unit);
	return -EBUSY;
}

void gator_unit_disclaim(struct gator_unit *unit)
{
	gator_unit_write(unit, CLAIMCLR, CLAIM_SOFTWARE);
	unit->held = false;
}

int gator_unit_await(const struct gator_unit *unit, u32 offset, u32 mask, u32 wanted)
{
	for (int waited = 0; waited <= PATIENCE_US; waited++) {
		if ((gator_unit_read(unit, offset) & mask) == wanted)
			return 0;
		udelay(1);
	}
	return -ETIMEDOUT;
}
