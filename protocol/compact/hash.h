/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The encoder finds table entries through hash indexes: arrays of entry numbers, probed in turn
 * from a first slot, in which 0 marks a free slot. Each is at most half full. The decoder is told
 * the numbers, so it never touches the indexes' memory.
 */
#ifndef GATOR_PROTOCOL_COMPACT_HASH_H
#define GATOR_PROTOCOL_COMPACT_HASH_H

#include "protocol/env.h"

#define HASH_MULTIPLIER 0x9e3779b97f4a7c15ULL

/* @slots is a power of two, up to 65536. */
static inline uint32_t first_slot(uint64_t key, uint32_t slots)
{
	return key * HASH_MULTIPLIER >> (64 - __builtin_ctz(slots));
}

#endif
