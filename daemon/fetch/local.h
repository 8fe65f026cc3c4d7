/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Turns records into a local capture: frames, and the side files that name their addresses. */
#ifndef GATOR_DAEMON_FETCH_LOCAL_H
#define GATOR_DAEMON_FETCH_LOCAL_H

#include "protocol/apc.h"
#include "protocol/record.h"

struct gator_local;

/*
 * Returns NULL when out of memory. @apc and @error outlive it, and @error says why the sink or
 * gator_local_finish() failed.
 */
struct gator_local *gator_local_new(struct gator_apc *apc, struct gator_error *error);
void gator_local_free(struct gator_local *local);

/* The whole pipeline from the sources to the folder. Each advance flushes. */
struct gator_sink *gator_local_sink(struct gator_local *local);

/* After GATOR_HORIZON_END: stores the sampled images, kernel symbols and JIT maps. */
int gator_local_finish(struct gator_local *local);

#endif
