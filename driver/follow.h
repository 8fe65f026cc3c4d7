/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which processes a capture records: all of them, or some and their descendants. */
#ifndef GATOR_DRIVER_FOLLOW_H
#define GATOR_DRIVER_FOLLOW_H

#include "driver/capture.h"

/* @pids are numbers in the caller's namespace. Call it before the capture starts. */
int gator_follow_init(struct gator_capture *capture, const u32 __user *pids, u32 count);
void gator_follow_uninit(struct gator_capture *capture);

/* Adds the descendants that exist already, once the CPUs have begun to watch forks. */
int gator_follow_descendants(struct gator_capture *capture);

static inline bool gator_follows(const struct gator_capture *capture,
				 const struct task_struct *task)
{
	return !capture->followed || test_bit(task->tgid, capture->followed);
}

/* A number that is used again belongs to the tree only if its new parent does. */
static inline void gator_follow_fork(struct gator_capture *capture,
				     const struct task_struct *parent,
				     const struct task_struct *child)
{
	if (capture->followed && child->tgid != parent->tgid)
		assign_bit(child->tgid, capture->followed, gator_follows(capture, parent));
}

/* Returns whether this exec is the one that the capture has waited for. */
static inline bool gator_follow_exec(struct gator_capture *capture, const struct task_struct *task)
{
	if (task->tgid != READ_ONCE(capture->awaited))
		return false;
	WRITE_ONCE(capture->awaited, 0);
	set_bit(task->tgid, capture->followed);
	return true;
}

#endif
