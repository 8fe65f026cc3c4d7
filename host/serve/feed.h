/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The recent part of a running capture, as a model. It belongs to the main thread. */
#ifndef GATOR_HOST_SERVE_FEED_H
#define GATOR_HOST_SERVE_FEED_H

#include "host/client/observer.h"
#include "host/model/model.h"

struct gator_feed {
	struct gator_observer observer; /* for a saver */
	struct gator_model *model;	/* NULL until the capture has begun */
	bool ordered;			/* nothing comes later that is before the model's end */
	bool fetching;			/* side files are on their way */
	int64_t heard;			/* the monotonic time of the last advance */

	/* Called after each advance, unless the model is lent. The model is not settled. */
	void (*advanced)(struct gator_feed *feed);
	GByteArray *backlog; /* while the model is lent: frames, each after its size */
	size_t untrimmed;    /* bytes of frames since old data was last dropped */
	int result;
	struct gator_error error;
};

/* For the start of a process that runs feeds for hours. */
void gator_feed_tune_heap(void);

void gator_feed_init(struct gator_feed *feed, void (*advanced)(struct gator_feed *feed));
void gator_feed_clear(struct gator_feed *feed);

/* Drops what is before @time, once that is at least @slack of the capture. */
void gator_feed_trim(struct gator_feed *feed, int64_t time, int64_t slack);

/*
 * Settles the model and leaves it unchanged until it is taken back, so that another thread may
 * read it. Frames wait meanwhile.
 */
void gator_feed_lend(struct gator_feed *feed);
void gator_feed_take_back(struct gator_feed *feed);

/* Chooses the counters that are worth watching, unless the user has named some. */
int gator_feed_choose_counters(struct gator_settings *settings, struct gator_error *error);

#endif
