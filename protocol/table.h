/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A hash table from 64-bit keys to pointers. A zeroed one is empty. Freestanding. */
#ifndef GATOR_PROTOCOL_TABLE_H
#define GATOR_PROTOCOL_TABLE_H

#include "protocol/env.h"

struct gator_table_slot {
	uint64_t key;
	void *value; /* NULL in a free slot */
};

struct gator_table {
	struct gator_table_slot *slots;
	uint32_t capacity; /* 0 or a power of two */
	uint32_t count;
};

void *gator_table_get(const struct gator_table *table, uint64_t key);
/* Adds or replaces. @value is not NULL. Only adding can fail, with -ENOMEM. */
int gator_table_set(struct gator_table *table, uint64_t key, void *value);
/* Returns the value that was removed, if any. */
void *gator_table_remove(struct gator_table *table, uint64_t key);
/* Returns each value in turn and then NULL, given a @cursor that starts at 0. */
void *gator_table_next(const struct gator_table *table, uint32_t *cursor);
/* Leaves the table empty. The values are the caller's to free. */
void gator_table_clear(struct gator_table *table);

#endif
