/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From one sample's registers and stack to its callers. */
#ifndef GATOR_HOST_UNWIND_WALK_H
#define GATOR_HOST_UNWIND_WALK_H

#include "host/unwind/rule.h"
#include "protocol/stack_delta.h"

struct gator_walker {
	const struct gator_search *search;
	/* Returns -EAGAIN while @file is on its way, or else 0. Sets *object if there is one. */
	int (*open)(struct gator_walker *walker, struct gator_file *file,
		    struct gator_object **object);
};

/*
 * @sample has one user address, and room for GATOR_DEPTH_MAX. It gets its callers, and
 * GATOR_SAMPLE_CUT unless they are all there. Returns 0, or -EAGAIN with the sample still fit for
 * another try. @process may be NULL.
 */
int gator_walk(struct gator_walker *walker, const struct gator_process *process,
	       const struct gator_stack *stack, struct gator_sample *sample);

#endif
