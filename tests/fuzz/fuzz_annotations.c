// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What a program writes to the annotation socket or to gatorfs. The first byte says how large the
 * pieces are, which must not change the result. What gatord's filter lets by is decoded as well.
 */
#include "daemon/annotate/filter.h"
#include "tests/fuzz/fuzz.h"

static int count_annotation(void *count, const struct gator_annotation *annotation)
{
	const struct gator_span spans[] = {
		annotation->text,
		annotation->image,
		annotation->dependencies,
		annotation->counter.title,
		annotation->counter.name,
		annotation->counter.units,
		annotation->counter.activities,
	};

	for (size_t i = 0; i < ARRAY_SIZE(spans); i++)
		fuzz_touch(spans[i].data, spans[i].size);
	++*(size_t *)count;
	return 0;
}

static size_t decode(const uint8_t *data, size_t size, size_t piece, bool gatorfs)
{
	struct gator_annotation_stream stream = { 0 };
	size_t count = 0;

	for (size_t at = 0; at < size; at += piece) {
		piece = MIN(piece, size - at);
		if (gatorfs)
			gator_annotation_feed_gatorfs(&stream, data + at, piece, at,
						      count_annotation, &count);
		else
			gator_annotation_feed(&stream, data + at, piece, count_annotation, &count);
	}
	if (gatorfs)
		gator_annotation_feed_gatorfs(&stream, data, 0, size, count_annotation, &count);
	gator_annotation_stream_clear(&stream);
	return count;
}

static size_t filter_and_decode(const uint8_t *data, size_t size, size_t piece)
{
	g_autoptr(GByteArray) kept = g_byte_array_new();
	struct gator_filter_stream stream = { 0 };
	const struct gator_record *record;
	struct gator_filter filter;

	gator_filter_init(&filter, 1);
	for (size_t at = 0; at < size; at += piece)
		if (gator_filter_feed(&filter, &stream, data + at, MIN(piece, size - at)))
			break;
	gator_filter_close(&filter, &stream);
	gator_filter_report_loss(&filter);

	if (!filter.records.data)
		return 0;
	gator_for_each_record(record, gator_buffer_front(&filter.records), filter.records.end) {
		const struct gator_bytes *bytes = (const void *)record;

		assert(gator_record_valid(record, gator_record_size(record)));
		if (record->type == GATOR_RECORD_EXTERNAL)
			fuzz_add(kept, bytes->bytes, bytes->size);
	}
	gator_buffer_clear(&filter.records);
	return decode(kept->data, kept->len, kept->len, false);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t count;
	size_t piece;

	if (!size--)
		return 0;
	piece = 1 + *data++;
	count = decode(data, size, size, false);
	assert(decode(data, size, piece, false) == count);
	assert(filter_and_decode(data, size, piece) <= count);
	assert(decode(data, size, piece, true) == decode(data, size, size, true));
	return 0;
}

void fuzz_make_seeds(void)
{
	g_autoptr(GByteArray) seed = g_byte_array_new();

	/* Small numbers and short strings make a body that any kind can read. */
	for (int kind = GATOR_ANNOTATION_TEXT; kind <= GATOR_ANNOTATION_JOB_END; kind++) {
		FUZZ_ADD_TEXT(seed, "\3ANNOTATE 5\n\7\0\0\0\7\0\0\0\0");
		fuzz_add_fixed(seed, kind, 1);
		fuzz_add_fixed(seed, 32, 4);
		FUZZ_ADD_TEXT(seed, "\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1\1a\0\1\1\1\5b\0c\0d\0text");
		fuzz_seed(seed);
	}
	FUZZ_ADD_TEXT(seed,
		      "\3a line\n\x1b\1\2\3red\n\x1c\5marker\0\x1c\6\1\0\0\0\4\0text"
		      "\x1c\7\1\0\0\0\2\0\0\0\2\0ch\x1c\x08\2\0\0\0\1\0g\x1c\4pic\0\2\0\0\0xy");
	fuzz_seed(seed);
}
