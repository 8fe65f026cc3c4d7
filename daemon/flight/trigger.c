// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/flight/trigger.h"

#include "protocol/annotation.h"

struct search {
	struct gator_trigger *trigger;
	uint64_t arrival;
};

static int look(void *context, const struct gator_annotation *annotation)
{
	struct search *search = context;
	struct gator_trigger *trigger = search->trigger;
	enum gator_annotation_kind kind = annotation->kind;

	if (trigger->time || !annotation->text.size ||
	    (kind != GATOR_ANNOTATION_TEXT && kind != GATOR_ANNOTATION_COLOUR_TEXT &&
	     kind != GATOR_ANNOTATION_MARKER && kind != GATOR_ANNOTATION_COLOUR_MARKER) ||
	    !memmem(annotation->text.data, annotation->text.size, trigger->text,
		    strlen(trigger->text)))
		return 0;
	/* A program sends its annotations a little late, and may state any time. */
	trigger->time = search->arrival - annotation->time < GATOR_NS_PER_S ? annotation->time :
									      search->arrival;
	return 0;
}

static void free_stream(struct gator_annotation_stream *stream)
{
	gator_annotation_stream_clear(stream);
	free(stream);
}

static int feed(struct gator_trigger *trigger, const struct gator_bytes *bytes)
{
	bool gatorfs = bytes->head.type == GATOR_RECORD_ANNOTATE;
	uint64_t key = gatorfs ? 1ULL << 32 | bytes->head.tid : bytes->id;
	struct gator_annotation_stream *stream = gator_table_get(&trigger->streams, key);
	struct search search = { trigger, bytes->head.time };
	int result = 0;

	if (!stream) {
		stream = calloc(1, sizeof(*stream));
		if (!stream || gator_table_set(&trigger->streams, key, stream)) {
			free(stream);
			return -ENOMEM;
		}
	}
	if (gatorfs)
		result = gator_annotation_feed_gatorfs(stream, bytes->bytes, bytes->size,
						       bytes->head.time, look, &search);
	else if (bytes->size)
		result = gator_annotation_feed(stream, bytes->bytes, bytes->size, look, &search);
	/* Between its annotations, a thread that writes to gatorfs needs no state. */
	if (!bytes->size || (gatorfs && !stream->skip && !gator_buffer_size(&stream->pending)))
		free_stream(gator_table_remove(&trigger->streams, key));
	return result;
}

int gator_trigger_scan(struct gator_trigger *trigger, const void *records, size_t size)
{
	const struct gator_record *record;

	gator_for_each_record(record, records, size) {
		if ((record->type == GATOR_RECORD_ANNOTATE ||
		     record->type == GATOR_RECORD_EXTERNAL) &&
		    feed(trigger, (const struct gator_bytes *)record))
			return -ENOMEM;
	}
	return 0;
}

void gator_trigger_clear(struct gator_trigger *trigger)
{
	struct gator_annotation_stream *stream;
	uint32_t cursor = 0;

	while ((stream = gator_table_next(&trigger->streams, &cursor)))
		free_stream(stream);
	gator_table_clear(&trigger->streams);
}
