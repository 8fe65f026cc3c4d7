/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Paths: the callers of a stack, without its PC, numbered from 1 in order of appearance. Path 0
 * is empty. A path that is new is spelled by a walk from the frames that it shares with the last.
 */
#ifndef GATOR_PROTOCOL_COMPACT_PATHS_H
#define GATOR_PROTOCOL_COMPACT_PATHS_H

#include "protocol/compact/choices.h"
#include "protocol/compact/sites.h"
#include "protocol/record.h"

#define PATHS_MAX 8192
#define PATH_SLOTS (2 * PATHS_MAX)
#define PATH_FRAMES (96 * 1024)
#define PATH_CONTEXTS 2048

enum gator_part {
	PART_USER,
	PART_KERNEL,
	PARTS
};

/* The numbers in the path columns. */
enum gator_path_code {
	PATH_SAME,
	PATH_NEW,
	PATH_KNOWN,  /* but not in this context; its number follows */
	PATH_RANKED, /* plus its rank */
};

/* The callers of one part of a stack, and what they are predicted from. */
struct gator_callers {
	const uint64_t *frames; /* innermost first */
	uint32_t depth;
	enum gator_part part;
	uint16_t context; /* below PATH_CONTEXTS */
	uint16_t last;	  /* the path that came before in this thread */
};

struct gator_path {
	uint32_t start; /* in gator_paths.frames */
	uint16_t depth;
	uint16_t check; /* the encoder's: some bits of the hash */
};

/* What has been seen after the PCs that hash to this context. */
struct gator_path_context {
	struct gator_choice_list paths;
	uint16_t roots[SITE_CALLEES];
};

struct gator_paths {
	struct gator_path entries[PATHS_MAX];
	uint32_t count; /* the last number given */
	uint32_t frames_used;
	struct gator_path_context contexts[PATH_CONTEXTS];
	uint16_t frames[PATH_FRAMES]; /* sites, innermost first */
	uint16_t index[PATH_SLOTS];
	struct gator_choices choices;
};

/* Whether the two paths of one more sample might not fit. */
static inline bool gator_paths_full(const struct gator_paths *paths)
{
	return paths->count + PARTS >= PATHS_MAX ||
	       paths->frames_used + PARTS * GATOR_DEPTH_MAX > PATH_FRAMES || paths->choices.full;
}

/* The site of a path's innermost frame, or 0. */
static inline uint16_t gator_paths_caller(const struct gator_paths *paths, uint16_t path)
{
	return path ? paths->frames[paths->entries[path].start] : 0;
}

/* A thread's last path may date from before the table was emptied. */
static inline uint16_t gator_paths_last(const struct gator_paths *paths, uint16_t last)
{
	return last <= paths->count ? last : 0;
}

static inline bool gator_paths_match(const struct gator_paths *paths,
				     const struct gator_sites *sites, uint16_t path,
				     const uint64_t *callers, uint32_t depth)
{
	const uint16_t *frames = paths->frames + paths->entries[path].start;
	const uint64_t *addresses = sites->addresses;

	if (paths->entries[path].depth != depth)
		return false;
	for (; depth >= 4; depth -= 4, frames += 4, callers += 4)
		if (addresses[frames[0]] != callers[0] || addresses[frames[1]] != callers[1] ||
		    addresses[frames[2]] != callers[2] || addresses[frames[3]] != callers[3])
			return false;
	while (depth--)
		if (addresses[*frames++] != *callers++)
			return false;
	return true;
}

/* The slow path of gator_paths_put(). */
uint16_t gator_paths_put_other(struct gator_paths *paths, struct gator_sites *sites,
			       struct gator_columns *out, const struct gator_callers *callers);

/* Codes the callers, and returns their path. */
static inline uint16_t gator_paths_put(struct gator_paths *paths, struct gator_sites *sites,
				       struct gator_columns *out, enum gator_part part,
				       uint32_t context, uint16_t last, const uint64_t *frames,
				       uint32_t depth)
{
	last = gator_paths_last(paths, last);
	if (!gator_paths_match(paths, sites, last, frames, depth))
		return gator_paths_put_other(
			paths, sites, out,
			&(struct gator_callers){ frames, depth, part, context, last });
	put_number(out, COLUMN_USER_PATH + part, PATH_SAME);
	return last;
}

/* Fills in @callers, replaces the @last path with theirs, and returns how many there are. */
uint32_t gator_paths_get(struct gator_paths *paths, struct gator_sites *sites,
			 struct gator_columns *in, enum gator_part part, uint32_t context,
			 uint16_t *last, uint64_t *callers);

void gator_paths_warm(const struct gator_paths *paths);
void gator_paths_clear(struct gator_paths *paths, bool indexed);

#endif
