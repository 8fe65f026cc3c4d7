/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Tells the reader the executable mappings of sampled processes.
 *
 * A sampler may not touch mmap_lock, a VMA or a path. When it meets an address space that is new
 * or whose amount of code has changed, it takes a reference and queues a request. A worker then
 * lists the mappings under the time of that sample, and the horizon waits for it.
 */
#ifndef GATOR_DRIVER_SPACES_H
#define GATOR_DRIVER_SPACES_H

#include "driver/cpu.h"

#define GATOR_SEEN_BITS 12
#define GATOR_SEEN_CODE_BITS 22

/*
 * What has been requested, by the low bits of the process number: its high bits, and below them
 * its pages of code or one of the marks in spaces.c. Single words, so CPUs share it without a lock.
 */
extern u32 gator_seen[1 << GATOR_SEEN_BITS];

static inline u32 *gator_seen_slot(pid_t tgid)
{
	return &gator_seen[tgid & ((1 << GATOR_SEEN_BITS) - 1)];
}

static inline u32 gator_seen_value(pid_t tgid, unsigned long code)
{
	return (u32)(tgid >> GATOR_SEEN_BITS) << GATOR_SEEN_CODE_BITS |
	       (code & ((1 << GATOR_SEEN_CODE_BITS) - 1));
}

/* The two lowest values are the marks. */
static inline u32 gator_seen_current(void)
{
	return gator_seen_value(current->tgid, READ_ONCE(current->mm->exec_vm) + 2);
}

int gator_spaces_start(struct gator_capture *capture);
/* After the CPUs have stopped. It serves the requests that are left. */
void gator_spaces_stop(struct gator_capture *capture);

/* Lowers @horizon to before the oldest request that has not been served. */
u64 gator_spaces_horizon(struct gator_capture *capture, u64 horizon);

void gator_spaces_request(struct gator_cpu *cpu);

/* For a sample of the current thread that has a user part. */
static inline void gator_spaces_see(struct gator_cpu *cpu)
{
	if (unlikely(READ_ONCE(*gator_seen_slot(current->tgid)) != gator_seen_current()))
		gator_spaces_request(cpu);
}

/* The reader has dropped the process's mappings, or never had them. */
static inline void gator_spaces_forget(pid_t tgid)
{
	WRITE_ONCE(*gator_seen_slot(tgid), 0);
}

#endif
