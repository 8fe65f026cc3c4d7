/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What passes between gatord and a host, and the non-blocking link that carries it. */
#ifndef GATOR_PROTOCOL_WIRE_H
#define GATOR_PROTOCOL_WIRE_H

#include "protocol/buffer.h"
#include "protocol/error.h"

#define GATOR_PORT 8080

/* A message is a code byte, a 32-bit length and that many bytes. */
#define GATOR_HEADER_SIZE 5
#define GATOR_COMMAND_MAX (1U << 20)
#define GATOR_RESPONSE_MAX (256U << 20)
/* The most that one side message of a bulk transfer should carry. */
#define GATOR_PIECE_MAX 32768

enum gator_command {
	GATOR_COMMAND_REQUEST = 0,
	GATOR_COMMAND_DELIVER = 1,
	GATOR_COMMAND_START = 2,
	GATOR_COMMAND_STOP = 3,
	GATOR_COMMAND_DISCONNECT = 4,
	GATOR_COMMAND_PING = 5,
	GATOR_COMMAND_SETTINGS = 64, /* the text of a struct gator_settings; ACK or NAK */
	GATOR_COMMAND_SIDE = 65,
};

enum gator_response {
	GATOR_RESPONSE_XML = 1,
	GATOR_RESPONSE_DATA = 3, /* one frame; empty as the end marker, of compact data too */
	GATOR_RESPONSE_ACK = 4,
	GATOR_RESPONSE_NAK = 5,
	GATOR_RESPONSE_COMPACT = 64, /* the next bytes of the compact stream */
	GATOR_RESPONSE_SIDE = 65,
	GATOR_RESPONSE_DEFLATED = 66, /* gator_link_next() gives it as an XML response */
	GATOR_RESPONSE_ERROR = 255,
};

/* The first byte of a side message. Each service has a range of 16 types. */
enum gator_side {
	GATOR_SIDE_NOTICE = 0,	/* to the host: a line for the user, with no newline */
	GATOR_SIDE_STDOUT = 1,	/* to the host: output of the launched command */
	GATOR_SIDE_STDERR = 2,	/* likewise */
	GATOR_SIDE_EXIT = 3,	/* to the host: three bytes, indexed by enum gator_exit_field */
	GATOR_SIDE_REFUSED = 4, /* to the host: the type of a message that no service takes */
	GATOR_SIDE_DOCTOR = 16,
	GATOR_SIDE_FETCH = 32,
	GATOR_SIDE_TRACE = 48,
};

#define GATOR_SIDE_RANGE 16

enum gator_exit_field {
	GATOR_EXIT_STATUS,  /* the exit status, if no signal ended it */
	GATOR_EXIT_SIGNAL,  /* the signal that ended it, or 0 */
	GATOR_EXIT_STOPPED, /* 1 if it still ran when the capture ended, so gatord ended it */
	GATOR_EXIT_FIELDS,
};

#define GATOR_EXTENSIONS_VERSION 2
/* Before the version in `gatord --help`, where gator looks for it on a target. */
#define GATOR_EXTENSIONS_PHRASE "with extensions "

enum gator_feature {
	GATOR_FEATURE_SESSION = 1, /* settings and side messages */
	GATOR_FEATURE_COMPACT = 2,
	GATOR_FEATURE_HEARTBEAT = 4, /* from the start on, a host that falls silent has gone */
	GATOR_FEATURES_ALL = 7,
};

/* Greeting lines, with their terminator, fit in this. */
#define GATOR_LINE_MAX 64

/* Writes "EXTENSIONS 2 session compact" for @features, with no newline. */
void gator_features_format(unsigned int features, char text[GATOR_LINE_MAX]);
/* The known features that such words in @line name; 0 if it has none, or another version. */
unsigned int gator_features_parse(const char *line);

struct gator_message {
	uint8_t code;
	uint32_t size;
	const uint8_t *body; /* unaligned; valid until the link next receives or takes */
};

/* No call blocks. The owner ignores SIGPIPE, and closes the descriptors, which may be one. */
struct gator_link {
	int in;
	int out;
	uint32_t limit; /* of the bodies that it accepts */
	struct gator_buffer input;
	struct gator_buffer output;
	struct gator_buffer inflated;
};

/* Makes the descriptors non-blocking. */
int gator_link_init(struct gator_link *link, int in, int out, uint32_t limit,
		    struct gator_error *error);
void gator_link_uninit(struct gator_link *link);

/* Reads once. Returns the bytes read, 0 if none are ready, or -EPIPE at the end of the input. */
int gator_link_receive(struct gator_link *link, struct gator_error *error);
/* Takes a line, which ends at LF, CR or NUL, or when @line is full. False if none is whole. */
bool gator_link_line(struct gator_link *link, char line[GATOR_LINE_MAX]);
/* Takes a message. Returns 1, 0 if none is whole, or a negative errno. */
int gator_link_next(struct gator_link *link, struct gator_message *message,
		    struct gator_error *error);

/* These only queue. They return 0 or -ENOMEM. */
int gator_link_send(struct gator_link *link, uint8_t code, const void *body, size_t size);
int gator_link_send_side(struct gator_link *link, uint8_t type, const void *payload, size_t size);
/* An XML response, for a host that has GATOR_FEATURE_COMPACT. */
int gator_link_send_deflated(struct gator_link *link, const void *document, size_t size);

/* Writes what the descriptor takes. Poll @out for POLLOUT while anything is pending. */
int gator_link_flush(struct gator_link *link, struct gator_error *error);

static inline size_t gator_link_pending(const struct gator_link *link)
{
	return gator_buffer_size(&link->output);
}

#endif
