// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/flight/openings.h"

#include <sys/param.h>

#include "protocol/annotation.h"

#define DEFINITIONS_LIMIT (4U << 20)

struct connection {
	uint32_t id;
	struct gator_buffer kept;
	size_t header; /* where the next message's header goes in @kept */
	uint32_t left; /* of the message in hand, or of the opening */
	bool keeping;
	bool closed;
};

static bool is_definition(uint8_t code)
{
	return code == GATOR_ANNOTATION_CHANNEL || code == GATOR_ANNOTATION_GROUP ||
	       code == GATOR_ANNOTATION_COUNTER || code == GATOR_ANNOTATION_TRACK ||
	       code == GATOR_ANNOTATION_VIEW;
}

static void begin_message(struct gator_openings *openings, struct connection *connection)
{
	const uint8_t *header = connection->kept.data + connection->header;
	uint64_t size;

	memcpy(&connection->left, header + 1, sizeof(connection->left));
	size = (uint64_t)connection->left + GATOR_ANNOTATION_HEADER;
	connection->keeping =
		is_definition(header[0]) && openings->defined + size <= DEFINITIONS_LIMIT;
	if (connection->keeping) {
		openings->defined += size;
		connection->header += size;
	} else {
		connection->kept.end = connection->header;
	}
}

static int follow(struct gator_openings *openings, struct connection *connection,
		  const uint8_t *bytes, size_t size)
{
	while (size) {
		bool body = connection->left;
		size_t wanted =
			body ? connection->left :
			       connection->header + GATOR_ANNOTATION_HEADER - connection->kept.end;
		size_t taken = MIN(wanted, size);

		if ((!body || connection->keeping) &&
		    gator_buffer_append(&connection->kept, bytes, taken))
			return -ENOMEM;
		if (body)
			connection->left -= taken;
		else if (taken == wanted)
			begin_message(openings, connection);
		bytes += taken;
		size -= taken;
	}
	return 0;
}

static void free_connection(struct connection *connection)
{
	gator_buffer_clear(&connection->kept);
	free(connection);
}

int gator_openings_note(struct gator_openings *openings, const struct gator_bytes *record)
{
	struct connection *connection = gator_table_get(&openings->connections, record->id);

	if (!connection) {
		connection = malloc(sizeof(*connection));
		if (!connection ||
		    gator_table_set(&openings->connections, record->id, connection)) {
			free(connection);
			return -ENOMEM;
		}
		*connection = (struct connection){
			.id = record->id,
			.header = GATOR_ANNOTATION_OPENING,
			.left = GATOR_ANNOTATION_OPENING,
			.keeping = true,
		};
	}
	if (record->size)
		return follow(openings, connection, record->bytes, record->size);
	/* Other threads may still use what this one defined. A capture never reuses an id. */
	connection->closed = true;
	if (connection->header == GATOR_ANNOTATION_OPENING)
		free_connection(gator_table_remove(&openings->connections, record->id));
	return 0;
}

/* Completes a record whose bytes are in place. */
static void seal(struct gator_bytes *record, size_t size)
{
	record->size = size;
	record->head.words = gator_record_align(sizeof(*record) + size) / 8;
	memset(record->bytes + size, 0, gator_record_align(size) - size);
}

static int replay_connection(const struct connection *connection, struct gator_sink *sink,
			     struct gator_bytes *record)
{
	const struct gator_buffer *kept = &connection->kept;
	int result = 0;

	record->id = connection->id;
	for (size_t at = 0; !result && at < kept->end; at += GATOR_BYTES_MAX) {
		size_t size = MIN(kept->end - at, GATOR_BYTES_MAX);

		memcpy(record->bytes, kept->data + at, size);
		seal(record, size);
		result = gator_sink_put(sink, GATOR_STREAM_ANNOTATIONS, &record->head);
	}
	if (result || !connection->closed)
		return result;
	seal(record, 0);
	return gator_sink_put(sink, GATOR_STREAM_ANNOTATIONS, &record->head);
}

int gator_openings_replay(const struct gator_openings *openings, struct gator_sink *sink,
			  uint64_t time, struct gator_bytes *scratch)
{
	const struct connection *connection;
	uint32_t cursor = 0;
	int result = 0;

	gator_record_init(&scratch->head, GATOR_RECORD_EXTERNAL, sizeof(*scratch), 0, time);
	while (!result && (connection = gator_table_next(&openings->connections, &cursor)))
		result = replay_connection(connection, sink, scratch);
	return result;
}

bool gator_openings_trim(struct gator_openings *openings, struct gator_bytes *record)
{
	struct connection *connection = gator_table_get(&openings->connections, record->id);
	size_t dropped;

	if (!connection || connection->keeping || !connection->left || !record->size)
		return true;
	dropped = MIN(connection->left, record->size);
	connection->left -= dropped;
	memmove(record->bytes, record->bytes + dropped, record->size - dropped);
	seal(record, record->size - dropped);
	return record->size;
}

void gator_openings_clear(struct gator_openings *openings)
{
	struct connection *connection;
	uint32_t cursor = 0;

	while ((connection = gator_table_next(&openings->connections, &cursor)))
		free_connection(connection);
	gator_table_clear(&openings->connections);
}
