// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The user stacks of 32-bit Arm code, under either kernel. */
#include "driver/stack/stack.h"

static bool load_window(void *unused, struct gator_aarch32_window *window, u32 fp)
{
	unsigned long start = fp - offsetof(struct gator_aarch32_window, at);
	const void __user *from = (const void __user *)start;

	return IS_ALIGNED(fp, 4) && access_ok(from, sizeof(*window)) &&
	       !__copy_from_user_inatomic(window, from, sizeof(*window));
}

u32 gator_stack_aarch32(const struct gator_aarch32_registers *registers,
			struct gator_sample *sample, u64 *frames, u32 limit)
{
	return gator_aarch32_walk(registers, load_window, NULL, sample, frames, limit);
}
