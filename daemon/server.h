/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Serves hosts on a port or socket, one at a time. */
#ifndef GATOR_DAEMON_SERVER_H
#define GATOR_DAEMON_SERVER_H

#include "daemon/loop.h"
#include "daemon/target.h"

/* Runs until a signal asks gatord to exit. */
int gator_server_run(struct gator_target *target, struct gator_loop *loop,
		     struct gator_error *error);

#endif
