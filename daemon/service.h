/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A service answers one range of an extended host's side messages. Each connection gets its own,
 * which lives until the connection closes. All calls come from gatord's one thread.
 */
#ifndef GATOR_DAEMON_SERVICE_H
#define GATOR_DAEMON_SERVICE_H

#include "protocol/record.h"
#include "protocol/wire.h"

struct gator_service;

/* A negative errno from any of these ends the connection with an Error response. */
struct gator_service_ops {
	/* It takes the GATOR_SIDE_RANGE types from this one up. */
	uint8_t first_type;
	/* A short answer is queued on @link at once; a long one is left to pump(). */
	int (*receive)(struct gator_service *service, struct gator_link *link, uint8_t type,
		       const uint8_t *payload, size_t size, struct gator_error *error);
	/*
	 * Optional. Called while @busy is set, and only when @link has nothing pending, so samples
	 * wait behind one piece at most. It does a short step of work, and queues up to
	 * GATOR_PIECE_MAX bytes.
	 */
	int (*pump)(struct gator_service *service, struct gator_link *link,
		    struct gator_error *error);
	/* Optional. Returns a stage before @next, for the records as the sources give them. */
	struct gator_sink *(*precede)(struct gator_service *service, struct gator_sink *next);
	void (*destroy)(struct gator_service *service);
};

struct gator_service {
	const struct gator_service_ops *ops;
	bool busy;
};

#endif
