/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What this machine already has of a target's images and symbols: its cache, and a sysroot. The
 * cache only saves time, so trouble with it is no error.
 */
#ifndef GATOR_HOST_CLIENT_STORE_H
#define GATOR_HOST_CLIENT_STORE_H

#include "protocol/collector.h"

/* For a collector's supply(). @sysroot may be NULL. */
int gator_store_supply(struct gator_apc *apc, const char *sysroot,
		       const struct gator_wanted *wanted, struct gator_error *error);

/* Adds a file that the capture has just got to the cache. */
void gator_store_keep(struct gator_apc *apc, const struct gator_wanted *wanted);

/* Returns a path in the cache, for g_free(), for a capture that is never committed. */
char *gator_store_scratch(void);
/* Removes those that a killed gator has left. */
void gator_store_sweep(void);

/* Removes the files that were used longest ago, until the cache is within its limit. */
void gator_store_trim(void);

#endif
