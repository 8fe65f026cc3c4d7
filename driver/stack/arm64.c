// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* AArch64 frames: x29 points at a record of the caller's x29 and the return address. */
#include <linux/sched/task_stack.h>

#include "driver/stack/stack.h"

struct frame_link {
	unsigned long caller;
	unsigned long address;
};

u32 gator_stack_kernel(struct pt_regs *regs, u64 *frames, u32 limit)
{
	unsigned long stack = (unsigned long)task_stack_page(current);
	unsigned long fp = regs->regs[29];
	u32 count = 0;

	frames[count++] = regs->pc;
	while (count < limit && fp >= PAGE_OFFSET && IS_ALIGNED(fp, 8)) {
		bool on_task_stack = fp - stack <= THREAD_SIZE - sizeof(struct frame_link);
		struct frame_link link;

		/* A soft interrupt runs on the interrupt stack, whose bounds are not exported. */
		if (likely(on_task_stack)) {
			link.caller = READ_ONCE_NOCHECK(*(unsigned long *)fp);
			link.address = READ_ONCE_NOCHECK(*(unsigned long *)(fp + 8));
		} else if (fp - current_stack_pointer > IRQ_STACK_SIZE ||
			   copy_from_kernel_nofault(&link, (void *)fp, sizeof(link))) {
			break;
		}
		if (!link.address)
			break;
		frames[count++] = gator_strip_signature(link.address);
		if (on_task_stack && link.caller <= fp)
			break;
		fp = link.caller;
	}
	return count;
}

/*
 * Unprivileged loads check the user's own permissions, so a frame costs two instructions and no
 * call. A fault lands after both, and leaves the address 0.
 */
static inline struct frame_link load_user_link(unsigned long fp)
{
	struct frame_link link = { 0, 0 };

	/* clang-format off */
	asm volatile("1:	ldtr	%0, [%2]\n"
		     "2:	ldtr	%1, [%2, #8]\n"
		     "3:\n"
		     _ASM_EXTABLE_UACCESS(1b, 3b)
		     _ASM_EXTABLE_UACCESS(2b, 3b)
		     : "+&r"(link.caller), "+&r"(link.address)
		     : "r"(fp));
	/* clang-format on */
	return link;
}

static u32 walk_compat(struct pt_regs *regs, struct gator_sample *sample, u64 *frames, u32 limit)
{
	struct gator_aarch32_registers registers = {
		.pc = regs->pc,
		.lr = regs->compat_lr,
		.sp = regs->compat_sp,
		.fp = regs->compat_fp,
		.thumb = compat_thumb_mode(regs),
	};

	return gator_stack_aarch32(&registers, sample, frames, limit);
}

u32 gator_stack_user(struct pt_regs *regs, struct gator_sample *sample, u64 *frames, u32 limit)
{
	unsigned long top = TASK_SIZE_64 - sizeof(struct frame_link);
	unsigned long fp = regs->regs[29];
	u64 *end = frames + limit;
	u64 *frame = frames;
	bool toggled;

	if (compat_user_mode(regs))
		return walk_compat(regs, sample, frames, limit);

	sample->abi = GATOR_ABI_ARM64;
	*frame++ = regs->pc;
	if (limit == 1)
		return 1;
	sample->link = gator_strip_signature(regs->regs[30]);

	/* With software PAN, the interrupt has closed user memory, and it reopens it on return. */
	toggled = uaccess_ttbr0_enable();
	while (fp - 1 < top && IS_ALIGNED(fp, 8)) {
		struct frame_link link = load_user_link(fp);

		if (!link.address)
			break;
		if (frame == end) {
			sample->flags |= GATOR_SAMPLE_CUT;
			break;
		}
		*frame++ = gator_strip_signature(link.address);
		/* Chains leave a signal stack in any direction, but a loop is no stack. */
		if (unlikely(link.caller <= fp) && fp - link.caller < PAGE_SIZE)
			break;
		fp = link.caller;
	}
	if (toggled)
		uaccess_ttbr0_disable();
	return frame - frames;
}

enum gator_abi gator_stack_registers(struct pt_regs *regs, struct gator_user_registers *registers,
				     u64 *link)
{
	if (compat_user_mode(regs)) {
		*registers =
			(struct gator_user_registers){ (u32)regs->compat_sp, (u32)regs->compat_fp,
						       (u32)regs->regs[7] };
		*link = (u32)regs->compat_lr;
		return compat_thumb_mode(regs) ? GATOR_ABI_THUMB : GATOR_ABI_ARM;
	}
	*registers = (struct gator_user_registers){ .sp = regs->sp, .fp = regs->regs[29] };
	*link = gator_strip_signature(regs->regs[30]);
	return GATOR_ABI_ARM64;
}
