/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A capture's state on one CPU, and the rules for writing to its ring.
 *
 * Every writer runs between gator_cpu_enter() and gator_cpu_leave(), with interrupts off, so only
 * an NMI can nest; it finds the CPU busy, and its sample counts as missed. Writers never sleep,
 * allocate or wake a task. A CPU stops by clearing its own pointer, after which no writer can be
 * using its state.
 */
#ifndef GATOR_DRIVER_CPU_H
#define GATOR_DRIVER_CPU_H

#include <asm/local.h>

#include "driver/capture.h"
#include "driver/pmu/pmu.h"
#include "driver/ring.h"

#define GATOR_REQUESTS 128

/* Asks the worker of driver/spaces.c for the mappings of @mm, to which it holds a reference. */
struct gator_request {
	struct mm_struct *mm;
	u64 time;
	pid_t tgid;
	bool afresh; /* the reader knows none of its mappings */
};

struct gator_cpu {
	struct gator_capture *capture;
	unsigned int number;
	bool busy;
	bool following; /* the running thread is one that the capture records */
	u32 running;	/* its number, or 0 if it is not */
	u32 pending;	/* GATOR_TOTALS_* that the ring has yet to be told of */
	u64 time;	/* of the present writer; it never goes back */
	struct gator_ring ring;

	u64 taken;
	u64 lost;
	u64 missed;
	u64 lost_events;
	local_t nested; /* samples of NMIs that found the CPU busy */
	u64 switches;

	struct hrtimer sample_timer;
	struct hrtimer beat_timer;
	u32 quiet_beats;
	bool totals_sent; /* since the last beat, by a sample or a switch */
	u64 losses_sent;
	const struct gator_tally *trigger;
	u64 trigger_count; /* its raw value at the last overflow */

	/* This CPU adds at the head, and the worker takes at the tail. */
	u32 request_head;
	u32 request_tail;
	struct gator_request requests[GATOR_REQUESTS];

	struct gator_pmu pmu;
	u32 tally_count;
	struct gator_tally tallies[GATOR_CARRIED_MAX];
};

/* Samples and switches leave room for names, and names for the last totals. */
enum gator_room {
	GATOR_ROOM_BULK,
	GATOR_ROOM_NAMES,
	GATOR_ROOM_LAST,
};

/* NULL on a CPU that is not capturing. */
DECLARE_PER_CPU(struct gator_cpu *, gator_active_cpu);

struct gator_cpu *gator_cpu_new(struct gator_capture *capture, unsigned int number, u32 ring_size);
void gator_cpu_free(struct gator_cpu *cpu);

/* Returns NULL, with interrupts as they were, if there is nothing to write to. */
static inline struct gator_cpu *gator_cpu_enter(unsigned long *flags)
{
	struct gator_cpu *cpu;

	local_irq_save(*flags);
	cpu = __this_cpu_read(gator_active_cpu);
	if (unlikely(!cpu || cpu->busy)) {
		local_irq_restore(*flags);
		return NULL;
	}
	WRITE_ONCE(cpu->busy, true);
	barrier();
	return cpu;
}

static inline void gator_cpu_leave(struct gator_cpu *cpu, unsigned long flags)
{
	barrier();
	WRITE_ONCE(cpu->busy, false);
	local_irq_restore(flags);
}

/* Sets the time of the records that follow. */
static inline void gator_cpu_stamp(struct gator_cpu *cpu)
{
	cpu->time = max(cpu->time, gator_clock());
}

static inline void gator_cpu_count(struct gator_cpu *cpu)
{
	for (u32 i = 0; i < cpu->tally_count; i++)
		gator_tally_update(&cpu->tallies[i], cpu->following);
}

/* Copies the totals of the last gator_cpu_count() into a sample or a switch. */
static inline void gator_cpu_carry(struct gator_cpu *cpu, u64 *totals)
{
	for (u32 i = 0; i < cpu->tally_count; i++)
		totals[i] = cpu->tallies[i].total;
	cpu->totals_sent = true;
}

/* Writes the totals with whatever is pending, if @then more bytes would fit behind them. */
bool gator_cpu_write_totals(struct gator_cpu *cpu, enum gator_room room, u32 then);

static inline u32 gator_cpu_spare(const struct gator_cpu *cpu, enum gator_room room)
{
	if (room == GATOR_ROOM_BULK)
		return cpu->ring.size / 16;
	return room == GATOR_ROOM_NAMES ? 2 * GATOR_TOTALS_MAX * sizeof(struct gator_value) : 0;
}

/* Returns room for a record, or NULL: then the caller counts the loss, and a gap has begun. */
static inline void *gator_cpu_reserve(struct gator_cpu *cpu, u32 size, enum gator_room room)
{
	void *record = NULL;

	if (likely(!cpu->pending) || gator_cpu_write_totals(cpu, room, size))
		record = gator_ring_reserve(&cpu->ring, size, gator_cpu_spare(cpu, room));
	if (unlikely(!record))
		cpu->pending |= GATOR_TOTALS_GAP;
	return record;
}

/* The same for any record but a sample, with the loss counted. */
static inline void *gator_cpu_reserve_event(struct gator_cpu *cpu, u32 size, enum gator_room room)
{
	void *record = gator_cpu_reserve(cpu, size, room);

	if (unlikely(!record))
		cpu->lost_events++;
	return record;
}

/* Fills in the header, and publishes the record. @size is a multiple of 8. */
static inline void gator_cpu_commit(struct gator_cpu *cpu, struct gator_record *record,
				    enum gator_record_type type, u32 size, u32 tid)
{
	gator_record_init(record, type, size, tid, cpu->time);
	if (gator_ring_commit(&cpu->ring, size))
		irq_work_queue(&cpu->capture->wake);
}

/* Counts a record that was dropped outside the rings, on the caller's CPU. Any context. */
void gator_cpu_count_lost_event(void);

#endif
