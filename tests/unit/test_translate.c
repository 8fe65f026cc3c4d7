// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Records in, frames out. Frames are shown as their packed integers, with names in between. */
#include "protocol/frame.h"
#include "protocol/frame_reader.h"
#include "protocol/translate.h"
#include "tests/unit/suite.h"

#define BASE 5000
#define CPU1 (GATOR_STREAM_CPU0 + 1)

static struct gator_translator *translator;
static struct gator_sink *sink;
static char shown[GATOR_FRAME_ACTIVITY + 1][1024];
static uint8_t last_frame[64];
static union {
	struct gator_record head;
	struct gator_begin begin;
	struct gator_sample sample;
	struct gator_totals totals;
	struct gator_thread thread;
	struct gator_mapping mapping;
	uint64_t room[64];
} record;

static int show_frame(void *context, const void *data, size_t size)
{
	struct gator_cursor cursor = gator_cursor_over(data, size);
	int64_t type;
	char *text;

	(void)context;
	memcpy(last_frame, data, size < sizeof(last_frame) ? size : sizeof(last_frame));
	ck_assert_uint_eq(gator_cursor_fixed(&cursor, 1), 3);
	ck_assert_uint_eq(gator_cursor_fixed(&cursor, 4), size - 5);
	type = gator_cursor_packed(&cursor);
	text = shown[type] + strlen(shown[type]);
	if (type == GATOR_FRAME_NAME)
		gator_cursor_packed(&cursor);
	while (type != GATOR_FRAME_SUMMARY && type != GATOR_FRAME_PROC &&
	       gator_cursor_left(&cursor)) {
		int64_t value = gator_cursor_packed(&cursor);
		struct gator_span name;

		if (type != GATOR_FRAME_NAME) {
			text += sprintf(text, "%lld ", (long long)value);
			continue;
		}
		if (value == GATOR_CODE_THREAD_NAME)
			gator_cursor_packed(&cursor);
		value = gator_cursor_packed(&cursor);
		name = gator_cursor_string(&cursor);
		text += sprintf(text, "%lld=%.*s ", (long long)value, (int)name.size, name.data);
	}
	return 0;
}

static void put(uint32_t stream, enum gator_record_type type, size_t size, uint32_t tid,
		uint64_t time)
{
	gator_record_init(&record.head, type, size, tid, BASE + time);
	ck_assert(gator_record_valid(&record.head, sizeof(record)));
	ck_assert_int_eq(gator_sink_put(sink, stream, &record.head), 0);
	memset(&record, 0, sizeof(record));
}

/* What has come in frames of this type since the last call for any. */
static const char *frames(enum gator_frame_type type)
{
	static char text[sizeof(shown[0])];

	ck_assert_int_eq(sink->advance(sink, 0), 0);
	memcpy(text, shown[type], sizeof(text));
	shown[type][0] = '\0';
	return text;
}

static void begin(bool extended, uint32_t flags)
{
	struct gator_translator_options options = { .response = 3,
						    .extended = extended,
						    .write = show_frame };

	translator = gator_translator_new(&options);
	sink = gator_translator_sink(translator);
	record.begin.flags = flags;
	put(GATOR_STREAM_CONTROL, GATOR_RECORD_BEGIN, sizeof(record.begin) + 1, 0, 0);
}

static void end(void)
{
	gator_translator_free(translator);
}

static void thread(uint32_t tid, enum gator_thread_event event, uint32_t parent, const char *name)
{
	record.thread.pid = tid;
	record.thread.parent = record.thread.parent_tid = parent;
	record.thread.event = event;
	snprintf(record.thread.name, sizeof(record.thread.name), "%s", name);
	put(CPU1, GATOR_RECORD_THREAD, sizeof(record.thread), tid, 1);
}

static void map(uint32_t pid, enum gator_mapping_kind kind, uint64_t start, const char *path)
{
	record.mapping.pid = pid;
	record.mapping.kind = kind;
	record.mapping.start = start;
	record.mapping.end = start + 100;
	record.mapping.offset = kind == GATOR_MAPPING_FILE ? 20 : 0;
	sprintf((char *)&record + sizeof(record.mapping), "%s", path);
	put(GATOR_STREAM_SOURCE, GATOR_RECORD_MAPPING, sizeof(record.mapping) + 32, 0, 1);
}

