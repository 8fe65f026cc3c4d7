/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Turns a stretch of an AUX area into trace records. */
#ifndef GATOR_DAEMON_TRACE_CHUNK_H
#define GATOR_DAEMON_TRACE_CHUNK_H

#include "protocol/trace.h"

struct gator_chunk {
	const uint8_t *area;
	size_t area_size; /* a power of two */
	uint64_t start;	  /* runs freely */
	size_t size;
	uint64_t time;
	/* Gives the sink, CPU, format, flags and loss. It has room for GATOR_TRACE_PIECE_MAX bytes.
	 */
	struct gator_trace_data *piece;
};

/*
 * Pushes the chunk in pieces; a loss alone makes an empty one. What is no whole frame or branch
 * record is counted as lost. With GATOR_TRACE_BREAK, frames get a barrier in front.
 */
int gator_chunk_send(const struct gator_chunk *chunk, struct gator_sink *sink);

#endif
