// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/trace/chunk.h"

static void copy_out(const struct gator_chunk *chunk, uint64_t position, uint8_t *to, size_t size)
{
	size_t offset = position & (chunk->area_size - 1);
	size_t first = size < chunk->area_size - offset ? size : chunk->area_size - offset;

	memcpy(to, chunk->area + offset, first);
	memcpy(to + first, chunk->area, size - first);
}

/* How many bytes at the front cannot be used. The end of a chunk is always whole. */
static size_t ragged_front(const struct gator_chunk *chunk)
{
	size_t over = chunk->size % GATOR_TRACE_FRAME_SIZE;

	if (chunk->piece->format == GATOR_FORMAT_BRANCHES)
		return chunk->piece->flags & GATOR_TRACE_WRAPPED ?
			       chunk->size % GATOR_TRACE_BRANCH_SIZE :
			       0;
	if (chunk->piece->format == GATOR_FORMAT_RAW || !over)
		return 0;
	/* The kernel trims an ETB10's data at any word, and its barrier then spoils a second frame.
	 */
	return chunk->size > over ? over + GATOR_TRACE_FRAME_SIZE : over;
}

static bool starts_with_barrier(const struct gator_chunk *chunk, uint64_t position)
{
	uint8_t frame[GATOR_TRACE_FRAME_SIZE], barrier[GATOR_TRACE_FRAME_SIZE];

	copy_out(chunk, position, frame, sizeof(frame));
	gator_trace_barrier(barrier);
	return !memcmp(frame, barrier, sizeof(frame));
}

int gator_chunk_send(const struct gator_chunk *chunk, struct gator_sink *sink)
{
	struct gator_trace_data *piece = chunk->piece;
	size_t skipped = ragged_front(chunk);
	uint64_t position = chunk->start + skipped;
	size_t left = chunk->size - skipped;
	int result;

	/* A branch store pads the end of its area with zeros. */
	if (piece->format == GATOR_FORMAT_BRANCHES)
		left -= left % GATOR_TRACE_BRANCH_SIZE;
	piece->lost += skipped;
	piece->size = 0;
	if (left && piece->format == GATOR_FORMAT_FRAMES && (piece->flags & GATOR_TRACE_BREAK) &&
	    !starts_with_barrier(chunk, position)) {
		gator_trace_barrier(piece->bytes);
		piece->size = GATOR_TRACE_FRAME_SIZE;
	}

	do {
		size_t room = GATOR_TRACE_PIECE_MAX - piece->size;
		size_t size = left < room ? left : room;

		copy_out(chunk, position, piece->bytes + piece->size, size);
		piece->size += size;
		memset(piece->bytes + piece->size, 0,
		       gator_record_align(piece->size) - piece->size);
		gator_record_init(&piece->head, GATOR_RECORD_TRACE_DATA,
				  sizeof(*piece) + piece->size, 0, chunk->time);
		result = gator_sink_put(sink, GATOR_STREAM_TRACE, &piece->head);
		position += size;
		left -= size;
		piece->flags = 0;
		piece->lost = 0;
		piece->size = 0;
	} while (!result && left);
	return result;
}
