/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Turns a column's symbols into bits: each becomes its rank by frequency so far, in a Rice code.
 * The ranks carry over from block to block. Deflate cannot do that with its Huffman codes, and
 * building and sending those anew costs more than most columns hold.
 */
#ifndef GATOR_PROTOCOL_COMPACT_RANKS_H
#define GATOR_PROTOCOL_COMPACT_RANKS_H

#include "protocol/compact/columns.h"

#define RANKS 256
/* A column has fewer symbols than two to this power. */
#define RANKS_COLUMN_BITS 19
/* Bytes that a column's code may need: so many for each symbol, and so many besides. */
#define RANKS_CODE_EACH 3
#define RANKS_CODE_EXTRA 16

struct gator_ranks {
	uint16_t hits[1 + RANKS]; /* by rank, from 1; the first is out of reach */
	uint8_t symbols[RANKS];	  /* by rank */
	uint8_t ranks[RANKS];	  /* by symbol */
};

void gator_ranks_init(struct gator_ranks *ranks);

/* Each codes @count symbols, at least one, in COLUMN_BITS. Putting them overwrites them. */
void gator_ranks_put(struct gator_ranks *ranks, struct gator_columns *out, uint8_t *symbols,
		     size_t count);
void gator_ranks_get(struct gator_ranks *ranks, struct gator_columns *in, uint8_t *symbols,
		     size_t count);

#endif
