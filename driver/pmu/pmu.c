// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Who owns a PMU, and the steps that all back ends share. */
#include "driver/pmu/pmu.h"

#include "driver/notices.h"

static const struct gator_pmu_ops *register_ops(const struct gator_cluster *cluster)
{
	if (!cluster->has_registers)
		return NULL;
	if (IS_ENABLED(CONFIG_ARM) && cluster->type->family == GATOR_PMU_ARM11)
		return &gator_pmu_arm11;
	if (IS_ENABLED(CONFIG_ARM) || IS_ENABLED(CONFIG_ARM64))
		return &gator_pmu_pmuv3;
	return NULL;
}

/* The registers are ours only if the kernel has no driver for them. */
int gator_pmu_open(struct gator_pmu *pmu)
{
	const struct gator_pmu_ops *ops = IS_ENABLED(CONFIG_PERF_EVENTS) ? &gator_pmu_kernel : NULL;
	int result = ops ? ops->open(pmu) : -ENOENT;

	if (result == -ENOENT) {
		ops = register_ops(pmu->cluster);
		result = ops ? ops->open(pmu) : -ENODEV;
	}
	if (result)
		return result;

	if (pmu->user_only && !pmu->cluster->has_filters) {
		gator_notice(
			"mode filters: the PMU of %s has none, so its counts include the kernel",
			pmu->cluster->type->name);
		pmu->user_only = false;
	}
	pmu->ops = ops;
	pmu->count = 0;
	pmu->slots_used = 0;
	return 0;
}

int gator_pmu_claim(struct gator_pmu *pmu, struct gator_tally *tally)
{
	bool is_slot = tally->choice->kind == GATOR_KIND_SLOT;
	int result;

	if (is_slot && pmu->slots_used == pmu->cluster->slots)
		return -EBUSY;
	tally->index = pmu->slots_used;
	tally->shift = 0;
	result = pmu->ops->claim(pmu, tally);
	if (result)
		return result;
	pmu->slots_used += is_slot;
	pmu->tallies[pmu->count++] = tally;
	return 0;
}

void gator_pmu_start(struct gator_pmu *pmu)
{
	if (!pmu->ops)
		return;
	pmu->ops->start(pmu);
	for (u32 i = 0; i < pmu->count; i++)
		gator_tally_update(pmu->tallies[i], false);
}

void gator_pmu_stop(struct gator_pmu *pmu, bool counting)
{
	if (!pmu->ops)
		return;
	pmu->ops->stop(pmu);
	for (u32 i = 0; i < pmu->count; i++)
		gator_tally_update(pmu->tallies[i], counting);
}

void gator_pmu_close(struct gator_pmu *pmu)
{
	if (!pmu->ops)
		return;
	for (u32 i = 0; i < pmu->count; i++)
		pmu->tallies[i]->read = gator_tally_stopped;
	pmu->ops->reset(pmu);
	pmu->ops = NULL;
}
