// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>
#include <unistd.h>

#include "protocol/compact/block.h"
#include "protocol/compact/model.h"
#include "protocol/pack.h"
#include "tests/unit/record_mill.h"
#include "tests/unit/suite.h"

#define HORIZON_MARK UINT32_MAX

/* A sink that notes all it is given, in a form that ignores how records were grouped. */
struct journal {
	struct gator_sink sink;
	struct gator_buffer bytes;
	int result;
};

/* An encoder, what went into it, and what came out. */
struct trip {
	struct mill mill;
	struct gator_encoder *encoder;
	struct journal sent;
	struct gator_buffer stream;
	size_t blocks;
	int result;
};

static void note(struct journal *journal, uint32_t stream, const void *bytes, size_t size)
{
	if (gator_buffer_append(&journal->bytes, &stream, sizeof(stream)) ||
	    gator_buffer_append(&journal->bytes, bytes, size))
		ck_abort();
}

static int journal_push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct journal *journal = container_of(sink, struct journal, sink);
	const struct gator_record *record;

	gator_for_each_record(record, records, size) {
		if (stream >= GATOR_STREAMS_MAX || !gator_record_valid(record, size))
			ck_abort_msg("an invalid record of type %u", record->type);
		note(journal, stream, record, gator_record_size(record));
	}
	return journal->result;
}

static int journal_advance(struct gator_sink *sink, uint64_t horizon)
{
	struct journal *journal = container_of(sink, struct journal, sink);

	note(journal, HORIZON_MARK, &horizon, sizeof(horizon));
	return journal->result;
}

#define EMPTY_JOURNAL ((struct journal){ .sink = { journal_push, journal_advance } })

static int keep_block(void *context, const void *block, size_t size)
{
	struct trip *trip = context;

	ck_assert_uint_le(size, (size_t)GATOR_COMPACT_BLOCK_MAX);
	trip->blocks++;
	return trip->result ?: gator_buffer_append(&trip->stream, block, size);
}

static void send_record(struct trip *trip, uint32_t stream, const struct gator_record *record)
{
	if (gator_sink_put(&trip->sent.sink, stream, record) ||
	    gator_sink_put(gator_encoder_sink(trip->encoder), stream, record))
		ck_abort();
}

static void send_horizon(struct trip *trip, uint64_t horizon)
{
	struct gator_sink *sink = gator_encoder_sink(trip->encoder);

	journal_advance(&trip->sent.sink, horizon);
	ck_assert_int_eq(sink->advance(sink, horizon), 0);
}

static void send_mixture(struct trip *trip, size_t records, uint32_t per_horizon)
{
	while (records--) {
		uint32_t stream;
		const struct gator_record *record = mill_next(&trip->mill, &stream);

		send_record(trip, stream, record);
		if (!mill_below(&trip->mill, per_horizon))
			send_horizon(trip, trip->mill.time - mill_below(&trip->mill, 1 << 20));
	}
}

static struct trip *trip_new(uint64_t seed, unsigned int wild)
{
	struct trip *trip = calloc(1, sizeof(*trip));

	trip->mill.seed = seed;
	trip->mill.wild = wild;
	trip->mill.functions = 500;
	trip->mill.threads = 5;
	trip->sent = EMPTY_JOURNAL;
	trip->encoder = gator_encoder_new(keep_block, trip);
	send_record(trip, GATOR_STREAM_CONTROL, mill_typed(&trip->mill, GATOR_RECORD_BEGIN));
	return trip;
}

static void trip_free(struct trip *trip)
{
	gator_encoder_free(trip->encoder);
	gator_buffer_clear(&trip->sent.bytes);
	gator_buffer_clear(&trip->stream);
	free(trip);
}

/* Decodes the stream from byte @from in pieces of up to @piece, and expects what was sent. */
static void expect_back(struct trip *trip, size_t from, size_t sent_from, uint32_t piece)
{
	struct journal got = EMPTY_JOURNAL;
	struct gator_decoder *decoder = gator_decoder_new(&got.sink);
	struct gator_error error;

	while (from < trip->stream.end) {
		size_t size = 1 + mill_below(&trip->mill, piece);

		if (size > trip->stream.end - from)
			size = trip->stream.end - from;
		if (gator_decoder_ended(decoder))
			ck_abort_msg("ended early");
		if (gator_decoder_feed(decoder, trip->stream.data + from, size, &error))
			ck_abort_msg("%s", error.text);
		from += size;
	}
	ck_assert(gator_decoder_ended(decoder));
	ck_assert_uint_eq(got.bytes.end, trip->sent.bytes.end - sent_from);
	ck_assert(!memcmp(got.bytes.data, trip->sent.bytes.data + sent_from, got.bytes.end));
	gator_decoder_free(decoder);
	gator_buffer_clear(&got.bytes);
}

