/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a host says before its capture starts: requests, documents and settings. */
#ifndef GATOR_DAEMON_DIALOGUE_H
#define GATOR_DAEMON_DIALOGUE_H

#include "daemon/job.h"
#include "protocol/wire.h"

/* It must not move. */
struct gator_dialogue {
	struct gator_job job;
	struct gator_target *target;
	struct gator_wishes wishes;
	struct gator_settings settings;
	struct gator_session session;
	struct gator_configuration *configuration; /* the stored one, or @own */
	struct gator_configuration own;
	bool deflate;
};

/* @stored is kept between connections. A host with GATOR_FEATURE_SESSION leaves it alone. */
void gator_dialogue_init(struct gator_dialogue *dialogue, struct gator_target *target,
			 struct gator_configuration *stored, unsigned int features);
void gator_dialogue_uninit(struct gator_dialogue *dialogue);

/* Queues the answer to a REQUEST, DELIVER or SETTINGS command. A failure ends the connection. */
int gator_dialogue_answer(struct gator_dialogue *dialogue, struct gator_link *link,
			  const struct gator_message *message, struct gator_error *error);

/* Makes @job match all that has been said. */
int gator_dialogue_prepare(struct gator_dialogue *dialogue, struct gator_error *error);

/* Queues a response whose body is @text. */
int gator_respond(struct gator_link *link, enum gator_response code, const char *text,
		  struct gator_error *error);

#endif
