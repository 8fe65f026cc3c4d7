/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Private to the writer: where a capture may go, and how it takes an old one's place. */
#ifndef GATOR_PROTOCOL_APC_PLACE_H
#define GATOR_PROTOCOL_APC_PLACE_H

#include <limits.h>

#include "protocol/apc.h"

struct gator_place {
	char path[PATH_MAX];
	char staging[PATH_MAX]; /* the hidden folder beside it; empty unless that exists */
	bool force;
};

/* Settles the name and checks it. Changes nothing on disk. */
int gator_place_init(struct gator_place *place, const char *path, bool force,
		     struct gator_error *error);
/* Makes the hidden folder. */
int gator_place_stage(struct gator_place *place, struct gator_error *error);
/* Moves it to the path. */
int gator_place_commit(struct gator_place *place, struct gator_error *error);
/* Removes the hidden folder, if there is one. */
void gator_place_abandon(struct gator_place *place);

#endif
