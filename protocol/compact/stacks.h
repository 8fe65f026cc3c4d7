/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A stack is coded piece by piece, each in the context of the one before: the user PC, the link
 * register, the user path, the kernel path, the kernel PC. The user PC leads because it tells the
 * most about its callers, above all where those are garbage.
 */
#ifndef GATOR_PROTOCOL_COMPACT_STACKS_H
#define GATOR_PROTOCOL_COMPACT_STACKS_H

#include "protocol/compact/paths.h"

/* What a stack has. The sample's operation carries these bits. */
#define STACK_USER 1
#define STACK_KERNEL 2
#define STACK_LINK_IS_CALLER 4 /* the link register repeats the innermost user caller */
#define STACK_LINK_OTHER 8     /* with neither bit, it is 0 */
#define STACK_FORMS 16

/* PCs are ranked in lists: two for user PCs, and many for link registers and for kernel PCs. */
#define PC_CONTEXTS 1024
#define PC_LISTS (2 + 2 * PC_CONTEXTS)

/* A zeroed one is empty. A table that fills up is emptied, at the same sample on both sides. */
struct gator_stacks {
	struct gator_sites sites;
	struct gator_choice_list pc_lists[PC_LISTS];
	struct gator_choices pcs;
	struct gator_paths paths;
};

static inline unsigned int gator_stack_form(const struct gator_sample *sample)
{
	const uint64_t *user = sample->data + sample->counters + sample->kernel;
	unsigned int form = (sample->user ? STACK_USER : 0) | (sample->kernel ? STACK_KERNEL : 0);

	if (!sample->link)
		return form;
	if (sample->user > 1 && sample->link == user[1])
		return form | STACK_LINK_IS_CALLER;
	return form | STACK_LINK_OTHER;
}

/* @last holds the thread's latest paths. */
void gator_stacks_put(struct gator_stacks *stacks, struct gator_columns *out, unsigned int form,
		      uint16_t last[PARTS], const struct gator_sample *sample);
/* Given the sample's number of counters, fills in its link register and both parts. */
void gator_stacks_get(struct gator_stacks *stacks, struct gator_columns *in, unsigned int form,
		      uint16_t last[PARTS], struct gator_sample *sample);

/* Brings what the encoder looks things up in into the cache. */
void gator_stacks_warm(const struct gator_stacks *stacks);

/* @indexed is true for the encoder. */
void gator_stacks_clear(struct gator_stacks *stacks, bool indexed);

#endif
