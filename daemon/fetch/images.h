/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The files that a capture saw mapped executable. A host asks for one some tenths of a second
 * after its first sample, when the process may have gone and the file been deleted or replaced.
 * So each new file is held by an O_PATH descriptor at once: for a few seconds, or to the end once
 * it has been asked for. Any other is opened when it is needed. Every number here is bounded.
 */
#ifndef GATOR_DAEMON_FETCH_IMAGES_H
#define GATOR_DAEMON_FETCH_IMAGES_H

#include "protocol/error.h"
#include "protocol/fetch.h"
#include "protocol/record.h"

struct gator_images;

/* Returns NULL when out of memory. */
struct gator_images *gator_images_new(void);
/* Takes NULL. */
void gator_images_free(struct gator_images *images);

/*
 * Takes a FILE or PROGRAM mapping. Returns whether the file may differ from what a host takes it
 * for, which the caller then says in a record that bears @time.
 */
bool gator_images_note(struct gator_images *images, const struct gator_mapping *mapping,
		       uint64_t time);
/* Lets go of the files that nobody has asked for in time. */
void gator_images_expire(struct gator_images *images, uint64_t now);

/* Returns a descriptor for reading, which the caller closes, or a negative errno. */
int gator_images_open(struct gator_images *images, const struct gator_fetch_request *request,
		      struct gator_error *error);

/* Opens for reading what an O_PATH descriptor holds. Returns as open() does. */
int gator_reopen(int held);

#endif
