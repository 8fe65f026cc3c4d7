/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Records that wait for an image would die with gator. So they are also translated at once, without
 * their callers, and those frames lie in the capture's draft file until the data file has caught
 * up.
 */
#ifndef GATOR_HOST_CLIENT_DRAFT_H
#define GATOR_HOST_CLIENT_DRAFT_H

#include "protocol/apc.h"
#include "protocol/record.h"

struct gator_draft;

/* The recorder of @apc must name files when they are mapped, so that both give the same cookies. */
struct gator_draft *gator_draft_new(struct gator_apc *apc);
/* Leaves any file. Takes NULL. */
void gator_draft_free(struct gator_draft *draft);

/* It takes all that the unwinder does. */
struct gator_sink *gator_draft_sink(struct gator_draft *draft);

/* Saves the new frames if the data file is @behind, and otherwise removes the draft file. */
int gator_draft_settle(struct gator_draft *draft, bool behind);

#endif
