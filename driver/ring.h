/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * One CPU's ring of records. It has one writer at a time (driver/cpu.h sees to that) and one
 * reader. The reader can write to all of the memory, so the module keeps its own positions, takes
 * only a range-checked tail from there, and reads records back only when nobody has mapped them.
 */
#ifndef GATOR_DRIVER_RING_H
#define GATOR_DRIVER_RING_H

#include "protocol/ring.h"

struct gator_ring {
	struct gator_ring_page *page;
	u8 *data;
	u32 size;
	u32 head;
	u32 tail;    /* the last credible one */
	u32 look_at; /* the head at which to compare with the watermark again */
};

int gator_ring_init(struct gator_ring *ring, u32 size);
void gator_ring_uninit(struct gator_ring *ring);

void *gator_ring_reserve_slow(struct gator_ring *ring, u32 size, u32 spare);
bool gator_ring_past_watermark(struct gator_ring *ring);

/* Returns @size bytes in one piece if @spare more would stay free, else NULL. */
static inline void *gator_ring_reserve(struct gator_ring *ring, u32 size, u32 spare)
{
	u32 offset = ring->head & (ring->size - 1);

	if (likely(offset + size < ring->size &&
		   ring->head - ring->tail + size + spare <= ring->size))
		return ring->data + offset;
	return gator_ring_reserve_slow(ring, size, spare);
}

/* Publishes the first @size reserved bytes. Returns whether the reader should be woken. */
static inline bool gator_ring_commit(struct gator_ring *ring, u32 size)
{
	ring->head += size;
	/* Pairs with the reader's acquire: it sees the record before the head. */
	smp_store_release(&ring->page->head, ring->head);
	return unlikely((s32)(ring->head - ring->look_at) >= 0) && gator_ring_past_watermark(ring);
}

#endif
