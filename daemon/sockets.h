/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The server's sockets. All are non-blocking. */
#ifndef GATOR_DAEMON_SOCKETS_H
#define GATOR_DAEMON_SOCKETS_H

#include "daemon/options.h"

#define GATOR_LISTENERS 2
#define GATOR_UDS_NAME "streamline-data"

struct gator_sockets {
	int listeners[GATOR_LISTENERS]; /* -1 where unused */
	int discovery;			/* likewise */
	uint16_t port;
};

/* Call gator_sockets_close() whatever the result. */
int gator_sockets_open(struct gator_sockets *sockets, const struct gator_options *options,
		       struct gator_error *error);
void gator_sockets_close(struct gator_sockets *sockets);

/* Reads one datagram, and answers it if it is a query from a peer that @access covers. */
void gator_sockets_answer_discovery(const struct gator_sockets *sockets,
				    const struct gator_access *access);

/* Returns the next connection, set up for a capture's traffic, or -1. */
int gator_socket_accept(int listener);
/* Whether a TCP peer has long left data or probes unanswered. One that does not read is alive. */
bool gator_socket_is_dead(int fd);

#endif
