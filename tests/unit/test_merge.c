// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/merge.h"
#include "tests/unit/suite.h"

#define STREAMS 13

struct witness {
	struct gator_sink sink;
	uint64_t time;
	uint32_t stream;
	uint64_t horizon; /* the one being advanced to */
	uint32_t seen[STREAMS];
	size_t count;
};

/* A record's tid is its place in its stream. */
static int witness_push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct witness *witness = container_of(sink, struct witness, sink);
	const struct gator_record *record;

	gator_for_each_record(record, records, size) {
		ck_assert_uint_eq(record->tid, witness->seen[stream]++);
		ck_assert_uint_le(record->time, witness->horizon);
		ck_assert(record->time > witness->time ||
			  (record->time == witness->time && stream >= witness->stream));
		witness->time = record->time;
		witness->stream = stream;
		witness->count++;
	}
	return 0;
}

static int witness_advance(struct gator_sink *sink, uint64_t horizon)
{
	ck_assert_uint_eq(horizon, container_of(sink, struct witness, sink)->horizon);
	return 0;
}

static void put(struct gator_sink *sink, uint32_t stream, uint32_t place, uint64_t time)
{
	struct gator_record record;

	gator_record_init(&record, GATOR_RECORD_EXIT, sizeof(record), place, time);
	ck_assert_int_eq(gator_sink_put(sink, stream, &record), 0);
}

START_TEST(hands_on_in_order_of_time_then_stream_up_to_each_horizon)
{
	struct witness witness = { .sink = { witness_push, witness_advance } };
	struct gator_merge *merge = gator_merge_new(&witness.sink, SIZE_MAX);
	struct gator_sink *sink = gator_merge_sink(merge);
	uint64_t times[STREAMS] = { 0 };
	uint32_t places[STREAMS] = { 0 };
	unsigned int seed = _i;
	size_t count = 0;

	for (uint64_t horizon = 20; horizon <= 400; horizon += 20) {
		for (uint32_t stream = 0; stream < STREAMS; stream++)
			for (; times[stream] <= horizon; count++) {
				times[stream] += rand_r(&seed) % (2 + 3 * stream);
				put(sink, stream, places[stream]++, times[stream]);
			}
		witness.horizon = horizon;
		ck_assert_int_eq(sink->advance(sink, horizon), 0);
		ck_assert_uint_eq(witness.count, count - STREAMS);
	}
	witness.horizon = GATOR_HORIZON_END;
	ck_assert_int_eq(sink->advance(sink, GATOR_HORIZON_END), 0);
	ck_assert_uint_eq(witness.count, count);
	gator_merge_free(merge);
}
END_TEST

START_TEST(holds_no_more_than_its_limit_when_no_horizon_comes)
{
	struct witness witness = { .sink = { witness_push, witness_advance },
				   .horizon = GATOR_HORIZON_END };
	struct gator_merge *merge =
		gator_merge_new(&witness.sink, 10 * sizeof(struct gator_record));

	for (uint32_t i = 0; i < 100; i++) {
		put(gator_merge_sink(merge), 1, i, i);
		ck_assert_uint_le(i + 1 - witness.count, 10);
	}
	gator_merge_free(merge);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("merge");
	TCase *cases = tcase_create("merge");

	tcase_add_loop_test(cases, hands_on_in_order_of_time_then_stream_up_to_each_horizon, 0, 4);
	tcase_add_test(cases, holds_no_more_than_its_limit_when_no_horizon_comes);
	suite_add_tcase(suite, cases);
	return suite;
}
