// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The trace ID allocator against a model that keeps a plain list of who holds what. */
#include "driver/coresight/ids.c"
#include "tests/unit/suite.h"

#define CPUS 130
#define SYSTEM (-1)
#define NOBODY (-2)

static struct gator_ids ids;
static int holder[GATOR_TRACE_ID_LAST + 1];
static bool released[CPUS];
static int captures;

static void set_up(void)
{
	for (size_t id = 0; id < ARRAY_SIZE(holder); id++)
		holder[id] = NOBODY;
}

static int find(int who, int step)
{
	for (int id = 1; id <= GATOR_TRACE_ID_LAST; id += step)
		if (holder[id] == who)
			return id;
	return 0;
}

static int model_get(int who)
{
	int legacy = 0x10 + 2 * who;
	int id = who == SYSTEM ? find(NOBODY, 2) : find(who, 1);

	if (!id && who != SYSTEM && legacy <= GATOR_TRACE_ID_LAST && holder[legacy] == NOBODY)
		id = legacy;
	id = id ? id : find(NOBODY, 1);
	if (!id)
		return -ENOSPC;
	holder[id] = who;
	if (who != SYSTEM)
		released[who] = false;
	return id;
}

static void model_settle(void)
{
	for (int cpu = 0; !captures && cpu < CPUS; cpu++) {
		if (released[cpu])
			holder[find(cpu, 1)] = NOBODY;
		released[cpu] = false;
	}
}

static void take_step(unsigned int *seed, int cpus)
{
	int cpu = rand_r(seed) % cpus;
	int choice = rand_r(seed) % 20;

	if (choice < 11) {
		ck_assert_int_eq(gator_ids_get_cpu(&ids, cpu), model_get(cpu));
	} else if (choice < 15) {
		gator_ids_put_cpu(&ids, cpu);
		released[cpu] = find(cpu, 1);
	} else if (choice == 15) {
		ck_assert_int_eq(gator_ids_get_system(&ids), model_get(SYSTEM));
	} else if (choice == 16 && find(SYSTEM, 1)) {
		gator_ids_put_system(&ids, find(SYSTEM, 1));
		holder[find(SYSTEM, 1)] = NOBODY;
	} else if (choice == 17 && captures < 3) {
		gator_ids_begin(&ids);
		captures++;
	} else if (captures) {
		gator_ids_end(&ids);
		captures--;
	}
	model_settle();
}

START_TEST(no_id_is_shared_and_none_changes_within_a_capture)
{
	static const int sizes[] = { 4, 48, 49, 64, CPUS };
	unsigned int seed = _i, before[CPUS] = { 0 };

	for (int step = 0; step < 1500; step++) {
		take_step(&seed, sizes[_i]);
		for (int cpu = 0; cpu < sizes[_i]; cpu++) {
			unsigned int id = gator_ids_read(&ids, cpu);

			if (id != (unsigned int)find(cpu, 1) ||
			    (captures && before[cpu] && id != before[cpu]))
				ck_abort_msg("CPU %d has ID %u at step %d", cpu, id, step);
			before[cpu] = id;
		}
	}
}
END_TEST

START_TEST(the_legacy_id_comes_first_and_a_full_map_refuses)
{
	ck_assert_int_eq(gator_ids_get_cpu(&ids, 47), 0x6e);
	ck_assert_int_eq(gator_ids_get_cpu(&ids, 48), 0x01);
	ck_assert_int_eq(gator_ids_get_system(&ids), 0x03);
	for (int cpu = 100; cpu < 100 + 108; cpu++)
		ck_assert(gator_trace_id_valid(gator_ids_get_cpu(&ids, cpu)));
	ck_assert_int_eq(gator_ids_get_cpu(&ids, 0), -ENOSPC);
	ck_assert_int_eq(gator_ids_get_system(&ids), -ENOSPC);
	ck_assert_int_eq(gator_ids_get_cpu(&ids, 47), 0x6e);
	ck_assert_uint_eq(gator_ids_read(&ids, 0), 0);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("trace IDs");
	TCase *cases = tcase_create("allocator");

	tcase_add_checked_fixture(cases, set_up, NULL);
	tcase_add_loop_test(cases, no_id_is_shared_and_none_changes_within_a_capture, 0, 5);
	tcase_add_test(cases, the_legacy_id_comes_first_and_a_full_map_refuses);
	suite_add_tcase(suite, cases);
	return suite;
}
