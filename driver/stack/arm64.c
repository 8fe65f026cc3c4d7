// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* AArch64 frames: x29 points at a record of the caller's x29 and the return address. */
#include <linux/sched/task_stack.h>

#include "driver/stack/stack.h"

struct frame_link {
	unsigned long caller;
	unsigned long address;
};

static inline bool on_own_stack(unsigned long fp)
{
	return fp - (unsigned long)task_stack_page(current) <=
	       THREAD_SIZE - sizeof(struct frame_link);
}

/*
 * A soft interrupt runs on the interrupt stack, whose bounds are not exported. Follows *@fp until
 * it leaves that stack, and returns the next free frame.
 */
static noinline u64 *walk_interrupt_stack(unsigned long *fp, u64 *frame, const u64 *end)
{
	struct frame_link link;

	while (frame < end && !on_own_stack(*fp) && *fp - current_stack_pointer <= IRQ_STACK_SIZE &&
	       !copy_from_kernel_nofault(&link, (void *)*fp, sizeof(link)) && link.address) {
		*frame++ = gator_strip_signature(link.address);
		*fp = link.caller;
	}
	return frame;
}

static inline u64 *walk_task_stack(unsigned long fp, u64 *frame, const u64 *end)
{
	unsigned long last =
		(unsigned long)task_stack_page(current) + THREAD_SIZE - sizeof(struct frame_link);
	unsigned long inner;

	do {
		unsigned long address = READ_ONCE_NOCHECK(*(unsigned long *)(fp + 8));

		if (!address)
			break;
		*frame++ = gator_strip_signature(address);
		inner = fp;
		fp = READ_ONCE_NOCHECK(*(unsigned long *)fp);
	} while (fp > inner && fp <= last && frame < end);
	return frame;
}

u32 gator_stack_kernel(struct pt_regs *regs, u64 *frames, u32 limit)
{
	unsigned long fp = regs->regs[29];
	u64 *frame = frames, *end = frames + limit;

	*frame++ = regs->pc;
	if (unlikely(!on_own_stack(fp)))
		frame = walk_interrupt_stack(&fp, frame, end);
	if (likely(frame < end && on_own_stack(fp) && IS_ALIGNED(fp, 8)))
		frame = walk_task_stack(fp, frame, end);
	return frame - frames;
}

/*
 * Unprivileged loads check the user's own permissions, so a frame costs two instructions and no
 * call. A fault lands after both, and leaves the address 0.
 */
static inline struct frame_link load_user_link(unsigned long fp)
{
	struct frame_link link = { .address = 0 };

	/* clang-format off */
	asm volatile("1:	ldtr	%0, [%2]\n"
		     "2:	ldtr	%1, [%2, #8]\n"
		     "3:\n"
		     _ASM_EXTABLE_UACCESS(1b, 3b)
		     _ASM_EXTABLE_UACCESS(2b, 3b)
		     : "=&r"(link.caller), "+&r"(link.address)
		     : "r"(fp));
	/* clang-format on */
	return link;
}

static noinline u32 walk_compat(struct pt_regs *regs, struct gator_sample *sample, u64 *frames,
				u32 limit)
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
	unsigned long bad_bits = ~(TASK_SIZE_64 - 8);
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
	if (!fp)
		return 1;

	/* With software PAN, the interrupt has closed user memory, and it reopens it on return. */
	toggled = uaccess_ttbr0_enable();
	while (!(fp & bad_bits)) {
		struct frame_link link = load_user_link(fp);

		if (!link.address)
			break;
		if (unlikely(frame == end)) {
			sample->flags |= GATOR_SAMPLE_CUT;
			break;
		}
		*frame++ = gator_strip_signature(link.address);
		/* Chains leave a signal stack in any direction, but a loop is no stack. */
		if (unlikely(link.caller <= fp) && (!link.caller || fp - link.caller < PAGE_SIZE))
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
