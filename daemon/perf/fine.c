// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A thread's timer starts with a whole period, and what is left of it dies with the thread. So
 * short threads that are alike are all sampled at the same few points, and never at their start.
 * While threads are being made, a second timer therefore runs some times faster, and every so
 * many of its samples are kept, counted across threads, in place of the ordinary timer's.
 */
#include "daemon/perf/capture.h"
#include "daemon/perf/findings.h"

#define FINE_RATE 4000
#define FACTOR_MAX 40
/* How long it runs on after the start, and after a fork. */
#define LINGER_NS (500 * GATOR_NS_PER_MS)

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

void gator_perf_steer_fine(struct gator_perf_capture *capture, uint64_t now)
{
	bool wanted = now < capture->last_fork + LINGER_NS;

	if (!capture->fine_factor || (wanted == capture->fine && !capture->fine_unsure))
		return;
	capture->fine_unsure = wanted != capture->fine;
	capture->fine = wanted;
	gator_perf_for_each_cpu(cpu, capture)
		gator_perf_set_enable(&cpu->sets[GATOR_PERF_FINE], wanted);
}

bool gator_perf_thin(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
		     uint64_t period)
{
	if (period == capture->period)
		return !capture->fine;
	if (!capture->fine)
		return false;
	/* An exit zeroes the countdown. A random phase then gives each sample the same chance. */
	if (!cpu->fine_countdown)
		cpu->fine_countdown = 1 + (rand_r(&capture->seed) >> 8) % capture->fine_factor;
	if (--cpu->fine_countdown)
		return false;
	cpu->fine_countdown = capture->fine_factor;
	return true;
}
