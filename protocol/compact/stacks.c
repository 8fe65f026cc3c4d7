// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/compact/stacks.h"

#include "protocol/compact/pages.h"

/* The numbers in the PC columns. */
enum pc_code {
	PC_UNSEEN, /* in this list; the site follows */
	PC_RANKED, /* plus its rank */
};

enum pc_list {
	LIST_USER,
	LIST_SYSTEM_CALLS, /* user PCs under a kernel part */
	LIST_LINKS,
	LIST_KERNEL = LIST_LINKS + PC_CONTEXTS,
};

/* Addresses that differ only in these low bits are taken to be in one function. */
#define FUNCTION_SHIFT 8
/* With fewer PCs than this, look-ups touch less memory than warming would. */
#define WARM_PCS 1024
#define KERNEL_PATH_CONTEXTS 256
#define SITES_IN_SAMPLE (PARTS * GATOR_DEPTH_MAX + 1)

void gator_stacks_clear(struct gator_stacks *stacks, bool indexed)
{
	gator_sites_clear(&stacks->sites, indexed);
	memset(stacks->pc_lists, 0, sizeof(stacks->pc_lists));
	gator_choices_clear(&stacks->pcs, indexed);
	gator_paths_clear(&stacks->paths, indexed);
}

void gator_stacks_warm(const struct gator_stacks *stacks)
{
	if (stacks->pcs.count < WARM_PCS)
		return;
	gator_pages_warm(stacks->sites.addresses,
			 stacks->sites.count * sizeof(*stacks->sites.addresses));
	gator_choices_warm(&stacks->pcs);
	gator_paths_warm(&stacks->paths);
}

static inline void make_room(struct gator_stacks *stacks, bool indexed)
{
	if (unlikely(stacks->sites.count + SITES_IN_SAMPLE >= SITES_MAX || stacks->pcs.full))
		gator_stacks_clear(stacks, indexed);
	else if (unlikely(gator_paths_full(&stacks->paths)))
		gator_paths_clear(&stacks->paths, indexed);
}

static uint32_t user_list(unsigned int form)
{
	return form & STACK_KERNEL ? LIST_SYSTEM_CALLS : LIST_USER;
}

static uint32_t link_list(uint64_t pc)
{
	return LIST_LINKS + first_slot(pc >> FUNCTION_SHIFT, PC_CONTEXTS);
}

static uint32_t kernel_list(uint16_t caller)
{
	return LIST_KERNEL + caller % PC_CONTEXTS;
}

/* A link register that is not the first caller is in the PC's function, or in its true caller. */
static uint32_t user_context(unsigned int form, uint64_t pc, uint64_t link)
{
	uint64_t address = form & STACK_LINK_OTHER ? link : pc;

	return first_slot(address >> FUNCTION_SHIFT, PATH_CONTEXTS) | 1;
}

static uint32_t kernel_context(uint16_t user_pc)
{
	return user_pc % KERNEL_PATH_CONTEXTS * 2;
}

/* The list of all user PCs has far larger ranks than the others. */
static enum gator_column pc_column(uint32_t list)
{
	return list == LIST_USER ? COLUMN_USER_PC : COLUMN_NEAR_PC;
}

/* A new PC is likely to be in the same function as the last new one of its list. */
static uint16_t latest_pc(struct gator_stacks *stacks, const struct gator_choice_list *list)
{
	return list->count ? gator_choices_at(&stacks->pcs, list, list->count - 1)->item : 0;
}

static __attribute__((noinline)) uint16_t put_unseen_pc(struct gator_stacks *stacks,
							struct gator_columns *out, uint32_t number,
							uint16_t hint, uint64_t address,
							size_t slot)
{
	struct gator_choice_list *list = &stacks->pc_lists[number];
	uint16_t site;

	put_number(out, pc_column(number), PC_UNSEEN);
	site = gator_sites_put(&stacks->sites, out, address, hint, latest_pc(stacks, list));
	stacks->pcs.index[slot] = gator_choices_add(&stacks->pcs, list, number, site);
	return site;
}

