// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/compact/choices.h"

#include "protocol/compact/pages.h"

/* A list has room for a power of two of items. When that is used up, it moves to twice as much. */
static bool make_room(struct gator_choices *choices, struct gator_choice_list *list)
{
	uint32_t room = list->count ? 2 * list->count : 1;

	if (list->count & (list->count - 1))
		return true;
	if (choices->places_used + room > CHOICE_PLACES)
		return false;
	memcpy(choices->places + choices->places_used, choices->places + list->start,
	       list->count * sizeof(*choices->places));
	list->start = choices->places_used;
	choices->places_used += room;
	return true;
}

uint16_t gator_choices_add(struct gator_choices *choices, struct gator_choice_list *list,
			   uint16_t list_number, uint16_t item)
{
	uint16_t number = choices->count + 1;

	if (number == CHOICES_MAX || !make_room(choices, list)) {
		choices->full = true;
		return 0;
	}
	choices->count = number;
	choices->entries[number] =
		(struct gator_choice){ .item = item, .list = list_number, .rank = list->count };
	choices->places[list->start + list->count++] = number;
	return number;
}

void gator_choices_warm(const struct gator_choices *choices)
{
	gator_pages_warm(choices->index, sizeof(choices->index));
	gator_pages_warm(choices->entries, choices->count * sizeof(*choices->entries));
	gator_pages_warm(choices->places, choices->places_used * sizeof(*choices->places));
}

void gator_choices_clear(struct gator_choices *choices, bool indexed)
{
	if (indexed && choices->count)
		memset(choices->index, 0, sizeof(choices->index));
	choices->count = 0;
	choices->places_used = 0;
	choices->full = false;
}
