/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The flight recorder: a sink that keeps only the recent past, as compact blocks, and at the end
 * hands it on as a capture that starts where the window does.
 */
#ifndef GATOR_DAEMON_FLIGHT_FLIGHT_H
#define GATOR_DAEMON_FLIGHT_FLIGHT_H

#include "protocol/settings.h"
#include "xml/counters.h"

#define GATOR_FLIGHT_NOTICE_SIZE 128

struct gator_flight;

/* The arguments outlive it. Returns NULL when out of memory. */
struct gator_flight *gator_flight_new(const struct gator_settings *settings,
				      const struct gator_selection *selection,
				      const struct gator_inventory *inventory,
				      struct gator_sink *next);
/* Takes NULL. */
void gator_flight_free(struct gator_flight *flight);
struct gator_sink *gator_flight_sink(struct gator_flight *flight);

/* Fixes the window around @time, as the trigger text does. Only the first trigger counts. */
void gator_flight_trigger(struct gator_flight *flight, uint64_t time);
/* When the recording should end, or 0 if it has not been triggered. */
uint64_t gator_flight_deadline(const struct gator_flight *flight);

/*
 * After GATOR_HORIZON_END: hands on a part of the window. Returns 1 while there is more, 0 after
 * the last part, or a negative errno. @notice gets a line for the user, or nothing.
 */
int gator_flight_save(struct gator_flight *flight, char notice[GATOR_FLIGHT_NOTICE_SIZE],
		      struct gator_error *error);

#endif