#define WORDS(...) (const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ })

/* The words are whatever counters and kernel frames the caller has declared, then user frames. */
static void sample(uint32_t pid, uint64_t time, const uint64_t *words, size_t size)
{
	record.sample.pid = pid;
	record.sample.user = size / 8 - record.sample.counters - record.sample.kernel;
	memcpy(record.sample.data, words, size);
	put(CPU1, GATOR_RECORD_SAMPLE, sizeof(record.sample) + size, pid, time);
}

static void totals(uint32_t flags, uint32_t tid, uint64_t time, const uint64_t *pairs, size_t size)
{
	record.totals.flags = flags;
	record.totals.carried = 1;
	record.totals.count = size / 16;
	memcpy(record.totals.values, pairs, size);
	put(CPU1, GATOR_RECORD_TOTALS, sizeof(record.totals) + size, tid, time);
}

static void counted_sample(uint64_t time, uint64_t total)
{
	record.sample.counters = 1;
	record.sample.kernel = 1;
	sample(0, time, WORDS(total, 9));
}

START_TEST(a_block_counter_frame_is_the_one_in_the_protocol)
{
	static const uint8_t wanted[] = { 3, 9, 0, 0, 0, 5, 1, 0, 0xc0, 0x84, 0x3d, 3, 0xf4, 3 };
	struct gator_values *values = (struct gator_values *)&record;

	begin(false, 0);
	values->cpu = 1;
	values->count = 1;
	values->values[0] = (struct gator_value){ 3, 500 };
	put(GATOR_STREAM_SYSTEM, GATOR_RECORD_VALUES, sizeof(*values) + 16, 0, 1000000);
	frames(GATOR_FRAME_BLOCK_COUNTER);
	ck_assert_mem_eq(last_frame, wanted, sizeof(wanted));
}
END_TEST

START_TEST(addresses_resolve_by_the_mappings_in_force)
{
	begin(false, 0);
	thread(7, GATOR_THREAD_NAME, 0, "app");
	map(7, GATOR_MAPPING_FILE, 1000, "/bin/app");
	map(7, GATOR_MAPPING_FILE, 2000, "/lib/a.so");
	sample(7, 10, WORDS(2001, 1002, 3000));
	map(7, GATOR_MAPPING_FILE, 2000, "/lib/b.so");
	sample(7, 11, WORDS(2001));
	ck_assert_str_eq(frames(GATOR_FRAME_BACKTRACE),
			 "1 10 2 7 7 3 21 2 22 -1 3000 1 11 2 7 7 4 21 1 ");
	ck_assert_str_eq(frames(GATOR_FRAME_NAME), "7=app 2=/bin/app 3=/lib/a.so 4=/lib/b.so ");
	/* The thread is linked again once its program is known. */
	ck_assert_str_eq(frames(GATOR_FRAME_ACTIVITY), "1 1 -1 7 7 1 10 2 7 7 ");
}
END_TEST

START_TEST(a_fork_inherits_and_an_exec_or_a_new_holder_of_the_number_does_not)
{
	begin(false, 0);
	thread(7, GATOR_THREAD_NAME, 0, "sh");
	map(7, GATOR_MAPPING_FILE, 1000, "/bin/sh");
	thread(8, GATOR_THREAD_FORK, 7, "");
	sample(8, 10, WORDS(1001));
	thread(8, GATOR_THREAD_EXEC, 0, "ls");
	sample(8, 11, WORDS(1001));
	sample(7, 12, WORDS(1001));
	put(CPU1, GATOR_RECORD_EXIT, sizeof(record.head), 7, 13);
	thread(7, GATOR_THREAD_FORK, 99, "new");
	sample(7, 14, WORDS(1001));
	ck_assert_str_eq(frames(GATOR_FRAME_BACKTRACE), "1 10 2 8 8 2 21 1 11 -1 8 8 -1 1001 1 "
							"12 2 7 7 2 21 1 14 -1 7 7 -1 1001 1 ");
	ck_assert_str_eq(frames(GATOR_FRAME_NAME), "7=sh 8=sh 2=/bin/sh 8=ls 7=new ");
}
END_TEST

