// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The module's ARM11 back end, unchanged, against a model of the performance monitor as the
 * ARM1176JZF-S manual (DDI 0301) describes it. The model fails any access that the manual forbids.
 */
#include "protocol/env.h"
#include "tests/unit/suite.h"

#define ENABLE 0x1U
#define RESETS 0x6U
#define DIVIDE 0x8U
#define INTERRUPTS 0x70U
#define FLAGS 0x700U
#define EXPORT 0x800U
#define RESERVED 0xf0000080U

static struct {
	uint32_t control;
	uint32_t counts[3]; /* cycles, counter 0, counter 1 */
	uint32_t prescaler;
	unsigned int writes;
} model;

static uint32_t arm11_read(unsigned int op2)
{
	ck_assert_uint_le(op2, 3);
	/* The reset bits read unpredictably, so they read in the way that does most harm. */
	return op2 ? model.counts[op2 - 1] : model.control | RESETS;
}

static void arm11_write(unsigned int op2, uint32_t value)
{
	model.writes++;
	ck_assert_msg(op2 == 0, "a counter was written, which loses events");
	ck_assert_msg(!(value & RESETS), "a counter was reset, which loses events");
	ck_assert_msg(!(value & (RESERVED | EXPORT)), "a reserved bit was set");
	ck_assert_msg(!(value & ENABLE) || !(value & INTERRUPTS), "nobody handles the interrupt");
	model.control = (value & ~FLAGS) | (model.control & FLAGS & ~value);
}

static void advance(unsigned int counter, uint32_t flag, uint64_t steps)
{
	if (model.counts[counter] + steps > UINT32_MAX)
		model.control |= flag;
	model.counts[counter] += steps;
}

/* In @cycles cycles, event n happens n times a hundred cycles, and event 0xff every cycle. */
static void run(uint64_t cycles)
{
	uint32_t events[2] = { model.control >> 20 & 0xff, model.control >> 12 & 0xff };

	if (!(model.control & ENABLE))
		return;
	for (int i = 0; i < 2; i++)
		advance(1 + i, 0x100 << i, events[i] == 0xff ? cycles : cycles / 100 * events[i]);
	if (model.control & DIVIDE) {
		advance(0, 0x400, (model.prescaler + cycles) / 64);
		model.prescaler = (model.prescaler + cycles) % 64;
	} else {
		advance(0, 0x400, cycles);
	}
}

#define GATOR_DRIVER_PMU_ARM11_REGISTERS_H
#include "driver/pmu/arm11.c"

static const struct gator_pmu_ops *const ops = &gator_pmu_arm11;
static struct gator_cluster cluster;
static struct gator_pmu pmu;
static struct gator_choice choices[3];
static struct gator_tally tallies[3];

static void identify(uint32_t cpuid)
{
	cluster = (struct gator_cluster){ .type = gator_core_find(cpuid, GATOR_PMU_GENERIC) };
	gator_arm11_identify(&cluster);
	pmu.cluster = &cluster;
}

static void set_up(void)
{
	identify(0x41b76);
	model.counts[0] = 0xfffffff0;
	model.counts[1] = 0x7ffffff0;
	model.counts[2] = 0xffffff00;
}

static int claim(enum gator_kind kind, int64_t event)
{
	struct gator_tally *tally = &tallies[pmu.count];
	int result;

	choices[pmu.count].kind = kind;
	choices[pmu.count].event = event;
	tally->choice = &choices[pmu.count];
	tally->index = pmu.slots_used;
	result = ops->claim(&pmu, tally);
	if (result)
		return result;
	pmu.slots_used += kind == GATOR_KIND_SLOT;
	pmu.tallies[pmu.count++] = tally;
	return 0;
}

static void read_all(bool counting)
{
	for (uint32_t i = 0; i < pmu.count; i++)
		gator_tally_update(&tallies[i], counting);
}

static void start_three(void)
{
	ck_assert_int_eq(ops->open(&pmu), 0);
	ck_assert_int_eq(claim(GATOR_KIND_SLOT, 0x07), 0);
	ck_assert_int_eq(claim(GATOR_KIND_CYCLES, 0xff), 0);
	ck_assert_int_eq(claim(GATOR_KIND_SLOT, 0x26), 0);
	ops->start(&pmu);
	read_all(false);
}