static void finish(struct trip *trip, uint32_t piece)
{
	send_horizon(trip, GATOR_HORIZON_END);
	expect_back(trip, 0, 0, piece);
	trip_free(trip);
}

/* Feeds a new decoder. Returns its result, and how many bytes the journal has. */
static int decode(const void *bytes, size_t size, size_t *noted, struct gator_error *error)
{
	struct journal got = EMPTY_JOURNAL;
	struct gator_decoder *decoder = gator_decoder_new(&got.sink);
	int result = gator_decoder_feed(decoder, bytes, size, error);

	*noted = got.bytes.end;
	gator_decoder_free(decoder);
	gator_buffer_clear(&got.bytes);
	return result;
}

static void expect_refusal(const void *bytes, size_t size, const char *cause)
{
	struct gator_error error;
	size_t noted;

	ck_assert_int_eq(decode(bytes, size, &noted, &error), -EPROTO);
	ck_assert_msg(strstr(error.text, cause), "\"%s\" lacks \"%s\"", error.text, cause);
}

static void mend_header(uint8_t *block, size_t size)
{
	struct gator_block_header header = {
		.kind_and_size = BLOCK_FIRST | size << 8,
		.checksum = crc32(0, block + sizeof(header), size - sizeof(header)),
	};

	memcpy(block, &header, sizeof(header));
}

START_TEST(any_records_come_back_exactly)
{
	static const unsigned int wild[] = { 0, 1, 5, 30, 100 };
	struct trip *trip = trip_new(_i, wild[_i % 5]);

	trip->mill.threads = _i % 2 ? 5 : 5000;
	send_mixture(trip, 4000, _i % 3 ? 500 : 20);
	finish(trip, _i % 4 ? 50000 : 3);
}
END_TEST

/* Each case overfills another table, several times. */
START_TEST(full_tables_are_emptied_alike_on_both_sides)
{
	struct trip *trip = trip_new(_i, 0);
	static const struct {
		uint32_t callers, choices, pcs;
	} cases[] = {
		{ 20, UINT32_MAX, 1 }, /* sites */
		{ 100, 2, 1 },	       /* frames of paths */
		{ 4, 30, 1 },	       /* paths */
		{ 2, 50, 1 },	       /* paths under each process */
		{ 1, 300, 300 },       /* PCs under each caller */
		{ 10, 600, 1 },	       /* wide lists of callees */
		{ 1, 5, 5000 },	       /* long lists of PCs */
	};
	uint32_t samples = cases[_i].callers > 10 ? 4000 : 60000;
	struct gator_sample *sample = calloc(1, GATOR_RECORD_MAX);

	sample->user = cases[_i].callers + 1;
	for (uint32_t i = 0; i < samples; i++) {
		gator_record_init(&sample->head, GATOR_RECORD_SAMPLE,
				  sizeof(*sample) + sample->user * 8UL, 1 + i % 3, i);
		sample->pid = mill_below(&trip->mill, PATH_CONTEXTS);
		sample->data[0] = mill_below(&trip->mill, cases[_i].pcs);
		for (uint32_t frame = 1; frame < sample->user; frame++)
			sample->data[frame] = mill_below(&trip->mill, cases[_i].choices);
		send_record(trip, GATOR_STREAM_CPU0, &sample->head);
	}
	ck_assert_uint_gt(trip->blocks, 0);
	free(sample);
	finish(trip, 50000);
}
END_TEST

/* Ten times over, a dispatcher calls one of 2^n handlers, which calls the dispatcher. */
START_TEST(a_dispatch_costs_little_more_than_its_choice)
{
	static const uint32_t bits[] = { 1, 2, 4, 6, 7 };
	const uint32_t samples = 5000, levels = 10, handlers = 1 << bits[_i];
	struct trip *trip = trip_new(_i, 0);
	struct gator_sample *sample = calloc(1, GATOR_RECORD_MAX);

	sample->user = 2 * levels + 1;
	for (uint64_t i = 0; i < samples; i++) {
		gator_record_init(&sample->head, GATOR_RECORD_SAMPLE,
				  sizeof(*sample) + sample->user * 8UL, 1, i * MILL_PERIOD);
		for (uint32_t frame = 0; frame < sample->user; frame++)
			sample->data[frame] =
				frame % 2 ? 0x2001 + 64 * mill_below(&trip->mill, handlers) :
					    0x1001;
		send_record(trip, GATOR_STREAM_CPU0, &sample->head);
	}
	send_horizon(trip, 1);
	if (handlers <= WIDE_CALLEES)
		ck_assert_uint_lt(trip->stream.end, samples * (levels * (bits[_i] + 1) + 4) / 8);
	free(sample);
	finish(trip, 50000);
}
END_TEST

