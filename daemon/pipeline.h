/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The stages between a capture's sources and a host's link. */
#ifndef GATOR_DAEMON_PIPELINE_H
#define GATOR_DAEMON_PIPELINE_H

#include "daemon/services.h"

/* A zeroed one can be uninitialised. */
struct gator_pipeline {
	struct gator_sink *sink; /* the first stage */
	struct gator_encoder *encoder;
	struct gator_merge *merge;
	struct gator_translator *translator;
};

/* Data responses are queued on @queue. Returns 0 or -ENOMEM. */
int gator_pipeline_init(struct gator_pipeline *pipeline, bool compact, struct gator_link *queue,
			const struct gator_services *services);
void gator_pipeline_uninit(struct gator_pipeline *pipeline);

#endif
