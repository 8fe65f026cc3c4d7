// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/compact/walk.h"

#include "protocol/compact/chains.h"

/* A callee moves up one place when it is seen. A new one takes the first free place or the last. */
static inline void note_callee(uint16_t *callees, uint32_t rank, uint16_t site)
{
	if (rank == SITE_CALLEES)
		rank--;
	if (rank) {
		callees[rank] = callees[rank - 1];
		rank--;
	}
	callees[rank] = site;
}

/*
 * A step inwards is a rank among the callees, in unary; the rank after the last says that the
 * frame is not listed. Where garbage is likely, at the root and after such a miss, a flag says so.
 */
struct place {
	uint16_t *callees;
	uint16_t site;
	bool wary;
};

static inline void take_step(struct gator_sites *sites, struct place *at, uint32_t rank,
			     uint16_t site, bool listed)
{
	note_callee(at->callees, rank, site);
	*at = (struct place){ .callees = sites->callees[site], .site = site, .wary = !listed };
}

static struct place first_place(struct gator_sites *sites, uint16_t *roots, uint16_t site)
{
	return (struct place){ .callees = site ? sites->callees[site] : roots,
			       .site = site,
			       .wary = !site };
}

static inline void put_step(struct gator_sites *sites, struct gator_columns *out, struct place *at,
			    uint64_t address)
{
	const uint16_t *callees = at->callees;
	uint32_t rank = 0;

	for (; rank < SITE_CALLEES && callees[rank]; rank++) {
		if (sites->addresses[callees[rank]] == address) {
			put_bits(out, 1U << (rank + at->wary), rank + at->wary + 1);
			take_step(sites, at, rank, callees[rank], true);
			return;
		}
	}
	if (rank)
		put_bits(out, at->wary, at->wary ? 1 : rank);
	take_step(sites, at, rank, gator_sites_put(sites, out, address, at->site, callees[0]),
		  false);
}

static void get_step(struct gator_sites *sites, struct gator_columns *in, struct place *at)
{
	const uint16_t *callees = at->callees;
	bool missed = at->wary && callees[0] && get_bits(in, 1);
	uint32_t rank = 0;

	for (; rank < SITE_CALLEES && callees[rank]; rank++) {
		if (!missed && get_bits(in, 1)) {
			take_step(sites, at, rank, callees[rank], true);
			return;
		}
	}
	take_step(sites, at, rank, gator_sites_get(sites, in, at->site, callees[0]), false);
}

/* @mark is the number of sites that there were at the last frame that could be no link of one. */
static inline bool in_chain(const struct gator_sites *sites, uint32_t *mark, uint64_t address)
{
	*mark = address % CHAIN_ALIGNMENT ? sites->count : *mark;
	return sites->count - *mark >= CHAIN_PROOF;
}

uint32_t gator_walk_put(struct gator_sites *sites, struct gator_columns *out,
			const struct gator_walk *walk, const uint64_t *callers)
{
	struct place at = first_place(sites, walk->roots, walk->start);
	uint32_t mark = sites->count;

	for (uint32_t left = walk->steps; left--;) {
		put_step(sites, out, &at, callers[left]);
		walk->frames[left] = at.site;
		if (unlikely(in_chain(sites, &mark, callers[left]))) {
			gator_chain_put(out, callers, left);
			return left;
		}
	}
	return 0;
}

uint32_t gator_walk_get(struct gator_sites *sites, struct gator_columns *in,
			const struct gator_walk *walk, uint64_t *callers)
{
	struct place at = first_place(sites, walk->roots, walk->start);
	uint32_t mark = sites->count;

	for (uint32_t left = walk->steps; left--;) {
		get_step(sites, in, &at);
		walk->frames[left] = at.site;
		callers[left] = sites->addresses[at.site];
		if (in_chain(sites, &mark, callers[left])) {
			gator_chain_get(in, callers, left);
			return left;
		}
	}
	return 0;
}
