/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A growing queue of bytes. A zeroed one is empty. Freestanding. */
#ifndef GATOR_PROTOCOL_BUFFER_H
#define GATOR_PROTOCOL_BUFFER_H

#include "protocol/env.h"

/* The content is data[start] up to data[end]. */
struct gator_buffer {
	uint8_t *data;
	size_t start;
	size_t end;
	size_t capacity;
};

static inline size_t gator_buffer_size(const struct gator_buffer *buffer)
{
	return buffer->end - buffer->start;
}

static inline void *gator_buffer_front(const struct gator_buffer *buffer)
{
	return buffer->data + buffer->start;
}

static inline void gator_buffer_consume(struct gator_buffer *buffer, size_t size)
{
	buffer->start += size;
	if (buffer->start == buffer->end)
		buffer->start = buffer->end = 0;
}

/* The slow path of gator_buffer_reserve(). */
void *gator_buffer_grow(struct gator_buffer *buffer, size_t size);

/*
 * Returns room for @size bytes, above 0, behind the content, or NULL when out of memory. The
 * content may move. The caller adds to @end what it has written.
 */
static inline void *gator_buffer_reserve(struct gator_buffer *buffer, size_t size)
{
	if (likely(buffer->capacity - buffer->end >= size))
		return buffer->data + buffer->end;
	return gator_buffer_grow(buffer, size);
}

int gator_buffer_append(struct gator_buffer *buffer, const void *data, size_t size);
/* Frees the memory and leaves the buffer empty. */
void gator_buffer_clear(struct gator_buffer *buffer);

#endif
