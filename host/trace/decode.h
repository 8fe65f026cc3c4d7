/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Turns a trace's bytes into ranges of executed code. */
#ifndef GATOR_HOST_TRACE_DECODE_H
#define GATOR_HOST_TRACE_DECODE_H

#include "host/trace/code.h"

/* A run of code without a taken branch, and how often it was executed. */
struct gator_trace_range {
	uint64_t start;
	uint64_t end; /* behind its last instruction; for branch records, at it */
	struct gator_trace_context context; /* of its first run */
	uint64_t runs;
	uint64_t instructions; /* in all runs; 0 for branch records, which do not tell */
};

/* Fills in the figures of the counted units. Returns the set of ranges, or NULL with an error. */
GHashTable *gator_trace_decode(struct gator_trace *trace, struct gator_code *code,
			       struct gator_error *error);

#endif
