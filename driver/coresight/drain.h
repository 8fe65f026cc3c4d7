/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Takes the trace out of a stopped sink's circular RAM, for ETB10 and TMC alike. */
#ifndef GATOR_DRIVER_CORESIGHT_DRAIN_H
#define GATOR_DRIVER_CORESIGHT_DRAIN_H

#include "protocol/trace.h"

/* A sink that has been flushed and stopped. All figures are bytes. */
struct gator_ram {
	uint32_t size;	    /* need not be a power of two */
	uint32_t alignment; /* of where reading may start, and of how much */
	uint32_t read;
	uint32_t write;
	bool wrapped;
	void (*seek)(struct gator_ram *ram, uint32_t position);
	/* Returns the word at the read pointer, which moves on round the RAM. */
	uint32_t (*next)(struct gator_ram *ram);
	void *context;
};

struct gator_drain {
	size_t room;  /* for trace and barrier together; the newest bytes are kept */
	bool follows; /* there was trace before, which this does not continue */
	/* Has room for GATOR_TRACE_PIECE_MAX bytes. The caller has set the sink. */
	struct gator_trace_data *piece;
	/* Gets each piece with all but its header filled in. A loss alone is an empty piece. */
	int (*emit)(struct gator_drain *drain);
};

/* Returns -ERANGE if the sink's pointers make no sense, or the error of emit(). */
int gator_drain(struct gator_ram *ram, struct gator_drain *drain);

#endif
