/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A host's opening lines. */
#ifndef GATOR_DAEMON_GREETING_H
#define GATOR_DAEMON_GREETING_H

#include "protocol/wire.h"

/* A zeroed one is at the start. */
struct gator_greeting {
	unsigned int features;
	unsigned int lines;
};

/*
 * Reads from @link. Returns 1 when the greeting is whole and its answer is queued, 0 while it is
 * not, or a negative errno for a peer to be closed.
 */
int gator_greeting_read(struct gator_greeting *greeting, struct gator_link *link,
			struct gator_error *error);

#endif
