// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A copy of the user's stack, for a host that unwinds by tables. */
#include <linux/mm_types.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "driver/stack/stack.h"

static bool copy_user(void *to, unsigned long from, unsigned long size)
{
	const void __user *source = (const void __user *)from;

#ifdef CONFIG_X86
	return !copy_from_user_nmi(to, source, size);
#else
	return access_ok(source, size) && !__copy_from_user_inatomic(to, source, size);
#endif
}

/*
 * A large local array may lie on pages that were never touched, so a page that is absent ends the
 * copy only where the end of the stack is unknown.
 */
static u32 copy_stack(u8 *out, unsigned long sp, u32 most)
{
	unsigned long used = READ_ONCE(current->mm->start_stack) - sp;
	bool bounded = used <= most;
	u32 size = bounded ? round_down(used, 4) : most;
	u32 step;

	for (u32 done = 0; done < size; done += step) {
		step = min_t(u32, size - done, PAGE_SIZE - offset_in_page(sp + done));
		if (copy_user(out + done, sp + done, step))
			continue;
		if (!bounded)
			return done;
		memset(out + done, 0, step);
	}
	return size;
}

u32 gator_stack_state(struct pt_regs *regs, struct gator_sample *sample, u64 *out)
{
	struct gator_user_state *state = (struct gator_user_state *)(out + 1);
	struct gator_user_registers registers;
	enum gator_abi abi = gator_stack_registers(regs, &registers, &sample->link);
	u32 size;

	if (abi == GATOR_ABI_NONE)
		return 0;
	size = copy_stack(state->stack, registers.sp, GATOR_STACK_WORDS * gator_abi_word(abi));
	memset(state->stack + size, 0, gator_record_align(size) - size);
	sample->abi = abi;
	*out = instruction_pointer(regs);
	state->registers = registers;
	state->size = size;
	return gator_record_align(sizeof(*state) + size) / sizeof(u64);
}

u64 gator_stack_top(struct pt_regs *regs)
{
	struct gator_user_registers registers;
	u64 top[2];

	if (gator_stack_registers(regs, &registers, top) != GATOR_ABI_X86_64 ||
	    !copy_user(top, registers.sp, sizeof(top)))
		return 0;
	return gator_x86_link(top, registers.fp);
}
