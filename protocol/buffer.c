// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/buffer.h"

#define FIRST_CAPACITY 1024

void *gator_buffer_grow(struct gator_buffer *buffer, size_t size)
{
	size_t used = gator_buffer_size(buffer);
	size_t capacity = buffer->capacity ? 2 * buffer->capacity : FIRST_CAPACITY;
	uint8_t *data;

	if (size > SIZE_MAX / 4 - used)
		return NULL;

	/* Sliding only when it frees as much as it moves keeps the total work linear. */
	if (buffer->start >= used && buffer->capacity - used >= size) {
		memmove(buffer->data, gator_buffer_front(buffer), used);
	} else {
		while (capacity < used + size)
			capacity *= 2;
		data = gator_alloc(capacity);
		if (!data)
			return NULL;
		if (used)
			memcpy(data, gator_buffer_front(buffer), used);
		gator_free(buffer->data);
		buffer->data = data;
		buffer->capacity = capacity;
	}
	buffer->start = 0;
	buffer->end = used;
	return buffer->data + used;
}

int gator_buffer_append(struct gator_buffer *buffer, const void *data, size_t size)
{
	void *room;

	if (!size)
		return 0;
	room = gator_buffer_reserve(buffer, size);
	if (!room)
		return -ENOMEM;
	memcpy(room, data, size);
	buffer->end += size;
	return 0;
}

void gator_buffer_clear(struct gator_buffer *buffer)
{
	gator_free(buffer->data);
	memset(buffer, 0, sizeof(*buffer));
}
