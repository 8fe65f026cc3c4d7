/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The records that belong to no CPU's ring, in time order: mappings, polled values,
 * annotations and trace. Their writers can allocate, and none is a hard interrupt.
 */
#ifndef GATOR_DRIVER_BACKLOG_H
#define GATOR_DRIVER_BACKLOG_H

#include "driver/capture.h"

int gator_backlog_start(struct gator_capture *capture);
/* Nothing is added afterwards, and waiting writers return. What is there can still be read. */
void gator_backlog_stop(struct gator_capture *capture);
void gator_backlog_clear(void);

/* Copies records that all bear one time. May sleep. Returns -ENOSPC when the backlog is full. */
int gator_backlog_add(const void *records, size_t size);

/*
 * The same for an annotation, from a budget of its own that each drain renews. That bounds the
 * rate, so a flood cannot crowd out samples.
 */
int gator_backlog_annotate(const struct gator_bytes *bytes, gfp_t allocation);

/*
 * Waits for the budget to be renewed. Returns 0, -ERESTARTSYS, or -ETIMEDOUT if the reader has
 * stalled; then it returns that at once until the reader is back.
 */
int gator_backlog_wait(void);

/* The same for trace data, from a third budget. May sleep. */
int gator_backlog_trace(const struct gator_record *record);
size_t gator_backlog_trace_room(void);

/*
 * Pushes the records up to *horizon, @room bytes at most. If that is not all of them, it lowers
 * *horizon. One caller at a time.
 */
int gator_backlog_drain(struct gator_sink *sink, u64 *horizon, size_t room);

#endif
