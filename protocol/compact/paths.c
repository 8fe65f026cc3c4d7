// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/compact/paths.h"

#include "protocol/compact/pages.h"
#include "protocol/compact/walk.h"

static const uint16_t *frames_of(const struct gator_paths *paths, uint16_t path)
{
	return paths->frames + paths->entries[path].start;
}

static uint64_t turn(uint64_t value, unsigned int bits)
{
	return value << bits | value >> (64 - bits);
}

static uint64_t hash_callers(const uint64_t *callers, uint32_t depth)
{
	uint64_t hash = depth;

	for (; depth >= 4; depth -= 4, callers += 4)
		hash = turn(hash, 19) + callers[0] + (callers[1] << 5) + (callers[2] << 9) +
		       (callers[3] << 14);
	while (depth--)
		hash = turn(hash, 7) + *callers++;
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

/* Adds a path whose @kept outermost frames are those of @last. Returns the walk to the rest. */
static struct gator_walk add_path(struct gator_paths *paths, uint32_t context, uint16_t last,
				  uint32_t kept, uint32_t steps)
{
	uint16_t *frames = paths->frames + paths->frames_used;

	memcpy(frames + steps, frames_of(paths, last) + paths->entries[last].depth - kept,
	       kept * sizeof(*frames));
	paths->entries[++paths->count] =
		(struct gator_path){ .start = paths->frames_used, .depth = kept + steps };
	paths->frames_used += kept + steps;
	return (struct gator_walk){ .roots = paths->contexts[context].roots,
				    .start = kept ? frames[steps] : 0,
				    .steps = steps,
				    .frames = frames };
}

/* The table keeps the new path without its chain. Returns its number. */
static uint16_t drop_chain(struct gator_paths *paths, uint32_t chained)
{
	paths->entries[paths->count].start += chained;
	paths->entries[paths->count].depth -= chained;
	return paths->count;
}

static uint16_t put_new(struct gator_paths *paths, struct gator_sites *sites,
			struct gator_columns *out, const struct gator_callers *callers)
{
	const uint16_t *first = frames_of(paths, callers->last);
	const uint16_t *old = first + paths->entries[callers->last].depth;
	uint32_t steps = callers->depth;
	struct gator_walk walk;

	while (steps && old > first && sites->addresses[*--old] == callers->frames[steps - 1])
		steps--;
	put_number(out, COLUMN_KEPT, callers->depth - steps);
	put_number(out, COLUMN_STEPS, steps);
	walk = add_path(paths, callers->context, callers->last, callers->depth - steps, steps);
	return drop_chain(paths, gator_walk_put(sites, out, &walk, callers->frames));
}

static uint16_t get_new(struct gator_paths *paths, struct gator_sites *sites,
			struct gator_columns *in, uint32_t context, uint16_t last,
			uint64_t *callers, uint32_t *chained)
{
	uint32_t kept = get_below(in, COLUMN_KEPT, paths->entries[last].depth + 1);
	uint32_t steps = get_below(in, COLUMN_STEPS, GATOR_DEPTH_MAX - kept);
	struct gator_walk walk;

	if (!kept && !steps) {
		in->damaged = true;
		return 0;
	}
	walk = add_path(paths, context, last, kept, steps);
	*chained = gator_walk_get(sites, in, &walk, callers);
	return drop_chain(paths, *chained);
}

/* Codes a path that its context has not seen, and lists it at the free slot @listing. */
static __attribute__((noinline)) uint16_t
put_unseen(struct gator_paths *paths, struct gator_sites *sites, struct gator_columns *out,
	   const struct gator_callers *callers, uint64_t hash, uint16_t *listing)
{
	enum gator_column column = COLUMN_USER_PATH + callers->part;
	uint16_t *slot = find_path(paths, sites, hash, callers->frames, callers->depth);

	/* The empty path is not in the index, and so finds a slot that holds its number, 0. */
	if (*slot || !callers->depth) {
		put_number(out, column, PATH_KNOWN);
		put_number(out, COLUMN_NUMBER, *slot);
	} else {
		put_number(out, column, PATH_NEW);
		*slot = put_new(paths, sites, out, callers);
		paths->entries[*slot].check = (uint16_t)hash;
	}
	*listing = gator_choices_add(&paths->choices, &paths->contexts[callers->context].paths,
				     callers->context, *slot);
	return *slot;
}

uint16_t gator_paths_put_other(struct gator_paths *paths, struct gator_sites *sites,
			       struct gator_columns *out, const struct gator_callers *callers)
{
	struct gator_choices *choices = &paths->choices;
	uint64_t hash = hash_callers(callers->frames, callers->depth);
	size_t slot = gator_choices_first_slot(callers->context, hash);

	for (; choices->index[slot]; slot = (slot + 1) % CHOICE_SLOTS) {
		struct gator_choice *choice = &choices->entries[choices->index[slot]];
		size_t rank = choice->rank;

		if (choice->list == callers->context &&
		    gator_paths_match(paths, sites, choice->item, callers->frames,
				      callers->depth)) {
			gator_choices_use(choices, &paths->contexts[callers->context].paths,
					  choice);
			put_number(out, COLUMN_USER_PATH + callers->part, PATH_RANKED + rank);
			return choice->item;
		}
	}
	return put_unseen(paths, sites, out, callers, hash, &choices->index[slot]);
}

uint32_t gator_paths_get(struct gator_paths *paths, struct gator_sites *sites,
			 struct gator_columns *in, enum gator_part part, uint32_t context,
			 uint16_t *last, uint64_t *callers)
{
	struct gator_path_context *seen = &paths->contexts[context];
	uint32_t code = get_below(in, COLUMN_USER_PATH + part, PATH_RANKED + seen->paths.count);
	const uint16_t *frames;
	uint16_t path = gator_paths_last(paths, *last);
	uint32_t chained = 0;

	if (code >= PATH_RANKED) {
		struct gator_choice *choice =
			gator_choices_at(&paths->choices, &seen->paths, code - PATH_RANKED);

		path = choice->item;
		gator_choices_use(&paths->choices, &seen->paths, choice);
	} else if (code != PATH_SAME) {
		path = code == PATH_NEW ?
			       get_new(paths, sites, in, context, path, callers, &chained) :
			       get_below(in, COLUMN_NUMBER, paths->count + 1);
		gator_choices_add(&paths->choices, &seen->paths, context, path);
	}

	frames = frames_of(paths, path);
	for (uint32_t i = 0; i < paths->entries[path].depth; i++)
		callers[chained + i] = sites->addresses[frames[i]];
	*last = path;
	return chained + paths->entries[path].depth;
}

void gator_paths_warm(const struct gator_paths *paths)
{
	gator_pages_warm(paths->contexts, sizeof(paths->contexts));
	gator_pages_warm(paths->entries, paths->count * sizeof(*paths->entries));
	gator_pages_warm(paths->frames, paths->frames_used * sizeof(*paths->frames));
	gator_choices_warm(&paths->choices);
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
