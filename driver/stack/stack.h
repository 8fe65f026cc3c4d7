/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Walking call stacks from an interrupt, one file for each architecture. Nothing here sleeps or
 * takes a lock: user memory is read only where it is present.
 */
#ifndef GATOR_DRIVER_STACK_STACK_H
#define GATOR_DRIVER_STACK_STACK_H

#include <linux/ptrace.h>

#include "protocol/aarch32.h"

/* Both store the PC and then return addresses, @limit at most, and return how many. @limit > 0. */
u32 gator_stack_kernel(struct pt_regs *regs, u64 *frames, u32 limit);
/* It sets the sample's abi, link and flags too. The caller has disabled page faults. */
u32 gator_stack_user(struct pt_regs *regs, struct gator_sample *sample, u64 *frames, u32 limit);

/* The user walk of 32-bit Arm code, under either kernel. */
u32 gator_stack_aarch32(const struct gator_aarch32_registers *registers,
			struct gator_sample *sample, u64 *frames, u32 limit);

#endif
