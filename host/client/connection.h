/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Private to the client: one greeted connection to a gatord, which carries messages and notices a
 * target that has fallen silent. It runs on GLib's default main context.
 */
#ifndef GATOR_HOST_CLIENT_CONNECTION_H
#define GATOR_HOST_CLIENT_CONNECTION_H

#include "host/client/target.h"
#include "protocol/wire.h"

/* A negative errno from one of the first two closes the connection with that error. */
struct gator_connection_events {
	int (*greeted)(void *context, uint32_t version, unsigned int features,
		       struct gator_error *error);
	int (*message)(void *context, const struct gator_message *message,
		       struct gator_error *error);
	void (*notice)(void *context, const char *line);
	/* The last call; the connection has gone. @result is 0 after gator_connection_close(). */
	void (*closed)(void *context, int result, const struct gator_error *error);
};

struct gator_connection;

struct gator_connection *gator_connection_open(const struct gator_target *target,
					       const struct gator_connection_events *events,
					       void *context);

/* These queue a message, once greeted. */
void gator_connection_send(struct gator_connection *connection, enum gator_command code,
			   const void *body, size_t size);
void gator_connection_send_side(struct gator_connection *connection, uint8_t type,
				const void *payload, size_t size);

/* From now on a quiet target is pinged; the answers come as ACK messages. */
void gator_connection_start_pinging(struct gator_connection *connection);

/* Says goodbye. No more messages are delivered. Repeats are harmless. */
void gator_connection_close(struct gator_connection *connection);

#endif
