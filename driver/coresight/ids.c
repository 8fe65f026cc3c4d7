// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/coresight/ids.h"

enum state {
	FREE,
	TAKEN,
	PENDING
};

/* Linux has long given a CPU this ID, and some tools expect it. */
#define LEGACY_ID(cpu) (0x10 + 2 * (cpu))

static int take_lowest(struct gator_ids *ids, unsigned int step)
{
	for (unsigned int id = GATOR_TRACE_ID_FIRST; id <= GATOR_TRACE_ID_LAST; id += step) {
		if (ids->states[id] == FREE) {
			ids->states[id] = TAKEN;
			return (int)id;
		}
	}
	return -ENOSPC;
}

int gator_ids_get_cpu(struct gator_ids *ids, unsigned int cpu)
{
	unsigned int legacy = LEGACY_ID(cpu);
	int id = ids->of_cpu[cpu];

	if (!id && gator_trace_id_valid(legacy) && ids->states[legacy] == FREE)
		id = (int)legacy;
	if (!id)
		id = take_lowest(ids, 1);
	if (id < 0)
		return id;
	ids->states[id] = TAKEN;
	gator_store_release(&ids->of_cpu[cpu], id);
	return id;
}

/* Odd IDs are no CPU's first choice. */
int gator_ids_get_system(struct gator_ids *ids)
{
	int id = take_lowest(ids, 2);

	return id > 0 ? id : take_lowest(ids, 1);
}

void gator_ids_put_cpu(struct gator_ids *ids, unsigned int cpu)
{
	unsigned int id = ids->of_cpu[cpu];

	if (!id)
		return;
	ids->states[id] = ids->captures ? PENDING : FREE;
	if (!ids->captures)
		gator_store_release(&ids->of_cpu[cpu], 0);
}

void gator_ids_put_system(struct gator_ids *ids, unsigned int id)
{
	ids->states[id] = FREE;
}

void gator_ids_begin(struct gator_ids *ids)
{
	ids->captures++;
}

void gator_ids_end(struct gator_ids *ids)
{
	if (--ids->captures)
		return;
	for (unsigned int cpu = 0; cpu < GATOR_CPUS_MAX; cpu++)
		if (ids->states[ids->of_cpu[cpu]] == PENDING)
			gator_ids_put_cpu(ids, cpu);
}
