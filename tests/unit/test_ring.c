// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The module's ring writer, unchanged, against the reader that gatord and `buffer` share. */
#include "protocol/ring.h"
#include "tests/unit/suite.h"

typedef uint8_t u8;
typedef uint32_t u32;
typedef int32_t s32;
#define PAGE_SIZE 4096
#define WRITE_ONCE(place, value) ((place) = (value))
#define smp_load_acquire gator_load_acquire
#define smp_store_release gator_store_release
#include "driver/ring.c"

#define SIZE 4096
#define SPARE 256

static struct gator_ring ring;
static uint32_t written, drained;

static int check_order(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	const struct gator_record *record;

	(void)sink;
	(void)stream;
	gator_for_each_record(record, records, size)
		if (record->tid != drained++)
			ck_abort_msg("record %u came in place of %u", record->tid, drained - 1);
	ck_assert_ptr_eq(record, (const char *)records + size);
	return 0;
}

static void drain(void)
{
	struct gator_sink sink = { .push = check_order };

	ck_assert_int_eq(gator_ring_drain(ring.page, ring.data, SIZE, &sink, 0), 0);
	ck_assert_uint_eq(drained, written);
}

/* Returns -1 if there is no room, else whether the reader is to be woken. */
static int write_record(uint32_t reserved, uint32_t size, uint32_t spare)
{
	struct gator_record *record = gator_ring_reserve(&ring, reserved, spare);

	if (!record)
		return -1;
	memset(record, 0xee, reserved);
	gator_record_init(record, GATOR_RECORD_EXIT, size, written++, 0);
	return gator_ring_commit(&ring, size);
}

/* The positions start just short of their 32-bit wrap. */
static void set_up(void)
{
	ck_assert_int_eq(gator_ring_init(&ring, SIZE), 0);
	ring.head = ring.tail = ring.look_at = ring.page->head = ring.page->tail = -3 * SIZE;
}

static void tear_down(void)
{
	gator_ring_uninit(&ring);
}

START_TEST(records_come_out_whole_and_in_order)
{
	unsigned int seed = _i;

	for (int step = 0; step < 20000; step++) {
		uint32_t size = 16 + 8 * (rand_r(&seed) % 20);

		if (write_record(size + 8 * (rand_r(&seed) % 3), size, SPARE) < 0 ||
		    rand_r(&seed) % 50 == 0)
			drain();
	}
	drain();
	ck_assert_uint_gt(written, 19000);
}
END_TEST

START_TEST(the_spare_room_outlasts_a_full_ring_and_the_reader_is_woken_first)
{
	int result, wakes = 0;

	while ((result = write_record(64, 64, SPARE)) >= 0)
		wakes += result;
	ck_assert_int_ge(wakes, 1);
	ck_assert_int_le(wakes, 4);
	ck_assert_int_ge(write_record(SPARE / 2, SPARE / 2, 0), 0);
	drain();
}
END_TEST

START_TEST(a_scribbled_tail_is_not_believed)
{
	unsigned int seed = 1;

	while (write_record(64, 64, 0) >= 0)
		;
	for (int i = 0; i < 1000; i++) {
		ring.page->tail = ring.head + 1 + rand_r(&seed) % (1U << 30);
		ck_assert_int_eq(write_record(64, 64, 0), -1);
	}
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("ring");
	TCase *cases = tcase_create("ring");

	tcase_add_checked_fixture(cases, set_up, tear_down);
	tcase_add_loop_test(cases, records_come_out_whole_and_in_order, 0, 3);
	tcase_add_test(cases, the_spare_room_outlasts_a_full_ring_and_the_reader_is_woken_first);
	tcase_add_test(cases, a_scribbled_tail_is_not_believed);
	suite_add_tcase(suite, cases);
	return suite;
}
