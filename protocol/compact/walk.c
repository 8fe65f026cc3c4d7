// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Steps to listed callees come in runs. COLUMN_RUN has one more than the length of a run that ends
 * at an unlisted frame, or 0 for one that goes as far as the path or the lists do. So a step costs
 * nothing where one callee is listed, a bit where two are, and otherwise a symbol for its rank.
 */
#include "protocol/compact/walk.h"

#include "protocol/compact/chains.h"

/* A site, and the list of what has followed it. */
struct place {
	uint16_t *callees;
	uint32_t room;
	uint16_t site;
};

static inline struct place place_of(struct gator_sites *sites, uint16_t site)
{
	uint16_t *own = sites->callees[site];

	if (unlikely(!own[0]) && own[1])
		return (struct place){ sites->wide[own[1] - 1], WIDE_CALLEES, site };
	return (struct place){ own, SITE_CALLEES, site };
}

static struct place first_place(struct gator_sites *sites, const struct gator_walk *walk)
{
	return walk->start ? place_of(sites, walk->start) :
			     (struct place){ walk->roots, SITE_CALLEES, 0 };
}

/* A callee moves up one place when it is seen. */
static inline struct place step_to(struct gator_sites *sites, struct place at, size_t rank)
{
	uint16_t site = at.callees[rank];

	if (rank) {
		at.callees[rank] = at.callees[rank - 1];
		at.callees[rank - 1] = site;
	}
	return place_of(sites, site);
}

/*
 * A new callee takes the first free place, or the last. @known says that the site has come before,
 * and so is no passing garbage: for that, a full list moves to a wide one.
 */
static inline struct place step_to_unlisted(struct gator_sites *sites, struct place at,
					    uint16_t site, bool known)
{
	size_t rank = at.room - 1;

	if (known && at.callees[rank] && at.room == SITE_CALLEES && at.site &&
	    sites->wide_count < WIDE_LISTS) {
		uint16_t *wide = sites->wide[sites->wide_count++];

		memset(wide, 0, sizeof(*sites->wide));
		memcpy(wide, at.callees, sizeof(*sites->callees));
		at.callees[0] = 0;
		at.callees[1] = sites->wide_count;
		at.callees = wide;
		rank++;
	} else if (!at.callees[rank]) {
		for (rank = 0; at.callees[rank];)
			rank++;
	}
	at.callees[rank] = site;
	return step_to(sites, at, rank);
}

/* @mark is the number of sites that there were at the last frame that could be no link of one. */
static inline bool in_chain(const struct gator_sites *sites, uint32_t *mark, uint64_t address)
{
	*mark = address % CHAIN_ALIGNMENT ? sites->count : *mark;
	return sites->count - *mark >= CHAIN_PROOF;
}

/* The rank of a callee that is not the first, or 0 if @address is not listed. */
static inline size_t find_callee(struct gator_sites *sites, const struct place *at,
				 uint64_t address)
{
	const uint16_t *callees = at->callees;

	if (at->room == WIDE_CALLEES) {
		uint16_t site = *gator_sites_find(sites, address);

		if (!site)
			return 0;
#pragma GCC unroll 64
		for (size_t rank = 1; rank < WIDE_CALLEES; rank++)
			if (callees[rank] == site)
				return rank;
		return 0;
	}
	for (size_t rank = 1; rank < SITE_CALLEES && callees[rank]; rank++)
		if (sites->addresses[callees[rank]] == address)
			return rank;
	return 0;
}

/* Starts where a callee is listed, with @left steps to go. Returns how many are left after it. */
static inline size_t put_run(struct gator_sites *sites, struct gator_columns *out, struct place *at,
			     uint16_t *frames, const uint64_t *callers, size_t left, uint32_t *mark)
{
	uint8_t *ranks = out->at[COLUMN_RANK];
	size_t start = left;
	uint64_t all = 0;

	do {
		uint64_t address = callers[left - 1];
		size_t rank = 0;

		if (sites->addresses[at->callees[0]] != address &&
		    !(rank = find_callee(sites, at, address)))
			break;
		if (at->callees[1] && at->callees[2])
			*ranks++ = rank;
		else if (at->callees[1])
			put_bits(out, rank, 1);
		*at = step_to(sites, *at, rank);
		frames[--left] = at->site;
		all |= address;
	} while (left && at->callees[0]);

	out->at[COLUMN_RANK] = ranks;
	put_symbol(out, COLUMN_RUN, left && at->callees[0] ? 1 + start - left : 0);
	in_chain(sites, mark, all);
	return left;
}

uint32_t gator_walk_put(struct gator_sites *sites, struct gator_columns *out,
			const struct gator_walk *walk, const uint64_t *callers)
{
	struct place at = first_place(sites, walk);
	uint32_t mark = sites->count;
	size_t left = walk->steps;

	while (left) {
		uint32_t count = sites->count;
		uint16_t site;

		if (at.callees[0])
			left = put_run(sites, out, &at, walk->frames, callers, left, &mark);
		if (!left--)
			break;
		site = gator_sites_put(sites, out, callers[left], at.site, at.callees[0]);
		at = step_to_unlisted(sites, at, site, site <= count);
		walk->frames[left] = site;
		if (unlikely(in_chain(sites, &mark, callers[left]))) {
			gator_chain_put(out, callers, left);
			return left;
		}
	}
	return 0;
}

/* *@run is 0 between runs, and otherwise one more than the steps that are left of this one. */
static void get_step(struct gator_sites *sites, struct gator_columns *in, struct place *at,
		     uint32_t *run)
{
	uint32_t count = sites->count, rank = 0;
	uint16_t site;

	if (!*run && at->callees[0])
		*run = get_symbol(in, COLUMN_RUN) ?: UINT32_MAX;
	if (at->callees[0] && --*run) {
		if (at->callees[1])
			rank = at->callees[2] ? get_symbol(in, COLUMN_RANK) : get_bits(in, 1);
		if (rank < at->room && at->callees[rank])
			*at = step_to(sites, *at, rank);
		else
			in->damaged = true;
		return;
	}
	*run = 0;
	site = gator_sites_get(sites, in, at->site, at->callees[0]);
	*at = step_to_unlisted(sites, *at, site, site <= count);
}

/*
 * In format 1, a step is its rank in unary, and the rank after the last stands for an unlisted
 * frame. At the root and after such a frame, which make it *@wary, a flag comes first and says so.
 */
static void get_step_1(struct gator_sites *sites, struct gator_columns *in, struct place *at,
		       bool *wary)
{
	bool missed = *wary && at->callees[0] && get_bits(in, 1);

	*wary = false;
	for (uint32_t rank = 0; !missed && rank < at->room && at->callees[rank]; rank++) {
		if (get_bits(in, 1)) {
			*at = step_to(sites, *at, rank);
			return;
		}
	}
	*wary = true;
	*at = step_to_unlisted(sites, *at, gator_sites_get(sites, in, at->site, at->callees[0]),
			       false);
}

uint32_t gator_walk_get(struct gator_sites *sites, struct gator_columns *in,
			const struct gator_walk *walk, uint64_t *callers)
{
	struct place at = first_place(sites, walk);
	uint32_t mark = sites->count, run = 0;
	bool wary = !at.site;

	for (uint32_t left = walk->steps; left--;) {
		if (in->format_1)
			get_step_1(sites, in, &at, &wary);
		else
			get_step(sites, in, &at, &run);
		walk->frames[left] = at.site;
		callers[left] = sites->addresses[at.site];
		if (in_chain(sites, &mark, callers[left])) {
			gator_chain_get(in, callers, left);
			return left;
		}
	}
	return 0;
}
