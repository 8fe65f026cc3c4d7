/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The executable mappings of one address space, and the files behind them. Freestanding. */
#ifndef GATOR_PROTOCOL_SPACE_H
#define GATOR_PROTOCOL_SPACE_H

#include "protocol/record.h"
#include "protocol/table.h"

/* A mapped file or kernel module. It lives as long as anything holds a reference. */
struct gator_file {
	uint64_t inode;
	uint32_t major;
	uint32_t minor;
	uint32_t kind;	/* GATOR_MAPPING_FILE, _VDSO or _MODULE */
	int32_t cookie; /* 0 until the owner of the table numbers it */
	bool sampled;	/* the translator has reported it */
	uint32_t references;
	uint64_t since; /* its first mapping's time, which tells it from an overwritten namesake */
	uint64_t hash;
	struct gator_file *same_hash;
	char path[];
};

struct gator_range {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	struct gator_file *file; /* NULL for anonymous memory */
};

/* Shared between forked processes until one of them changes it. NULL is an empty space. */
struct gator_space {
	uint32_t references;
	uint32_t count;
	uint32_t capacity;
	struct gator_range ranges[]; /* ascending and disjoint */
};

/* Returns a reference to the one entry of @files for this mapping's file; NULL without memory. */
struct gator_file *gator_file_get(struct gator_table *files, const struct gator_mapping *mapping);
/* These take NULL too. */
struct gator_file *gator_file_hold(struct gator_file *file);
void gator_file_put(struct gator_table *files, struct gator_file *file);
struct gator_space *gator_space_hold(struct gator_space *space);
void gator_space_put(struct gator_table *files, struct gator_space *space);

const struct gator_range *gator_space_find(const struct gator_space *space, uint64_t address);

/* Lays @range over the space. Returns 1 if that changed it, 0 if not, or -ENOMEM. */
int gator_space_map(struct gator_table *files, struct gator_space **space,
		    const struct gator_range *range);

#endif
