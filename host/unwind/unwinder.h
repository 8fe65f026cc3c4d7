/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A sink that turns samples with user state into ordinary ones. It takes records in the order in
 * which the agent sent them, which is that of time. While a sample waits for an image, it and all
 * that follows it are queued.
 */
#ifndef GATOR_HOST_UNWIND_UNWINDER_H
#define GATOR_HOST_UNWIND_UNWINDER_H

#include "host/symbols/symbols.h"
#include "protocol/space.h"

struct gator_unwinder_options {
	struct gator_sink *next;
	const char *folder;			    /* the capture, for its images; copied */
	const struct gator_symbol_options *symbols; /* copied */
	/*
	 * Sets *id to the ID of @file, if it has one. Returns -EAGAIN while its image is on its way
	 * into the folder, and otherwise anything else.
	 */
	int (*identify)(void *context, const struct gator_file *file, const char **id);
	void *context;
};

struct gator_unwinder;

struct gator_unwinder *gator_unwinder_new(const struct gator_unwinder_options *options);
/* Drops what is queued. */
void gator_unwinder_free(struct gator_unwinder *unwinder);
struct gator_sink *gator_unwinder_sink(struct gator_unwinder *unwinder);

/* Hands on what no longer has to wait; or, with @now, everything. Fails as the sink does. */
int gator_unwinder_resume(struct gator_unwinder *unwinder, bool now);
bool gator_unwinder_waits(const struct gator_unwinder *unwinder);

#endif