START_TEST(only_our_own_captures_name_the_vdso_and_mark_a_cut)
{
	begin(_i, GATOR_BEGIN_LINK_REGISTER);
	map(0, GATOR_MAPPING_MODULE, 9000, "ext4");
	map(7, GATOR_MAPPING_VDSO, 1000, "[vdso]");
	record.sample.kernel = 2;
	record.sample.link = 77;
	record.sample.flags = GATOR_SAMPLE_CUT;
	sample(7, 10, WORDS(9005, 8000, 1003, 88));
	ck_assert_str_eq(frames(GATOR_FRAME_BACKTRACE),
			 _i ? "1 10 -1 7 7 2 5 0 8000 3 3 -1 77 -1 88 -1 0 1 " :
			      "1 10 -1 7 7 2 5 0 8000 -1 1003 -1 77 -1 88 1 ");
}
END_TEST

START_TEST(equal_deltas_are_all_sent_and_only_a_second_zero_is_not)
{
	begin(false, 0);
	totals(GATOR_TOTALS_START, 0, 1, WORDS(13, 0));
	counted_sample(2, 1ULL << 32);
	counted_sample(3, 2ULL << 32);
	counted_sample(4, 2ULL << 32);
	counted_sample(3, 2ULL << 32);
	ck_assert_str_eq(frames(GATOR_FRAME_BLOCK_COUNTER),
			 "1 0 1 13 0 0 2 13 4294967296 0 3 13 4294967296 0 4 13 0 0 4 ");
}
END_TEST

START_TEST(a_gap_keeps_the_totals_and_belongs_to_no_thread)
{
	begin(false, 0);
	totals(GATOR_TOTALS_START, 7, 1, WORDS(13, 0));
	counted_sample(2, 10);
	sample(9, 3, WORDS(1234));
	totals(GATOR_TOTALS_GAP, 8, 50, WORDS(13, 60, GATOR_KEY_TAKEN, 7, GATOR_KEY_LOST, 5));
	totals(GATOR_TOTALS_STOP, 8, 51, WORDS(13, 61));
	ck_assert_str_eq(frames(GATOR_FRAME_BLOCK_COUNTER),
			 "1 0 1 13 0 0 2 13 10 0 50 13 50 3 7 5 5 11 1 0 51 13 1 ");
	ck_assert_str_eq(frames(GATOR_FRAME_SCHED), "1 1 1 7 1 1 3 0 1 1 50 8 1 1 51 0 1 ");
	ck_assert_uint_eq(gator_translator_progress(translator)->lost, 5);
	ck_assert_uint_eq(gator_translator_progress(translator)->samples, 2);
}
END_TEST

START_TEST(a_replay_rebuilds_names_and_mappings_from_nothing)
{
	struct gator_translator *first;

	begin(false, 0);
	thread(7, GATOR_THREAD_NAME, 0, "app");
	map(7, GATOR_MAPPING_FILE, 2000, "/bin/app");
	map(7, GATOR_MAPPING_FILE, 1000, "/lib/a.so");
	first = translator;
	begin(false, 0);
	ck_assert_int_eq(
		gator_tasks_replay(gator_translator_tasks(first), sink, GATOR_STREAM_SOURCE, BASE),
		0);
	gator_translator_free(first);
	sample(7, 10, WORDS(1001));
	ck_assert_str_eq(frames(GATOR_FRAME_BACKTRACE), "1 10 2 7 7 3 21 1 ");
	ck_assert_str_eq(frames(GATOR_FRAME_NAME), "7=app 2=/bin/app 3=/lib/a.so ");
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("translate");
	TCase *cases = tcase_create("translate");

	tcase_add_checked_fixture(cases, NULL, end);
	tcase_add_test(cases, a_block_counter_frame_is_the_one_in_the_protocol);
	tcase_add_test(cases, addresses_resolve_by_the_mappings_in_force);
	tcase_add_test(cases, a_fork_inherits_and_an_exec_or_a_new_holder_of_the_number_does_not);
	tcase_add_loop_test(cases, only_our_own_captures_name_the_vdso_and_mark_a_cut, 0, 2);
	tcase_add_test(cases, equal_deltas_are_all_sent_and_only_a_second_zero_is_not);
	tcase_add_test(cases, a_gap_keeps_the_totals_and_belongs_to_no_thread);
	tcase_add_test(cases, a_replay_rebuilds_names_and_mappings_from_nothing);
	suite_add_tcase(suite, cases);
	return suite;
}
