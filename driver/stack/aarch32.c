// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * User frames of 32-bit Arm code. Compilers disagree on what r11 points at:
 *
 *              r11 - 12   r11 - 8   r11 - 4   r11       r11 + 4
 *   APCS       caller's   sp        lr        pc
 *   GCC                             caller's  lr
 *   GCC, leaf                                 caller's
 *   Clang                                     caller's  lr
 *
 * Thumb code keeps no chain that can be followed.
 */
#include "driver/stack/stack.h"

#define FRAME_SIZE_MAX (8U << 20)

struct window {
	u32 apcs_caller;
	u32 apcs_sp;
	u32 below;
	u32 at;
	u32 above;
};

static bool load_window(struct window *window, u32 fp)
{
	const void __user *from =
		(const void __user *)(unsigned long)(fp - offsetof(struct window, at));

	return IS_ALIGNED(fp, 4) && access_ok(from, sizeof(*window)) &&
	       !__copy_from_user_inatomic(window, from, sizeof(*window));
}

static bool is_outer_frame(u32 candidate, u32 fp)
{
	return candidate > fp && candidate - fp < FRAME_SIZE_MAX && IS_ALIGNED(candidate, 4);
}

/* Whether the frame at @fp is GCC's or APCS, neither of which has a link at r11 itself. */
static bool holds_code_address(u32 fp)
{
	struct window window;

	return load_window(&window, fp) && window.at && !is_outer_frame(window.at, fp);
}

u32 gator_stack_aarch32(const struct gator_aarch32_registers *registers,
			struct gator_sample *sample, u64 *frames, u32 limit)
{
	u32 fp = registers->fp;
	struct window window;
	u32 count = 0;

	sample->abi = registers->thumb ? GATOR_ABI_THUMB : GATOR_ABI_ARM;
	frames[count++] = registers->pc;
	if (limit == 1)
		return count;
	sample->link = registers->lr & ~1U;
	if (registers->thumb || fp - registers->sp >= FRAME_SIZE_MAX) {
		sample->flags |= GATOR_SAMPLE_CUT;
		return count;
	}

	while (load_window(&window, fp)) {
		u32 caller = window.below;
		u32 address = window.at;

		if (window.apcs_sp == fp + 4 && !is_outer_frame(window.below, fp)) {
			caller = window.apcs_caller;
			address = window.below;
		} else if (is_outer_frame(window.at, fp)) {
			/* A leaf's return address is in the link register. */
			if (fp == registers->fp && holds_code_address(window.at)) {
				fp = window.at;
				continue;
			}
			caller = window.at;
			address = window.above;
		}
		if (!address)
			break;
		if (count == limit) {
			sample->flags |= GATOR_SAMPLE_CUT;
			break;
		}
		frames[count++] = address & ~1U;
		/* A Thumb caller left r11 to whoever called it. */
		if ((address & 1) || !is_outer_frame(caller, fp))
			break;
		fp = caller;
	}
	return count;
}
