/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What gatorfs says that the target has. */
#ifndef GATOR_DAEMON_MODULE_DESCRIBE_H
#define GATOR_DAEMON_MODULE_DESCRIBE_H

#include "daemon/module/gatorfs.h"
#include "xml/counters.h"

int gatorfs_describe(const struct gatorfs *fs, struct gator_inventory *inventory,
		     struct gator_error *error);

#endif
