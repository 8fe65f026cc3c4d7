// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Whose bytes the formatter's frames hold. OpenCSD's C interface does not say. */
#include "host/trace/trace.h"

#define NO_OWNER GATOR_TRACE_IDS

/* Byte 15 has a flag for each even byte. Returns the owner at the end of the frame. */
static unsigned int count_frame(const uint8_t *frame, unsigned int owner, uint64_t *bytes)
{
	for (int pair = 0; pair < 8; pair++) {
		uint8_t even = frame[2 * (size_t)pair];
		bool is_id = even & 1;
		unsigned int next = is_id ? even >> 1 : owner;

		bytes[owner] += !is_id;
		/* After a new ID, the flag gives the odd byte to the old source still. */
		if (pair < 7)
			bytes[frame[15] >> pair & 1 ? owner : next]++;
		owner = next;
	}
	return owner;
}

/* Moves the marks up to @offset from @marks to @merged, and returns the last there or NULL. */
static struct gator_trace_mark *move_marks(GArray *merged, const GArray *marks, size_t *next,
					   size_t offset)
{
	for (; *next < marks->len; ++*next) {
		const struct gator_trace_mark *mark =
			&g_array_index(marks, struct gator_trace_mark, *next);

		if (mark->offset > offset)
			break;
		g_array_append_vals(merged, mark, 1);
	}
	return merged->len ? &g_array_index(merged, struct gator_trace_mark, merged->len - 1) :
			     NULL;
}

/* A barrier may come without a mark: from the kernel, or in a snapshot. */
static void mark_barrier(GArray *merged, struct gator_trace_mark *last, size_t offset)
{
	struct gator_trace_mark mark = { offset, last ? last->time : 0, GATOR_TRACE_BREAK, 0,
					 true };

	if (last && last->offset == offset) {
		last->flags |= GATOR_TRACE_BREAK;
		last->barrier = true;
	} else {
		g_array_append_val(merged, mark);
	}
}

static void count_frames(struct gator_trace_buffer *buffer, uint64_t *bytes)
{
	GArray *merged = g_array_new(FALSE, FALSE, sizeof(struct gator_trace_mark));
	uint8_t barrier[GATOR_TRACE_FRAME_SIZE];
	unsigned int owner = NO_OWNER;
	size_t next = 0;

	gator_trace_barrier(barrier);
	for (size_t at = 0; at + sizeof(barrier) <= buffer->data->len; at += sizeof(barrier)) {
		const uint8_t *frame = buffer->data->data + at;

		if (memcmp(frame, barrier, sizeof(barrier)) != 0) {
			owner = count_frame(frame, owner, bytes);
			continue;
		}
		owner = NO_OWNER;
		mark_barrier(merged, move_marks(merged, buffer->marks, &next, at), at);
	}
	move_marks(merged, buffer->marks, &next, SIZE_MAX);
	g_array_unref(buffer->marks);
	buffer->marks = merged;
	buffer->unowned = bytes[NO_OWNER];
}

static void count_buffer(struct gator_trace *trace, struct gator_trace_buffer *buffer)
{
	bool frames = buffer->format == GATOR_FORMAT_FRAMES;
	uint64_t bytes[GATOR_TRACE_IDS + 1] = { 0 };

	if (frames)
		count_frames(buffer, bytes);
	else
		bytes[0] = buffer->data->len;
	/* Where two units claim the same bytes, the first has them. */
	for (size_t i = 0; i < trace->units->len; i++) {
		struct gator_trace_unit *unit = trace->units->pdata[i];
		unsigned int id = frames ? unit->source.id : 0;

		if (unit->buffer != buffer || (frames && !gator_trace_id_valid(id)))
			continue;
		unit->bytes = bytes[id];
		bytes[id] = 0;
	}
	for (unsigned int id = GATOR_TRACE_ID_FIRST; id <= GATOR_TRACE_ID_LAST; id++) {
		struct gator_trace_unit *unit;

		if (!bytes[id])
			continue;
		unit = gator_trace_add_unit(trace, g_strdup("unknown"));
		unit->buffer = buffer;
		unit->source.id = id;
		unit->bytes = bytes[id];
	}
}

void gator_trace_count(struct gator_trace *trace)
{
	for (size_t i = 0; i < trace->buffers->len; i++)
		count_buffer(trace, trace->buffers->pdata[i]);
}
