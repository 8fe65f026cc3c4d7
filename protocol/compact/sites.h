/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Sites: the addresses seen in stacks, numbered from 1 in order of appearance, with what has
 * followed each. Site 0 stands for none.
 */
#ifndef GATOR_PROTOCOL_COMPACT_SITES_H
#define GATOR_PROTOCOL_COMPACT_SITES_H

#include "protocol/compact/columns.h"
#include "protocol/compact/hash.h"

#define SITES_MAX 16384
#define SITE_SLOTS (2 * SITES_MAX)
#define SITE_CALLEES 8
#define SITE_BASES 8
/* For the few sites with many callees, such as an interpreter's dispatch. */
#define WIDE_LISTS 256
#define WIDE_CALLEES 64

struct gator_sites {
	uint64_t addresses[SITES_MAX];
	uint32_t count; /* the last number given */
	uint32_t wide_count;
	uint64_t bases[SITE_BASES]; /* recent new addresses that lie far apart, latest first */
	/* Next frames inwards, likeliest first, then 0. Or 0, then a wide list's number from 1. */
	uint16_t callees[SITES_MAX][SITE_CALLEES];
	uint16_t wide[WIDE_LISTS][WIDE_CALLEES];
	uint16_t index[SITE_SLOTS];
};

/* Returns the slot of the index that holds the site's number, or the free one that should. */
static inline uint16_t *gator_sites_find(struct gator_sites *sites, uint64_t address)
{
	uint32_t slot = first_slot(address, SITE_SLOTS);

	while (sites->index[slot] && sites->addresses[sites->index[slot]] != address)
		slot = (slot + 1) % SITE_SLOTS;
	return &sites->index[slot];
}

/*
 * Each codes an address that its context did not predict, and returns its site. A new address may
 * well lie near that of site @near, or of site @caller. The caller makes sure that one more fits.
 */
uint16_t gator_sites_put(struct gator_sites *sites, struct gator_columns *out, uint64_t address,
			 uint16_t caller, uint16_t near);
uint16_t gator_sites_get(struct gator_sites *sites, struct gator_columns *in, uint16_t caller,
			 uint16_t near);

void gator_sites_clear(struct gator_sites *sites, bool indexed);

#endif
