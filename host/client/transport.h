/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Private to the client: a socket that leads to a target, by TCP or through a child process. It
 * runs on GLib's default main context, and no callback comes from within a call.
 */
#ifndef GATOR_HOST_CLIENT_TRANSPORT_H
#define GATOR_HOST_CLIENT_TRANSPORT_H

#include <glib.h>

#include "host/client/target.h"

struct gator_transport_events {
	/* @fd, which stays the transport's, or else a negative errno with its @cause. */
	void (*opened)(void *context, int fd, const char *cause);
	/* A line that ssh, sudo or the agent wrote on standard error. */
	void (*notice)(void *context, const char *line);
	/* After gator_transport_close(): any child has gone, and so has the transport. */
	void (*closed)(void *context);
};

struct gator_transport;

struct gator_transport *gator_transport_open(const struct gator_target *target,
					     const struct gator_transport_events *events,
					     void *context);

/* Closes the socket. A child gets some seconds to tidy up, or with @hurry is told to end. */
void gator_transport_close(struct gator_transport *transport, bool hurry);

#endif
