/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* How to get from the registers at one address to those of the caller, whatever table said so. */
#ifndef GATOR_HOST_UNWIND_RULE_H
#define GATOR_HOST_UNWIND_RULE_H

#include "host/symbols/object.h"

enum gator_register {
	GATOR_SP,
	GATOR_FP,
	GATOR_OTHER_FP, /* r7 in Thumb code; rbx, by which glibc's lazy binding finds its frame */
	GATOR_LINK,
	GATOR_PC,
	GATOR_REGISTERS, /* also stands for any other register */
};

enum gator_place_kind {
	GATOR_PLACE_LOST,
	GATOR_PLACE_VALUE, /* @base + @offset */
	GATOR_PLACE_SAVED, /* the word at that address */
};

struct gator_place {
	uint8_t kind;
	uint8_t base; /* a register of the frame that is being left */
	int32_t offset;
};

enum gator_rule_kind {
	GATOR_RULE_NONE,
	GATOR_RULE_TABLE,
	GATOR_RULE_CODE,   /* worked out from instructions, so its result must follow a call */
	GATOR_RULE_RECORD, /* there is no table, but the frame pointer may lead on */
	GATOR_RULE_SIGNAL, /* the caller is an interrupted frame */
	GATOR_RULE_ROOT,   /* there is no caller */
};

struct gator_rule {
	uint8_t kind;
	bool starts_thread; /* main(), or code that is there before it or a thread's function */
	bool follows_call;
	bool framed; /* RECORD: the function is seen to set up a frame record */
	struct gator_place caller[GATOR_REGISTERS];
};

/* An address in a file's code, and how it was reached. */
struct gator_stop {
	struct gator_object *object;
	uint64_t address;
	bool interrupted; /* otherwise it is a return address */
	bool thumb;
};

/* An address in the stop's own instruction: a return address may lie in the next function. */
static inline uint64_t gator_stop_inside(const struct gator_stop *stop)
{
	return stop->address - !stop->interrupted;
}

static inline struct gator_place gator_place_value(enum gator_register base, int32_t offset)
{
	return (struct gator_place){ GATOR_PLACE_VALUE, base, offset };
}

static inline struct gator_place gator_place_add(struct gator_place place, uint64_t offset)
{
	place.kind = place.kind == GATOR_PLACE_VALUE ? GATOR_PLACE_VALUE : GATOR_PLACE_LOST;
	place.offset = (int32_t)(place.offset + offset);
	return place;
}

/* The word at @address + @offset. */
static inline struct gator_place gator_place_load(struct gator_place address, uint64_t offset)
{
	address = gator_place_add(address, offset);
	if (address.kind == GATOR_PLACE_VALUE)
		address.kind = GATOR_PLACE_SAVED;
	return address;
}

static inline bool gator_place_equal(struct gator_place a, struct gator_place b)
{
	return a.kind == b.kind && a.base == b.base && a.offset == b.offset;
}

/* Sets @places to say that nothing has changed, and that the PC is unknown. */
static inline void gator_places_init(struct gator_place places[GATOR_REGISTERS])
{
	for (int i = 0; i < GATOR_PC; i++)
		places[i] = gator_place_value(i, 0);
	places[GATOR_PC] = (struct gator_place){ GATOR_PLACE_LOST, 0, 0 };
}

/* rule.c */

/* @number is DWARF's, which on Arm is that in instructions too. */
enum gator_register gator_register_of(int machine, uint64_t number);
/* The rule for a frame record of x86-64 or arm64. */
void gator_rule_of_record(struct gator_rule *rule);
/*
 * The rule at @offset of the file, which lasts as long as @object. On 32-bit Arm, bit 0 of @offset
 * says Thumb; where that is clear in an interrupted PC, it is worked out.
 */
const struct gator_rule *gator_rule_at(const struct gator_search *search,
				       struct gator_object *object, uint64_t offset,
				       bool interrupted);

/* Each of the rest sets the kind and the places of @rule, or returns false. */

/* cfi.c: from .eh_frame or .debug_frame. */
bool gator_rule_from_cfi(const struct gator_search *search, const struct gator_stop *stop,
			 struct gator_rule *rule);
/* exidx.c: from .ARM.exidx, which holds only between a function's prologue and its epilogue. */
bool gator_rule_from_exidx(const struct gator_stop *stop, struct gator_rule *rule);
/* flow.c: by following Arm code to a return; with @near, only to one that is a few steps away. */
bool gator_rule_from_exit(const struct gator_stop *stop, bool near, struct gator_rule *rule);
/* The same, from the start of the function. */
bool gator_rule_from_entry(const struct gator_stop *stop, struct gator_rule *rule);

#endif
