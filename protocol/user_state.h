/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What a source adds to a sample, for a host that unwinds by tables. Freestanding. */
#ifndef GATOR_PROTOCOL_USER_STATE_H
#define GATOR_PROTOCOL_USER_STATE_H

#include "protocol/record.h"

/* The most of a stack that is copied, in the program's own words. */
#define GATOR_STACK_WORDS 4096

/* With the sample's PC and link register, these are all that compilers describe frames by. */
struct gator_user_registers {
	uint64_t sp;
	uint64_t fp;	   /* rbp, x29 or r11 */
	uint64_t thumb_fp; /* r7; 0 for other machines */
};

/* Follows the PC, which is then the only user address. It never leaves gatord in this form. */
struct gator_user_state {
	struct gator_user_registers registers;
	uint64_t size;
	uint8_t stack[]; /* from the stack pointer up */
};

static inline uint32_t gator_abi_word(enum gator_abi abi)
{
	return abi == GATOR_ABI_ARM64 || abi == GATOR_ABI_X86_64 ? 8 : 4;
}

/* Where the user state of @sample starts, in bytes. */
static inline size_t gator_user_state_offset(const struct gator_sample *sample)
{
	return sizeof(*sample) + ((size_t)sample->counters + sample->kernel + sample->user) * 8;
}

static inline bool gator_has_user_state(const struct gator_record *record)
{
	return record->type == GATOR_RECORD_SAMPLE &&
	       gator_record_size(record) > gator_user_state_offset((const void *)record);
}

/*
 * x86-64 code that keeps frame pointers pushes nothing before rbp. So while a function has no
 * frame, one of the two words at the stack pointer is its return address, and serves as a link
 * register.
 */
static inline uint64_t gator_x86_link(const uint64_t top[2], uint64_t fp)
{
	return top[top[0] == fp];
}

/* XPACLRI removes a pointer authentication code, and does nothing on cores that have none. */
static inline uint64_t gator_strip_signature(uint64_t address)
{
#ifdef __aarch64__
	register uint64_t link __asm__("x30") = address;

	__asm__("hint #7" : "+r"(link));
	return link;
#else
	return address;
#endif
}

#endif
