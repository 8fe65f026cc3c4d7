// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/wire.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define READ_SIZE 65536
#define INFLATED_MAX (32U << 20)
#define EXTENSIONS_WORD "EXTENSIONS "

/* By bit number in enum gator_feature. */
static const char *const feature_names[] = { "session", "compact", "heartbeat" };

void gator_features_format(unsigned int features, char text[GATOR_LINE_MAX])
{
	int used = snprintf(text, GATOR_LINE_MAX, EXTENSIONS_WORD "%d", GATOR_EXTENSIONS_VERSION);

	for (size_t bit = 0; bit < ARRAY_SIZE(feature_names); bit++)
		if (features & (1U << bit))
			used += snprintf(text + used, GATOR_LINE_MAX - used, " %s",
					 feature_names[bit]);
}

unsigned int gator_features_parse(const char *line)
{
	const char *start = strstr(line, EXTENSIONS_WORD);
	unsigned int features = 0;
	char *word;

	if (!start ||
	    strtol(start + strlen(EXTENSIONS_WORD), &word, 10) != GATOR_EXTENSIONS_VERSION)
		return 0;
	while (*word == ' ') {
		size_t length = strcspn(++word, " ");

		for (size_t bit = 0; bit < ARRAY_SIZE(feature_names); bit++)
			if (length == strlen(feature_names[bit]) &&
			    !memcmp(word, feature_names[bit], length))
				features |= 1U << bit;
		word += length;
	}
	return features;
}

static int set_nonblocking(int fd)
{
	int flags = fcntl(fd, F_GETFL);

	return flags < 0 ? flags : fcntl(fd, F_SETFL, flags | O_NONBLOCK);
}

int gator_link_init(struct gator_link *link, int in, int out, uint32_t limit,
		    struct gator_error *error)
{
	*link = (struct gator_link){ .in = in, .out = out, .limit = limit };
	if (set_nonblocking(in) || (out != in && set_nonblocking(out)))
		return gator_fail_errno(error, "cannot set up the connection");
	return 0;
}

void gator_link_uninit(struct gator_link *link)
{
	gator_buffer_clear(&link->input);
	gator_buffer_clear(&link->output);
	gator_buffer_clear(&link->inflated);
}

int gator_link_receive(struct gator_link *link, struct gator_error *error)
{
	void *room = gator_buffer_reserve(&link->input, READ_SIZE);
	ssize_t size;

	if (!room)
		return gator_no_memory(error);
	size = read(link->in, room, READ_SIZE);
	if (size == 0)
		return gator_fail(error, -EPIPE, "the connection was closed");
	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return 0;
	if (size < 0)
		return gator_fail_errno(error, "the connection was lost");
	link->input.end += size;
	return (int)size;
}

bool gator_link_line(struct gator_link *link, char line[GATOR_LINE_MAX])
{
	size_t size = gator_buffer_size(&link->input);

	for (size_t length = 0; length < size; length++) {
		char byte = ((const char *)gator_buffer_front(&link->input))[length];
		bool ends = byte == '\n' || byte == '\r' || byte == '\0';

		if (ends || length == GATOR_LINE_MAX - 1) {
			line[length] = '\0';
			gator_buffer_consume(&link->input, length + ends);
			return true;
		}
		line[length] = byte;
	}
	return false;
}

static int inflate_document(struct gator_link *link, struct gator_message *message,
			    struct gator_error *error)
{
	uint32_t size = 0;
	uLongf inflated;
	uint8_t *room;

	if (message->size > sizeof(size))
		memcpy(&size, message->body, sizeof(size));
	if (!size || size > INFLATED_MAX)
		return gator_fail(error, -EMSGSIZE, "a deflated document is empty or over %u MiB",
				  INFLATED_MAX >> 20);
	room = gator_buffer_reserve(&link->inflated, size);
	if (!room)
		return gator_no_memory(error);
	inflated = size;
	if (uncompress(room, &inflated, message->body + sizeof(size),
		       message->size - sizeof(size)) ||
	    inflated != size)
		return gator_fail(error, -EPROTO, "a deflated document is damaged");
	*message = (struct gator_message){ GATOR_RESPONSE_XML, size, room };
	return 1;
}

int gator_link_next(struct gator_link *link, struct gator_message *message,
		    struct gator_error *error)
{
	size_t size = gator_buffer_size(&link->input);
	const uint8_t *header;

	if (size < GATOR_HEADER_SIZE)
		return 0;
	header = gator_buffer_front(&link->input);
	message->code = header[0];
	memcpy(&message->size, header + 1, sizeof(message->size));
	if (message->size > link->limit)
		return gator_fail(error, -EMSGSIZE, "a message of %u bytes is over the limit of %u",
				  message->size, link->limit);
	if (size - GATOR_HEADER_SIZE < message->size)
		return 0;
	message->body = header + GATOR_HEADER_SIZE;
	gator_buffer_consume(&link->input, GATOR_HEADER_SIZE + message->size);
	/* A link that reads commands takes this code as it is. */
	if (message->code == GATOR_RESPONSE_DEFLATED && link->limit > GATOR_COMMAND_MAX)
		return inflate_document(link, message, error);
	return 1;
}

/* Queues a header and returns the room for its body. */
static uint8_t *queue_message(struct gator_link *link, uint8_t code, uint32_t size)
{
	uint8_t *header = gator_buffer_reserve(&link->output, GATOR_HEADER_SIZE + (size_t)size);

	if (!header)
		return NULL;
	header[0] = code;
	memcpy(header + 1, &size, sizeof(size));
	link->output.end += GATOR_HEADER_SIZE + (size_t)size;
	return header + GATOR_HEADER_SIZE;
}

int gator_link_send(struct gator_link *link, uint8_t code, const void *body, size_t size)
{
	uint8_t *room = queue_message(link, code, size);

	if (!room)
		return -ENOMEM;
	if (size)
		memcpy(room, body, size);
	return 0;
}

int gator_link_send_side(struct gator_link *link, uint8_t type, const void *payload, size_t size)
{
	uint8_t *room = queue_message(link, GATOR_RESPONSE_SIDE, 1 + size);

	_Static_assert((int)GATOR_RESPONSE_SIDE == (int)GATOR_COMMAND_SIDE, "one code both ways");
	if (!room)
		return -ENOMEM;
	room[0] = type;
	if (size)
		memcpy(room + 1, payload, size);
	return 0;
}

int gator_link_send_deflated(struct gator_link *link, const void *document, size_t size)
{
	uint32_t inflated = size;
	uLongf deflated = compressBound(size);
	uint8_t *body = malloc(sizeof(inflated) + deflated);
	int result = -ENOMEM;

	if (body && !compress2(body + sizeof(inflated), &deflated, document, size, Z_BEST_SPEED)) {
		memcpy(body, &inflated, sizeof(inflated));
		result = gator_link_send(link, GATOR_RESPONSE_DEFLATED, body,
					 sizeof(inflated) + deflated);
	}
	free(body);
	return result;
}

int gator_link_flush(struct gator_link *link, struct gator_error *error)
{
	ssize_t size;

	if (!gator_link_pending(link))
		return 0;
	size = write(link->out, gator_buffer_front(&link->output), gator_link_pending(link));
	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return 0;
	if (size < 0)
		return gator_fail_errno(error, "the connection was lost");
	gator_buffer_consume(&link->output, size);
	return 0;
}
