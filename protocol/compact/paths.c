// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/compact/paths.h"

static const uint16_t *frames_of(const struct gator_paths *paths, uint16_t path)
{
	return paths->frames + paths->entries[path].start;
}

static uint64_t hash_callers(const uint64_t *callers, uint32_t depth)
{
	uint64_t hash = depth;

#pragma GCC unroll 4
	for (size_t i = 0; i < depth; i++)
		hash = (hash << 7 | hash >> 57) + callers[i];
	return hash;
}

/* Returns the slot of the index that holds the path's number, or the free one that should. */
static uint16_t *find_path(struct gator_paths *paths, const struct gator_sites *sites,
			   uint64_t hash, const uint64_t *callers, uint32_t depth)
{
	for (uint32_t slot = first_slot(hash, PATH_SLOTS);; slot = (slot + 1) % PATH_SLOTS) {
		uint16_t path = paths->index[slot];

		if (!path || (paths->entries[path].check == (uint16_t)hash &&
			      gator_paths_match(paths, sites, path, callers, depth)))
			return &paths->index[slot];
	}
}

/* Adds a path whose @kept outermost frames are those of @last. Returns its frames. */
static uint16_t *add_path(struct gator_paths *paths, uint16_t last, uint32_t kept, uint32_t depth)
{
	uint16_t *frames = paths->frames + paths->frames_used;

	memcpy(frames + depth - kept, frames_of(paths, last) + paths->entries[last].depth - kept,
	       kept * sizeof(*frames));
	paths->entries[++paths->count] =
		(struct gator_path){ .start = paths->frames_used, .depth = depth };
	paths->frames_used += depth;
	return frames;
}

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
struct walk {
	uint16_t *callees;
	uint16_t site;
	bool wary;
};

static inline void take_step(struct gator_sites *sites, struct walk *walk, uint32_t rank,
			     uint16_t site, bool listed)
{
	note_callee(walk->callees, rank, site);
	*walk = (struct walk){ .callees = sites->callees[site], .site = site, .wary = !listed };
}

static struct walk start_walk(struct gator_sites *sites, uint16_t *roots, uint16_t site)
{
	return (struct walk){ .callees = site ? sites->callees[site] : roots,
			      .site = site,
			      .wary = !site };
}

static inline void put_step(struct gator_sites *sites, struct gator_columns *out, struct walk *walk,
			    uint64_t address)
{
	const uint16_t *callees = walk->callees;
	uint32_t rank = 0;

	for (; rank < SITE_CALLEES && callees[rank]; rank++) {
		if (sites->addresses[callees[rank]] == address) {
			put_bits(out, 1U << (rank + walk->wary), rank + walk->wary + 1);
			take_step(sites, walk, rank, callees[rank], true);
			return;
		}
	}
	if (rank)
		put_bits(out, walk->wary, walk->wary ? 1 : rank);
	take_step(sites, walk, rank, gator_sites_put(sites, out, address, walk->site, callees[0]),
		  false);
}

static void get_step(struct gator_sites *sites, struct gator_columns *in, struct walk *walk)
{
	const uint16_t *callees = walk->callees;
	bool missed = walk->wary && callees[0] && get_bits(in, 1);
	uint32_t rank = 0;

	for (; rank < SITE_CALLEES && callees[rank]; rank++) {
		if (!missed && get_bits(in, 1)) {
			take_step(sites, walk, rank, callees[rank], true);
			return;
		}
	}
	take_step(sites, walk, rank, gator_sites_get(sites, in, walk->site, callees[0]), false);
}

static uint16_t put_walk(struct gator_paths *paths, struct gator_sites *sites,
			 struct gator_columns *out, uint16_t *roots, uint16_t last,
			 const uint64_t *callers, uint32_t depth)
{
	const uint16_t *old = frames_of(paths, last) + paths->entries[last].depth;
	uint32_t left = depth;
	uint16_t site = 0;
	uint16_t *frames;

	while (left && old > frames_of(paths, last) &&
	       sites->addresses[old[-1]] == callers[left - 1]) {
		site = *--old;
		left--;
	}
	put_number(out, COLUMN_KEPT, depth - left);
	put_number(out, COLUMN_STEPS, left);
	frames = add_path(paths, last, depth - left, depth);
	for (struct walk walk = start_walk(sites, roots, site); left--; frames[left] = walk.site)
		put_step(sites, out, &walk, callers[left]);
	return paths->count;
}

