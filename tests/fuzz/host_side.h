/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The stages that follow a parser on the host, so that what it lets through is tried on them. */
#ifndef GATOR_TESTS_FUZZ_HOST_SIDE_H
#define GATOR_TESTS_FUZZ_HOST_SIDE_H

#include "protocol/merge.h"
#include "protocol/translate.h"
#include "tests/fuzz/fuzz.h"

/* Records pushed into @sink become a data file in @frames. */
struct fuzz_pipeline {
	struct gator_sink *sink;
	GByteArray *frames;
	struct gator_merge *merge;
	struct gator_translator *translator;
};

void fuzz_pipeline_init(struct fuzz_pipeline *pipeline);
void fuzz_pipeline_uninit(struct fuzz_pipeline *pipeline);

/* Pushes a short capture that has a record of every type, in time for one horizon. */
void fuzz_push_capture(struct gator_sink *sink, uint64_t seed);

/* Reads a data file into a model, and walks over that. @captured is a document, or NULL. */
void fuzz_read_capture(const char *captured, const uint8_t *data, size_t size);

#endif
