// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/ring.h"

#include <linux/vmalloc.h>

int gator_ring_init(struct gator_ring *ring, u32 size)
{
	ring->page = vmalloc_user(PAGE_SIZE + size);
	if (!ring->page)
		return -ENOMEM;
	ring->data = (u8 *)ring->page + PAGE_SIZE;
	ring->size = size;
	return 0;
}

void gator_ring_uninit(struct gator_ring *ring)
{
	vfree(ring->page);
}

static void refresh_tail(struct gator_ring *ring)
{
	/* Pairs with the reader's release: it is done with the bytes before we reuse them. */
	u32 tail = smp_load_acquire(&ring->page->tail);

	if (tail - ring->tail <= ring->head - ring->tail)
		ring->tail = tail;
}

void *gator_ring_reserve_slow(struct gator_ring *ring, u32 size, u32 spare)
{
	u32 offset = ring->head & (ring->size - 1);
	/* No record reaches the very end, so every lap ends with a skip and sets lap_end. */
	u32 padding = offset + size >= ring->size ? ring->size - offset : 0;

	refresh_tail(ring);
	if (ring->head - ring->tail + padding + size + spare > ring->size)
		return NULL;
	if (!padding)
		return ring->data + offset;

	/* The next commit publishes the skip. */
	WRITE_ONCE(ring->page->lap_end, ring->head);
	ring->head += padding;
	return ring->data;
}

bool gator_ring_past_watermark(struct gator_ring *ring)
{
	u32 watermark = ring->size / 4;
	bool past;

	refresh_tail(ring);
	past = ring->head - ring->tail >= watermark;
	ring->look_at = (past ? ring->head : ring->tail) + watermark;
	return past;
}
