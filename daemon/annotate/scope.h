/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whether a process that connects is among those being profiled. */
#ifndef GATOR_DAEMON_ANNOTATE_SCOPE_H
#define GATOR_DAEMON_ANNOTATE_SCOPE_H

#include "daemon/source.h"

/* The present time, in the unit of processes' start times. */
uint64_t gator_scope_now(void);

/*
 * False only if /proc shows that @pid does not descend from the plan's processes. An orphan born
 * after @since, whose descent is lost, and a process that has gone are taken as inside.
 */
bool gator_scope_contains(const struct gator_plan *plan, uint64_t since, pid_t pid);

#endif
