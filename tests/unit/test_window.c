// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The flight recorder's window, cut at every point of small made-up captures. */
#include "daemon/flight/window.h"
#include "protocol/annotation.h"
#include "tests/unit/suite.h"

#define CPU GATOR_STREAM_CPU0
#define CYCLES GATOR_KEY_MODULE
#define LEVEL GATOR_KEY_DAEMON
#define BASE 1000
#define STEPS 40

/* What came out of the window. */
struct outcome {
	struct gator_sink sink;
	uint64_t base, wall_clock, samples, carried, level;
	uint64_t totals[CYCLES + 1];
	uint32_t first_tid;
	bool ended;
	struct gator_annotation_stream stream;
	unsigned int definitions, markers;
};

static int count_annotation(void *context, const struct gator_annotation *annotation)
{
	struct outcome *outcome = context;

	outcome->definitions += annotation->kind == GATOR_ANNOTATION_VIEW;
	outcome->markers += annotation->kind == GATOR_ANNOTATION_MARKER;
	return 0;
}

static void take(struct outcome *outcome, const struct gator_record *record)
{
	const struct gator_totals *totals = (const struct gator_totals *)record;
	const struct gator_bytes *bytes = (const struct gator_bytes *)record;

	if (record->type == GATOR_RECORD_BEGIN) {
		outcome->base = record->time;
		outcome->wall_clock = ((const struct gator_begin *)record)->wall_clock;
	} else if (record->type == GATOR_RECORD_SAMPLE) {
		outcome->samples++;
		outcome->carried = ((const struct gator_sample *)record)->data[0];
	} else if (record->type == GATOR_RECORD_TOTALS) {
		if (totals->flags & GATOR_TOTALS_START)
			outcome->first_tid = record->tid;
		for (uint32_t i = 0; i < totals->count; i++)
			outcome->totals[totals->values[i].key] = totals->values[i].value;
	} else if (record->type == GATOR_RECORD_VALUES) {
		outcome->level = ((const struct gator_values *)record)->values[0].value;
	} else if (record->type == GATOR_RECORD_EXTERNAL) {
		ck_assert_int_eq(gator_annotation_feed(&outcome->stream, bytes->bytes, bytes->size,
						       count_annotation, outcome),
				 0);
	}
	ck_assert(outcome->base && record->time >= outcome->base);
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	const struct gator_record *record;

	(void)stream;
	gator_for_each_record(record, records, size) {
		ck_assert(gator_record_valid(record, size));
		take(container_of(sink, struct outcome, sink), record);
	}
	return 0;
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	container_of(sink, struct outcome, sink)->ended = horizon == GATOR_HORIZON_END;
	return 0;
}

/* @fixed is the record's structure, and @tail what follows it. */
struct parts {
	const void *fixed;
	size_t fixed_size;
	const void *tail;
	size_t tail_size;
};

#define PARTS(fixed, tail) ((struct parts){ &(fixed), sizeof(fixed), &(tail), sizeof(tail) })

static void put(struct gator_sink *sink, uint32_t stream, enum gator_record_type type, uint32_t tid,
		uint64_t time, struct parts parts)
{
	union {
		struct gator_record head;
		uint8_t bytes[128];
	} record = { .bytes = { 0 } };

	memcpy(record.bytes, parts.fixed, parts.fixed_size);
	memcpy(record.bytes + parts.fixed_size, parts.tail, parts.tail_size);
	gator_record_init(&record.head, type, parts.fixed_size + parts.tail_size, tid, time);
	ck_assert_int_eq(gator_sink_put(sink, stream, &record.head), 0);
}

static void put_totals(struct gator_sink *sink, uint64_t step, uint32_t flags)
{
	struct gator_totals totals = { .flags = flags, .carried = 1, .count = 3 };
	struct gator_value values[] = { { CYCLES, 100 * step },
					{ GATOR_KEY_TAKEN, step + step / 10 },
					{ GATOR_KEY_LOST, step / 10 } };

	put(sink, CPU, GATOR_RECORD_TOTALS, 7, BASE + step, PARTS(totals, values));
}

