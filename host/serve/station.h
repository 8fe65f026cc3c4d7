/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One target of `gator serve`, on which it keeps a capture running. Main thread only. */
#ifndef GATOR_HOST_SERVE_STATION_H
#define GATOR_HOST_SERVE_STATION_H

#include "host/client/client.h"
#include "host/serve/metrics.h"

/* Everything here outlives the stations. */
struct gator_station_options {
	const struct gator_settings *settings;
	const char *sysroot; /* or NULL */
	int64_t window;	     /* how much of the capture to hold, in nanoseconds */
};

struct gator_station;

/* Starts to connect. @name is the target as the user gave it, and outlives the station. */
struct gator_station *gator_station_new(const char *name, const struct gator_target *target,
					const struct gator_station_options *options);
/* Ends the capture. Run the main loop until the station is idle, and then free it. */
void gator_station_close(struct gator_station *station);
bool gator_station_idle(const struct gator_station *station);
void gator_station_free(struct gator_station *station);

/* How much of the capture it holds: 0 while it connects, and -1 while the target is down. */
int64_t gator_station_held(const struct gator_station *station);

/*
 * Returns the settled model, which stays unchanged for any thread to read until it is taken back;
 * or NULL if there is none. One loan at a time.
 */
const struct gator_model *gator_station_lend(struct gator_station *station);
void gator_station_take_back(struct gator_station *station);

void gator_station_expose(struct gator_station *station, struct gator_exposition *exposition);

#endif
