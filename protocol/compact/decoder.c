// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <inttypes.h>

#include "protocol/compact/block.h"
#include "protocol/compact/model.h"
#include "protocol/compact/pages.h"

/* Records go to the sink once this many bytes have gathered. */
#define BATCH (16 * 1024)

struct gator_decoder {
	struct gator_sink *sink;
	struct gator_buffer input; /* the start of a block */
	struct gator_unpacker unpacker;
	uint64_t blocks; /* decoded so far */
	bool ended;
	size_t batched;
	uint64_t batch[(BATCH + GATOR_RECORD_MAX) / 8];
	struct gator_model model;
};

struct gator_decoder *gator_decoder_new(struct gator_sink *sink)
{
	struct gator_decoder *decoder = gator_pages_map(sizeof(*decoder));

	if (!decoder)
		return NULL;
	if (gator_unpacker_init(&decoder->unpacker)) {
		gator_decoder_free(decoder);
		return NULL;
	}
	decoder->sink = sink;
	return decoder;
}

void gator_decoder_free(struct gator_decoder *decoder)
{
	if (!decoder)
		return;
	gator_unpacker_uninit(&decoder->unpacker);
	gator_buffer_clear(&decoder->input);
	munmap(decoder, sizeof(*decoder));
}

bool gator_decoder_ended(const struct gator_decoder *decoder)
{
	return decoder->ended;
}

static int sink_result(int result, struct gator_error *error)
{
	return result ? gator_fail(error, result, "cannot pass its records on: %s",
				   strerror(-result)) :
			0;
}

static int push_batch(struct gator_decoder *decoder, struct gator_error *error)
{
	size_t size = decoder->batched;

	if (!size)
		return 0;
	decoder->batched = 0;
	return sink_result(decoder->sink->push(decoder->sink, decoder->model.stream_number,
					       decoder->batch, size),
			   error);
}

static int decode_record(struct gator_decoder *decoder, unsigned int op, struct gator_error *error)
{
	struct gator_model *model = &decoder->model;
	void *record = decoder->batch + decoder->batched / 8;

	if (op == OP_PLAIN)
		gator_plain_get(model, record);
	else if (op >= OP_SWITCH)
		gator_switch_get(model, op - OP_SWITCH, record);
	else
		gator_sample_get(model, op - OP_SAMPLE, record);
	if (model->columns.damaged || !gator_record_valid(record, GATOR_RECORD_MAX))
		return gator_fail(error, -EPROTO, "a record of stream %u is not valid",
				  model->stream_number);
	decoder->batched += gator_record_size(record);
	return decoder->batched >= (size_t)BATCH ? push_batch(decoder, error) : 0;
}

static int decode_horizon(struct gator_decoder *decoder, struct gator_error *error)
{
	struct gator_model *model = &decoder->model;
	int result = push_batch(decoder, error);

	model->horizon += get_difference(&model->columns, COLUMN_FIELD);
	if (result || model->columns.damaged)
		return result;
	decoder->ended = model->horizon == GATOR_HORIZON_END;
	return sink_result(decoder->sink->advance(decoder->sink, model->horizon), error);
}

static int decode_op(struct gator_decoder *decoder, unsigned int op, struct gator_error *error)
{
	struct gator_model *model = &decoder->model;
	struct gator_columns *in = &model->columns;
	int result = 0;

	if (op < OP_THREAD || op == OP_PLAIN)
		return decode_record(decoder, op, error);

	switch (op) {
	case OP_THREAD ... OP_TRAITS - 1:
		gator_thread_get(model, op - OP_THREAD);
		break;
	case OP_TRAITS:
		gator_traits_get(model);
		break;
	case OP_CARRIED:
		gator_model_stream(model)->carried =
			get_below(in, COLUMN_FIELD, GATOR_CARRIED_MAX + 1);
		break;
	case OP_STREAM:
		result = push_batch(decoder, error);
		gator_model_select(model, get_below(in, COLUMN_FIELD, GATOR_STREAMS_MAX));
		break;
	case OP_PERIOD:
		model->period = get_number(in, COLUMN_FIELD);
		break;
	case OP_HORIZON:
		result = decode_horizon(decoder, error);
		break;
	default:
		return gator_fail(error, -EPROTO, "operation %u is unknown", op);
	}
	if (!result && in->damaged)
		return gator_fail(error, -EPROTO, "operation %u has no valid operand", op);
	return result;
}

static int decode_block(struct gator_decoder *decoder, const uint8_t *block, size_t size,
			struct gator_error *error)
{
	struct gator_columns *in = &decoder->model.columns;
	int result;

	if (!gator_block_is_first(block) && !decoder->blocks)
		return gator_fail(error, -EPROTO, "it needs earlier blocks, which are missing");
	if (gator_block_is_first(block) && decoder->blocks)
		gator_model_clear(&decoder->model, false);

	result = gator_block_unpack(&decoder->unpacker, block, size, in, error);
	while (!result && in->at[COLUMN_OP] < in->end[COLUMN_OP]) {
		if (decoder->ended)
			return gator_fail(error, -EPROTO, "it goes on after the capture's end");
		result = decode_op(decoder, get_symbol(in, COLUMN_OP), error);
	}
	if (result)
		return result;

	in->at[COLUMN_BITS] += in->bits_used > 0;
	if (memcmp(in->at, in->end, sizeof(in->at)) != 0)
		return gator_fail(error, -EPROTO, "it has data that no record uses");
	return push_batch(decoder, error);
}

/* Takes no more than completes a header or a block. Returns how much, or a negative errno. */
static int take(struct gator_decoder *decoder, const void *bytes, size_t size,
		struct gator_error *error)
{
	struct gator_buffer *input = &decoder->input;
	size_t have = gator_buffer_size(input);
	bool has_header = have >= sizeof(struct gator_block_header);
	int want = has_header ? gator_block_size(gator_buffer_front(input), error) :
				(int)sizeof(struct gator_block_header);
	int result;

	if (size > want - have)
		size = want - have;
	if (gator_buffer_append(input, bytes, size))
		return gator_fail(error, -ENOMEM, "out of memory");
	if (have + size < (size_t)want)
		return (int)size;

	if (!has_header) {
		result = gator_block_size(gator_buffer_front(input), error);
		return result < 0 ? result : (int)size;
	}
	result = decode_block(decoder, gator_buffer_front(input), want, error);
	if (result)
		return result;
	gator_buffer_consume(input, want);
	decoder->blocks++;
	return (int)size;
}

int gator_decoder_feed(struct gator_decoder *decoder, const void *bytes, size_t size,
		       struct gator_error *error)
{
	for (size_t at = 0; at < size;) {
		int taken = take(decoder, (const uint8_t *)bytes + at, size - at, error);

		if (taken < 0)
			return gator_fail(error, taken,
					  "block %" PRIu64 " of the compact stream: %s",
					  decoder->blocks + 1, error->text);
		at += taken;
	}
	return 0;
}
