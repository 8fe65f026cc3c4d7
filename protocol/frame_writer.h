/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Gathers messages into protocol 680 frames and writes each out whole. Freestanding. */
#ifndef GATOR_PROTOCOL_FRAME_WRITER_H
#define GATOR_PROTOCOL_FRAME_WRITER_H

#include "protocol/buffer.h"
#include "protocol/frame.h"
#include "protocol/pack.h"

/* A frame is written out once it holds this much, so one more message always fits. */
#define GATOR_FRAME_FULL 32768

struct gator_frame {
	struct gator_buffer bytes; /* empty, or a header and at least one message */
	uint32_t type;
	uint32_t core;
};

struct gator_frame_writer {
	uint8_t response; /* the byte before each length; 0 for none */
	int (*write)(void *context, const void *data, size_t size);
	void *context;
	/* Written out ahead of any other frame, so that a file cut short has the names it needs. */
	struct gator_frame *names;
	int error; /* why gator_frame_reserve() returned NULL */
};

uint8_t *gator_frame_reserve_slow(struct gator_frame_writer *writer, struct gator_frame *frame,
				  size_t size);

/* Returns room for a message of up to @size bytes, or NULL. gator_frame_commit() follows. */
static inline uint8_t *gator_frame_reserve(struct gator_frame_writer *writer,
					   struct gator_frame *frame, size_t size)
{
	struct gator_buffer *bytes = &frame->bytes;

	if (likely(bytes->end && bytes->end < GATOR_FRAME_FULL &&
		   bytes->capacity - bytes->end >= size))
		return bytes->data + bytes->end;
	return gator_frame_reserve_slow(writer, frame, size);
}

static inline void gator_frame_commit(struct gator_frame *frame, const uint8_t *end)
{
	frame->bytes.end = end - frame->bytes.data;
}

/* Writes the frame out, unless it is empty. */
int gator_frame_flush(struct gator_frame_writer *writer, struct gator_frame *frame);

static inline uint8_t *gator_pack_bytes(uint8_t *out, const void *bytes, size_t size)
{
	memcpy(out, bytes, size);
	return out + size;
}

/* A string with its length in front. */
static inline uint8_t *gator_pack_string(uint8_t *out, const char *text)
{
	size_t length = strlen(text);

	return gator_pack_bytes(gator_pack(out, (int64_t)length), text, length);
}

/* An unsigned 32-bit field goes on the wire as signed. */
static inline uint8_t *gator_pack32(uint8_t *out, uint32_t value)
{
	return gator_pack(out, (int32_t)value);
}

static inline uint8_t *gator_pack64(uint8_t *out, uint64_t value)
{
	return gator_pack(out, (int64_t)value);
}

#endif
