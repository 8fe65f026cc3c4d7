/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Serves what a host needs to name the addresses of one capture: images, the vDSO, kernel symbols
 * and JIT maps. It gives out only what that capture saw. The messages are in protocol/fetch.h.
 * One lives from the start of a capture until its connection closes.
 */
#ifndef GATOR_DAEMON_FETCH_FETCH_H
#define GATOR_DAEMON_FETCH_FETCH_H

#include "protocol/error.h"
#include "protocol/record.h"

struct gator_fetch;

/* Returns NULL when out of memory. @next outlives the calls to the sink. */
struct gator_fetch *gator_fetch_new(struct gator_sink *next);
void gator_fetch_free(struct gator_fetch *fetch);

/* Stands first behind the sources: it notes mappings, and hands everything on unchanged. */
struct gator_sink *gator_fetch_sink(struct gator_fetch *fetch);

/* Queues a host's request. Fails if that is malformed, or too many are waiting. */
int gator_fetch_request(struct gator_fetch *fetch, const void *body, size_t size,
			struct gator_error *error);

/*
 * Makes the next reply, of at most 64 KiB, and returns its size; 0 when none is due. *body is valid
 * until the next call. Call it whenever the link has nothing else to send.
 */
size_t gator_fetch_reply(struct gator_fetch *fetch, const void **body);

#endif
