/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One host that has been greeted, from its first command to the close. */
#ifndef GATOR_DAEMON_CONNECTION_H
#define GATOR_DAEMON_CONNECTION_H

#include "daemon/configuration.h"
#include "daemon/loop.h"
#include "daemon/target.h"
#include "protocol/wire.h"

struct gator_connection;

/* Takes over @link and its descriptors, unless it returns NULL for want of memory. */
struct gator_connection *gator_connection_new(struct gator_target *target,
					      struct gator_configuration *stored,
					      const struct gator_link *link, unsigned int features);
/* Closes it in whatever state. Takes NULL. Returns the failure that it ended with, or 0. */
int gator_connection_free(struct gator_connection *connection);

void gator_connection_watch(const struct gator_connection *connection, struct gator_loop *loop);
/* Also acts on the turn's signal. Returns false when there is nothing left but to free it. */
bool gator_connection_step(struct gator_connection *connection, const struct gator_loop *loop);

/* From when on the host has to give way to another. UINT64_MAX while its capture runs well. */
uint64_t gator_connection_expiry(const struct gator_connection *connection);
/* Tells the host that it has had to, as far as the link takes it. */
void gator_connection_evict(struct gator_connection *connection);

#endif
