/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The recent chunks of a live capture. The main thread adds them, and any thread may read. */
#ifndef GATOR_HOST_SERVE_HISTORY_H
#define GATOR_HOST_SERVE_HISTORY_H

#include <glib.h>
#include <stdint.h>

struct gator_history;

/* It keeps chunks for @time nanoseconds of the capture, and at most @size bytes of them. */
struct gator_history *gator_history_new(int64_t time, size_t size);
void gator_history_free(struct gator_history *history);

/* Takes @chunk, which ends at @time. */
void gator_history_add(struct gator_history *history, GBytes *chunk, int64_t time);

/* Says that no more chunks come, and why. Waits a little for a recent reader to learn that. */
void gator_history_end(struct gator_history *history, const char *state);

/*
 * Waits a little for chunk number *next. Appends to @out those that are kept from there on, each
 * after its size in four bytes, and moves *next past them. Returns the state for the page:
 * "waiting", "live", "silent", or the final one.
 */
const char *gator_history_read(struct gator_history *history, uint64_t *next, GByteArray *out);
/* Says that a reader has been sent the @state that it was given. */
void gator_history_delivered(struct gator_history *history, const char *state);

#endif
