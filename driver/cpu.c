// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/cpu.h"

DEFINE_PER_CPU(struct gator_cpu *, gator_active_cpu);

struct gator_cpu *gator_cpu_new(struct gator_capture *capture, unsigned int number, u32 ring_size)
{
	struct gator_cpu *cpu = kzalloc_node(sizeof(*cpu), GFP_KERNEL, cpu_to_node(number));

	if (!cpu)
		return NULL;
	if (gator_ring_init(&cpu->ring, ring_size)) {
		kfree(cpu);
		return NULL;
	}
	cpu->capture = capture;
	cpu->number = number;
	return cpu;
}

void gator_cpu_free(struct gator_cpu *cpu)
{
	if (!cpu)
		return;
	gator_ring_uninit(&cpu->ring);
	kfree(cpu);
}

bool gator_cpu_write_totals(struct gator_cpu *cpu, enum gator_room room, u32 then)
{
	u64 nested = local_read(&cpu->nested);
	const struct gator_value accounts[] = {
		{ GATOR_KEY_TAKEN, cpu->taken + nested },
		{ GATOR_KEY_LOST, cpu->lost },
		{ GATOR_KEY_MISSED, cpu->missed + nested },
		{ GATOR_KEY_LOST_EVENTS, cpu->lost_events },
	};
	u32 count = cpu->tally_count + (cpu->capture->accounts ? ARRAY_SIZE(accounts) : 0);
	u32 size = sizeof(struct gator_totals) + count * sizeof(struct gator_value);
	struct gator_totals *totals =
		gator_ring_reserve(&cpu->ring, size, gator_cpu_spare(cpu, room) + then);

	if (!totals)
		return false;
	totals->flags = cpu->pending;
	totals->carried = cpu->tally_count;
	totals->count = count;
	for (u32 i = 0; i < cpu->tally_count; i++) {
		totals->values[i].key = cpu->tallies[i].choice->key;
		totals->values[i].value = cpu->tallies[i].total;
	}
	if (cpu->capture->accounts)
		memcpy(totals->values + cpu->tally_count, accounts, sizeof(accounts));
	gator_cpu_commit(cpu, &totals->head, GATOR_RECORD_TOTALS, size, cpu->running);
	cpu->pending = 0;
	return true;
}

void gator_cpu_count_lost_event(void)
{
	unsigned long flags;
	struct gator_cpu *cpu = gator_cpu_enter(&flags);

	if (!cpu)
		return;
	cpu->lost_events++;
	gator_cpu_leave(cpu, flags);
}
