// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* x86 stacks: the kernel's own unwinder, and user frames that begin with the caller's pointer. */
#include <asm/unwind.h>

#include "driver/stack/stack.h"

u32 gator_stack_kernel(struct pt_regs *regs, u64 *frames, u32 limit)
{
	struct unwind_state state;
	u32 count = 0;

	frames[count++] = regs->ip;
	/* Started from registers, the unwinder's first frame is the caller's. */
	for (unwind_start(&state, current, regs, NULL); count < limit && !unwind_done(&state);
	     unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);

		if (!address)
			break;
		frames[count++] = address;
	}
	return count;
}

u32 gator_stack_user(struct pt_regs *regs, struct gator_sample *sample, u64 *frames, u32 limit)
{
	bool wide = user_64bit_mode(regs);
	unsigned long floor = regs->sp;
	unsigned long fp = wide ? regs->bp : (u32)regs->bp;
	u32 count = 0;

	sample->abi = wide ? GATOR_ABI_X86_64 : GATOR_ABI_X86;
	frames[count++] = regs->ip;
	while (limit > 1 && fp >= floor && IS_ALIGNED(fp, 4)) {
		union {
			u64 wide[2];
			u32 narrow[2];
		} link;
		u64 address;

		if (copy_from_user_nmi(&link, (const void __user *)fp,
				       wide ? sizeof(link.wide) : sizeof(link.narrow)))
			break;
		address = wide ? link.wide[1] : link.narrow[1];
		if (!address)
			break;
		if (count == limit) {
			sample->flags |= GATOR_SAMPLE_CUT;
			break;
		}
		frames[count++] = address;
		floor = fp + 1;
		fp = wide ? link.wide[0] : link.narrow[0];
	}
	return count;
}

enum gator_abi gator_stack_registers(struct pt_regs *regs, struct gator_user_registers *registers,
				     u64 *link)
{
	*registers = (struct gator_user_registers){ .sp = regs->sp, .fp = regs->bp };
	*link = 0;
	return user_64bit_mode(regs) ? GATOR_ABI_X86_64 : GATOR_ABI_NONE;
}
