/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Saves what a client receives as a capture folder, with its images and symbols. The folder appears
 * with the first record or frame, so a start that fails leaves nothing. It never prints.
 */
#ifndef GATOR_HOST_CLIENT_SAVER_H
#define GATOR_HOST_CLIENT_SAVER_H

#include "host/client/observer.h"

struct gator_apc;
struct gator_recorder;
struct gator_unwinding;

/* Everything here outlives the saver. */
struct gator_saver_options {
	/* NULL keeps no data, and the side files in the cache until gator_saver_uninit(). */
	const char *path;
	bool force;
	bool no_symbols;
	bool keep_stacks;
	const char *sysroot;		 /* or NULL */
	char *const *command;		 /* or NULL */
	struct gator_observer *observer; /* or NULL; with one, symbols are fetched at once */
	/* Says that something sampled could not be fetched. Both texts are untrusted. */
	void (*missed)(void *context, const char *path, const char *reason);
	void *context;
};

/* Only the saver writes to it. */
struct gator_saver {
	struct gator_saver_options options;
	struct gator_sink sink; /* for the client's options */
	struct gator_client *client;
	struct gator_apc *apc;		   /* NULL until data has come */
	struct gator_recorder *recorder;   /* NULL for a gatord that sends frames */
	struct gator_unwinding *unwinding; /* NULL unless samples have user state */
	uint64_t origin;		   /* the target's time at the start; 0 until known */
	uint64_t frame_bytes;
	uint64_t fetched_bytes;
	/* Why the sink failed, which the client cannot know; otherwise empty. */
	struct gator_error sink_error;
};

void gator_saver_init(struct gator_saver *saver, const struct gator_saver_options *options);
/* Closes the folder, which stays, whether complete or not. */
void gator_saver_uninit(struct gator_saver *saver);

/* Call it before the client starts. */
void gator_saver_attach(struct gator_saver *saver, struct gator_client *client);

/* For the client's events: a frame, a GATOR_SIDE_FETCH message, and the end. */
int gator_saver_take_frame(struct gator_saver *saver, const void *frame, uint32_t size,
			   struct gator_error *error);
int gator_saver_take_reply(struct gator_saver *saver, const uint8_t *payload, size_t size,
			   struct gator_error *error);
int gator_saver_take_end(struct gator_saver *saver, struct gator_error *error);

/* Whether it awaits replies. After the end, and once it does not, the folder can be completed. */
bool gator_saver_busy(const struct gator_saver *saver);

/* Saves the samples that still wait for images, with what stacks they can have without them. */
int gator_saver_flush(struct gator_saver *saver, struct gator_error *error);

/* Writes the completion mark. What has not been fetched by now is left out. */
int gator_saver_complete(struct gator_saver *saver, struct gator_error *error);

#endif