/* Each step has a sample and 100 cycles; each tenth loses a sample. */
static void put_samples(struct gator_sink *sink)
{
	struct gator_values values = { .count = 1 };
	struct gator_value level = { LEVEL, 42 };
	struct gator_sample sample = { .counters = 1 };
	struct gator_switch change = { .counters = 1 };

	put_totals(sink, 0, GATOR_TOTALS_START);
	put(sink, GATOR_STREAM_SYSTEM, GATOR_RECORD_VALUES, 0, BASE, PARTS(values, level));
	for (uint64_t step = 1; step <= STEPS; step++) {
		uint64_t total = 100 * step;

		put(sink, CPU, GATOR_RECORD_SAMPLE, 7, BASE + step, PARTS(sample, total));
		if (step == 20)
			put(sink, CPU, GATOR_RECORD_SWITCH, 8, BASE + step, PARTS(change, total));
		if (step % 10 == 0)
			put_totals(sink, step, step == STEPS ? GATOR_TOTALS_STOP : 0);
	}
}

/* An opening, a marker, a definition and a marker. */
static const char conversation[] = "ANNOTATE 5\n\1\0\0\0\1\0\0\0\0"
				   "\6\4\0\0\0\1one"
				   "\15\5\0\0\0\1view"
				   "\6\4\0\0\0\1two";

/* Two bytes in each step. */
static void put_conversation(struct gator_sink *sink)
{
	for (size_t at = 0; at < sizeof(conversation) - 1; at += 2) {
		struct gator_bytes bytes = { .size = 2 };
		char pair[] = { conversation[at], conversation[at + 1] };

		put(sink, GATOR_STREAM_ANNOTATIONS, GATOR_RECORD_EXTERNAL, 0, BASE + at / 2,
		    PARTS(bytes, pair));
	}
}

static struct outcome cut(uint64_t step, void (*put_capture)(struct gator_sink *sink))
{
	struct outcome outcome = { .sink = { push, advance } };
	struct gator_counter counter = { .name = "Linux_meminfo_memfree", .key = LEVEL };
	struct gator_selection selection = { &counter, 1 };
	struct gator_window *window = gator_window_new(&selection, NULL, &outcome.sink);
	struct gator_sink *sink = gator_window_sink(window);
	struct gator_begin begin = { .wall_clock = 5000 };
	char no_attributes = 0;

	gator_window_start_at(window, BASE + step);
	put(sink, GATOR_STREAM_CONTROL, GATOR_RECORD_BEGIN, 0, BASE, PARTS(begin, no_attributes));
	put_capture(sink);
	ck_assert_int_eq(sink->advance(sink, GATOR_HORIZON_END), 0);
	gator_window_free(window);

	ck_assert(outcome.ended);
	ck_assert_uint_eq(outcome.base, BASE + step);
	ck_assert_uint_eq(outcome.wall_clock, 5000 + step);
	ck_assert_uint_eq(outcome.stream.damaged, 0);
	gator_annotation_stream_clear(&outcome.stream);
	return outcome;
}

START_TEST(totals_count_from_the_cut)
{
	for (uint64_t step = 1; step <= STEPS; step++) {
		struct outcome outcome = cut(step, put_samples);
		uint64_t kept = STEPS + 1 - step, lost = STEPS / 10 - (step - 1) / 10;

		ck_assert_uint_eq(outcome.samples, kept);
		ck_assert_uint_eq(outcome.carried, 100 * kept);
		ck_assert_uint_eq(outcome.totals[CYCLES], 100 * kept);
		ck_assert_uint_eq(outcome.totals[GATOR_KEY_LOST], lost);
		ck_assert_uint_eq(outcome.totals[GATOR_KEY_TAKEN], kept + lost);
		ck_assert_uint_eq(outcome.first_tid, step > 20 ? 8 : 7);
		ck_assert_uint_eq(outcome.level, 42);
	}
}

START_TEST(annotations_decode_after_any_cut)
{
	const size_t first_header_end = 25, second_header_end = 44;

	for (uint64_t step = 0; 2 * step < sizeof(conversation); step++) {
		struct outcome outcome = cut(step, put_conversation);

		ck_assert_uint_eq(outcome.definitions, 1);
		ck_assert_uint_eq(outcome.markers,
				  (2 * step < first_header_end) + (2 * step < second_header_end));
	}
}

Suite *test_suite(void)
{
	Suite *suite = suite_create("window");
	TCase *cases = tcase_create("window");

	tcase_add_test(cases, totals_count_from_the_cut);
	tcase_add_test(cases, annotations_decode_after_any_cut);
	suite_add_tcase(suite, cases);
	return suite;
}
