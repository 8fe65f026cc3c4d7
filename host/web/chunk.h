/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A stretch of a capture in the form that the page reads (page/store.js). A report holds one chunk
 * and the live page gets many; each stands alone, with its own numbers for threads and functions.
 *
 * A chunk is a zlib stream of: the size of a JSON head, the head (page/chunk.js gives its type),
 * and columns. Every number outside the head is a packed integer. The columns are, in order:
 *
 *   the call tree   for each node from 1: the distance to its parent, and its function
 *   for each CPU    of its samples: steps in time (microseconds), nodes (0 for thread 0), threads,
 *                   and the amounts of each counter that was read at samples (see samples.c);
 *                   of its runs: the pauses before them, lengths, threads, and how they ended
 *   for each series steps in time, and values
 */
#ifndef GATOR_HOST_WEB_CHUNK_H
#define GATOR_HOST_WEB_CHUNK_H

#include "host/export/export.h"

/*
 * Counter values within job->interval of each other are merged. @live says that other chunks come
 * before and after this one.
 */
GBytes *gator_chunk_make(const struct gator_export *job, bool live);

#endif
