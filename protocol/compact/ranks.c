// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/compact/ranks.h"

#define RANK_BITS 8
#define SHIFT_BITS 4
/* A quotient this large is not spelled in unary: the whole value follows so many zeros. */
#define ESCAPE 12
/* For the choice of a code, so that a few strays do not spoil it. */
#define STRAY_RANK 32
/* Symbols taken one by one before looking for a run again. */
#define STRETCH 32
#define HITS_FADE 128

void gator_ranks_init(struct gator_ranks *ranks)
{
	memset(ranks->hits, 0, sizeof(ranks->hits));
	ranks->hits[0] = UINT16_MAX;
	for (unsigned int rank = 0; rank < RANKS; rank++)
		ranks->symbols[rank] = ranks->ranks[rank] = rank;
}

static void promote(struct gator_ranks *ranks, size_t rank)
{
	uint16_t hits = ranks->hits[1 + rank];
	uint8_t symbol = ranks->symbols[rank];

	for (; hits > ranks->hits[rank]; rank--) {
		ranks->hits[1 + rank] = ranks->hits[rank];
		ranks->symbols[rank] = ranks->symbols[rank - 1];
		ranks->ranks[ranks->symbols[rank]] = rank;
	}
	ranks->hits[1 + rank] = hits;
	ranks->symbols[rank] = symbol;
	ranks->ranks[symbol] = rank;
}

static inline void count_hit(struct gator_ranks *ranks, size_t rank)
{
	if (unlikely(++ranks->hits[1 + rank] > ranks->hits[rank]))
		promote(ranks, rank);
}

/* A steady loop fills whole columns with one symbol. */
static inline bool take_eight_firsts(struct gator_ranks *ranks, uint8_t *symbols)
{
	uint64_t eight;

	memcpy(&eight, symbols, sizeof(eight));
	if (eight != ranks->symbols[0] * (UINT64_MAX / UINT8_MAX))
		return false;
	memset(symbols, 0, sizeof(eight));
	ranks->hits[1] += sizeof(eight);
	return true;
}

static void fade_hits(struct gator_ranks *ranks)
{
	while (ranks->hits[1] >= HITS_FADE)
		for (size_t i = 1; i <= RANKS && ranks->hits[i]; i++)
			ranks->hits[i] /= 2;
}

/* How many low bits of a value go as they are, for @count values that add up to @sum. */
static inline unsigned int put_shift(struct gator_columns *out, size_t sum, size_t count)
{
	unsigned int shift = 0;

	while (shift < (1 << SHIFT_BITS) - 1 && 4 * sum > (count * 7 << shift))
		shift++;
	put_bits(out, shift, SHIFT_BITS);
	return shift;
}

static inline void put_rice(struct gator_columns *out, uint32_t value, unsigned int shift,
			    unsigned int width)
{
	uint32_t quotient = value >> shift;

	if (likely(quotient < ESCAPE))
		put_bits(out, (low_bits(value, shift) * 2 + 1) << quotient, quotient + 1 + shift);
	else
		put_bits(out, (uint64_t)value << ESCAPE, ESCAPE + width);
}

static inline uint32_t get_rice(struct gator_columns *in, unsigned int shift, unsigned int width)
{
	unsigned int quotient = __builtin_ctzll(peek_bits(in) | 1 << ESCAPE);

	if (likely(quotient < ESCAPE))
		return quotient << shift | get_bits(in, quotient + 1 + shift) >> (quotient + 1);
	return get_bits(in, ESCAPE + width) >> ESCAPE;
}

/* Where most ranks are 0: for each of the @others, the zeros before it, and its rank less one. */
static inline void put_sparse(struct gator_columns *out, const uint8_t *ranks, size_t count,
			      size_t others, size_t sum)
{
	unsigned int gap_shift, shift;

	put_rice(out, others, 0, RANKS_COLUMN_BITS);
	if (!others)
		return;
	gap_shift = put_shift(out, count - others, others + 1);
	shift = put_shift(out, sum - others, others);
	while (others--) {
		const uint8_t *start = ranks;

		while (!*ranks)
			ranks++;
		put_rice(out, ranks - start, gap_shift, RANKS_COLUMN_BITS);
		put_rice(out, *ranks++ - 1, shift, RANK_BITS);
	}
}

static void get_sparse(struct gator_columns *in, uint8_t *ranks, size_t count)
{
	uint32_t others = get_rice(in, 0, RANKS_COLUMN_BITS);
	unsigned int gap_shift = others ? get_bits(in, SHIFT_BITS) : 0;
	unsigned int shift = others ? get_bits(in, SHIFT_BITS) : 0;

	memset(ranks, 0, count);
	for (size_t at = 0; others--; at++) {
		at += get_rice(in, gap_shift, RANKS_COLUMN_BITS);
		if (at >= count) {
			in->damaged = true;
			return;
		}
		ranks[at] = 1 + get_rice(in, shift, RANK_BITS);
	}
}

void gator_ranks_put(struct gator_ranks *ranks, struct gator_columns *out, uint8_t *symbols,
		     size_t count)
{
	struct gator_columns own; /* no store can alias it, so it stays in registers */
	size_t others = 0, sum = 0;

	for (size_t i = 0; i < count;) {
		size_t stop;

		while (count - i >= sizeof(uint64_t) && take_eight_firsts(ranks, symbols + i))
			i += sizeof(uint64_t);
		for (stop = count - i < STRETCH ? count : i + STRETCH; i < stop; i++) {
			size_t rank = symbols[i] = ranks->ranks[symbols[i]];

			others += rank > 0;
			sum += rank < STRAY_RANK ? rank : STRAY_RANK;
			count_hit(ranks, rank);
		}
	}
	fade_hits(ranks);

	own.at[COLUMN_BITS] = out->at[COLUMN_BITS];
	own.bits_used = out->bits_used;
	put_bits(&own, 3 * others < count, 1);
	if (3 * others < count) {
		put_sparse(&own, symbols, count, others, sum);
	} else {
		unsigned int shift = put_shift(&own, sum, count);

		for (size_t i = 0; i < count; i++)
			put_rice(&own, symbols[i], shift, RANK_BITS);
	}
	out->at[COLUMN_BITS] = own.at[COLUMN_BITS];
	out->bits_used = own.bits_used;
}

void gator_ranks_get(struct gator_ranks *ranks, struct gator_columns *in, uint8_t *symbols,
		     size_t count)
{
	if (get_bits(in, 1)) {
		get_sparse(in, symbols, count);
	} else {
		unsigned int shift = get_bits(in, SHIFT_BITS);

		for (size_t i = 0; i < count; i++)
			symbols[i] = get_rice(in, shift, RANK_BITS);
	}
	for (size_t i = 0; i < count; i++) {
		size_t rank = symbols[i];

		symbols[i] = ranks->symbols[rank];
		count_hit(ranks, rank);
	}
	fade_hits(ranks);
}
