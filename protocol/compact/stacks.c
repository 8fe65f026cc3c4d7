// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/compact/stacks.h"

/* The numbers in COLUMN_PC. */
enum pc_code {
	PC_UNSEEN, /* under this caller; the site follows */
	PC_RANKED, /* plus its rank */
};

#define SITES_IN_SAMPLE (PARTS * GATOR_DEPTH_MAX + 1)

void gator_stacks_clear(struct gator_stacks *stacks, bool indexed)
{
	gator_sites_clear(&stacks->sites, indexed);
	gator_choices_clear(&stacks->pcs, indexed);
	gator_paths_clear(&stacks->paths, indexed);
}

static void make_room(struct gator_stacks *stacks, bool indexed)
{
	if (unlikely(stacks->sites.count + SITES_IN_SAMPLE >= SITES_MAX || stacks->pcs.full))
		gator_stacks_clear(stacks, indexed);
	else if (unlikely(gator_paths_full(&stacks->paths)))
		gator_paths_clear(&stacks->paths, indexed);
}

/* A new PC is likely to be in the same function as the last new one under that caller. */
static uint16_t latest_pc(const struct gator_stacks *stacks, const struct gator_choice_list *list)
{
	return list->count ? gator_choices_item(&stacks->pcs, list, list->count - 1) : 0;
}

static uint16_t put_pc(struct gator_stacks *stacks, struct gator_columns *out, uint16_t caller,
		       uint64_t address)
{
	struct gator_choice_list *list = &stacks->sites.entries[caller].pcs;
	uint16_t site = *gator_sites_find(&stacks->sites, address);
	uint16_t choice = *gator_choices_find(&stacks->pcs, gator_choice_key(caller, site));
	uint32_t key;

	if (choice) {
		uint32_t rank = stacks->pcs.entries[choice].rank;

		put_number(out, COLUMN_PC, PC_RANKED + rank);
		gator_choices_use(&stacks->pcs, list, rank);
		return site;
	}
	put_number(out, COLUMN_PC, PC_UNSEEN);
	site = gator_sites_put(&stacks->sites, out, address, caller, latest_pc(stacks, list));
	key = gator_choice_key(caller, site);
	choice = gator_choices_add(&stacks->pcs, list, key);
	*gator_choices_find(&stacks->pcs, key) = choice;
	return site;
}

static uint16_t get_pc(struct gator_stacks *stacks, struct gator_columns *in, uint16_t caller,
		       uint64_t *address)
{
	struct gator_choice_list *list = &stacks->sites.entries[caller].pcs;
	uint32_t code = get_below(in, COLUMN_PC, PC_RANKED + list->count);
	uint16_t site;

	if (code == PC_UNSEEN) {
		site = gator_sites_get(&stacks->sites, in, caller, latest_pc(stacks, list));
		gator_choices_add(&stacks->pcs, list, gator_choice_key(caller, site));
	} else {
		site = gator_choices_item(&stacks->pcs, list, code - PC_RANKED);
		gator_choices_use(&stacks->pcs, list, code - PC_RANKED);
	}
	*address = stacks->sites.entries[site].address;
	return site;
}

void gator_stacks_put(struct gator_stacks *stacks, struct gator_columns *out, unsigned int form,
		      uint16_t last[PARTS], const struct gator_sample *sample)
{
	const uint64_t *kernel = sample->data + sample->counters;
	const uint64_t *user = kernel + sample->kernel;
	struct gator_paths *paths = &stacks->paths;
	uint16_t site = 0;

	make_room(stacks, true);
	if (form & STACK_USER) {
		last[PART_USER] =
			gator_paths_put(paths, &stacks->sites, out, PART_USER, sample->pid,
					last[PART_USER], user + 1, sample->user - 1);
		site = gator_paths_caller(paths, last[PART_USER]);
	}
	if (form & STACK_LINK_OTHER)
		site = put_pc(stacks, out, site, sample->link);
	if (form & STACK_USER)
		site = put_pc(stacks, out, site, user[0]);
	if (form & STACK_KERNEL) {
		last[PART_KERNEL] =
			gator_paths_put(paths, &stacks->sites, out, PART_KERNEL, site,
					last[PART_KERNEL], kernel + 1, sample->kernel - 1);
		put_pc(stacks, out, gator_paths_caller(paths, last[PART_KERNEL]), kernel[0]);
	}
}

void gator_stacks_get(struct gator_stacks *stacks, struct gator_columns *in, unsigned int form,
		      uint16_t last[PARTS], struct gator_sample *sample)
{
	uint64_t *kernel = sample->data + sample->counters;
	struct gator_paths *paths = &stacks->paths;
	uint64_t user[GATOR_DEPTH_MAX];
	uint16_t site = 0;

	make_room(stacks, false);
	sample->user = 0;
	sample->kernel = 0;
	sample->link = 0;
	if (form & STACK_USER) {
		last[PART_USER] = gator_paths_get(paths, &stacks->sites, in, PART_USER, sample->pid,
						  last[PART_USER], user + 1);
		sample->user = paths->entries[last[PART_USER]].depth + 1;
		site = gator_paths_caller(paths, last[PART_USER]);
	}
	if (form & STACK_LINK_IS_CALLER)
		sample->link = stacks->sites.entries[site].address;
	if (form & STACK_LINK_OTHER)
		site = get_pc(stacks, in, site, &sample->link);
	if (form & STACK_USER)
		site = get_pc(stacks, in, site, user);
	if (form & STACK_KERNEL) {
		last[PART_KERNEL] = gator_paths_get(paths, &stacks->sites, in, PART_KERNEL, site,
						    last[PART_KERNEL], kernel + 1);
		sample->kernel = paths->entries[last[PART_KERNEL]].depth + 1;
		get_pc(stacks, in, gator_paths_caller(paths, last[PART_KERNEL]), kernel);
	}
	memcpy(kernel + sample->kernel, user, sample->user * sizeof(*user));
}
