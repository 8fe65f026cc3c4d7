/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Turns the bytes of connections into EXTERNAL records, within a budget. It follows each stream's
 * framing and drops only whole messages, so what it passes on always decodes.
 */
#ifndef GATOR_DAEMON_ANNOTATE_FILTER_H
#define GATOR_DAEMON_ANNOTATE_FILTER_H

#include "protocol/annotation.h"
#include "protocol/record.h"

/* Bytes a second for all connections together, and how many may come at once. */
#define GATOR_ANNOTATE_RATE (1 << 20)
#define GATOR_ANNOTATE_BURST (4 << 20)
/* The most that one gator_filter_feed() takes. */
#define GATOR_FILTER_CHUNK (GATOR_BYTES_MAX / 2)

/* What all connections share. */
struct gator_filter {
	struct gator_buffer records; /* for the caller to push */
	uint64_t lost;		     /* messages dropped; for the caller to report and zero */
	uint64_t now;
	int64_t budget;	   /* bytes; a picture may overdraw it */
	uint64_t promised; /* bytes still to come of the messages being kept */
	uint32_t next_id;
};

/* One connection. A zeroed one is at its start. */
struct gator_filter_stream {
	uint8_t opening[GATOR_ANNOTATION_OPENING];
	uint8_t header[GATOR_ANNOTATION_HEADER];
	uint8_t opening_size;
	uint8_t header_size;
	bool announced; /* the opening has been passed on, under @id */
	bool keeping;	/* the message in hand is passed on */
	bool notice;	/* or it is the sender's count of its own drops */
	uint32_t id;
	uint32_t left; /* of the message in hand */
	uint64_t second;
	uint32_t spent; /* in that second */
};

void gator_filter_init(struct gator_filter *filter, uint64_t now);
/* Sets the time of the records that follow, and refills the budget. */
void gator_filter_tick(struct gator_filter *filter, uint64_t now);

/* Returns 0, -ENOMEM, or -EPROTO if the connection does not carry annotations. */
int gator_filter_feed(struct gator_filter *filter, struct gator_filter_stream *stream,
		      const uint8_t *bytes, size_t size);
/* Says that the connection has closed. Returns 0 or -ENOMEM. */
int gator_filter_close(struct gator_filter *filter, struct gator_filter_stream *stream);
/* Adds a record of filter->lost, unless that is 0, and zeroes it. Returns 0 or -ENOMEM. */
int gator_filter_report_loss(struct gator_filter *filter);

#endif
