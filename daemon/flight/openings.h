/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What a window needs of the annotation connections that began before it: their opening lines, and
 * their definitions of channels, counters and tracks.
 */
#ifndef GATOR_DAEMON_FLIGHT_OPENINGS_H
#define GATOR_DAEMON_FLIGHT_OPENINGS_H

#include "protocol/record.h"
#include "protocol/table.h"

/* A zeroed one is empty. */
struct gator_openings {
	struct gator_table connections;
	size_t defined; /* bytes of definitions kept */
};

/* Takes in an EXTERNAL record from before the window. Returns 0 or -ENOMEM. */
int gator_openings_note(struct gator_openings *openings, const struct gator_bytes *record);
/* Pushes what was kept. @scratch has room for any record. */
int gator_openings_replay(const struct gator_openings *openings, struct gator_sink *sink,
			  uint64_t time, struct gator_bytes *scratch);
/* Takes the rest of a forgotten message out of a record in the window. False if nothing is left. */
bool gator_openings_trim(struct gator_openings *openings, struct gator_bytes *record);
void gator_openings_clear(struct gator_openings *openings);

#endif
