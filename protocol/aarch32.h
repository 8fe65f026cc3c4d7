/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * User frames of 32-bit Arm code. Freestanding. Compilers disagree on what r11 points at:
 *
 *              r11 - 12   r11 - 8   r11 - 4   r11       r11 + 4
 *   APCS       caller's   sp        lr        pc
 *   GCC                             caller's  lr
 *   GCC, leaf                                 caller's
 *   Clang                                     caller's  lr
 *
 * Thumb code keeps no chain that can be followed.
 */
#ifndef GATOR_PROTOCOL_AARCH32_H
#define GATOR_PROTOCOL_AARCH32_H

#include "protocol/record.h"

#define GATOR_AARCH32_FRAME_MAX (8U << 20)

struct gator_aarch32_registers {
	uint32_t pc;
	uint32_t lr;
	uint32_t sp;
	uint32_t fp;
	bool thumb;
};

/* The words around r11. */
struct gator_aarch32_window {
	uint32_t apcs_caller;
	uint32_t apcs_sp;
	uint32_t below;
	uint32_t at;
	uint32_t above;
};

/* Fills @window so that its @at is the word at @fp. Returns whether it could. */
typedef bool gator_aarch32_load(void *context, struct gator_aarch32_window *window, uint32_t fp);

static inline bool gator_aarch32_is_outer(uint32_t candidate, uint32_t fp)
{
	return candidate > fp && candidate - fp < GATOR_AARCH32_FRAME_MAX && !(candidate & 3);
}

/* Whether the frame at @fp is GCC's or APCS, neither of which has a link at r11 itself. */
static inline bool gator_aarch32_holds_code(gator_aarch32_load *load, void *context, uint32_t fp)
{
	struct gator_aarch32_window window;

	return load(context, &window, fp) && window.at && !gator_aarch32_is_outer(window.at, fp);
}

/* Stores the PC and then return addresses, @limit at most, and sets the ABI, link and flags. */
static inline uint32_t gator_aarch32_walk(const struct gator_aarch32_registers *registers,
					  gator_aarch32_load *load, void *context,
					  struct gator_sample *sample, uint64_t *frames,
					  uint32_t limit)
{
	uint32_t fp = registers->fp;
	struct gator_aarch32_window window;
	uint32_t count = 0;

	sample->abi = registers->thumb ? GATOR_ABI_THUMB : GATOR_ABI_ARM;
	frames[count++] = registers->pc;
	if (limit == 1)
		return count;
	sample->link = registers->lr & ~1U;
	if (registers->thumb || fp - registers->sp >= GATOR_AARCH32_FRAME_MAX) {
		sample->flags |= GATOR_SAMPLE_CUT;
		return count;
	}

	while (load(context, &window, fp)) {
		uint32_t caller = window.below;
		uint32_t address = window.at;

		if (window.apcs_sp == fp + 4 && !gator_aarch32_is_outer(window.below, fp)) {
			caller = window.apcs_caller;
			address = window.below;
		} else if (gator_aarch32_is_outer(window.at, fp)) {
			/* A leaf's return address is in the link register. */
			if (fp == registers->fp &&
			    gator_aarch32_holds_code(load, context, window.at)) {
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
		if ((address & 1) || !gator_aarch32_is_outer(caller, fp))
			break;
		fp = caller;
	}
	return count;
}

#endif
