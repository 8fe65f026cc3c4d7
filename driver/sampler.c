// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/sampler.h"

#include <asm/irq_regs.h>
#include <linux/sched/task_stack.h>

#include "driver/sched.h"
#include "driver/spaces.h"
#include "driver/stack/stack.h"

/* Often enough that no 32-bit counter wraps unseen, at up to 40 events in a nanosecond. */
#define BEAT_NS (100 * NSEC_PER_MSEC)
/* While samples carry the totals and nothing is lost, only every so many beats writes. */
#define QUIET_BEATS 5

/* During exec the saved registers belong to the old program and the memory to the new. */
static struct pt_regs *user_registers(struct pt_regs *regs)
{
	if (user_mode(regs))
		return regs;
	if (!current->mm || (current->flags & (PF_KTHREAD | PF_IO_WORKER)) || current->in_execve)
		return NULL;
	return task_pt_regs(current);
}

static bool is_wanted(const struct gator_cpu *cpu, struct pt_regs *regs)
{
	return cpu->following &&
	       !((cpu->capture->flags & GATOR_RINGS_EXCLUDE_KERNEL) && !user_mode(regs));
}

/* Returns the words that it has put at @out. */
static inline u32 write_user(const struct gator_capture *capture, struct pt_regs *regs,
			     struct gator_sample *sample, u64 *out)
{
	u32 count;

	if (unlikely(capture->flags & GATOR_RINGS_USER_STATE)) {
		count = gator_stack_state(regs, sample, out);
		sample->user = 1;
		if (count)
			return 1 + count;
	}
	count = gator_stack_user(regs, sample, out, capture->frames);
	sample->user = count;
	if (IS_ENABLED(CONFIG_X86) && (capture->flags & GATOR_RINGS_STACK_TOP))
		sample->link = gator_stack_top(regs);
	return count;
}

static void write_sample(struct gator_cpu *cpu, struct pt_regs *regs, u16 trigger, u32 weight)
{
	struct pt_regs *user = user_registers(regs);
	u32 limit = cpu->capture->frames;
	struct gator_sample *sample;
	u32 words = cpu->tally_count;
	u32 room = sizeof(*sample) + (words + 2 * limit) * sizeof(u64);
	u32 count = 0;

	if (unlikely(cpu->capture->flags & GATOR_RINGS_USER_STATE) && user)
		room += GATOR_STACK_STATE_MAX;
	cpu->taken++;
	gator_sched_announce(cpu, current);
	sample = gator_cpu_reserve(cpu, room, GATOR_ROOM_BULK);
	if (unlikely(!sample)) {
		cpu->lost++;
		return;
	}

	/* The reader can write to the sample, so nothing is read back from it. */
	*sample = (struct gator_sample){
		.pid = current->tgid,
		.counters = words,
		.weight = weight,
		.trigger = trigger,
	};
	gator_cpu_carry(cpu, sample->data);
	if (user != regs)
		count = gator_stack_kernel(regs, sample->data + words, limit);
	sample->kernel = count;
	words += count;

	if (user) {
		pagefault_disable();
		words += write_user(cpu->capture, user, sample, sample->data + words);
		pagefault_enable();
		gator_spaces_see(cpu);
	}
	gator_cpu_commit(cpu, &sample->head, GATOR_RECORD_SAMPLE,
			 sizeof(*sample) + words * sizeof(u64), current->pid);
}

static void count_missed(struct gator_cpu *cpu, u64 samples)
{
	cpu->taken += samples;
	cpu->missed += samples;
}

static enum hrtimer_restart on_sample_timer(struct hrtimer *timer)
{
	struct pt_regs *regs = get_irq_regs();
	unsigned long flags;
	struct gator_cpu *cpu = gator_cpu_enter(&flags);
	bool wanted;
	u64 periods;

	if (WARN_ON_ONCE(!cpu))
		return HRTIMER_NORESTART;
	wanted = regs && is_wanted(cpu, regs);
	if (wanted) {
		gator_cpu_stamp(cpu);
		gator_cpu_count(cpu);
		write_sample(cpu, regs, 0, 0);
	}

	/* Last, so that the next expiry is still ahead however long the sample took. */
	periods = hrtimer_forward_now(timer, cpu->capture->period);
	if (unlikely(periods > 1) && wanted)
		count_missed(cpu, periods - 1);
	gator_cpu_leave(cpu, flags);
	return HRTIMER_RESTART;
}

void gator_sampler_overflow(struct gator_pmu *pmu, struct pt_regs *regs)
{
	unsigned long flags;
	struct gator_cpu *cpu = gator_cpu_enter(&flags);
	u64 events, periods;

	if (!cpu) {
		cpu = this_cpu_read(gator_active_cpu);
		if (cpu && cpu->following)
			local_inc(&cpu->nested);
		return;
	}

	gator_cpu_stamp(cpu);
	gator_cpu_count(cpu);
	events = cpu->trigger->last - cpu->trigger_count;
	cpu->trigger_count = cpu->trigger->last;
	if (is_wanted(cpu, regs)) {
		/* A late interrupt stands for several periods; half of one is only skid. */
		periods = DIV64_U64_ROUND_CLOSEST(events, cpu->trigger->choice->period);
		if (periods > 1)
			count_missed(cpu, periods - 1);
		write_sample(cpu, regs, cpu->trigger->choice->key, min_t(u64, events, U32_MAX));
	}
	gator_cpu_leave(cpu, flags);
}

/* Keeps counters from wrapping unseen, and the totals in the ring current, at any sample rate. */
static enum hrtimer_restart on_beat(struct hrtimer *timer)
{
	unsigned long flags;
	struct gator_cpu *cpu = gator_cpu_enter(&flags);
	u64 losses;

	if (WARN_ON_ONCE(!cpu))
		return HRTIMER_NORESTART;
	losses = cpu->lost + cpu->missed + cpu->lost_events;
	if (++cpu->quiet_beats >= QUIET_BEATS || cpu->pending || losses != cpu->losses_sent ||
	    (cpu->tally_count && !cpu->totals_sent)) {
		gator_cpu_stamp(cpu);
		gator_cpu_count(cpu);
		gator_cpu_write_totals(cpu, GATOR_ROOM_BULK, 0);
		cpu->quiet_beats = 0;
		cpu->losses_sent = losses;
	}
	cpu->totals_sent = false;
	gator_cpu_leave(cpu, flags);
	hrtimer_forward_now(timer, BEAT_NS);
	return HRTIMER_RESTART;
}

void gator_sampler_start(struct gator_cpu *cpu)
{
	hrtimer_setup(&cpu->sample_timer, on_sample_timer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_setup(&cpu->beat_timer, on_beat, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	if (cpu->capture->period)
		hrtimer_start(&cpu->sample_timer, cpu->capture->period,
			      HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&cpu->beat_timer, BEAT_NS, HRTIMER_MODE_REL_PINNED_HARD);
}

void gator_sampler_stop(struct gator_cpu *cpu)
{
	hrtimer_cancel(&cpu->sample_timer);
	hrtimer_cancel(&cpu->beat_timer);
}
