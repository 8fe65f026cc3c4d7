// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Code built without frame pointers leaves data in stacks: heap pointers, counts and text. So a
 * new address is spelled as a distance from the nearest of several bases, or else as text.
 */
#include "protocol/compact/sites.h"

#define HINTS 2
#define CANDIDATES (HINTS + SITE_BASES)
/* An address this near to a base takes its place. */
#define SAME_BASE (1 << 14)
#define TOO_FAR (1ULL << 30)
#define ADDRESS_SPACE (1ULL << 48)
#define ALIGNMENT 16

/* The symbols of COLUMN_BASE. */
enum spelling {
	SPELL_KNOWN,
	SPELL_TEXT,
	SPELL_DISTANCE,				     /* plus the candidate */
	SPELL_ALIGNED = SPELL_DISTANCE + CANDIDATES, /* the same, in units of ALIGNMENT */
	SPELLINGS = SPELL_ALIGNED + CANDIDATES,
};

static uint64_t candidate(const struct gator_sites *sites, uint16_t caller, uint16_t near,
			  unsigned int number)
{
	return number < HINTS ? sites->addresses[number ? caller : near] :
				sites->bases[number - HINTS];
}

static inline unsigned int nearest_base(const struct gator_sites *sites, uint64_t address)
{
	uint64_t least = UINT64_MAX;
	unsigned int best = 0;

#pragma GCC unroll 8
	for (unsigned int i = 0; i < SITE_BASES; i++) {
		uint64_t size = distance(address - sites->bases[i]);

		best = size < least ? i : best;
		least = size < least ? size : least;
	}
	return best;
}

static inline uint16_t add_site(struct gator_sites *sites, uint64_t address, unsigned int nearest)
{
	/* Text makes a poor base. */
	if (distance(address) < ADDRESS_SPACE) {
		if (distance(address - sites->bases[nearest]) >= SAME_BASE)
			nearest = SITE_BASES - 1;
		memmove(sites->bases + 1, sites->bases, nearest * sizeof(*sites->bases));
		sites->bases[0] = address;
	}
	sites->addresses[++sites->count] = address;
	memset(sites->callees[sites->count], 0, sizeof(*sites->callees));
	return sites->count;
}

static void put_new(struct gator_sites *sites, struct gator_columns *out, uint64_t address,
		    uint16_t caller, uint16_t near, unsigned int nearest)
{
	uint64_t difference = address - sites->bases[nearest];
	unsigned int best = HINTS + nearest;

	for (unsigned int hint = HINTS; hint--;) {
		uint64_t from_hint = address - candidate(sites, caller, near, hint);

		if (distance(from_hint) <= distance(difference)) {
			difference = from_hint;
			best = hint;
		}
	}
	if (distance(difference) >= TOO_FAR) {
		put_symbol(out, COLUMN_BASE, SPELL_TEXT);
		put_bytes(out, COLUMN_TEXT, &address, sizeof(address));
	} else if (difference % ALIGNMENT) {
		put_symbol(out, COLUMN_BASE, SPELL_DISTANCE + best);
		put_difference(out, COLUMN_DISTANCE, difference);
	} else {
		put_symbol(out, COLUMN_BASE, SPELL_ALIGNED + best);
		put_difference(out, COLUMN_DISTANCE, (int64_t)difference / ALIGNMENT);
	}
}

uint16_t gator_sites_put(struct gator_sites *sites, struct gator_columns *out, uint64_t address,
			 uint16_t caller, uint16_t near)
{
	uint16_t *slot = gator_sites_find(sites, address);

	if (*slot) {
		put_symbol(out, COLUMN_BASE, SPELL_KNOWN);
		put_number(out, COLUMN_NUMBER, *slot - 1);
	} else {
		unsigned int nearest = nearest_base(sites, address);

		put_new(sites, out, address, caller, near, nearest);
		*slot = add_site(sites, address, nearest);
	}
	return *slot;
}

uint16_t gator_sites_get(struct gator_sites *sites, struct gator_columns *in, uint16_t caller,
			 uint16_t near)
{
	unsigned int spelling = get_symbol(in, COLUMN_BASE);
	uint64_t address = 0;

	if (spelling == SPELL_KNOWN && sites->count)
		return get_below(in, COLUMN_NUMBER, sites->count) + 1;

	if (spelling == SPELL_KNOWN || spelling >= SPELLINGS)
		in->damaged = true;
	else if (spelling == SPELL_TEXT)
		get_bytes(in, COLUMN_TEXT, &address, sizeof(address));
	else if (spelling < SPELL_ALIGNED)
		address = candidate(sites, caller, near, spelling - SPELL_DISTANCE) +
			  get_difference(in, COLUMN_DISTANCE);
	else
		address = candidate(sites, caller, near, spelling - SPELL_ALIGNED) +
			  get_difference(in, COLUMN_DISTANCE) * ALIGNMENT;
	return add_site(sites, address, nearest_base(sites, address));
}

void gator_sites_clear(struct gator_sites *sites, bool indexed)
{
	if (indexed && sites->count)
		memset(sites->index, 0, sizeof(sites->index));
	sites->count = sites->wide_count = 0;
	memset(sites->bases, 0, sizeof(sites->bases));
}
