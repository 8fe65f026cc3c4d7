/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Spells the frames of a new path from the outside in, each by what has followed the one before.
 * That takes a few bits a frame even under recursion, where few whole paths ever come again.
 */
#ifndef GATOR_PROTOCOL_COMPACT_WALK_H
#define GATOR_PROTOCOL_COMPACT_WALK_H

#include "protocol/compact/sites.h"

struct gator_walk {
	uint16_t *roots;  /* stands in for the callees of site 0 */
	uint16_t start;	  /* the site just outside the frames to spell, or 0 */
	uint32_t steps;	  /* how many there are */
	uint16_t *frames; /* gets their sites, innermost first */
};

/* Each returns how many of the innermost @callers were a chain, and so got no site. */
uint32_t gator_walk_put(struct gator_sites *sites, struct gator_columns *out,
			const struct gator_walk *walk, const uint64_t *callers);
uint32_t gator_walk_get(struct gator_sites *sites, struct gator_columns *in,
			const struct gator_walk *walk, uint64_t *callers);

#endif
