/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One CPU's trace events, with their data ring and AUX area. */
#ifndef GATOR_DAEMON_TRACE_AREA_H
#define GATOR_DAEMON_TRACE_AREA_H

#include "daemon/perf/ring.h"
#include "daemon/trace/chunk.h"
#include "protocol/buffer.h"
#include "protocol/error.h"

struct gator_aux {
	struct gator_perf_ring ring; /* belongs to the first event */
	struct gator_buffer fds;     /* of the others, as int */
	const uint8_t *area;
	size_t area_size;
	uint64_t tail;
	/* What has been learnt of the unit. Its origin is GATOR_ORIGIN_NONE until the ID is known.
	 */
	struct gator_trace_source source;
	bool id_is_news;
	bool has_run;	/* an AUX record has come */
	uint8_t format; /* of the last */
	uint8_t flags;	/* for the next chunk, with the bytes lost before it */
	uint32_t lost;
};

/* What the CPUs of a capture share. */
struct gator_aux_reader {
	bool coresight;
	bool snapshot;
	bool has_sent;
	struct gator_trace_data *piece;
	void *scratch; /* GATOR_PERF_RECORD_MAX bytes */
};

/*
 * Opens a disabled event for each of @tids, or with -1 for the whole CPU, and maps the rings.
 * gator_aux_close() follows, also after a failure.
 */
int gator_aux_open(struct gator_aux *aux, const struct perf_event_attr *attr,
		   const struct gator_buffer *tids, bool snapshot, struct gator_error *error);
void gator_aux_close(struct gator_aux *aux);

/* Enables or disables the events. A shared sink gives up its data when its last event stops. */
void gator_aux_run(const struct gator_aux *aux, bool running);

/*
 * With the events disabled: sends what has come, and frees its room. A NULL @sink drops it, and
 * notes the loss. In snapshot mode it only learns the ID.
 */
int gator_aux_read(struct gator_aux *aux, struct gator_aux_reader *reader, struct gator_sink *sink,
		   uint64_t time);
/* After the last read: sends the snapshot, or any loss that has not been told yet. */
int gator_aux_finish(struct gator_aux *aux, struct gator_aux_reader *reader,
		     struct gator_sink *sink, uint64_t time);

#endif
