// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finds out what a cluster's PMU really counts, by counting a short loop on each back end's terms.
 */
#include <linux/delay.h>
#include <linux/slab.h>

#include "driver/notices.h"
#include "driver/pmu/pmu.h"

#define LOOP_US 20
#define OVERFLOW_PERIOD 100000
/* An emulator on a busy host can be this late with an interrupt. */
#define OVERFLOW_PATIENCE_US 200000

struct trial {
	struct gator_pmu pmu;
	struct gator_tally tally;
	struct gator_choice choice;
	bool overflowed;
};

static void on_overflow(struct gator_pmu *pmu, struct pt_regs *regs)
{
	WRITE_ONCE(container_of(pmu, struct trial, pmu)->overflowed, true);
}

/* Returns 1 if the counter moves or, given a period, interrupts; 0 if not; or an error. */
static int run_trial(struct trial *trial, enum gator_kind kind, s64 event, s64 period)
{
	unsigned int waited = 0;
	unsigned long flags;
	int result = gator_pmu_open(&trial->pmu);

	if (result)
		return result;
	trial->choice.kind = kind;
	trial->choice.event = event;
	trial->choice.period = period;
	trial->tally = (struct gator_tally){ .choice = &trial->choice };
	result = gator_pmu_claim(&trial->pmu, &trial->tally);
	if (!result) {
		local_irq_save(flags);
		gator_pmu_start(&trial->pmu);
		local_irq_restore(flags);
		do {
			udelay(LOOP_US);
			waited += LOOP_US;
		} while (period && !READ_ONCE(trial->overflowed) && waited < OVERFLOW_PATIENCE_US);
		local_irq_save(flags);
		gator_pmu_stop(&trial->pmu, true);
		local_irq_restore(flags);
		result = period ? READ_ONCE(trial->overflowed) : trial->tally.total != 0;
	}
	gator_pmu_close(&trial->pmu);
	return result;
}

/* Events that any loop must cause: cycles, instructions and, on ARMv7, branches. */
static const s16 *certain_events(const struct gator_core_type *type)
{
	static const s16 arm11[] = { 0xff, 0x07, -1 };
	static const s16 arm11_mpcore[] = { 0xff, 0x08, -1 };
	static const s16 armv7[] = { 0x11, 0x08, 0x0c, -1 };
	static const s16 armv8[] = { 0x11, 0x08, -1 };
	static const s16 generic[] = { 0, 1, -1 };

	switch (type->family) {
	case GATOR_PMU_ARM11:
		return type->cpuid == 0x41b02 ? arm11_mpcore : arm11;
	case GATOR_PMU_ARMV7:
		return armv7;
	case GATOR_PMU_ARMV8:
		return armv8;
	default:
		return generic;
	}
}

static int test_slots(struct trial *trial, struct gator_cluster *cluster)
{
	for (const s16 *event = certain_events(cluster->type); *event >= 0; event++) {
		int result;

		if (!cluster->slots || !gator_cluster_has_event(cluster, *event))
			continue;
		result = run_trial(trial, GATOR_KIND_SLOT, *event, 0);
		if (result == -EBUSY)
			return result;
		if (result > 0)
			cluster->slots_work = true;
		else if (*event < 64)
			cluster->lacks[0] |= BIT_ULL(*event);
	}
	return 0;
}

static int run_trials(struct trial *trial, struct gator_cluster *cluster)
{
	const char *prefix = cluster->type->prefix;
	int result = run_trial(trial, GATOR_KIND_CYCLES, -1, 0);

	if (result < 0)
		return result;
	cluster->cycles_work = result;
	result = test_slots(trial, cluster);
	if (result)
		return result;

	if (!cluster->cycles_work)
		gator_notice("%s_ccnt: the cycle counter never moves", prefix);
	if (!cluster->slots_work)
		gator_notice("%s_cnt: the event counters never move", prefix);
	if (!cluster->cycles_work)
		return 0;

	cluster->interrupts = run_trial(trial, GATOR_KIND_CYCLES, -1, OVERFLOW_PERIOD) > 0;
	if (!cluster->interrupts)
		gator_notice("overflow interrupt: the PMU of %s has none that reaches the kernel",
			     cluster->type->name);
	return 0;
}

void gator_pmu_test(struct gator_cluster *cluster)
{
	struct trial *trial = kzalloc(sizeof(*trial), GFP_KERNEL);
	const char *prefix = cluster->type->prefix;
	int result = -EBUSY;

	cluster->cycles_work = false;
	cluster->slots_work = false;
	cluster->interrupts = false;
	if (trial) {
		trial->pmu.cluster = cluster;
		trial->pmu.overflow = on_overflow;
		trial->choice.cluster = cluster;
		result = run_trials(trial, cluster);
		kfree(trial);
	}

	cluster->untested = result == -EBUSY;
	if (cluster->untested) {
		cluster->cycles_work = true;
		cluster->slots_work = true;
		cluster->interrupts = true;
	} else if (result == -ENODEV) {
		gator_notice("%s_ccnt: the processor has no PMU", prefix);
		gator_notice("%s_cnt: the processor has no PMU", prefix);
	} else if (result) {
		gator_notice("%s_ccnt: the kernel refuses to count cycles (error %d)", prefix,
			     result);
		gator_notice("%s_cnt: the kernel refuses to count cycles (error %d)", prefix,
			     result);
	}
}
