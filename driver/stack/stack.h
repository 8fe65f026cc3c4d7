/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Walking call stacks from an interrupt, one file for each architecture. Nothing here sleeps or
 * takes a lock: user memory is read only where it is present.
 */
#ifndef GATOR_DRIVER_STACK_STACK_H
#define GATOR_DRIVER_STACK_STACK_H

#include <linux/ptrace.h>

#include "protocol/aarch32.h"
#include "protocol/user_state.h"

/* Both store the PC and then return addresses, @limit at most, and return how many. @limit > 0. */
u32 gator_stack_kernel(struct pt_regs *regs, u64 *frames, u32 limit);
/* It sets the sample's abi, link and flags too. The caller has disabled page faults. */
u32 gator_stack_user(struct pt_regs *regs, struct gator_sample *sample, u64 *frames, u32 limit);

/* Returns the ABI, or GATOR_ABI_NONE for code that no host can unwind by tables. */
enum gator_abi gator_stack_registers(struct pt_regs *regs, struct gator_user_registers *registers,
				     u64 *link);

/* The most bytes that the next writes. */
#define GATOR_STACK_STATE_MAX \
	(sizeof(u64) + sizeof(struct gator_user_state) + GATOR_STACK_WORDS * sizeof(long))

/*
 * In place of gator_stack_user(): stores the PC and the user state, and returns the words of the
 * state. Returns 0 for code that must be walked instead.
 */
u32 gator_stack_state(struct pt_regs *regs, struct gator_sample *sample, u64 *out);

/* What stands in for a link register on x86-64; 0 for none. Page faults are disabled. */
u64 gator_stack_top(struct pt_regs *regs);

/* The user walk of 32-bit Arm code, under either kernel. */
u32 gator_stack_aarch32(const struct gator_aarch32_registers *registers,
			struct gator_sample *sample, u64 *frames, u32 limit);

#endif
