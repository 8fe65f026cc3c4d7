// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/merge.h"

#include "protocol/buffer.h"

struct gator_merge {
	struct gator_sink sink;
	struct gator_sink *next;
	size_t limit;
	size_t queued;
	uint32_t streams; /* one above the highest seen */
	/* While handing on: the streams that have a record due, earliest first, as a heap. */
	uint32_t due;
	uint16_t heap[GATOR_STREAMS_MAX];
	struct gator_buffer queues[GATOR_STREAMS_MAX];
};

static uint64_t front_time(const struct gator_merge *merge, uint32_t stream)
{
	return ((const struct gator_record *)gator_buffer_front(&merge->queues[stream]))->time;
}

static bool is_due(const struct gator_merge *merge, uint32_t stream, uint64_t horizon)
{
	return gator_buffer_size(&merge->queues[stream]) && front_time(merge, stream) <= horizon;
}

static bool goes_before(const struct gator_merge *merge, uint32_t one, uint32_t other)
{
	uint64_t one_time = front_time(merge, one);
	uint64_t other_time = front_time(merge, other);

	return one_time < other_time || (one_time == other_time && one < other);
}

/* The earlier child of a heap position, or 0 if it has none. */
static uint32_t first_child(const struct gator_merge *merge, uint32_t position)
{
	uint32_t child = 2 * position + 1;

	if (child >= merge->due)
		return 0;
	if (child + 1 < merge->due &&
	    goes_before(merge, merge->heap[child + 1], merge->heap[child]))
		child++;
	return child;
}

static void sift_down(struct gator_merge *merge, uint32_t position)
{
	uint16_t stream = merge->heap[position];
	uint32_t child;

	while ((child = first_child(merge, position)) &&
	       goes_before(merge, merge->heap[child], stream)) {
		merge->heap[position] = merge->heap[child];
		position = child;
	}
	merge->heap[position] = stream;
}

/* Hands on the first stream's records for as long as no other stream comes before them. */
static int hand_on_run(struct gator_merge *merge, uint64_t horizon)
{
	uint32_t stream = merge->heap[0];
	uint32_t rival = first_child(merge, 0);
	struct gator_buffer *queue = &merge->queues[stream];
	const struct gator_record *first = gator_buffer_front(queue);
	const struct gator_record *record = gator_record_next(first);
	const void *end = queue->data + queue->end;
	uint64_t until = horizon;
	size_t size;
	int result;

	if (rival)
		until = front_time(merge, merge->heap[rival]) - (merge->heap[rival] < stream);
	while ((const void *)record < end && record->time <= until)
		record = gator_record_next(record);

	size = (const char *)record - (const char *)first;
	result = merge->next->push(merge->next, stream, first, size);
	gator_buffer_consume(queue, size);
	merge->queued -= size;
	return result;
}

static int hand_on(struct gator_merge *merge, uint64_t horizon)
{
	merge->due = 0;
	for (uint32_t stream = 0; stream < merge->streams; stream++)
		if (is_due(merge, stream, horizon))
			merge->heap[merge->due++] = stream;
	for (uint32_t position = merge->due / 2; position--;)
		sift_down(merge, position);

	while (merge->due) {
		int result = hand_on_run(merge, horizon);

		if (result)
			return result;
		if (!is_due(merge, merge->heap[0], horizon))
			merge->heap[0] = merge->heap[--merge->due];
		sift_down(merge, 0);
	}
	return 0;
}

static int merge_push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_merge *merge = container_of(sink, struct gator_merge, sink);
	const struct gator_record *first = records;
	int result;

	if (stream >= GATOR_STREAMS_MAX)
		return -EINVAL;

	/* BEGIN leads whatever the times of other records. */
	if (size && first->type == GATOR_RECORD_BEGIN) {
		result = gator_sink_put(merge->next, stream, first);
		if (result)
			return result;
		records = gator_record_next(first);
		size -= gator_record_size(first);
	}

	result = gator_buffer_append(&merge->queues[stream], records, size);
	if (result)
		return result;
	if (stream >= merge->streams)
		merge->streams = stream + 1;
	merge->queued += size;
	return merge->queued > merge->limit ? hand_on(merge, GATOR_HORIZON_END) : 0;
}

static int merge_advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_merge *merge = container_of(sink, struct gator_merge, sink);
	int result = hand_on(merge, horizon);

	return result ? result : merge->next->advance(merge->next, horizon);
}

struct gator_merge *gator_merge_new(struct gator_sink *next, size_t limit)
{
	struct gator_merge *merge = gator_alloc(sizeof(*merge));

	if (!merge)
		return NULL;
	merge->sink.push = merge_push;
	merge->sink.advance = merge_advance;
	merge->next = next;
	merge->limit = limit;
	return merge;
}

void gator_merge_free(struct gator_merge *merge)
{
	if (!merge)
		return;
	for (uint32_t stream = 0; stream < merge->streams; stream++)
		gator_buffer_clear(&merge->queues[stream]);
	gator_free(merge);
}

struct gator_sink *gator_merge_sink(struct gator_merge *merge)
{
	return &merge->sink;
}
