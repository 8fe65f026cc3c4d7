/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A sink that turns records into protocol 680 frames: addresses become cookies and offsets by
 * the mappings in force, and totals become deltas. It wants all streams in time order, so it
 * normally stands behind a merge. gatorfs `buffer`, gatord and gator share it. Freestanding.
 */
#ifndef GATOR_PROTOCOL_TRANSLATE_H
#define GATOR_PROTOCOL_TRANSLATE_H

#include "protocol/tasks.h"

struct gator_translator_options {
	/* The byte before each frame's length: 3 on the wire, 0 for none in a data file. */
	uint8_t response;
	/* For our own captures: give the vDSO a cookie, and mark cut stacks. */
	bool extended;
	/* For gatorfs, whose reader supplies the Proc frames. */
	bool without_proc;
	/* A process's file gets its cookie when mapped, so cookies do not depend on stacks. */
	bool name_mapped;
	bool touch_mapped; /* with that: it counts as sampled too */
	/* Takes one whole frame with its prefix. Every advance writes out all open frames. */
	int (*write)(void *context, const void *data, size_t size);
	/* Optional. A stack has touched @file, in process @pid, for the first time. */
	int (*sampled)(void *context, const struct gator_file *file, uint32_t pid);
	void *context;
};

struct gator_translator;

/* Returns NULL when out of memory. */
struct gator_translator *gator_translator_new(const struct gator_translator_options *options);
void gator_translator_free(struct gator_translator *translator);
struct gator_sink *gator_translator_sink(struct gator_translator *translator);

/* The state after the records pushed so far. */
struct gator_tasks *gator_translator_tasks(struct gator_translator *translator);

/* Gives @file of process @pid its cookie and reports it, as if a stack had touched it. */
int gator_translator_touch(struct gator_translator *translator, struct gator_file *file,
			   uint32_t pid);

/* Sums over all CPUs, for progress lines. */
struct gator_progress {
	uint64_t samples;
	uint64_t lost; /* GATOR_KEY_LOST and GATOR_KEY_MISSED */
	uint64_t time; /* of the newest record, since the start */
};

const struct gator_progress *gator_translator_progress(const struct gator_translator *translator);

#endif
