// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A thread's timer starts with a whole period, and what is left of it dies with the thread. So
 * short threads that are alike are all sampled at the same few points, and never at their start.
 * During a burst of new threads, a second timer therefore runs some times faster, and every so
 * many of its samples are kept, counted across threads, in place of the ordinary timer's.
 */
#include "daemon/perf/capture.h"
#include "daemon/perf/findings.h"

#define FINE_RATE 4000
#define FACTOR_MAX 40
/* A burst is so many forks or more, with no longer than this between them. */
#define BURST_FORKS 3
#define BURST_PAUSE_NS (250 * GATOR_NS_PER_MS)

uint32_t gator_perf_fine_factor(const struct gator_plan *plan)
{
	uint32_t factor;

	if (plan->system_wide || !plan->rate)
		return 0;
	factor = (FINE_RATE + plan->rate - 1) / plan->rate;
	if (factor > FACTOR_MAX)
		factor = FACTOR_MAX;
	/* Stay well clear of the kernel's throttle. */
	if (factor > gator_perf_max_rate() / 2 / plan->rate)
		factor = gator_perf_max_rate() / 2 / plan->rate;
	return factor > 1 ? factor : 0;
}

void gator_perf_note_fork(struct gator_perf_capture *capture, uint64_t time)
{
	if (time > capture->last_fork + BURST_PAUSE_NS)
		capture->forks = 0;
	if (capture->forks < BURST_FORKS)
		capture->forks++;
	if (time > capture->last_fork)
		capture->last_fork = time;
}

/* The sampler always runs, but the copier's samples are too large to take in vain. */
static void enable_timer(struct gator_perf_capture *capture, bool fine, bool enable)
{
	gator_perf_for_each_cpu(cpu, capture)
		gator_perf_set_enable(&cpu->sets[fine ? GATOR_PERF_FINE : GATOR_PERF_COPIER],
				      enable);
}

void gator_perf_steer_fine(struct gator_perf_capture *capture, uint64_t now)
{
	bool wanted = capture->forks == BURST_FORKS && now < capture->last_fork + BURST_PAUSE_NS;

	if (!capture->fine_factor)
		return;
	/* During a burst they are left to fill, which silences them. */
	if (!wanted)
		gator_perf_for_each_cpu(cpu, capture)
			gator_perf_ring_discard(&cpu->bell);
	if (wanted == capture->fine && !capture->fine_unsure)
		return;
	capture->fine_unsure = wanted != capture->fine;
	/* This can take long among many threads, so both kinds run at the moment of the change. */
	enable_timer(capture, wanted, true);
	if (wanted != capture->fine)
		capture->fine_since = gator_now();
	capture->fine = wanted;
	enable_timer(capture, !wanted, false);
}

bool gator_perf_thin(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
		     uint64_t period, uint64_t time)
{
	bool fine = gator_perf_was_fine(capture, time);

	if (period == capture->period)
		return !fine || cpu->standing_in;
	if (!fine)
		return false;
	/* An exit zeroes the countdown. A random phase then gives each sample the same chance. */
	if (!cpu->fine_countdown)
		cpu->fine_countdown = 1 + (rand_r(&capture->seed) >> 8) % capture->fine_factor;
	if (--cpu->fine_countdown)
		return false;
	cpu->fine_countdown = capture->fine_factor;
	return true;
}
