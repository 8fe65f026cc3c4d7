// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/ring.h"

int gator_ring_drain(struct gator_ring_page *page, const uint8_t *data, uint32_t size,
		     struct gator_sink *sink, uint32_t stream)
{
	uint32_t head = gator_load_acquire(&page->head);
	uint32_t tail = page->tail;
	int result = 0;

	if (head - tail > size)
		return -EPROTO;

	while (!result && tail != head) {
		uint32_t offset = tail & (size - 1);
		uint32_t span = head - tail;
		uint32_t filled = span;

		/* The writer cannot end another lap until the tail has left this one. */
		if (offset + span >= size) {
			span = size - offset;
			filled = gator_load_acquire(&page->lap_end) - tail;
			if (filled > span)
				return -EPROTO;
		}
		if (filled)
			result = sink->push(sink, stream, data + offset, filled);
		tail += span;
		gator_store_release(&page->tail, tail);
	}
	return result;
}
