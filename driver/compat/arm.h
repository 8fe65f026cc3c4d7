/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The callback of walk_stackframe() took a whole frame, and returned "stop", before 6.2. */
#ifndef GATOR_DRIVER_COMPAT_ARM_H
#define GATOR_DRIVER_COMPAT_ARM_H

#if KERNEL_BEFORE(6, 2)
#include <asm/stacktrace.h>

struct gator_compat_walk {
	bool (*visit)(void *data, unsigned long pc);
	void *data;
};

static inline int gator_compat_visit(struct stackframe *frame, void *data)
{
	struct gator_compat_walk *walk = data;

	return !walk->visit(walk->data, frame->pc);
}

#define walk_stackframe(frame, visit, data) \
	walk_stackframe(frame, gator_compat_visit, &(struct gator_compat_walk){ visit, data })
#endif

#endif
