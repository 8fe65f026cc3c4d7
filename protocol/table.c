// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/table.h"

#define FIRST_CAPACITY 16

static uint32_t home(const struct gator_table *table, uint64_t key)
{
	return (uint32_t)(((key ^ key >> 32) * 0x9e3779b97f4a7c15ULL) >> 32) &
	       (table->capacity - 1);
}

/* The slot that holds @key, or the free one where it would go. The table is at most half full. */
static struct gator_table_slot *probe(const struct gator_table *table, uint64_t key)
{
	uint32_t index = home(table, key);

	while (table->slots[index].value && table->slots[index].key != key)
		index = (index + 1) & (table->capacity - 1);
	return &table->slots[index];
}

static int grow(struct gator_table *table)
{
	struct gator_table larger = {
		.capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY,
		.count = table->count,
	};

	larger.slots = gator_alloc(larger.capacity * sizeof(*larger.slots));
	if (!larger.slots)
		return -ENOMEM;
	for (uint32_t i = 0; i < table->capacity; i++)
		if (table->slots[i].value)
			*probe(&larger, table->slots[i].key) = table->slots[i];
	gator_free(table->slots);
	*table = larger;
	return 0;
}

void *gator_table_get(const struct gator_table *table, uint64_t key)
{
	return table->count ? probe(table, key)->value : NULL;
}

int gator_table_set(struct gator_table *table, uint64_t key, void *value)
{
	struct gator_table_slot *slot;

	if (!gator_table_get(table, key)) {
		if (2 * (table->count + 1) > table->capacity && grow(table))
			return -ENOMEM;
		table->count++;
	}
	slot = probe(table, key);
	slot->key = key;
	slot->value = value;
	return 0;
}

void *gator_table_remove(struct gator_table *table, uint64_t key)
{
	void *value = gator_table_get(table, key);
	uint32_t mask = table->capacity - 1;
	uint32_t hole;

	if (!value)
		return NULL;

	/* Pull back each later entry of the run that would otherwise be cut off from its home. */
	hole = probe(table, key) - table->slots;
	for (uint32_t i = (hole + 1) & mask; table->slots[i].value; i = (i + 1) & mask) {
		if (((i - home(table, table->slots[i].key)) & mask) < ((i - hole) & mask))
			continue;
		table->slots[hole] = table->slots[i];
		hole = i;
	}
	table->slots[hole].value = NULL;
	table->count--;
	return value;
}

void *gator_table_next(const struct gator_table *table, uint32_t *cursor)
{
	while (*cursor < table->capacity) {
		void *value = table->slots[(*cursor)++].value;

		if (value)
			return value;
	}
	return NULL;
}

void gator_table_clear(struct gator_table *table)
{
	gator_free(table->slots);
	memset(table, 0, sizeof(*table));
}
