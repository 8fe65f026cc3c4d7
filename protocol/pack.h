/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Packed integers: signed LEB128, the same at 32 and at 64 bits. Freestanding. */
#ifndef GATOR_PROTOCOL_PACK_H
#define GATOR_PROTOCOL_PACK_H

#include "protocol/env.h"

#define GATOR_PACKED_MAX 10

/* Writes at most GATOR_PACKED_MAX bytes and returns the position after them. */
static inline uint8_t *gator_pack(uint8_t *out, int64_t value)
{
	while ((uint64_t)value + 64 >= 128) {
		*out++ = (uint8_t)value | 0x80;
		value >>= 7;
	}
	*out++ = (uint8_t)value & 0x7f;
	return out;
}

/* Returns the position after the integer, or NULL if it is cut short by @end or too long. */
static inline const uint8_t *gator_unpack(const uint8_t *in, const uint8_t *end, int64_t *value)
{
	uint64_t bits = 0;
	unsigned int shift;

	for (shift = 0; shift < 7 * GATOR_PACKED_MAX && in < end; shift += 7) {
		uint8_t byte = *in++;

		bits |= (uint64_t)(byte & 0x7f) << shift;
		if (byte & 0x80)
			continue;
		if ((byte & 0x40) && shift + 7 < 64)
			bits |= ~0ULL << (shift + 7);
		*value = (int64_t)bits;
		return in;
	}
	return NULL;
}

#endif
