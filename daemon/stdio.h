/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* gatord --stdio: serves a single host on descriptors that gatord inherits. */
#ifndef GATOR_DAEMON_STDIO_H
#define GATOR_DAEMON_STDIO_H

#include "daemon/loop.h"
#include "daemon/target.h"

/* Runs until the host has gone. After a failure that the host was told of, @error is empty. */
int gator_stdio_run(struct gator_target *target, struct gator_loop *loop,
		    struct gator_error *error);

#endif
