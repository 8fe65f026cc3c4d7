// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <time.h>

#include "protocol/compact/block.h"
#include "protocol/compact/model.h"
#include "protocol/compact/pages.h"

/* A block ends once its columns hold this much. They are measured after each CHECK_INPUT bytes. */
#define BLOCK_FULL (48 * 1024)
#define CHECK_INPUT (8 * 1024)
#define BURST_PAUSE_MS 10
#define BURST_LARGE (64 * 1024)
/*
 * Input adds less than twice its size to any column, and less than four times to all together.
 * Only bytes that are copied can be many: no record has over CHECK_INPUT of other fields.
 */
#define SYMBOLS_ROOM (BLOCK_FULL + 4 * CHECK_INPUT)
#define TEXT_ROOM (SYMBOLS_ROOM + GATOR_RECORD_MAX)

_Static_assert(TEXT_ROOM + 4 * CHECK_INPUT <= BLOCK_INFLATED_MAX,
	       "a decoder must accept the fullest block");

struct gator_encoder {
	struct gator_sink sink;
	gator_block_fn *write;
	void *context;
	enum gator_block_kind kind; /* of the block being filled */
	size_t unchecked;	    /* input since the columns were measured */
	uint32_t period;	    /* from BEGIN; it outlasts a restart */
	uint64_t burst_ms;	    /* when input last came in bulk */
	size_t burst;		    /* how much came then, without a pause */
	struct gator_model model;
	struct gator_packer packer;
	uint8_t symbols[COLUMN_TEXT][SYMBOLS_ROOM];
	uint8_t bits[TEXT_ROOM];
	uint64_t text[TEXT_ROOM / 8];
	uint8_t bytes[TEXT_ROOM];
};

static int write_block(struct gator_encoder *encoder)
{
	int size = gator_block_pack(&encoder->packer, &encoder->model.columns, encoder->kind);

	if (size < 0)
		return size;
	encoder->kind = BLOCK_NEXT;
	encoder->unchecked = 0;
	return encoder->write(encoder->context, encoder->packer.block, size);
}

static size_t pending(const struct gator_columns *columns)
{
	size_t size = 0;

	for (unsigned int column = 0; column < COLUMNS; column++)
		size += columns->at[column] - columns->start[column];
	return size;
}

static void put_setting(struct gator_model *model, enum gator_op op, uint32_t value)
{
	put_symbol(&model->columns, COLUMN_OP, op);
	put_number(&model->columns, COLUMN_FIELD, value);
}

static void put_period(struct gator_encoder *encoder)
{
	if (encoder->model.period == encoder->period)
		return;
	encoder->model.period = encoder->period;
	put_setting(&encoder->model, OP_PERIOD, encoder->period);
}

/* The tables leave the cache while the agent sleeps, and a large burst needs most of them back. */
static void follow_bursts(struct gator_encoder *encoder, size_t size)
{
	uint64_t before = encoder->burst_ms;
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	encoder->burst_ms = now.tv_sec * 1000ULL + now.tv_nsec / GATOR_NS_PER_MS;
	if (encoder->burst_ms - before > BURST_PAUSE_MS) {
		if (encoder->burst >= BURST_LARGE)
			gator_stacks_warm(&encoder->model.stacks);
		encoder->burst = 0;
	}
	encoder->burst += size;
}

static int encoder_push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_encoder *encoder = container_of(sink, struct gator_encoder, sink);
	struct gator_model *model = &encoder->model;
	struct gator_stream_model *state = &model->streams[stream];
	const struct gator_record *record;

	if (!size)
		return 0;
	put_period(encoder);
	if (stream != model->stream_number) {
		put_setting(model, OP_STREAM, stream);
		gator_model_select(model, stream);
	}

	if (size >= CHECK_INPUT)
		follow_bursts(encoder, size);

	gator_for_each_record(record, records, size) {
		if (likely(record->type == GATOR_RECORD_SAMPLE)) {
			gator_sample_put(model, state, (const struct gator_sample *)record);
		} else if (record->type == GATOR_RECORD_SWITCH) {
			gator_switch_put(model, state, (const struct gator_switch *)record);
		} else {
			if (record->type == GATOR_RECORD_BEGIN)
				encoder->period = ((const struct gator_begin *)record)->period;
			gator_plain_put(model, record);
		}

		encoder->unchecked += gator_record_size(record);
		if (unlikely(encoder->unchecked >= CHECK_INPUT)) {
			int result =
				pending(&model->columns) >= BLOCK_FULL ? write_block(encoder) : 0;

			if (result)
				return result;
			encoder->unchecked = 0;
		}
	}
	return 0;
}

static int encoder_advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_encoder *encoder = container_of(sink, struct gator_encoder, sink);
	struct gator_model *model = &encoder->model;

	put_symbol(&model->columns, COLUMN_OP, OP_HORIZON);
	put_difference(&model->columns, COLUMN_FIELD, horizon - model->horizon);
	model->horizon = horizon;
	return write_block(encoder);
}

struct gator_encoder *gator_encoder_new(gator_block_fn *write, void *context)
{
	struct gator_encoder *encoder = gator_pages_map(sizeof(*encoder));
	struct gator_columns *columns;

	if (!encoder)
		return NULL;
	if (gator_packer_init(&encoder->packer)) {
		gator_encoder_free(encoder);
		return NULL;
	}
	encoder->sink = (struct gator_sink){ .push = encoder_push, .advance = encoder_advance };
	encoder->write = write;
	encoder->context = context;
	encoder->kind = BLOCK_FIRST;

	columns = &encoder->model.columns;
	for (unsigned int column = 0; column < COLUMN_TEXT; column++)
		columns->start[column] = encoder->symbols[column];
	columns->start[COLUMN_TEXT] = (uint8_t *)encoder->text;
	columns->start[COLUMN_BYTES] = encoder->bytes;
	columns->start[COLUMN_BITS] = encoder->bits;
	memcpy(columns->at, columns->start, sizeof(columns->at));
	return encoder;
}

void gator_encoder_free(struct gator_encoder *encoder)
{
	if (!encoder)
		return;
	gator_packer_uninit(&encoder->packer);
	munmap(encoder, sizeof(*encoder));
}

struct gator_sink *gator_encoder_sink(struct gator_encoder *encoder)
{
	return &encoder->sink;
}

int gator_encoder_restart(struct gator_encoder *encoder)
{
	int result = pending(&encoder->model.columns) ? write_block(encoder) : 0;

	gator_model_clear(&encoder->model, true);
	encoder->kind = BLOCK_FIRST;
	return result;
}
