/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The sampling source that uses perf_event_open. */
#ifndef GATOR_DAEMON_PERF_PERF_H
#define GATOR_DAEMON_PERF_PERF_H

#include "daemon/source.h"

struct gator_pmus;

/*
 * Fails only for want of memory. A kernel that refuses perf events shows as a setup warning in
 * describe(), and as an error with cause and remedy in prepare(). @pmus, which may be NULL,
 * outlives the source.
 */
int gator_perf_source_new(const struct gator_pmus *pmus, struct gator_source **source,
			  struct gator_error *error);

#endif
