/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * One path through Arm code, with the few registers that unwinding needs held as places. The
 * decoders act only on instructions that compilers use on frames, and on branches.
 */
#ifndef GATOR_HOST_UNWIND_FLOW_H
#define GATOR_HOST_UNWIND_FLOW_H

#include "host/unwind/rule.h"

enum gator_flow_event {
	GATOR_FLOW_NEXT,
	GATOR_FLOW_BRANCH, /* to @target */
	GATOR_FLOW_CALL,
	GATOR_FLOW_RETURN, /* to the place of the PC */
	GATOR_FLOW_END,	   /* it cannot be followed */
};

struct gator_flow {
	const struct gator_object *object;
	uint64_t address;
	bool thumb;
	bool called;
	uint8_t guarded; /* instructions left in an IT block */
	struct gator_place places[GATOR_REGISTERS];
	/* Where the path first stored each register, and what that held. */
	struct gator_place homes[GATOR_REGISTERS];
	struct gator_place stored[GATOR_REGISTERS];

	/* What a decoder has found of the instruction at @address. */
	uint8_t size;
	bool conditional;
	enum gator_flow_event event;
	uint64_t target;
};

/* A load or store of registers, whose numbers are those in instructions. */
struct gator_transfer {
	unsigned int base;
	int32_t offset;
	bool before; /* @offset applies to the access, and not only to the write-back */
	bool write_back;
	bool load;
	int second; /* the register that follows the first in memory, or -1 */
};

/* flow.c */
void gator_flow_add(struct gator_flow *flow, unsigned int to, unsigned int from, int64_t offset);
void gator_flow_lose(struct gator_flow *flow, unsigned int number);
void gator_flow_transfer(struct gator_flow *flow, unsigned int first,
			 const struct gator_transfer *transfer);
/* 32-bit Arm: a load that goes up from @base, or a store that goes down from it. */
void gator_flow_multiple(struct gator_flow *flow, unsigned int base, unsigned int mask, bool load,
			 bool write_back);
void gator_flow_branch(struct gator_flow *flow, uint64_t distance);
/* A jump to the address in a register. */
void gator_flow_jump(struct gator_flow *flow, unsigned int number);
/* A jump that is known to leave for another function, as in the PLT. */
void gator_flow_leave(struct gator_flow *flow);

/* decode.c. @code is the 32 bits at the flow's address. */
void gator_flow_decode(struct gator_flow *flow, uint32_t code);

#endif
