/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Answers the requests of protocol/fetch.h for one capture. It gives out only what that capture
 * saw, and no request names a path.
 */
#ifndef GATOR_DAEMON_FETCH_FETCH_H
#define GATOR_DAEMON_FETCH_FETCH_H

#include "protocol/error.h"
#include "protocol/record.h"

struct gator_fetch;

/* Returns NULL when out of memory. */
struct gator_fetch *gator_fetch_new(void);
/* Takes NULL. */
void gator_fetch_free(struct gator_fetch *fetch);

/*
 * Returns a stage that passes all on to @next, and adds CHANGED records. It must see the capture's
 * records as the sources give them, while their processes may live.
 */
struct gator_sink *gator_fetch_precede(struct gator_fetch *fetch, struct gator_sink *next);

/* Queues a request. Fails if that is malformed, or too many are waiting. */
int gator_fetch_request(struct gator_fetch *fetch, const void *request, size_t size,
			struct gator_error *error);

/* Whether a request is waiting. */
bool gator_fetch_busy(const struct gator_fetch *fetch);

/*
 * While busy: does a short step of work, and returns the size of the reply at *reply, which is
 * valid until the next call. A step may yield none.
 */
size_t gator_fetch_step(struct gator_fetch *fetch, const uint8_t **reply);

#endif
