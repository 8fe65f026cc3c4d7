/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The stages from records to a capture folder: merge, translate, and collect what is sampled. */
#ifndef GATOR_PROTOCOL_RECORDER_H
#define GATOR_PROTOCOL_RECORDER_H

#include "protocol/collector.h"
#include "protocol/translate.h"

struct gator_recorder;

/* It writes to options->apc. @merge_limit is gator_merge_new()'s. NULL when out of memory. */
struct gator_recorder *gator_recorder_new(const struct gator_collector_options *options,
					  size_t merge_limit);
/* Call it before gator_apc_close(). Takes NULL. */
void gator_recorder_free(struct gator_recorder *recorder);

/*
 * Has each frame, without its length, shown to @see as well; or with @only, in place of writing it
 * to the data file.
 */
void gator_recorder_show(struct gator_recorder *recorder,
			 void (*see)(void *context, const void *frame, size_t size), void *context,
			 bool only);

/* Each advance reaches the data file. The caller steps the collector afterwards. */
struct gator_sink *gator_recorder_sink(struct gator_recorder *recorder);

/* Gives the message for a failure of the sink, and returns @result. */
int gator_recorder_explain(struct gator_recorder *recorder, int result, struct gator_error *error);

struct gator_collector *gator_recorder_collector(const struct gator_recorder *recorder);
const struct gator_progress *gator_recorder_progress(const struct gator_recorder *recorder);

#endif
