/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Asks a target about itself, and waits for the answer. Notices go to standard error. */
#ifndef GATOR_HOST_CLIENT_QUERY_H
#define GATOR_HOST_CLIENT_QUERY_H

#include "host/client/client.h"

struct gator_answer {
	uint32_t version;
	struct gator_inventory inventory;
	char *findings; /* the doctor's lines, if they were asked for and the gatord is ours */
};

/* @answer is zeroed before, and needs clearing after. */
int gator_query(const struct gator_target *target, const struct gator_settings *settings,
		bool doctor, struct gator_answer *answer, struct gator_error *error);
void gator_answer_clear(struct gator_answer *answer);

#endif