START_TEST(each_counter_counts_its_own_event_across_many_wraps)
{
	choices[1].divide = _i;
	start_three();
	ck_assert_uint_eq(!!(model.control & DIVIDE), _i);
	for (int i = 0; i < 40; i++) {
		run(3200000000);
		read_all(true);
	}
	ck_assert_uint_eq(tallies[0].total, 40 * 32000000ULL * 0x07);
	ck_assert_uint_eq(tallies[1].total, 40 * 3200000000ULL);
	ck_assert_uint_eq(tallies[2].total, 40 * 32000000ULL * 0x26);
}
END_TEST

START_TEST(power_down_causes_no_spike_and_no_loss)
{
	start_three();
	run(1000);
	ops->stop(&pmu);
	run(5000);
	read_all(true);
	model.control = 0;
	memset(model.counts, 0x55, sizeof(model.counts));
	ops->start(&pmu);
	read_all(false);
	run(2000);
	read_all(true);
	ck_assert_uint_eq(tallies[0].total, 30ULL * 0x07);
	ck_assert_uint_eq(tallies[1].total, 3000);
}
END_TEST

START_TEST(it_is_left_as_it_was_found_with_only_our_overflows_cleared)
{
	const uint32_t before = 0x05 << 20 | 0x0b << 12 | 0x100 | 0x20 | DIVIDE;

	model.control = before;
	start_three();
	run(100000);
	ops->stop(&pmu);
	ck_assert_uint_eq(model.control & FLAGS, FLAGS);
	ops->reset(&pmu);
	ck_assert_uint_eq(model.control, before);
}
END_TEST

START_TEST(a_running_monitor_is_left_alone)
{
	model.control = ENABLE;
	ck_assert_int_eq(ops->open(&pmu), -EBUSY);
	ck_assert_uint_eq(model.writes, 0);
}
END_TEST

START_TEST(events_that_the_core_lacks_are_refused_and_never_truncated)
{
	ck_assert_uint_eq(cluster.slots, 2);
	ck_assert_int_eq(claim(GATOR_KIND_SLOT, 0x107), -EINVAL);
	ck_assert_int_eq(claim(GATOR_KIND_SLOT, 0x08), -EINVAL);
	ck_assert_int_eq(claim(GATOR_KIND_SLOT, 0x80), -EINVAL);
	ck_assert_int_eq(claim(GATOR_KIND_SLOT, 0x30), -EINVAL);
	identify(0x41b36);
	ck_assert(!gator_cluster_has_event(&cluster, 0x23));
	identify(0x41b56);
	ck_assert(gator_cluster_has_event(&cluster, 0x30) && !gator_cluster_has_event(&cluster, 3));
	identify(0x41b02);
	ck_assert(gator_cluster_has_event(&cluster, 0x08) &&
		  gator_cluster_has_event(&cluster, 0xff));
	choices[0].period = 1000;
	ck_assert_int_eq(claim(GATOR_KIND_CYCLES, 0xff), -EOPNOTSUPP);
}
END_TEST

START_TEST(a_part_number_from_another_implementer_is_no_arm11)
{
	ck_assert_int_eq(gator_core_find(gator_core_cpuid(0x410fb767), GATOR_PMU_GENERIC)->family,
			 GATOR_PMU_ARM11);
	ck_assert_int_eq(gator_core_find(gator_core_cpuid(0x560fb767), GATOR_PMU_GENERIC)->family,
			 GATOR_PMU_GENERIC);
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("arm11");
	TCase *cases = tcase_create("arm11");

	tcase_add_checked_fixture(cases, set_up, NULL);
	tcase_add_loop_test(cases, each_counter_counts_its_own_event_across_many_wraps, 0, 2);
	tcase_add_test(cases, power_down_causes_no_spike_and_no_loss);
	tcase_add_test(cases, it_is_left_as_it_was_found_with_only_our_overflows_cleared);
	tcase_add_test(cases, a_running_monitor_is_left_alone);
	tcase_add_test(cases, events_that_the_core_lacks_are_refused_and_never_truncated);
	tcase_add_test(cases, a_part_number_from_another_implementer_is_no_arm11);
	suite_add_tcase(suite, cases);
	return suite;
}
