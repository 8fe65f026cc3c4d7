// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/annotate/filter.h"

#include <sys/param.h>

/* The last of the budget is for connections that have sent little in the present second. */
#define RESERVE (GATOR_ANNOTATE_BURST / 16)
#define MODEST 16384
/* Beyond these, the host is not keeping up, or several pictures are on their way. */
#define QUEUE_MAX (512U << 10)
#define PROMISED_MAX (2ULL * GATOR_ANNOTATION_MAX)

/* With this code gator_annotate.h says how many messages it has dropped, in a body of 4 bytes. */
#define DROPPED_CODE 0x80

void gator_filter_init(struct gator_filter *filter, uint64_t now)
{
	*filter = (struct gator_filter){ .now = now, .budget = GATOR_ANNOTATE_BURST };
}

void gator_filter_tick(struct gator_filter *filter, uint64_t now)
{
	uint64_t passed = MIN(now - filter->now, 60 * GATOR_NS_PER_S);

	filter->budget += (int64_t)(passed * GATOR_ANNOTATE_RATE / GATOR_NS_PER_S);
	filter->budget = MIN(filter->budget, GATOR_ANNOTATE_BURST);
	filter->now = now;
}

static bool admit(const struct gator_filter *filter, struct gator_filter_stream *stream)
{
	uint64_t second = filter->now / GATOR_NS_PER_S;

	if (stream->second != second)
		stream->spent = 0;
	stream->second = second;
	if (stream->left > GATOR_ANNOTATION_MAX ||
	    gator_buffer_size(&filter->records) > QUEUE_MAX ||
	    (stream->left > MODEST && filter->promised + stream->left > PROMISED_MAX))
		return false;
	if (filter->budget <= (stream->spent + stream->left < MODEST ? 0 : RESERVE))
		return false;
	stream->spent += GATOR_ANNOTATION_HEADER + stream->left;
	return true;
}

static void keep(struct gator_filter *filter, struct gator_bytes *record, const uint8_t *bytes,
		 size_t size)
{
	memcpy(record->bytes + record->size, bytes, size);
	record->size += size;
	filter->budget -= (int64_t)size;
}

static void begin_message(struct gator_filter *filter, struct gator_filter_stream *stream,
			  struct gator_bytes *record)
{
	stream->header_size = 0;
	memcpy(&stream->left, stream->header + 1, sizeof(stream->left));
	stream->notice = stream->header[0] == DROPPED_CODE && stream->left == sizeof(uint32_t);
	stream->keeping = !stream->notice && admit(filter, stream);
	if (!stream->keeping) {
		filter->lost += !stream->notice;
		return;
	}
	if (!stream->announced) {
		stream->announced = true;
		stream->id = filter->next_id++ & INT32_MAX;
		keep(filter, record, stream->opening, sizeof(stream->opening));
	}
	keep(filter, record, stream->header, sizeof(stream->header));
	filter->promised += stream->left;
}

/* Moves bytes into @part, of which *filled are there. Returns how many it took. */
static size_t fill(uint8_t *part, size_t capacity, uint8_t *filled, const uint8_t *bytes,
		   size_t size)
{
	size = MIN(size, capacity - *filled);
	memcpy(part + *filled, bytes, size);
	*filled += size;
	return size;
}

static struct gator_bytes *open_record(struct gator_filter *filter, size_t size)
{
	/* Room too for an opening and a header that came earlier, and for the padding. */
	struct gator_bytes *record =
		gator_buffer_reserve(&filter->records, sizeof(*record) + GATOR_ANNOTATION_OPENING +
							       GATOR_ANNOTATION_HEADER + size + 8);

	if (record)
		record->size = 0;
	return record;
}

static void commit_record(struct gator_filter *filter, const struct gator_filter_stream *stream,
			  struct gator_bytes *record)
{
	record->id = stream->id;
	memset(record->bytes + record->size, 0, 8);
	gator_record_init(&record->head, GATOR_RECORD_EXTERNAL, sizeof(*record) + record->size, 0,
			  filter->now);
	filter->records.end += gator_record_size(&record->head);
	filter->budget -= (int64_t)sizeof(*record);
}

int gator_filter_feed(struct gator_filter *filter, struct gator_filter_stream *stream,
		      const uint8_t *bytes, size_t size)
{
	struct gator_bytes *record = open_record(filter, size);

	if (!record)
		return -ENOMEM;
	for (size_t taken; size; bytes += taken, size -= taken) {
		if (stream->opening_size < sizeof(stream->opening)) {
			taken = fill(stream->opening, sizeof(stream->opening),
				     &stream->opening_size, bytes, size);
			if (stream->opening_size == sizeof(stream->opening) &&
			    !gator_annotation_is_opening(stream->opening))
				return -EPROTO;
		} else if (!stream->left) {
			taken = fill(stream->header, sizeof(stream->header), &stream->header_size,
				     bytes, size);
			if (stream->header_size == sizeof(stream->header))
				begin_message(filter, stream, record);
		} else if (stream->notice) {
			taken = 1;
			filter->lost += (uint64_t)*bytes << 8 * (sizeof(uint32_t) - stream->left--);
		} else {
			taken = MIN(size, stream->left);
			stream->left -= taken;
			if (stream->keeping) {
				keep(filter, record, bytes, taken);
				filter->promised -= taken;
			}
		}
	}
	if (record->size)
		commit_record(filter, stream, record);
	return 0;
}

int gator_filter_close(struct gator_filter *filter, struct gator_filter_stream *stream)
{
	struct gator_bytes *record;

	if (stream->keeping)
		filter->promised -= stream->left;
	/* A message that was cut short. */
	filter->lost += stream->header_size || (stream->keeping && stream->left);
	if (!stream->announced)
		return 0;
	record = open_record(filter, 0);
	if (!record)
		return -ENOMEM;
	commit_record(filter, stream, record);
	return 0;
}

int gator_filter_report_loss(struct gator_filter *filter)
{
	const size_t size = sizeof(struct gator_values) + sizeof(struct gator_value);
	struct gator_values *record;

	if (!filter->lost)
		return 0;
	record = gator_buffer_reserve(&filter->records, size);
	if (!record)
		return -ENOMEM;
	*record = (struct gator_values){ .count = 1 };
	gator_record_init(&record->head, GATOR_RECORD_VALUES, size, 0, filter->now);
	record->values[0] = (struct gator_value){ GATOR_KEY_LOST_EVENTS, filter->lost };
	filter->records.end += size;
	filter->lost = 0;
	return 0;
}
