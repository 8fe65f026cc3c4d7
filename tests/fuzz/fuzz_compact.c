// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The compact stream, through merge and translate. Checksums and deflate would turn away almost
 * every change, so the first byte says how much of the wrapping the fuzzer puts on the rest.
 */
#include "protocol/compact/block.h"
#include "protocol/frame_reader.h"
#include "tests/fuzz/host_side.h"

enum wrapping {
	AS_STREAM,
	AS_BLOCK_BODY, /* gets a header */
	AS_BLOCK_BODY_1,
	AS_COLUMNS, /* a count and that many bytes for each column of each block */
	WRAPPINGS,
};

static void wrap_body(GByteArray *stream, enum gator_block_kind kind, const uint8_t *body,
		      size_t size)
{
	fuzz_add_fixed(stream, kind | (sizeof(struct gator_block_header) + size) << 8, 4);
	fuzz_add_fixed(stream, crc32(0, body, size), 4);
	fuzz_add(stream, body, size);
}

static void wrap_columns(GByteArray *stream, const uint8_t *data, size_t size)
{
	g_autofree struct gator_packer *packer = g_new0(struct gator_packer, 1);
	g_autofree uint8_t *copy = memcpy(g_malloc(size + 1), data, size);
	struct gator_cursor in = gator_cursor_over(copy, size);
	enum gator_block_kind kind = BLOCK_FIRST;

	gator_packer_init(packer);
	for (; gator_cursor_left(&in); kind = BLOCK_NEXT) {
		struct gator_columns columns = { 0 };

		for (unsigned int column = 0; column < COLUMNS; column++) {
			struct gator_span bytes = gator_cursor_string(&in);

			columns.start[column] = bytes.size ? (uint8_t *)bytes.data : copy + size;
			columns.at[column] = columns.start[column] + bytes.size;
		}
		fuzz_add(stream, packer->block, gator_block_pack(packer, &columns, kind));
	}
	gator_packer_uninit(packer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GByteArray) stream = g_byte_array_new();
	struct fuzz_pipeline pipeline;
	struct gator_decoder *decoder;
	struct gator_error error;
	size_t cut;

	if (size < 2)
		return 0;
	if (data[0] % WRAPPINGS == AS_STREAM)
		fuzz_add(stream, data + 1, size - 1);
	else if (data[0] % WRAPPINGS == AS_BLOCK_BODY)
		wrap_body(stream, BLOCK_FIRST, data + 1, size - 1);
	else if (data[0] % WRAPPINGS == AS_BLOCK_BODY_1)
		wrap_body(stream, BLOCK_FIRST_1, data + 1, size - 1);
	else
		wrap_columns(stream, data + 1, size - 1);

	fuzz_pipeline_init(&pipeline);
	decoder = gator_decoder_new(pipeline.sink);
	cut = data[0] % stream->len;
	if (!gator_decoder_feed(decoder, stream->data, cut, &error))
		gator_decoder_feed(decoder, stream->data + cut, stream->len - cut, &error);
	if (!gator_decoder_ended(decoder))
		pipeline.sink->advance(pipeline.sink, GATOR_HORIZON_END);
	gator_decoder_free(decoder);
	fuzz_pipeline_uninit(&pipeline);
	return 0;
}

static int seed_block(void *context, const void *block, size_t size)
{
	const size_t header = sizeof(struct gator_block_header);
	struct gator_unpacker unpacker = { 0 };
	struct gator_columns columns;
	struct gator_error error;
	GByteArray *seed = context;

	fuzz_add_fixed(seed, AS_STREAM, 1);
	fuzz_add(seed, block, size);
	fuzz_seed(seed);

	fuzz_add_fixed(seed, AS_BLOCK_BODY, 1);
	fuzz_add(seed, (const uint8_t *)block + header, size - header);
	fuzz_seed(seed);

	if (gator_unpacker_init(&unpacker) ||
	    gator_block_unpack(&unpacker, block, size, &columns, &error))
		g_error("cannot unpack a seed");
	fuzz_add_fixed(seed, AS_COLUMNS, 1);
	for (unsigned int column = 0; column < COLUMNS; column++) {
		FUZZ_ADD_PACKED(seed, columns.end[column] - columns.at[column]);
		fuzz_add(seed, columns.at[column], columns.end[column] - columns.at[column]);
	}
	fuzz_seed(seed);
	gator_unpacker_uninit(&unpacker);
	return 0;
}

/* Nothing writes format 1, so this is the first block of a stored stream. */
static void seed_format_1(GByteArray *seed)
{
	const size_t header = sizeof(struct gator_block_header);
	g_autofree char *stream = NULL;
	struct gator_error error;

	if (!g_file_get_contents("tests/released/1/stream", &stream, NULL, NULL))
		g_error("cannot read the stream in format 1");
	fuzz_add_fixed(seed, AS_BLOCK_BODY_1, 1);
	fuzz_add(seed, stream + header, gator_block_size((uint8_t *)stream, &error) - header);
	fuzz_seed(seed);
}

void fuzz_make_seeds(void)
{
	g_autoptr(GByteArray) bytes = g_byte_array_new();

	seed_format_1(bytes);
	for (uint64_t seed = 1; seed <= 3; seed++) {
		struct gator_encoder *encoder = gator_encoder_new(seed_block, bytes);

		fuzz_push_capture(gator_encoder_sink(encoder), seed);
		gator_encoder_free(encoder);
	}
}