/* What a frame-pointer walk finds in a linked list: two pools, and now and then a wild word. */
START_TEST(chains_of_heap_pointers_come_back)
{
	struct trip *trip = trip_new(_i, 0);
	struct gator_sample *sample = calloc(1, GATOR_RECORD_MAX);
	uint64_t pools[2] = { 0x7f0000000000, 0x550000000000 };

	for (uint32_t i = 0; i < 500; i++) {
		sample->kernel = _i ? mill_below(&trip->mill, 20) : 0;
		sample->user = _i ? mill_below(&trip->mill, 100) : GATOR_DEPTH_MAX;
		gator_record_init(&sample->head, GATOR_RECORD_SAMPLE,
				  sizeof(*sample) + 8UL * (sample->kernel + sample->user), 1, i);
		for (int frame = 0; frame < sample->kernel + sample->user; frame++) {
			pools[frame % 2] += 48;
			sample->data[frame] = pools[frame % 2];
			if (_i && !mill_below(&trip->mill, 10))
				sample->data[frame] = mill_random(&trip->mill);
		}
		send_record(trip, GATOR_STREAM_CPU0, &sample->head);
	}
	send_horizon(trip, 500);
	if (!_i)
		ck_assert_uint_lt(trip->stream.end, 500UL * 20);
	free(sample);
	finish(trip, 50000);
}
END_TEST

START_TEST(the_largest_records_pass_in_one_push)
{
	static const uint16_t types[] = { GATOR_RECORD_SAMPLE, GATOR_RECORD_SWITCH, UINT16_MAX };
	const size_t words = GATOR_RECORD_MAX / 8;
	struct trip *trip = trip_new(1, 0);
	struct gator_sink *sink = gator_encoder_sink(trip->encoder);
	uint64_t *records = calloc(6, GATOR_RECORD_MAX);

	for (size_t i = 0; i < 6; i++) {
		for (size_t word = 5; word < words; word++)
			records[i * words + word] = mill_random(&trip->mill);
		gator_record_init((void *)&records[i * words], types[i % 3], GATOR_RECORD_MAX, 1,
				  i);
	}
	journal_push(&trip->sent.sink, 3, records, 6UL * GATOR_RECORD_MAX);
	ck_assert_int_eq(sink->push(sink, 3, records, 6UL * GATOR_RECORD_MAX), 0);
	free(records);
	finish(trip, 100000);
}
END_TEST

START_TEST(a_new_decoder_can_start_at_a_restart)
{
	struct trip *trip = trip_new(_i, _i * 3);
	size_t sent;
	size_t from;

	send_mixture(trip, 1500, 400);
	ck_assert_int_eq(gator_encoder_restart(trip->encoder), 0);
	from = trip->stream.end;
	sent = trip->sent.bytes.end;
	send_mixture(trip, 1500, 400);
	ck_assert_int_eq(gator_encoder_restart(trip->encoder), 0);
	ck_assert_int_eq(gator_encoder_restart(trip->encoder), 0);
	send_mixture(trip, 100, 400);
	send_horizon(trip, GATOR_HORIZON_END);

	expect_back(trip, 0, 0, 5000);
	expect_back(trip, from, sent, 5000);
	trip_free(trip);
}
END_TEST

START_TEST(a_stream_cut_at_any_byte_yields_its_whole_blocks)
{
	struct trip *trip = trip_new(7, 2);
	size_t stream_ends[6] = { 0 };
	size_t sent_ends[6] = { 0 };
	size_t whole = 0;

	for (size_t i = 1; i < ARRAY_SIZE(stream_ends); i++) {
		send_mixture(trip, 4, UINT32_MAX);
		send_horizon(trip, i);
		stream_ends[i] = trip->stream.end;
		sent_ends[i] = trip->sent.bytes.end;
	}
	for (size_t cut = 0; cut < trip->stream.end; cut++) {
		struct gator_error error;
		size_t noted;

		whole += cut == stream_ends[whole + 1];
		ck_assert_int_eq(decode(trip->stream.data, cut, &noted, &error), 0);
		ck_assert_uint_eq(noted, sent_ends[whole]);
	}
	ck_assert_uint_eq(whole, 4);
	finish(trip, 1);
}
END_TEST

