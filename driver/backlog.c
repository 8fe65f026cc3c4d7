// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/backlog.h"

#define STALL_JIFFIES (HZ / 2)

/* Each kind of record has a budget of its own, so that none crowds out another. */
enum lane {
	LANE_RECORDS,
	LANE_ANNOTATIONS,
	LANE_TRACE,
	LANES
};

static const size_t budgets[LANES] = { 8 << 20, 128 << 10, 4 << 20 };

struct entry {
	struct list_head link;
	u32 size;
	enum lane lane;
	u64 records[];
};

static DEFINE_SPINLOCK(lock);
static LIST_HEAD(entries);
static DECLARE_WAIT_QUEUE_HEAD(renewed);
static size_t used[LANES];
static bool accepting;
static bool stalled;

static u64 time_of(const struct entry *entry)
{
	return ((const struct gator_record *)entry->records)->time;
}

static int add(const void *records, size_t size, enum lane lane, gfp_t allocation)
{
	struct entry *entry = kmalloc(sizeof(*entry) + size, allocation | __GFP_NOWARN);
	struct entry *before;
	unsigned long flags;
	int result = 0;

	if (!entry)
		return -ENOMEM;
	entry->size = size;
	entry->lane = lane;
	memcpy(entry->records, records, size);

	spin_lock_irqsave(&lock, flags);
	if (used[lane] >= budgets[lane]) {
		result = accepting ? -ENOSPC : 0;
	} else if (accepting) {
		list_for_each_entry_reverse(before, &entries, link)
			if (time_of(before) <= time_of(entry))
				break;
		list_add(&entry->link, &before->link);
		used[lane] += size;
		entry = NULL;
	}
	spin_unlock_irqrestore(&lock, flags);
	kfree(entry);
	return result;
}

int gator_backlog_add(const void *records, size_t size)
{
	return add(records, size, LANE_RECORDS, GFP_KERNEL);
}

int gator_backlog_annotate(const struct gator_bytes *bytes, gfp_t allocation)
{
	return add(bytes, gator_record_size(&bytes->head), LANE_ANNOTATIONS, allocation);
}

static size_t room_in(enum lane lane)
{
	return budgets[lane] - min(READ_ONCE(used[lane]), budgets[lane]);
}

size_t gator_backlog_trace_room(void)
{
	return room_in(LANE_TRACE);
}

int gator_backlog_trace(const struct gator_record *record)
{
	return add(record, gator_record_size(record), LANE_TRACE, GFP_KERNEL);
}

int gator_backlog_wait(void)
{
	long left;

	if (READ_ONCE(stalled))
		return -ETIMEDOUT;
	left = wait_event_interruptible_timeout(
		renewed, room_in(LANE_ANNOTATIONS) || !READ_ONCE(accepting), STALL_JIFFIES);
	if (left)
		return min(left, 0L);
	WRITE_ONCE(stalled, true);
	return -ETIMEDOUT;
}

/* Moves the entries that are due and fit onto @taken. */
static void take(struct list_head *taken, u64 *horizon, size_t room)
{
	struct entry *entry, *next;
	unsigned long flags;

	spin_lock_irqsave(&lock, flags);
	list_for_each_entry_safe(entry, next, &entries, link) {
		if (time_of(entry) > *horizon)
			break;
		if (entry->size > room) {
			*horizon = time_of(entry) - 1;
			break;
		}
		room -= entry->size;
		used[entry->lane] -= entry->size;
		list_move_tail(&entry->link, taken);
	}
	WRITE_ONCE(stalled, false);
	spin_unlock_irqrestore(&lock, flags);
}

int gator_backlog_drain(struct gator_sink *sink, u64 *horizon, size_t room)
{
	struct entry *entry, *next;
	LIST_HEAD(taken);
	int result = 0;

	take(&taken, horizon, room);
	list_for_each_entry_safe(entry, next, &taken, link) {
		if (sink && !result)
			result = sink->push(sink, GATOR_STREAM_SOURCE, entry->records, entry->size);
		kfree(entry);
	}
	wake_up_interruptible(&renewed);
	return result;
}

void gator_backlog_clear(void)
{
	u64 horizon = GATOR_HORIZON_END;

	gator_backlog_drain(NULL, &horizon, SIZE_MAX);
}

static void set_accepting(bool value)
{
	unsigned long flags;

	spin_lock_irqsave(&lock, flags);
	WRITE_ONCE(accepting, value);
	spin_unlock_irqrestore(&lock, flags);
	wake_up_interruptible(&renewed);
}

int gator_backlog_start(struct gator_capture *capture)
{
	set_accepting(true);
	return 0;
}

void gator_backlog_stop(struct gator_capture *capture)
{
	set_accepting(false);
}
