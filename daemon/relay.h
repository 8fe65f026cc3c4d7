/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Carries a command's standard output and error to an extended host, as side messages. */
#ifndef GATOR_DAEMON_RELAY_H
#define GATOR_DAEMON_RELAY_H

#include "daemon/loop.h"
#include "protocol/wire.h"

#define GATOR_RELAY_STREAMS 2

/* A zeroed one is closed, and every call but the first does nothing. */
struct gator_relay {
	bool open;
	int readers[GATOR_RELAY_STREAMS];
	int writers[GATOR_RELAY_STREAMS]; /* for the command */
	uint64_t dropped;
};

int gator_relay_open(struct gator_relay *relay, struct gator_error *error);
void gator_relay_close(struct gator_relay *relay);

/*
 * Output waits in the pipes while @link is behind, so that it never pushes samples out. Once the
 * host has @stalled it is dropped and counted instead, so that the command goes on.
 */
void gator_relay_watch(const struct gator_relay *relay, const struct gator_link *link, bool stalled,
		       struct gator_loop *loop);
/* These two return 0 or -ENOMEM. */
int gator_relay_step(struct gator_relay *relay, struct gator_link *link, bool stalled,
		     const struct gator_loop *loop);
/* Sends what is left when the command has gone, and closes the relay. */
int gator_relay_finish(struct gator_relay *relay, struct gator_link *link);

#endif
