/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* gatord -o: one capture into a folder on the target. */
#ifndef GATOR_DAEMON_LOCAL_H
#define GATOR_DAEMON_LOCAL_H

#include "daemon/loop.h"
#include "daemon/target.h"

/* Sets *misused if it failed because the flags are wrong on any target. */
int gator_local_run(struct gator_target *target, struct gator_loop *loop, bool *misused,
		    struct gator_error *error);

#endif
