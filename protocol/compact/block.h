/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Blocks: the columns of some records, compressed, behind a length and a checksum. */
#ifndef GATOR_PROTOCOL_COMPACT_BLOCK_H
#define GATOR_PROTOCOL_COMPACT_BLOCK_H

#define ZLIB_CONST
#include <zlib.h>

#include "protocol/buffer.h"
#include "protocol/compact.h"
#include "protocol/compact/ranks.h"

/* The most that the columns of one block may hold. */
#define BLOCK_INFLATED_MAX (256 * 1024)

struct gator_block_header {
	uint32_t kind_and_size; /* the kind in the low byte; the size counts this header */
	uint32_t checksum;	/* CRC-32 of what follows */
};

enum gator_block_kind {
	BLOCK_NEXT_1 = 0xc0, /* format 1, which stored captures may hold */
	BLOCK_FIRST_1,
	BLOCK_NEXT,
	BLOCK_FIRST, /* needs no earlier block */
};

static inline bool gator_block_is_first(const uint8_t *block)
{
	return block[0] == BLOCK_FIRST || block[0] == BLOCK_FIRST_1;
}

struct gator_packer {
	struct gator_ranks ranks[COLUMN_TEXT];
	z_stream text; /* one deflate stream from a first block on */
	uint8_t block[GATOR_COMPACT_BLOCK_MAX];
};

struct gator_unpacker {
	struct gator_ranks ranks[COLUMN_TEXT];
	z_stream symbols; /* format 1 has a whole deflate stream of them in each block */
	z_stream text;
	struct gator_buffer inflated;
};

/* Each takes a zeroed structure, which must be given to uninit even after a failure. */
int gator_packer_init(struct gator_packer *packer);
void gator_packer_uninit(struct gator_packer *packer);
int gator_unpacker_init(struct gator_unpacker *unpacker);
void gator_unpacker_uninit(struct gator_unpacker *unpacker);

/* Moves the columns' content into packer->block. Returns its size, or a negative errno. */
int gator_block_pack(struct gator_packer *packer, struct gator_columns *columns,
		     enum gator_block_kind kind);

/* Returns the size of the block that starts with these untrusted bytes, or -EPROTO. */
int gator_block_size(const uint8_t bytes[sizeof(struct gator_block_header)],
		     struct gator_error *error);

/* Opens a whole block for reading. @columns is valid until the next call. */
int gator_block_unpack(struct gator_unpacker *unpacker, const uint8_t *block, size_t size,
		       struct gator_columns *columns, struct gator_error *error);

#endif
