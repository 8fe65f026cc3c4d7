// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "xml/counters.h"

struct gator_counter *gator_selection_add(struct gator_selection *selection, const char *name,
					  int64_t event)
{
	/* @name may lie in the array that is about to move. */
	struct gator_counter counter = { .event = event };
	struct gator_counter *counters;
	size_t length = strlen(name);

	if (selection->count == GATOR_SELECTION_MAX || length >= sizeof(counter.name))
		return NULL;
	memcpy(counter.name, name, length);
	counters = reallocarray(selection->counters, selection->count + 1, sizeof(*counters));
	if (!counters)
		return NULL;
	selection->counters = counters;
	counters[selection->count] = counter;
	return &counters[selection->count++];
}

struct gator_counter *gator_selection_find(const struct gator_selection *selection,
					   const char *name)
{
	for (size_t i = 0; i < selection->count; i++)
		if (!strcasecmp(selection->counters[i].name, name))
			return &selection->counters[i];
	return NULL;
}

struct gator_counter *gator_selection_find_key(const struct gator_selection *selection,
					       uint32_t key)
{
	for (size_t i = 0; i < selection->count; i++)
		if (selection->counters[i].key == key)
			return &selection->counters[i];
	return NULL;
}

int gator_selection_copy(struct gator_selection *copy, const struct gator_selection *selection)
{
	gator_selection_clear(copy);
	if (!selection->count)
		return 0;
	copy->counters = calloc(selection->count, sizeof(*copy->counters));
	if (!copy->counters)
		return -ENOMEM;
	memcpy(copy->counters, selection->counters, selection->count * sizeof(*copy->counters));
	copy->count = selection->count;
	return 0;
}

void gator_selection_clear(struct gator_selection *selection)
{
	free(selection->counters);
	memset(selection, 0, sizeof(*selection));
}
