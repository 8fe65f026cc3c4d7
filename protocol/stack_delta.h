/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A sample's user state as it travels: only the words that can lead to a caller, and of those only
 * the ones that have changed. docs/unwinding.md gives the format.
 *
 * Each side has one struct gator_stack_delta, and the reader must see the writer's samples in the
 * same order, with none left out.
 */
#ifndef GATOR_PROTOCOL_STACK_DELTA_H
#define GATOR_PROTOCOL_STACK_DELTA_H

#include "protocol/pack.h"
#include "protocol/tasks.h"
#include "protocol/user_state.h"

/* The most bytes in a delta: a few for each gap, and an address in full for each word. */
#define GATOR_STACK_DELTA_MAX ((GATOR_STACK_WORDS + 8) * (3 + GATOR_PACKED_MAX))

/* A thread's stack as the reader knows it. Words that point at neither code nor stack are 0. */
struct gator_stack {
	struct gator_user_registers registers;
	uint32_t word;	       /* in bytes */
	uint32_t count;	       /* of words from the stack pointer up */
	const uint64_t *slots; /* by address in words, modulo GATOR_STACK_WORDS */
};

/* Returns false if @address is outside the copy. */
static inline bool gator_stack_read(const struct gator_stack *stack, uint64_t address,
				    uint64_t *value)
{
	unsigned int shift = stack->word == 8 ? 3 : 2;

	if ((address & (stack->word - 1)) ||
	    (address - stack->registers.sp) >> shift >= stack->count)
		return false;
	*value = stack->slots[(address >> shift) % GATOR_STACK_WORDS];
	return true;
}

struct gator_stack_delta;

/* With @alone, what it writes can be read with any samples left out. NULL when out of memory. */
struct gator_stack_delta *gator_stack_delta_new(bool alone);
/* Takes NULL. */
void gator_stack_delta_free(struct gator_stack_delta *delta);

/*
 * Writes the delta for a sample that has a struct gator_user_state. @process has the mappings in
 * force. Returns the position after it, or NULL when out of memory.
 */
uint8_t *gator_stack_delta_write(struct gator_stack_delta *delta, const struct gator_sample *sample,
				 const struct gator_process *process, uint8_t *out);

/*
 * Takes in the untrusted delta that ends @sample. @stack is good until the next call. Returns 0,
 * -EPROTO or -ENOMEM.
 */
int gator_stack_delta_read(struct gator_stack_delta *delta, const struct gator_sample *sample,
			   struct gator_stack *stack);

#endif
