/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A thread that syncs growing files, since a slow card would hold up the reader of the rings. */
#ifndef GATOR_PROTOCOL_SYNCER_H
#define GATOR_PROTOCOL_SYNCER_H

#define GATOR_SYNCER_FILES 8

struct gator_syncer;

/* Returns 0 or a negative errno. */
int gator_syncer_start(struct gator_syncer **syncer);

/*
 * Has @fd synced within half a second; it stays open until the stop. There are at most
 * GATOR_SYNCER_FILES different ones. Returns the negative errno of an earlier sync, or 0.
 */
int gator_syncer_add(struct gator_syncer *syncer, int fd);

/* Syncs what is due, frees the syncer, and returns the negative errno of any failed sync. */
int gator_syncer_stop(struct gator_syncer *syncer);

#endif
