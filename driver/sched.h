/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Records switches, forks, execs, exits and names. */
#ifndef GATOR_DRIVER_SCHED_H
#define GATOR_DRIVER_SCHED_H

#include "driver/cpu.h"

#define GATOR_ANNOUNCED 8192

/*
 * The threads whose names the reader has, by the low bits of their numbers. All CPUs share it
 * without a lock: a race or a collision only repeats a name.
 */
extern pid_t gator_announced[GATOR_ANNOUNCED];

int gator_sched_start(struct gator_capture *capture);
void gator_sched_stop(struct gator_capture *capture);

void gator_sched_announce_slow(struct gator_cpu *cpu, struct task_struct *task);

/* Names a thread when it is first met, and again if its name has been lost. */
static inline void gator_sched_announce(struct gator_cpu *cpu, struct task_struct *task)
{
	if (unlikely(READ_ONCE(gator_announced[(u32)task->pid % GATOR_ANNOUNCED]) != task->pid))
		gator_sched_announce_slow(cpu, task);
}

#endif