/* Returns the site. A new one may be near the site @hint. */
static inline __attribute__((always_inline)) uint16_t put_pc(struct gator_stacks *stacks,
							     struct gator_columns *out,
							     uint32_t number, uint16_t hint,
							     uint64_t address)
{
	struct gator_choices *pcs = &stacks->pcs;
	size_t slot = gator_choices_first_slot(number, address);

	for (; pcs->index[slot]; slot = (slot + 1) % CHOICE_SLOTS) {
		struct gator_choice *choice = &pcs->entries[pcs->index[slot]];
		size_t rank = choice->rank, site = choice->item;

		if (likely(choice->list == number && stacks->sites.addresses[site] == address)) {
			gator_choices_use(pcs, &stacks->pc_lists[number], choice);
			put_number(out, pc_column(number), PC_RANKED + rank);
			return site;
		}
	}
	return put_unseen_pc(stacks, out, number, hint, address, slot);
}

static uint16_t get_pc(struct gator_stacks *stacks, struct gator_columns *in, uint32_t number,
		       uint16_t hint, uint64_t *address)
{
	struct gator_choice_list *list = &stacks->pc_lists[number];
	uint32_t code = get_below(in, pc_column(number), PC_RANKED + list->count);
	uint16_t site;

	if (code == PC_UNSEEN) {
		site = gator_sites_get(&stacks->sites, in, hint, latest_pc(stacks, list));
		gator_choices_add(&stacks->pcs, list, number, site);
	} else {
		struct gator_choice *choice =
			gator_choices_at(&stacks->pcs, list, code - PC_RANKED);

		site = choice->item;
		gator_choices_use(&stacks->pcs, list, choice);
	}
	*address = stacks->sites.addresses[site];
	return site;
}

void gator_stacks_put(struct gator_stacks *stacks, struct gator_columns *out, unsigned int form,
		      uint16_t last[PARTS], const struct gator_sample *sample)
{
	const uint64_t *kernel = sample->data + sample->counters;
	const uint64_t *user = kernel + sample->kernel;
	struct gator_paths *paths = &stacks->paths;
	uint64_t pc = form & STACK_USER ? user[0] : 0;
	uint16_t site = 0;

	make_room(stacks, true);
	if (form & STACK_USER)
		site = put_pc(stacks, out, user_list(form), 0, pc);
	if (form & STACK_LINK_OTHER)
		put_pc(stacks, out, link_list(pc), site, sample->link);
	if (form & STACK_USER)
		last[PART_USER] = gator_paths_put(paths, &stacks->sites, out, PART_USER,
						  user_context(form, pc, sample->link),
						  last[PART_USER], user + 1, sample->user - 1);
	if (form & STACK_KERNEL) {
		last[PART_KERNEL] = gator_paths_put(paths, &stacks->sites, out, PART_KERNEL,
						    kernel_context(site), last[PART_KERNEL],
						    kernel + 1, sample->kernel - 1);
		site = gator_paths_caller(paths, last[PART_KERNEL]);
		put_pc(stacks, out, kernel_list(site), site, kernel[0]);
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
	user[0] = user[1] = 0;
	sample->user = 0;
	sample->kernel = 0;
	sample->link = 0;
	if (form & STACK_USER)
		site = get_pc(stacks, in, user_list(form), 0, user);
	if (form & STACK_LINK_OTHER)
		get_pc(stacks, in, link_list(user[0]), site, &sample->link);
	if (form & STACK_USER)
		sample->user = 1 + gator_paths_get(paths, &stacks->sites, in, PART_USER,
						   user_context(form, user[0], sample->link),
						   &last[PART_USER], user + 1);
	if (form & STACK_LINK_IS_CALLER)
		sample->link = user[1];
	if (form & STACK_KERNEL) {
		sample->kernel =
			1 + gator_paths_get(paths, &stacks->sites, in, PART_KERNEL,
					    kernel_context(site), &last[PART_KERNEL], kernel + 1);
		site = gator_paths_caller(paths, last[PART_KERNEL]);
		get_pc(stacks, in, kernel_list(site), site, kernel);
	}
	memcpy(kernel + sample->kernel, user, sample->user * sizeof(*user));
}
