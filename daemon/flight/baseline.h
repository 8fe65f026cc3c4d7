/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One CPU at the start of a window: what it runs, and the totals that the window counts from. */
#ifndef GATOR_DAEMON_FLIGHT_BASELINE_H
#define GATOR_DAEMON_FLIGHT_BASELINE_H

#include "protocol/record.h"

/* A zeroed one is at the start of the capture. */
struct gator_baseline {
	struct gator_value totals[GATOR_TOTALS_MAX];
	uint32_t count;
	/* Where each total that samples and switches carry lies in @totals. */
	uint8_t carried[GATOR_TOTALS_MAX];
	uint32_t carried_count;
	uint64_t samples;
	uint32_t tid;
	bool online;
};

/* Takes in a record of the CPU's stream from before the window. */
void gator_baseline_note(struct gator_baseline *baseline, const struct gator_record *record);
/* Pushes the records with which the CPU enters the window. */
int gator_baseline_replay(struct gator_baseline *baseline, struct gator_sink *sink, uint32_t stream,
			  uint64_t time);
/* Makes the totals of a record in the window count from the window's start. */
void gator_baseline_subtract(struct gator_baseline *baseline, struct gator_record *record);

#endif
