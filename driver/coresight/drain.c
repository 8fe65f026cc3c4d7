// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/coresight/drain.h"

struct extent {
	uint32_t end; /* behind the newest whole frame */
	uint32_t length;
	uint32_t lost;
};

/* Equal pointers mean empty or full, and only the wrap bit tells which. */
static struct extent find_extent(const struct gator_ram *ram, size_t room)
{
	uint32_t unfinished = ram->write % ram->alignment;
	uint32_t held = ram->wrapped ? ram->size : (ram->write + ram->size - ram->read) % ram->size;
	struct extent extent = { .end = ram->write - unfinished };

	/* In a wrapped RAM, an unfinished frame has spoilt the oldest one too. */
	extent.length = held > unfinished ? held - unfinished : 0;
	if (extent.length > room)
		extent.length = room;
	extent.length -= extent.length % ram->alignment;
	extent.lost = held - extent.length;
	return extent;
}

int gator_drain(struct gator_ram *ram, struct gator_drain *drain)
{
	size_t room =
		drain->room > GATOR_TRACE_FRAME_SIZE ? drain->room - GATOR_TRACE_FRAME_SIZE : 0;
	struct gator_trace_data *piece = drain->piece;
	struct extent extent;
	int result;

	if (!ram->size || ram->size % ram->alignment || ram->read >= ram->size ||
	    ram->write >= ram->size)
		return -ERANGE;
	extent = find_extent(ram, room);
	if (!extent.length && !extent.lost)
		return 0;

	piece->format = GATOR_FORMAT_FRAMES;
	piece->flags = ram->wrapped ? GATOR_TRACE_WRAPPED : 0;
	piece->lost = extent.lost;
	piece->size = 0;
	/* The barrier goes in front of the data, so that it costs no frame. */
	if (extent.length && (drain->follows || ram->wrapped || extent.lost)) {
		piece->flags |= GATOR_TRACE_BREAK;
		gator_trace_barrier(piece->bytes);
		piece->size = GATOR_TRACE_FRAME_SIZE;
	}
	drain->follows = true;

	ram->seek(ram, (extent.end + ram->size - extent.length) % ram->size);
	do {
		for (; extent.length && piece->size < GATOR_TRACE_PIECE_MAX; extent.length -= 4) {
			uint32_t word = ram->next(ram);

			memcpy(piece->bytes + piece->size, &word, sizeof(word));
			piece->size += sizeof(word);
		}
		result = drain->emit(drain);
		piece->flags = 0;
		piece->lost = 0;
		piece->size = 0;
	} while (!result && extent.length);
	return result;
}
