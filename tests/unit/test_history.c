// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/serve/history.h"
#include "tests/unit/suite.h"

#define CHUNK_SIZE 8
#define ENTRY_SIZE (sizeof(uint32_t) + CHUNK_SIZE)

/* Each chunk holds its own time. */
static void add_chunks(struct gator_history *history, int64_t from, int64_t to)
{
	for (int64_t time = from; time < to; time++)
		gator_history_add(history, g_bytes_new(&time, CHUNK_SIZE), time);
}

static void expect(struct gator_history *history, uint64_t next, int64_t first, int64_t end)
{
	g_autoptr(GByteArray) out = g_byte_array_new();

	ck_assert_str_eq(gator_history_read(history, &next, out), "ended");
	ck_assert_uint_eq(next, end);
	ck_assert_uint_eq(out->len, (end - first) * ENTRY_SIZE);
	for (int64_t time = first; time < end; time++)
		ck_assert_mem_eq(out->data + (time - first) * ENTRY_SIZE + sizeof(uint32_t), &time,
				 CHUNK_SIZE);
}

START_TEST(an_hour_keeps_only_the_recent_time)
{
	struct gator_history *history = gator_history_new(3000, SIZE_MAX);

	add_chunks(history, 0, 36000);
	gator_history_end(history, "ended");
	expect(history, 0, 32999, 36000);
	expect(history, 35990, 35990, 36000);
	expect(history, UINT64_MAX, 36000, 36000);
	gator_history_free(history);
}
END_TEST

START_TEST(size_is_bounded_too)
{
	struct gator_history *history = gator_history_new(INT64_MAX, (size_t)10 * CHUNK_SIZE);

	add_chunks(history, 0, 100);
	gator_history_end(history, "ended");
	expect(history, 0, 90, 100);
	gator_history_free(history);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("history");
	TCase *all = tcase_create("all");

	tcase_add_test(all, an_hour_keeps_only_the_recent_time);
	tcase_add_test(all, size_is_bounded_too);
	suite_add_tcase(suite, all);
	return suite;
}