/* With the checksum mended, the journal still insists that whatever comes out is valid. */
START_TEST(damage_is_refused)
{
	struct trip *trip = trip_new(3, 2);
	size_t refused = 0;
	uint8_t *block;
	size_t size;

	send_mixture(trip, 30, UINT32_MAX);
	send_horizon(trip, 1);
	size = trip->stream.end;
	block = malloc(size);
	for (size_t at = sizeof(struct gator_block_header); at < size; at++) {
		struct gator_error error;
		size_t noted;

		memcpy(block, trip->stream.data, size);
		block[at] ^= 1 << at % 8;
		expect_refusal(block, size, "block 1 of the compact stream: its checksum is wrong");
		mend_header(block, size);
		refused += decode(block, size, &noted, &error) == -EPROTO;
	}
	ck_assert_uint_gt(refused, size / 4);
	free(block);
	trip_free(trip);
}
END_TEST

START_TEST(limits_are_enforced_before_memory_is_spent)
{
	uint8_t block[64] = { 0 };

	expect_refusal("HTTP/1.1 400", 12, "its kind, 0x48, is unknown");
	expect_refusal("\xc1\xff\xff\xff\0\0\0\0", 8, "its size, 16777215 bytes, is outside");
	expect_refusal("\xc1\x00\x00\x00\0\0\0\0", 8, "its size, 0 bytes, is outside");

	gator_pack(gator_pack(block + sizeof(struct gator_block_header), 1), 1LL << 40);
	mend_header(block, sizeof(block));
	expect_refusal(block, sizeof(block), "it inflates to more than 262144 bytes");
}
END_TEST

START_TEST(blocks_out_of_place_are_refused)
{
	struct trip *trip = trip_new(1, 0);
	size_t first;

	send_horizon(trip, GATOR_HORIZON_END);
	first = trip->stream.end;
	send_horizon(trip, 5);
	expect_refusal(trip->stream.data + first, trip->stream.end - first, "earlier blocks");
	expect_refusal(trip->stream.data, trip->stream.end, "after the capture's end");
	trip_free(trip);
}
END_TEST

START_TEST(errors_of_the_next_stage_come_back)
{
	struct trip *trip = trip_new(1, 0);
	struct gator_sink *sink = gator_encoder_sink(trip->encoder);
	struct journal got = EMPTY_JOURNAL;
	struct gator_decoder *decoder = gator_decoder_new(&got.sink);
	struct gator_error error;

	send_horizon(trip, 1);
	got.result = -ENOSPC;
	ck_assert_int_eq(gator_decoder_feed(decoder, trip->stream.data, trip->stream.end, &error),
			 -ENOSPC);
	ck_assert_ptr_nonnull(strstr(error.text, "No space left on device"));
	trip->result = -EPIPE;
	ck_assert_int_eq(sink->advance(sink, 2), -EPIPE);

	gator_decoder_free(decoder);
	gator_buffer_clear(&got.bytes);
	trip_free(trip);
}
END_TEST

/* The mill's jitter of 500 ns is nine bits, and nothing else here holds any news. */
START_TEST(a_steady_loop_costs_little_more_than_its_jitter)
{
	struct trip *trip = trip_new(1, 0);
	struct gator_sample *sample = (void *)mill_typed(&trip->mill, GATOR_RECORD_SAMPLE);

	for (uint64_t i = 1; i <= 10000; i++) {
		sample->head.time = i * (MILL_PERIOD + 3) + mill_below(&trip->mill, 500);
		sample->data[0] = 2 * sample->head.time;
		sample->data[1] = 1000;
		send_record(trip, GATOR_STREAM_CPU0, &sample->head);
		if (i % 1000 == 0)
			send_horizon(trip, sample->head.time);
	}
	ck_assert_uint_lt(trip->stream.end, 16000);
	finish(trip, 1000);
}
END_TEST

