// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/compact/paths.h"

/* The numbers in the path columns. */
enum path_code {
	PATH_SAME,
	PATH_NEW,
	PATH_KNOWN,  /* but not in this context; its number follows */
	PATH_RANKED, /* plus its rank */
};

static const uint16_t *frames_of(const struct gator_paths *paths, uint16_t path)
{
	return paths->frames + paths->entries[path].start;
}

static inline bool path_matches(const struct gator_paths *paths, const struct gator_sites *sites,
				uint16_t path, const uint64_t *callers, uint32_t depth)
{
	const uint16_t *frames = frames_of(paths, path);

	if (paths->entries[path].depth != depth)
		return false;
#pragma GCC unroll 4
	for (size_t i = 0; i < depth; i++)
		if (sites->entries[frames[i]].address != callers[i])
			return false;
	return true;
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
			      path_matches(paths, sites, path, callers, depth)))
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
 * A step inwards is in unary: the first callee, then one that is not listed, then the other
 * callees. It takes no bits where the list is empty.
 */
static inline uint16_t put_step(struct gator_sites *sites, struct gator_columns *out,
				uint16_t *callees, uint16_t site, uint64_t address)
{
	uint32_t rank = 0;

	while (rank < SITE_CALLEES && callees[rank] &&
	       sites->entries[callees[rank]].address != address)
		rank++;
	if (rank < SITE_CALLEES && callees[rank]) {
		uint32_t zeros = rank + (rank > 0);

		put_bits(out, 1U << zeros, zeros + 1);
		site = callees[rank];
	} else {
		if (rank)
			put_bits(out, 2, 2);
		site = gator_sites_put(sites, out, address, site, callees[0]);
	}
	note_callee(callees, rank, site);
	return site;
}

static uint16_t get_step(struct gator_sites *sites, struct gator_columns *in, uint16_t *callees,
			 uint16_t site)
{
	uint32_t zeros = 0;
	uint32_t rank = 0;

	while (callees[0] && zeros <= SITE_CALLEES && !get_bits(in, 1))
		zeros++;
	if (!callees[0] || zeros == 1) {
		while (rank < SITE_CALLEES && callees[rank])
			rank++;
		site = gator_sites_get(sites, in, site, callees[0]);
	} else {
		rank = zeros - (zeros > 0);
		site = rank < SITE_CALLEES ? callees[rank] : 0;
		in->damaged |= !site;
	}
	note_callee(callees, rank, site);
	return site;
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
	       sites->entries[old[-1]].address == callers[left - 1]) {
		site = *--old;
		left--;
	}
	put_number(out, COLUMN_KEPT, depth - left);
	put_number(out, COLUMN_STEPS, left);
	frames = add_path(paths, last, depth - left, depth);
	while (left--) {
		site = put_step(sites, out, site ? sites->entries[site].callees : roots, site,
				callers[left]);
		frames[left] = site;
	}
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
	while (left--) {
		site = get_step(sites, in, site ? sites->entries[site].callees : roots, site);
		frames[left] = site;
	}
	return paths->count;
}

uint16_t gator_paths_put(struct gator_paths *paths, struct gator_sites *sites,
			 struct gator_columns *out, enum gator_part part, uint32_t context,
			 uint16_t last, const uint64_t *callers, uint32_t depth)
{
	enum gator_column column = COLUMN_USER_PATH + part;
	struct gator_path_context *seen = &paths->contexts[context];
	struct gator_choices *choices = &paths->choices;
	uint16_t *choice;
	uint16_t path = 0;
	bool known = true;

	if (last > paths->count)
		last = 0;
	if (path_matches(paths, sites, last, callers, depth)) {
		put_number(out, column, PATH_SAME);
		return last;
	}

	if (depth) {
		uint64_t hash = hash_callers(callers, depth);
		uint16_t *slot = find_path(paths, sites, hash, callers, depth);

		known = *slot;
		if (!known) {
			put_number(out, column, PATH_NEW);
			*slot = put_walk(paths, sites, out, seen->roots, last, callers, depth);
			paths->entries[*slot].check = (uint16_t)hash;
		}
		path = *slot;
	}

	choice = gator_choices_find(choices, gator_choice_key(context, path));
	if (*choice) {
		uint32_t rank = choices->entries[*choice].rank;

		put_number(out, column, PATH_RANKED + rank);
		gator_choices_use(choices, &seen->paths, rank);
		return path;
	}
	if (known) {
		put_number(out, column, PATH_KNOWN);
		put_number(out, COLUMN_NUMBER, path);
	}
	*choice = gator_choices_add(choices, &seen->paths, gator_choice_key(context, path));
	return path;
}

uint16_t gator_paths_get(struct gator_paths *paths, struct gator_sites *sites,
			 struct gator_columns *in, enum gator_part part, uint32_t context,
			 uint16_t last, uint64_t *callers)
{
	struct gator_path_context *seen = &paths->contexts[context];
	uint32_t code =
		get_below(in, COLUMN_USER_PATH + part, PATH_RANKED + seen->paths.count);
	const uint16_t *frames;
	uint16_t path;

	if (last > paths->count)
		last = 0;
	if (code == PATH_SAME) {
		path = last;
	} else if (code >= PATH_RANKED) {
		path = gator_choices_item(&paths->choices, &seen->paths, code - PATH_RANKED);
		gator_choices_use(&paths->choices, &seen->paths, code - PATH_RANKED);
	} else {
		path = code == PATH_NEW ? get_walk(paths, sites, in, seen->roots, last) :
					  get_below(in, COLUMN_NUMBER, paths->count + 1);
		gator_choices_add(&paths->choices, &seen->paths,
				  gator_choice_key(context, path));
	}

	frames = frames_of(paths, path);
	for (uint32_t i = 0; i < paths->entries[path].depth; i++)
		callers[i] = sites->entries[frames[i]].address;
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
