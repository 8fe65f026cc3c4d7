/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A file that is read again and again through one descriptor. */
#ifndef GATOR_DAEMON_SYSTEM_POLLED_H
#define GATOR_DAEMON_SYSTEM_POLLED_H

#include "protocol/buffer.h"

struct gator_columns;

struct gator_polled {
	struct gator_polled *next;
	int fd;
	bool replaceable; /* it may be an ordinary file, which its writer renames over */
	uint64_t round;	  /* of the last read */
	int status;	  /* of the last read */
	struct gator_buffer text;
	struct gator_columns *columns; /* what a reader has made of the text; freed with the file */
	char path[];
};

/* Finds @path in the list, or adds it, not yet open. Returns NULL when out of memory. */
struct gator_polled *gator_polled_get(struct gator_polled **list, const char *path);

/*
 * Returns the content, NUL-terminated, or NULL with a negative errno in file->status. The file is
 * read once in each @round, which is above 0, and opened anew after a failure.
 */
const char *gator_polled_read(struct gator_polled *file, uint64_t round);

void gator_polled_free_all(struct gator_polled **list);

#endif
