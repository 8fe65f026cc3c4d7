/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Where the frame pointer is an ordinary register, a walk can run along a linked list on the heap.
 * Such a chain is long and seldom comes again, so it is kept out of the tables. Its strides repeat,
 * and are left to zlib's matches.
 */
#ifndef GATOR_PROTOCOL_COMPACT_CHAINS_H
#define GATOR_PROTOCOL_COMPACT_CHAINS_H

#include "protocol/compact/columns.h"

#define CHAIN_ALIGNMENT 8
/* After this many new and aligned addresses in a row, the rest of a path is taken as a chain. */
#define CHAIN_PROOF 6

/* Each codes @count frames, from the last to the first. Two known frames follow them in memory. */
void gator_chain_put(struct gator_columns *out, const uint64_t *frames, size_t count);
void gator_chain_get(struct gator_columns *in, uint64_t *frames, size_t count);

#endif
