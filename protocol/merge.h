/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A sink that queues each stream's records and hands them on in time order, up to each horizon.
 * At equal times the lower stream goes first. Freestanding.
 */
#ifndef GATOR_PROTOCOL_MERGE_H
#define GATOR_PROTOCOL_MERGE_H

#include "protocol/record.h"

#define GATOR_MERGE_LIMIT_AGENT (8U << 20)
#define GATOR_MERGE_LIMIT_HOST (256U << 20)

struct gator_merge;

/*
 * Returns NULL when out of memory. @next outlives the merge. Past @limit queued bytes it hands
 * on everything without waiting for a horizon, so a stuck source costs order but not memory.
 */
struct gator_merge *gator_merge_new(struct gator_sink *next, size_t limit);
void gator_merge_free(struct gator_merge *merge);
struct gator_sink *gator_merge_sink(struct gator_merge *merge);

#endif
