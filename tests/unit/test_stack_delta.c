// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <elf.h>
#include <glib.h>
#include <unistd.h>

#include "protocol/stack_delta.h"
#include "tests/unit/suite.h"

#define PID 1000
#define CODE 0x400000U
#define CODE_SIZE 0x10000U
#define TOP 0x7f000000U
#define DATA 0x5ec2e700U

static struct gator_tasks *tasks;
static struct gator_stack_delta *writer, *reader;
static struct gator_sample *raw, *packed;
static uint64_t words[GATOR_STACK_WORDS]; /* the last lies just below TOP */

static void map(uint64_t start)
{
	g_autofree struct gator_mapping *mapping = g_malloc0(sizeof(*mapping) + 8);

	*mapping = (struct gator_mapping){ .pid = PID, .start = start, .end = start + CODE_SIZE };
	mapping->head.type = GATOR_RECORD_MAPPING;
	ck_assert_int_eq(gator_tasks_apply(tasks, &mapping->head), 0);
}

static void set_up(void)
{
	tasks = gator_tasks_new();
	writer = gator_stack_delta_new(false);
	reader = gator_stack_delta_new(false);
	raw = g_malloc0(GATOR_RECORD_MAX);
	packed = g_malloc0(GATOR_RECORD_MAX);
	memset(words, 0, sizeof(words));
	map(CODE);
}

static void tear_down(void)
{
	gator_tasks_free(tasks);
	gator_stack_delta_free(writer);
	gator_stack_delta_free(reader);
	g_free(raw);
	g_free(packed);
}

/* Packs the last @count words. Returns the size of the delta. */
static size_t write_delta(uint32_t tid, size_t word, size_t count)
{
	struct gator_user_state *state = (void *)(raw->data + 1);
	uint8_t *out = (uint8_t *)(packed->data + 1), *end;

	*raw = (struct gator_sample){ .head.tid = tid, .pid = PID, .user = 1 };
	raw->abi = word == 8 ? GATOR_ABI_ARM64 : GATOR_ABI_THUMB;
	raw->data[0] = CODE;
	*state = (struct gator_user_state){ { TOP - count * word, TOP, DATA }, count * word };
	for (size_t i = 0; i < count; i++)
		memcpy(state->stack + i * word, &words[GATOR_STACK_WORDS - count + i], word);
	memcpy(packed, raw, gator_user_state_offset(raw));
	end = gator_stack_delta_write(writer, raw, gator_tasks_process(tasks, PID), out);
	ck_assert_int_le(end - out, GATOR_STACK_DELTA_MAX);
	gator_record_init(&packed->head, GATOR_RECORD_SAMPLE, end - (uint8_t *)packed, tid, 0);
	return end - out;
}

/* The reader has @count words, of which those that are DATA have become @data. */
static void expect_stack(size_t word, size_t count, uint64_t data)
{
	struct gator_stack stack;
	size_t wrong = 0;
	uint64_t value;

	ck_assert_int_eq(gator_stack_delta_read(reader, packed, &stack), 0);
	ck_assert_uint_eq(stack.registers.sp, TOP - count * word);
	ck_assert_uint_eq(stack.registers.thumb_fp, 0);
	for (size_t i = 1; i <= count; i++) {
		uint64_t expected = words[GATOR_STACK_WORDS - i];

		wrong += !gator_stack_read(&stack, TOP - i * word, &value) ||
			 value != (expected == DATA ? data : expected);
	}
	ck_assert_uint_eq(wrong, 0);
	ck_assert(!gator_stack_read(&stack, TOP, &value));
	ck_assert(!gator_stack_read(&stack, stack.registers.sp - word, &value));
}

START_TEST(any_threads_and_changes_come_through_without_their_data)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(_i);
	size_t word = _i % 2 ? 8 : 4;
	bool alone = _i >= 2;

	gator_stack_delta_free(writer);
	writer = gator_stack_delta_new(alone);
	for (int round = 0; round < 300; round++) {
		size_t count = g_rand_int_range(random, 0, GATOR_STACK_WORDS + 1);

		for (int change = 0; change < 50; change++) {
			const uint64_t values[] = { DATA, TOP - word,
						    CODE + g_rand_int(random) % CODE_SIZE };

			words[g_rand_int(random) % GATOR_STACK_WORDS] = values[change % 3];
		}
		/* Some of these share their place. */
		write_delta(PID + 1 + 64 * g_rand_int_range(random, 0, 4), word, count);
		if (!alone || g_rand_boolean(random))
			expect_stack(word, count, 0);
	}
}
END_TEST

START_TEST(what_has_not_changed_is_not_sent_until_it_becomes_code)
{
	for (size_t i = 0; i < GATOR_STACK_WORDS; i++)
		words[i] = i % 2 ? DATA : CODE + i;
	ck_assert_uint_gt(write_delta(PID, 8, 1000), 1000);
	expect_stack(8, 1000, 0);
	ck_assert_uint_le(write_delta(PID, 8, 1000), 8);
	expect_stack(8, 1000, 0);
	map(DATA);
	write_delta(PID, 8, 1000);
	expect_stack(8, 1000, DATA);
}
END_TEST

START_TEST(arguments_and_environment_are_left_out)
{
	struct gator_stack stack;

	words[GATOR_STACK_WORDS - 40] = 2;
	words[GATOR_STACK_WORDS - 39] = TOP - 32;
	words[GATOR_STACK_WORDS - 38] = TOP - 20;
	/* Frames can look so much like them. */
	write_delta(PID, 8, 100);
	ck_assert_int_eq(gator_stack_delta_read(reader, packed, &stack), 0);
	ck_assert_uint_eq(stack.count, 100);

	words[GATOR_STACK_WORDS - 35] = AT_PAGESZ;
	words[GATOR_STACK_WORDS - 34] = getpagesize();
	write_delta(PID, 8, 100);
	ck_assert_int_eq(gator_stack_delta_read(reader, packed, &stack), 0);
	ck_assert_uint_eq(stack.count, 60);
}
END_TEST

START_TEST(a_change_beyond_the_stack_is_refused)
{
	/* Fresh, with one word; sp 64; no frame pointer; a change to the second word. */
	static const uint8_t delta[] = { 5, 0xc0, 0, 0, 2, 0, 0, 0 };
	struct gator_stack stack;

	write_delta(PID, 8, 0);
	memcpy(packed->data + 1, delta, sizeof(delta));
	ck_assert_int_eq(gator_stack_delta_read(reader, packed, &stack), -EPROTO);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("stack delta");
	TCase *tests = tcase_create("all");

	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, any_threads_and_changes_come_through_without_their_data, 0, 4);
	tcase_add_test(tests, what_has_not_changed_is_not_sent_until_it_becomes_code);
	tcase_add_test(tests, arguments_and_environment_are_left_out);
	tcase_add_test(tests, a_change_beyond_the_stack_is_refused);
	suite_add_tcase(suite, tests);
	return suite;
}
