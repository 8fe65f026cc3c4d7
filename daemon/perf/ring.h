/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One CPU's perf ring, which any number of that CPU's events may write to. */
#ifndef GATOR_DAEMON_PERF_RING_H
#define GATOR_DAEMON_PERF_RING_H

#include "daemon/perf/event.h"

/* The size of a perf record is a 16-bit field. */
#define GATOR_PERF_RECORD_MAX 65536

/*
 * The ring belongs to an idle event on gatord's own thread, so it outlasts the profiled threads
 * and the CPU's going offline. A zeroed ring is closed.
 */
struct gator_perf_ring {
	struct perf_event_mmap_page *page;
	const uint8_t *data;
	size_t size;
	uint64_t head; /* as of gator_perf_ring_begin() */
	uint64_t tail;
	uint64_t full_until; /* one past the head at which it was last seen to be full */
	uint32_t cpu;
	int fd;	     /* readable each time that more than its watermark has been written */
	bool filled; /* the last pass found it so full that records may have been dropped */
	bool ever_filled;
};

/* @size is a power of two, and a page or more. -EPERM means too little locked memory. */
int gator_perf_ring_open(struct gator_perf_ring *ring, uint32_t cpu, size_t size, size_t watermark);
/* The same with event @fd as the owner. On success the ring has taken the descriptor. */
int gator_perf_ring_map(struct gator_perf_ring *ring, int fd, uint32_t cpu, size_t size);
void gator_perf_ring_close(struct gator_perf_ring *ring);

/* Sends the records of event @fd, which is bound to the ring's CPU, to the ring. */
int gator_perf_ring_attach(const struct gator_perf_ring *ring, int fd);

/* A pass is begin, then peek and skip for each record, then end, which frees their room. */
void gator_perf_ring_begin(struct gator_perf_ring *ring);
void gator_perf_ring_end(struct gator_perf_ring *ring);
/* Empties the ring unread, if it is open. */
void gator_perf_ring_discard(struct gator_perf_ring *ring);

/*
 * The next record, or NULL. One that wraps round is joined in @scratch, which is aligned and has
 * GATOR_PERF_RECORD_MAX bytes.
 */
static inline const struct perf_event_header *
gator_perf_ring_peek(const struct gator_perf_ring *ring, void *scratch)
{
	size_t offset = ring->tail & (ring->size - 1);
	const struct perf_event_header *record = (const void *)(ring->data + offset);
	size_t first = ring->size - offset;

	if (ring->tail == ring->head)
		return NULL;
	if (likely(record->size <= first))
		return record;
	memcpy(scratch, record, first);
	memcpy((uint8_t *)scratch + first, ring->data, record->size - first);
	return scratch;
}

static inline void gator_perf_ring_skip(struct gator_perf_ring *ring,
					const struct perf_event_header *record)
{
	ring->tail += record->size;
}

/* Whether records may have been dropped in front of @next, which gator_perf_ring_peek() gave. */
static inline bool gator_perf_ring_gap(const struct gator_perf_ring *ring,
				       const struct perf_event_header *next)
{
	return next ? next->type == PERF_RECORD_LOST : ring->tail < ring->full_until;
}

/*
 * The kernel reports a loss only in front of the next record. If one may be pending in the
 * emptied ring, this provokes a record, which the reader must ignore, and returns true.
 */
bool gator_perf_ring_flush_loss(struct gator_perf_ring *ring);

#endif
