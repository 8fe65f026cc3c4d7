/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The columns of one block. Like fields share a column of one-byte symbols, which has a code of its
 * own (see ranks.h). The low bits of a number are noise, and go uncompressed in COLUMN_BITS.
 *
 * Writers do not check for room: the encoder ends the block in time. A reader that runs past the
 * end of a column gets zeros and sets @damaged, so callers check once for each record.
 */
#ifndef GATOR_PROTOCOL_COMPACT_COLUMNS_H
#define GATOR_PROTOCOL_COMPACT_COLUMNS_H

#include "protocol/env.h"

enum gator_column {
	COLUMN_SAMPLE_TIME,
	COLUMN_EVENT_TIME,
	COLUMN_EVEN_COUNTER,
	COLUMN_ODD_COUNTER,
	COLUMN_OP,
	COLUMN_USER_PATH,
	COLUMN_KERNEL_PATH,
	COLUMN_USER_PC,
	COLUMN_NEAR_PC,
	COLUMN_KEPT,
	COLUMN_STEPS,
	COLUMN_RUN, /* format 1 lacks this and the next two */
	COLUMN_RANK,
	COLUMN_RECORD,
	COLUMN_BASE,
	COLUMN_NUMBER,
	COLUMN_DISTANCE,
	COLUMN_THREAD,
	COLUMN_FIELD,
	/* These two hold bytes, in which zlib looks for matches. */
	COLUMN_TEXT,  /* whole words: records, and addresses that are no addresses */
	COLUMN_BYTES, /* user state and chains */
	COLUMN_BITS,
	COLUMNS,
};

/* Bits are moved eight bytes at a time, so this much memory must follow COLUMN_BITS. */
#define COLUMN_PADDING 8
#define COLUMN_BITS_AT_ONCE 56

struct gator_columns {
	uint8_t *at[COLUMNS];
	uint8_t *start[COLUMNS]; /* for writing */
	uint8_t *end[COLUMNS];	 /* for reading */
	uint32_t bits_used;	 /* of the byte at[COLUMN_BITS] */
	bool damaged;
	bool format_1; /* for reading */
};

static inline uint64_t low_bits(uint64_t value, unsigned int count)
{
	return value & ((1ULL << count) - 1);
}

static inline void put_symbol(struct gator_columns *out, enum gator_column column, uint8_t symbol)
{
	*out->at[column]++ = symbol;
}

static inline void *put_bytes(struct gator_columns *out, enum gator_column column,
			      const void *bytes, size_t size)
{
	void *copy = out->at[column];

	out->at[column] += size;
	return memcpy(copy, bytes, size);
}

/* @value fits in @count bits, which are at most COLUMN_BITS_AT_ONCE. */
static inline void put_bits(struct gator_columns *out, uint64_t value, unsigned int count)
{
	uint8_t *at = out->at[COLUMN_BITS];
	uint64_t word = *at | value << out->bits_used;

	count += out->bits_used;
	out->bits_used = count % 8;
	out->at[COLUMN_BITS] = at + count / 8;
	memcpy(at, &word, sizeof(word));
}

/*
 * A magnitude below 4 is its own class. Any other is classed by its length and its second bit,
 * and the bits below those go in COLUMN_BITS. Returns the class, which is below 128.
 */
static inline unsigned int put_magnitude(struct gator_columns *out, uint64_t value)
{
	unsigned int noise;

	if (value < 4)
		return value;
	noise = 62 - __builtin_clzll(value);
	if (unlikely(noise > COLUMN_BITS_AT_ONCE)) {
		put_bits(out, (uint32_t)value, 32);
		put_bits(out, low_bits(value, noise) >> 32, noise - 32);
	} else {
		put_bits(out, low_bits(value, noise), noise);
	}
	return 2 * noise + (value >> noise);
}

static inline void put_number(struct gator_columns *out, enum gator_column column, uint64_t value)
{
	put_symbol(out, column, put_magnitude(out, value));
}

/* For a difference, modulo 2^64, that is likely to be near zero on either side. */
static inline void put_difference(struct gator_columns *out, enum gator_column column,
				  uint64_t value)
{
	uint64_t negative = value >> 63;

	put_symbol(out, column, 2ULL * put_magnitude(out, value ^ -negative) + negative);
}

static inline uint8_t get_symbol(struct gator_columns *in, enum gator_column column)
{
	if (likely(in->at[column] < in->end[column]))
		return *in->at[column]++;
	in->damaged = true;
	return 0;
}

static inline void get_bytes(struct gator_columns *in, enum gator_column column, void *bytes,
			     size_t size)
{
	if (unlikely(size > (size_t)(in->end[column] - in->at[column]))) {
		in->damaged = true;
		memset(bytes, 0, size);
		return;
	}
	memcpy(bytes, in->at[column], size);
	in->at[column] += size;
}

/* The next COLUMN_BITS_AT_ONCE bits or more, which may reach into the padding. */
static inline uint64_t peek_bits(const struct gator_columns *in)
{
	uint64_t word;

	memcpy(&word, in->at[COLUMN_BITS], sizeof(word));
	return word >> in->bits_used;
}

static inline uint64_t get_bits(struct gator_columns *in, unsigned int count)
{
	unsigned int used = in->bits_used + count;
	uint64_t word;

	if (unlikely(used > 8 * (size_t)(in->end[COLUMN_BITS] - in->at[COLUMN_BITS]))) {
		in->damaged = true;
		return 0;
	}
	word = peek_bits(in);
	in->at[COLUMN_BITS] += used / 8;
	in->bits_used = used % 8;
	return low_bits(word, count);
}

static inline uint64_t get_magnitude(struct gator_columns *in, unsigned int class)
{
	unsigned int noise;
	uint64_t value;

	if (class < 4)
		return class;
	noise = class / 2 - 1;
	value = (2ULL + class % 2) << noise;
	if (likely(noise <= COLUMN_BITS_AT_ONCE))
		return value | get_bits(in, noise);
	value |= get_bits(in, 32);
	return value | get_bits(in, noise - 32) << 32;
}

static inline uint64_t get_number(struct gator_columns *in, enum gator_column column)
{
	return get_magnitude(in, get_symbol(in, column) % 128);
}

/* Reads a number that must be below @limit, which is above 0. */
static inline uint32_t get_below(struct gator_columns *in, enum gator_column column, uint32_t limit)
{
	uint64_t value = get_number(in, column);

	if (likely(value < limit))
		return value;
	in->damaged = true;
	return 0;
}

static inline uint64_t get_difference(struct gator_columns *in, enum gator_column column)
{
	uint64_t symbol = get_symbol(in, column);

	return get_magnitude(in, symbol / 2) ^ -(symbol % 2);
}

/* The size of a difference, modulo 2^64. */
static inline uint64_t distance(uint64_t difference)
{
	return difference >> 63 ? -difference : difference;
}

#endif