static uint16_t get_walk(struct gator_paths *paths, struct gator_sites *sites,
			 struct gator_columns *in, uint16_t *roots, uint16_t last)
{
	uint32_t kept = get_below(in, COLUMN_KEPT, paths->entries[last].depth + 1);
	uint32_t left = get_below(in, COLUMN_STEPS, GATOR_DEPTH_MAX - kept);
	uint16_t *frames;
	uint16_t site;

	if (!kept && !left) {
		in->damaged = true;
		return 0;
	}
	frames = add_path(paths, last, kept, kept + left);
	site = kept ? frames[left] : 0;
	for (struct walk walk = start_walk(sites, roots, site); left--; frames[left] = walk.site)
		get_step(sites, in, &walk);
	return paths->count;
}

/* Codes a path that its context has not seen. */
static uint16_t put_unseen(struct gator_paths *paths, struct gator_sites *sites,
			   struct gator_columns *out, const struct gator_callers *callers,
			   uint64_t hash)
{
	enum gator_column column = COLUMN_USER_PATH + callers->part;
	uint16_t *slot = find_path(paths, sites, hash, callers->frames, callers->depth);

	/* The empty path is not in the index, and so finds a slot that holds its number, 0. */
	if (*slot || !callers->depth) {
		put_number(out, column, PATH_KNOWN);
		put_number(out, COLUMN_NUMBER, *slot);
	} else {
		put_number(out, column, PATH_NEW);
		*slot = put_walk(paths, sites, out, paths->contexts[callers->context].roots,
				 callers->last, callers->frames, callers->depth);
		paths->entries[*slot].check = (uint16_t)hash;
	}
	return *slot;
}

uint16_t gator_paths_put_other(struct gator_paths *paths, struct gator_sites *sites,
			       struct gator_columns *out, const struct gator_callers *callers)
{
	struct gator_choice_list *list = &paths->contexts[callers->context].paths;
	struct gator_choices *choices = &paths->choices;
	uint64_t hash = hash_callers(callers->frames, callers->depth);
	uint32_t slot = gator_choices_first_slot(callers->context, hash);
	uint16_t path;

	for (; choices->index[slot]; slot = (slot + 1) % CHOICE_SLOTS) {
		struct gator_choice choice = choices->entries[choices->index[slot]];

		if (choice.list == callers->context &&
		    gator_paths_match(paths, sites, choice.item, callers->frames, callers->depth)) {
			gator_choices_use(choices, list, choice.rank);
			put_number(out, COLUMN_USER_PATH + callers->part,
				   PATH_RANKED + choice.rank);
			return choice.item;
		}
	}
	path = put_unseen(paths, sites, out, callers, hash);
	choices->index[slot] = gator_choices_add(choices, list, callers->context, path);
	return path;
}

uint16_t gator_paths_get(struct gator_paths *paths, struct gator_sites *sites,
			 struct gator_columns *in, enum gator_part part, uint32_t context,
			 uint16_t last, uint64_t *callers)
{
	struct gator_path_context *seen = &paths->contexts[context];
	uint32_t code = get_below(in, COLUMN_USER_PATH + part, PATH_RANKED + seen->paths.count);
	const uint16_t *frames;
	uint16_t path;

	last = gator_paths_last(paths, last);
	if (code == PATH_SAME) {
		path = last;
	} else if (code >= PATH_RANKED) {
		path = gator_choices_item(&paths->choices, &seen->paths, code - PATH_RANKED);
		gator_choices_use(&paths->choices, &seen->paths, code - PATH_RANKED);
	} else {
		path = code == PATH_NEW ? get_walk(paths, sites, in, seen->roots, last) :
					  get_below(in, COLUMN_NUMBER, paths->count + 1);
		gator_choices_add(&paths->choices, &seen->paths, context, path);
	}

	frames = frames_of(paths, path);
	for (uint32_t i = 0; i < paths->entries[path].depth; i++)
		callers[i] = sites->addresses[frames[i]];
	return path;
}

void gator_paths_clear(struct gator_paths *paths, bool indexed)
{
	if (indexed && paths->count)
		memset(paths->index, 0, sizeof(paths->index));
	paths->count = 0;
	paths->frames_used = 0;
	memset(paths->contexts, 0, sizeof(paths->contexts));
	gator_choices_clear(&paths->choices, indexed);
}
