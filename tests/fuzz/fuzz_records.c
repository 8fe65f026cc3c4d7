// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Records as a source could push them, each after a word that gives its stream. The valid ones
 * must pass the compact stream unchanged, and go on through merge and translate.
 */
#include "protocol/compact.h"
#include "tests/fuzz/host_side.h"

/* A sink that writes this fuzzer's input format, and passes everything on. */
struct tap {
	struct gator_sink sink;
	GByteArray *bytes;
	struct gator_sink *next;
};

static int tap_push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct tap *tap = container_of(sink, struct tap, sink);
	const struct gator_record *record;

	gator_for_each_record(record, records, size) {
		fuzz_add_fixed(tap->bytes, stream, 8);
		fuzz_add(tap->bytes, record, gator_record_size(record));
	}
	if (tap->next)
		tap->next->push(tap->next, stream, records, size);
	return 0;
}

static int tap_advance(struct gator_sink *sink, uint64_t horizon)
{
	struct tap *tap = container_of(sink, struct tap, sink);

	fuzz_add_fixed(tap->bytes, horizon, 8);
	if (tap->next)
		tap->next->advance(tap->next, horizon);
	return 0;
}

static struct tap tap_before(struct gator_sink *next)
{
	return (struct tap){ { tap_push, tap_advance }, g_byte_array_new(), next };
}

static int decode(void *decoder, const void *block, size_t size)
{
	struct gator_error error;

	if (gator_decoder_feed(decoder, block, size, &error))
		g_error("%s", error.text);
	return 0;
}

/* A word that names no stream is a horizon. */
static void replay(struct gator_sink *sink, const uint64_t *words, size_t count)
{
	for (size_t at = 0; at < count && words[at] != GATOR_HORIZON_END;) {
		uint64_t stream = words[at++];
		const struct gator_record *record = (const void *)(words + at);

		if (stream >= GATOR_STREAMS_MAX) {
			sink->advance(sink, stream);
		} else if (gator_record_valid(record, 8 * (count - at))) {
			gator_sink_put(sink, stream, record);
			at += record->words;
		} else {
			break;
		}
	}
	sink->advance(sink, GATOR_HORIZON_END);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct fuzz_pipeline pipeline;
	struct gator_decoder *decoder;
	struct gator_encoder *encoder;
	struct tap sent;
	struct tap got;

	fuzz_pipeline_init(&pipeline);
	got = tap_before(pipeline.sink);
	decoder = gator_decoder_new(&got.sink);
	encoder = gator_encoder_new(decode, decoder);
	sent = tap_before(gator_encoder_sink(encoder));

	replay(&sent.sink, (const uint64_t *)data, size / 8);
	assert(got.bytes->len == sent.bytes->len);
	assert(!memcmp(got.bytes->data, sent.bytes->data, sent.bytes->len));
	fuzz_read_capture(NULL, pipeline.frames->data, pipeline.frames->len);

	g_byte_array_unref(sent.bytes);
	g_byte_array_unref(got.bytes);
	gator_encoder_free(encoder);
	gator_decoder_free(decoder);
	fuzz_pipeline_uninit(&pipeline);
	return 0;
}

void fuzz_make_seeds(void)
{
	struct tap tap = tap_before(NULL);

	for (uint64_t seed = 1; seed <= 3; seed++) {
		fuzz_push_capture(&tap.sink, seed);
		fuzz_seed(tap.bytes);
	}
	g_byte_array_unref(tap.bytes);
}
