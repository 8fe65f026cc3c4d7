/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Lists of the items seen in some context, each kept roughly in order of frequency, so that a
 * common item has a small rank. Finding, ranking and promoting take constant time.
 */
#ifndef GATOR_PROTOCOL_COMPACT_CHOICES_H
#define GATOR_PROTOCOL_COMPACT_CHOICES_H

#include "protocol/compact/hash.h"

#define CHOICES_MAX 16384
#define CHOICE_SLOTS (2 * CHOICES_MAX)
#define CHOICE_PLACES (3 * CHOICES_MAX)

/* A zeroed list is empty. Its owner zeroes it again when the choices are cleared. */
struct gator_choice_list {
	uint16_t start; /* in gator_choices.places */
	uint16_t count;
};

struct gator_choice {
	uint16_t item;
	uint16_t list; /* the owner's number for it */
	uint16_t rank;
	uint16_t hits; /* wraps, which lets old favourites fade */
};

struct gator_choices {
	struct gator_choice entries[CHOICES_MAX]; /* from 1 */
	uint32_t count;
	uint32_t places_used;
	bool full;			/* an item could not be added */
	uint16_t places[CHOICE_PLACES]; /* the lists' entry numbers, by rank */
	uint16_t index[CHOICE_SLOTS];
};

/*
 * Where the search for an item starts in the index. @hash comes from the item's content, so a hit
 * needs no search for the item's number first.
 */
static inline uint32_t gator_choices_first_slot(uint32_t list, uint64_t hash)
{
	return first_slot(hash + ((uint64_t)list << 32), CHOICE_SLOTS);
}

static inline struct gator_choice *
gator_choices_at(struct gator_choices *choices, const struct gator_choice_list *list, uint32_t rank)
{
	return &choices->entries[choices->places[list->start + rank]];
}

/* Counts a use. The item changes places with the one at half its rank, once it has more hits. */
static inline void gator_choices_use(struct gator_choices *choices,
				     const struct gator_choice_list *list,
				     struct gator_choice *choice)
{
	size_t rank = choice->rank;
	uint16_t hits = ++choice->hits;
	uint16_t *places;
	uint16_t rival;

	if (!rank)
		return;
	places = choices->places + list->start;
	rival = places[rank / 2];
	if (likely(hits <= choices->entries[rival].hits))
		return;
	places[rank / 2] = places[rank];
	places[rank] = rival;
	choice->rank = rank / 2;
	choices->entries[rival].rank = rank;
}

/* Puts an item last in its list. Returns the entry's number, or 0 if there is no room. */
uint16_t gator_choices_add(struct gator_choices *choices, struct gator_choice_list *list,
			   uint16_t list_number, uint16_t item);
void gator_choices_warm(const struct gator_choices *choices);
void gator_choices_clear(struct gator_choices *choices, bool indexed);

#endif
