/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Watches a capture's annotations for a text. */
#ifndef GATOR_DAEMON_FLIGHT_TRIGGER_H
#define GATOR_DAEMON_FLIGHT_TRIGGER_H

#include "protocol/record.h"
#include "protocol/table.h"

/* Set @text and zero the rest. */
struct gator_trigger {
	const char *text;
	uint64_t time; /* of the first text or marker that contains it; 0 until then */
	struct gator_table streams;
};

/* Returns 0 or -ENOMEM. */
int gator_trigger_scan(struct gator_trigger *trigger, const void *records, size_t size);
void gator_trigger_clear(struct gator_trigger *trigger);

#endif
