// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/frame_reader.h"

#include <unistd.h>

#include "protocol/buffer.h"

#define READ_SIZE 262144

struct gator_span gator_cursor_bytes(struct gator_cursor *cursor, uint64_t size)
{
	struct gator_span span = { .data = (const char *)cursor->at };

	if (size > gator_cursor_left(cursor)) {
		gator_cursor_fail(cursor);
		return span;
	}
	span.size = size;
	cursor->at += size;
	return span;
}

struct gator_span gator_cursor_string(struct gator_cursor *cursor)
{
	return gator_cursor_bytes(cursor, gator_cursor_packed(cursor));
}

const char *gator_cursor_cstring(struct gator_cursor *cursor)
{
	const uint8_t *nul = memchr(cursor->at, 0, gator_cursor_left(cursor));

	if (!nul) {
		gator_cursor_fail(cursor);
		return "";
	}
	return gator_cursor_bytes(cursor, nul + 1 - cursor->at).data;
}

uint64_t gator_cursor_fixed(struct gator_cursor *cursor, size_t size)
{
	struct gator_span span = gator_cursor_bytes(cursor, size);
	uint64_t value = 0;

	memcpy(&value, span.data, span.size);
	return value;
}

/* Hands on the whole frames in @buffer. Returns 1 at a length that no frame has. */
static int take_frames(struct gator_buffer *buffer, gator_frame_fn *take, void *context,
		       struct gator_error *error)
{
	uint32_t size;

	while (gator_buffer_size(buffer) >= sizeof(size)) {
		const uint8_t *front = gator_buffer_front(buffer);
		int status;

		memcpy(&size, front, sizeof(size));
		/* After a power cut, a file may end in zeros that were never written. */
		if (!size || size > GATOR_FRAME_LIMIT)
			return 1;
		if (gator_buffer_size(buffer) - sizeof(size) < size)
			break;
		status = take(context, front + sizeof(size), size, error);
		if (status)
			return status;
		gator_buffer_consume(buffer, sizeof(size) + size);
	}
	return 0;
}

int gator_frames_read(int fd, gator_frame_fn *take, void *context, struct gator_error *error)
{
	struct gator_buffer buffer = { 0 };
	int status = 0;

	while (!status) {
		void *room = gator_buffer_reserve(&buffer, READ_SIZE);
		ssize_t got = room ? read(fd, room, READ_SIZE) : -1;

		if (got < 0) {
			status = gator_fail_errno(error, "cannot read the data");
		} else if (!got) {
			status = gator_buffer_size(&buffer) > 0;
			break;
		} else {
			buffer.end += got;
			status = take_frames(&buffer, take, context, error);
		}
	}
	gator_buffer_clear(&buffer);
	return status;
}
