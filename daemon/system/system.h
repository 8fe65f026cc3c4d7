/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The source of the counters that gatord polls from /proc and /sys. */
#ifndef GATOR_DAEMON_SYSTEM_SYSTEM_H
#define GATOR_DAEMON_SYSTEM_SYSTEM_H

#include "daemon/source.h"

/*
 * @root is put before every path: "" on a real target. Returns NULL when out of memory.
 * Call its describe() after the sampling source's, whose clusters it needs, and after the -e and
 * -E files are in the inventory's catalogue, whose `path` entries it polls.
 */
struct gator_source *gator_system_new(const char *root);

#endif
