/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* For whoever follows a capture while a saver takes it in. */
#ifndef GATOR_HOST_CLIENT_OBSERVER_H
#define GATOR_HOST_CLIENT_OBSERVER_H

#include "host/client/client.h"

/* A negative errno ends the session with that error. */
struct gator_observer {
	/* Comes before the first frame. The side files will appear in @folder. */
	int (*begin)(struct gator_observer *observer, const struct gator_description *description,
		     const char *folder, struct gator_error *error);
	/* One frame, without its length. */
	void (*frame)(struct gator_observer *observer, const void *frame, size_t size);
	/*
	 * All frames up to @time after the start have come; it is 0 where that is not known.
	 * @fetching says that side files are on their way, and another call follows their arrival.
	 */
	int (*advance)(struct gator_observer *observer, int64_t time, bool fetching,
		       struct gator_error *error);
};

#endif
