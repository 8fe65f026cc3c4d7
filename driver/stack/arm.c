// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Stacks under a 32-bit Arm kernel. */
#include <asm/stacktrace.h>

#include "driver/stack/stack.h"

struct kernel_walk {
	u64 *frames;
	u32 count;
	u32 limit;
};

static bool add_frame(void *data, unsigned long pc)
{
	struct kernel_walk *walk = data;

	walk->frames[walk->count++] = pc & ~1UL;
	return walk->count < walk->limit;
}

u32 gator_stack_kernel(struct pt_regs *regs, u64 *frames, u32 limit)
{
	struct kernel_walk walk = { frames, 0, limit };
	struct stackframe frame;

	arm_get_current_stackframe(regs, &frame);
	walk_stackframe(&frame, add_frame, &walk);
	return walk.count;
}

u32 gator_stack_user(struct pt_regs *regs, struct gator_sample *sample, u64 *frames, u32 limit)
{
	struct gator_aarch32_registers registers = {
		.pc = regs->ARM_pc,
		.lr = regs->ARM_lr,
		.sp = regs->ARM_sp,
		.fp = regs->ARM_fp,
		.thumb = thumb_mode(regs),
	};

	return gator_stack_aarch32(&registers, sample, frames, limit);
}

enum gator_abi gator_stack_registers(struct pt_regs *regs, struct gator_user_registers *registers,
				     u64 *link)
{
	*registers = (struct gator_user_registers){ regs->ARM_sp, regs->ARM_fp, regs->ARM_r7 };
	*link = regs->ARM_lr;
	return thumb_mode(regs) ? GATOR_ABI_THUMB : GATOR_ABI_ARM;
}
