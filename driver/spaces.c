// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/spaces.h"

#include <linux/sched/mm.h>

#include "driver/mappings.h"
#include "driver/probes.h"

#define MARK_UNKNOWN 0
#define MARK_CHANGED 1

/* After walking this many VMAs the worker rests a jiffy, so that its share of a CPU stays small. */
#define VMAS_PER_JIFFY 250
#define REST_MAX (HZ / 10)

u32 gator_seen[1 << GATOR_SEEN_BITS];

static struct {
	struct gator_capture *capture;
	struct gator_mappings *mappings;
	struct irq_work kick;
	struct delayed_work work;
	unsigned long rested; /* in jiffies */
	/* Makes taking a request and setting @serving one step, for the horizon. */
	struct mutex lock;
	u64 serving;
} spaces;

static struct gator_request *request_at(struct gator_cpu *cpu, u32 position)
{
	return &cpu->requests[position % GATOR_REQUESTS];
}

/* Whether a request for this address space is still waiting, and so will see its present state. */
static bool is_waiting(struct gator_cpu *cpu)
{
	struct gator_request *last = request_at(cpu, cpu->request_head - 1);

	return READ_ONCE(cpu->request_tail) != cpu->request_head && last->mm == current->mm &&
	       last->tgid == current->tgid;
}

void gator_spaces_request(struct gator_cpu *cpu)
{
	u32 *seen = gator_seen_slot(current->tgid);
	u32 old = READ_ONCE(*seen);
	u32 now = gator_seen_current();
	bool afresh = old == MARK_UNKNOWN || (old ^ now) >> GATOR_SEEN_CODE_BITS;

	if (afresh || !is_waiting(cpu)) {
		/* Pairs with the release in take_request(). If it is full, the next sample asks. */
		if (cpu->request_head - smp_load_acquire(&cpu->request_tail) == GATOR_REQUESTS)
			return;
		mmget(current->mm);
		*request_at(cpu, cpu->request_head) =
			(struct gator_request){ current->mm, cpu->time, current->tgid, afresh };
		/* Pairs with the acquire in oldest_cpu(). */
		smp_store_release(&cpu->request_head, cpu->request_head + 1);
		irq_work_queue(&spaces.kick);
	}
	WRITE_ONCE(*seen, now);
}

/*
 * A library that replaces another of the same size leaves the amount of code as it was. But the
 * amount is lower in between, and loading begins with a search for free addresses, which is here.
 */
static void on_area_search(void *unused, unsigned long address, struct vm_unmapped_area_info *info)
{
	u32 *seen = gator_seen_slot(current->tgid);
	u32 old = READ_ONCE(*seen);

	if (old != MARK_UNKNOWN && current->mm && old != gator_seen_current() &&
	    !((old ^ gator_seen_current()) >> GATOR_SEEN_CODE_BITS))
		cmpxchg(seen, old, gator_seen_value(current->tgid, MARK_CHANGED));
}

static struct gator_probe probes[] = { { "vm_unmapped_area", on_area_search } };

/* The CPU whose first waiting request is the oldest, or NULL. */
static struct gator_cpu *oldest_cpu(struct gator_capture *capture)
{
	struct gator_cpu *oldest = NULL;

	lockdep_assert_held(&spaces.lock);
	for (unsigned int number = 0; number < nr_cpu_ids; number++) {
		struct gator_cpu *cpu = capture->cpus[number];

		/* Pairs with the release in gator_spaces_request(). */
		if (!cpu || smp_load_acquire(&cpu->request_head) == cpu->request_tail)
			continue;
		if (!oldest || request_at(cpu, cpu->request_tail)->time <
				       request_at(oldest, oldest->request_tail)->time)
			oldest = cpu;
	}
	return oldest;
}

static bool take_request(struct gator_request *request)
{
	struct gator_cpu *cpu;

	mutex_lock(&spaces.lock);
	cpu = oldest_cpu(spaces.capture);
	spaces.serving = GATOR_HORIZON_END;
	if (cpu) {
		*request = *request_at(cpu, cpu->request_tail);
		spaces.serving = request->time;
		/* The slot is the CPU's again only once it has been copied. */
		smp_store_release(&cpu->request_tail, cpu->request_tail + 1);
	}
	mutex_unlock(&spaces.lock);
	return cpu;
}

u64 gator_spaces_horizon(struct gator_capture *capture, u64 horizon)
{
	struct gator_cpu *cpu;

	mutex_lock(&spaces.lock);
	horizon = min(horizon, spaces.serving - 1);
	cpu = oldest_cpu(capture);
	if (cpu)
		horizon = min(horizon, request_at(cpu, cpu->request_tail)->time - 1);
	mutex_unlock(&spaces.lock);
	return horizon;
}

static void serve(struct work_struct *work)
{
	struct gator_request request;
	unsigned long walked = 0;

	while (take_request(&request)) {
		int result = gator_mappings_report(spaces.mappings, &request);

		if (result < 0) {
			gator_spaces_forget(request.tgid);
			gator_cpu_count_lost_event();
		} else if (!request.afresh) {
			walked += result;
		}
		mmput(request.mm);
		cond_resched();
	}
	WRITE_ONCE(spaces.rested,
		   jiffies + min_t(unsigned long, walked / VMAS_PER_JIFFY, REST_MAX));
}

static void on_kick(struct irq_work *work)
{
	long rest = READ_ONCE(spaces.rested) - jiffies;

	queue_delayed_work(system_highpri_wq, &spaces.work, clamp_t(long, rest, 0, REST_MAX));
}

int gator_spaces_start(struct gator_capture *capture)
{
	int result;

	spaces.mappings = gator_mappings_new();
	if (!spaces.mappings)
		return -ENOMEM;
	spaces.capture = capture;
	spaces.serving = GATOR_HORIZON_END;
	spaces.rested = jiffies;
	mutex_init(&spaces.lock);
	init_irq_work(&spaces.kick, on_kick);
	INIT_DELAYED_WORK(&spaces.work, serve);
	memset(gator_seen, 0, sizeof(gator_seen));

	result = gator_probes_attach(probes, ARRAY_SIZE(probes));
	if (result)
		gator_mappings_free(spaces.mappings);
	return result;
}

void gator_spaces_stop(struct gator_capture *capture)
{
	gator_probes_detach(probes, ARRAY_SIZE(probes));
	irq_work_sync(&spaces.kick);
	cancel_delayed_work_sync(&spaces.work);
	serve(NULL);
	gator_mappings_free(spaces.mappings);
}
