/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The compact stream carries records of any stream and type, byte for byte, and horizons, all in
 * the order given. Only the grouping of records into calls of push() may change.
 * docs/compact-stream.md gives the format. One thread at a time may use an encoder or a decoder.
 */
#ifndef GATOR_PROTOCOL_COMPACT_H
#define GATOR_PROTOCOL_COMPACT_H

#include "protocol/error.h"
#include "protocol/record.h"

/* No block is larger, header included. Most have a few kilobytes. */
#define GATOR_COMPACT_BLOCK_MAX (512 * 1024)

struct gator_encoder;
struct gator_decoder;

/*
 * Takes one whole block, which is valid only during the call. Returns 0, or a negative errno that
 * the encoder passes up. Every block must reach the decoder, in order.
 */
typedef int gator_block_fn(void *context, const void *block, size_t size);

/* Returns NULL when out of memory. */
struct gator_encoder *gator_encoder_new(gator_block_fn *write, void *context);
/* Drops whatever has not been written. Accepts NULL. */
void gator_encoder_free(struct gator_encoder *encoder);

/* Writes a block at each advance(), and from push() whenever one is full. */
struct gator_sink *gator_encoder_sink(struct gator_encoder *encoder);

/*
 * Writes what is pending and forgets the past, so that a new decoder can start at the next block.
 * A running decoder reads on. BEGIN, names and mappings are the caller's to push again.
 */
int gator_encoder_restart(struct gator_encoder *encoder);

/* @sink outlives the decoder. Returns NULL when out of memory. */
struct gator_decoder *gator_decoder_new(struct gator_sink *sink);
/* Accepts NULL. */
void gator_decoder_free(struct gator_decoder *decoder);

/*
 * Takes the next untrusted bytes, cut anywhere, and hands the valid records and the horizon of each
 * completed block to the sink. Returns 0, -EPROTO for a damaged stream, -ENOMEM or the sink's
 * error. After an error the decoder can only be freed.
 */
int gator_decoder_feed(struct gator_decoder *decoder, const void *bytes, size_t size,
		       struct gator_error *error);

/* Whether GATOR_HORIZON_END has arrived. If not, the caller ends the sink itself. */
bool gator_decoder_ended(const struct gator_decoder *decoder);

#endif