/* A timer that follows a process stands still while the process sleeps; a CPU's own runs on. */
START_TEST(sleeps_do_not_lose_the_phase)
{
	struct trip *trip = trip_new(1, 0);
	struct gator_sample sample = { .pid = 1 };
	struct gator_switch change = { 0 };
	uint64_t tick = 0;

	for (int i = 0; i < 4000; i++) {
		uint64_t sleep = 32768 + mill_below(&trip->mill, 16384);

		gator_record_init(&change.head, GATOR_RECORD_SWITCH, sizeof(change), 0, tick + 1);
		send_record(trip, GATOR_STREAM_CPU0, &change.head);
		gator_record_init(&change.head, GATOR_RECORD_SWITCH, sizeof(change), 1,
				  tick + 1 + sleep);
		send_record(trip, GATOR_STREAM_CPU0, &change.head);
		tick += MILL_PERIOD + (_i ? sleep : 0);
		gator_record_init(&sample.head, GATOR_RECORD_SAMPLE, sizeof(sample), 1, tick);
		send_record(trip, GATOR_STREAM_CPU0, &sample.head);
	}
	send_horizon(trip, tick);
	/* Fourteen bits for each sleep, once, and at most ten for the rest of the three records. */
	ck_assert_uint_lt(trip->stream.end, 4000 * 24 / 8);
	finish(trip, 1000);
}
END_TEST

static long resident_pages(void)
{
	FILE *file = fopen("/proc/self/statm", "r");
	long pages = 0;

	ck_assert_int_eq(fscanf(file, "%*d %ld", &pages), 1);
	fclose(file);
	return pages;
}

/* A capture's `stacks` file is such a stream, so every later decoder must read it alike. */
START_TEST(a_released_stream_decodes_as_it_did)
{
	struct journal got = EMPTY_JOURNAL;
	struct gator_decoder *decoder = gator_decoder_new(&got.sink);
	FILE *file = fopen(_i == 1 ? "tests/released/1/stream" : "tests/released/2/stream", "rbe");
	struct gator_error error;
	char bytes[4096];
	size_t size;

	ck_assert_ptr_nonnull(file);
	while ((size = fread(bytes, 1, sizeof(bytes), file)))
		ck_assert_msg(!gator_decoder_feed(decoder, bytes, size, &error), "%s", error.text);
	ck_assert(gator_decoder_ended(decoder));
	ck_assert_uint_eq(crc32(0, got.bytes.data, got.bytes.end), 947134684);
	fclose(file);
	gator_decoder_free(decoder);
	gator_buffer_clear(&got.bytes);
}
END_TEST

/* gator serve runs one for each board. The limit leaves room for the sanitizer's own memory. */
START_TEST(a_hundred_decoders_are_small)
{
	struct trip *trip = trip_new(1, 0);
	struct journal got = EMPTY_JOURNAL;
	struct gator_decoder *decoders[100];
	struct gator_error error;
	long before;

	send_mixture(trip, 300, 100);
	send_horizon(trip, 1);
	before = resident_pages();
	for (size_t i = 0; i < ARRAY_SIZE(decoders); i++) {
		decoders[i] = gator_decoder_new(&got.sink);
		ck_assert(!gator_decoder_feed(decoders[i], trip->stream.data, trip->stream.end,
					      &error));
		got.bytes.end = 0;
	}
	ck_assert_int_lt((resident_pages() - before) * getpagesize(), 100L * 1000 * 1000);

	for (size_t i = 0; i < ARRAY_SIZE(decoders); i++)
		gator_decoder_free(decoders[i]);
	gator_buffer_clear(&got.bytes);
	trip_free(trip);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("compact");
	TCase *tests = tcase_create("compact");

	tcase_add_loop_test(tests, any_records_come_back_exactly, 0, 15);
	tcase_add_loop_test(tests, full_tables_are_emptied_alike_on_both_sides, 0, 7);
	tcase_add_loop_test(tests, a_dispatch_costs_little_more_than_its_choice, 0, 5);
	tcase_add_loop_test(tests, chains_of_heap_pointers_come_back, 0, 2);
	tcase_add_test(tests, the_largest_records_pass_in_one_push);
	tcase_add_loop_test(tests, a_new_decoder_can_start_at_a_restart, 0, 3);
	tcase_add_test(tests, a_stream_cut_at_any_byte_yields_its_whole_blocks);
	tcase_add_test(tests, damage_is_refused);
	tcase_add_test(tests, limits_are_enforced_before_memory_is_spent);
	tcase_add_test(tests, blocks_out_of_place_are_refused);
	tcase_add_test(tests, errors_of_the_next_stage_come_back);
	tcase_add_test(tests, a_steady_loop_costs_little_more_than_its_jitter);
	tcase_add_loop_test(tests, sleeps_do_not_lose_the_phase, 0, 2);
	tcase_add_loop_test(tests, a_released_stream_decodes_as_it_did, 1, 3);
	tcase_add_test(tests, a_hundred_decoders_are_small);
	suite_add_tcase(suite, tests);
	return suite;
}
