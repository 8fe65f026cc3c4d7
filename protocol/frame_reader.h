/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Takes frames apart. All input is untrusted. */
#ifndef GATOR_PROTOCOL_FRAME_READER_H
#define GATOR_PROTOCOL_FRAME_READER_H

#include "protocol/error.h"
#include "protocol/pack.h"

/* The largest frame that any agent writes. */
#define GATOR_FRAME_LIMIT (256U << 20)

/*
 * A position in a frame. A read past the end yields zero or nothing, sets @bad and leaves the
 * cursor at the end, so a caller reads a whole message and tests once.
 */
struct gator_cursor {
	const uint8_t *at;
	const uint8_t *end;
	bool bad;
};

/* Bytes inside a frame, unterminated. */
struct gator_span {
	const char *data;
	size_t size;
};

static inline struct gator_cursor gator_cursor_over(const void *data, size_t size)
{
	return (struct gator_cursor){ .at = data,
				      .end = size ? (const uint8_t *)data + size : data };
}

static inline size_t gator_cursor_left(const struct gator_cursor *cursor)
{
	return cursor->end - cursor->at;
}

static inline void gator_cursor_fail(struct gator_cursor *cursor)
{
	cursor->at = cursor->end;
	cursor->bad = true;
}

static inline int64_t gator_cursor_packed(struct gator_cursor *cursor)
{
	int64_t value = 0;
	const uint8_t *next = gator_unpack(cursor->at, cursor->end, &value);

	if (likely(next))
		cursor->at = next;
	else
		gator_cursor_fail(cursor);
	return value;
}

struct gator_span gator_cursor_bytes(struct gator_cursor *cursor, uint64_t size);
/* A packed count and that many bytes. */
struct gator_span gator_cursor_string(struct gator_cursor *cursor);
/* A NUL-terminated string; "" on failure. */
const char *gator_cursor_cstring(struct gator_cursor *cursor);
/* A little-endian integer of @size bytes, at most 8. */
uint64_t gator_cursor_fixed(struct gator_cursor *cursor, size_t size);

/* Returns 0 or a negative errno, which ends the reading. */
typedef int gator_frame_fn(void *context, const void *frame, size_t size,
			   struct gator_error *error);

/*
 * Calls @take for each whole frame of a data file. Returns the first error, or else 1 if the file
 * ends inside a frame, or with bytes that cannot be a frame, and 0 if it ends cleanly.
 */
int gator_frames_read(int fd, gator_frame_fn *take, void *context, struct gator_error *error);

#endif
