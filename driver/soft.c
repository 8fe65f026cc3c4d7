// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/soft.h"

#include <linux/cpu.h>

#include "driver/cpu.h"
#include "driver/notices.h"
#include "driver/pmu/kernel.h"

struct exchange {
	struct gator_tally *tally;
	struct perf_event *event;
};

static struct gator_capture *served;
static cpumask_t due;
static struct work_struct renewal;
static DEFINE_MUTEX(lock); /* one renewal at a time */

static bool is_soft(const struct gator_tally *tally)
{
	return IS_ENABLED(CONFIG_PERF_EVENTS) && (tally->choice->kind == GATOR_KIND_SOFTWARE ||
						  tally->choice->kind == GATOR_KIND_TRACEPOINT);
}

/* Runs on the tally's CPU, between two writers. */
static void exchange_event(void *data)
{
	struct exchange *exchange = data;
	struct gator_tally *tally = exchange->tally;
	struct perf_event *old = tally->event;

	tally->event = exchange->event;
	tally->mask = U64_MAX;
	tally->read = gator_event_read;
	gator_tally_update(tally, false);
	exchange->event = old;
}

static int renew_tally(struct gator_cpu *cpu, struct gator_tally *tally)
{
	bool user_only = (cpu->capture->flags & GATOR_RINGS_EXCLUDE_KERNEL) &&
			 tally->choice->kind == GATOR_KIND_SOFTWARE &&
			 tally->choice->event != PERF_COUNT_SW_CPU_MIGRATIONS;
	struct exchange exchange = { tally, gator_event_create(tally->choice, cpu->number,
							       user_only, NULL) };

	/* A CPU that has gone offline meanwhile is renewed when it returns. */
	if (IS_ERR(exchange.event))
		return cpu_online(cpu->number) ? PTR_ERR(exchange.event) : 0;
	smp_call_function_single(cpu->number, exchange_event, &exchange, true);
	if (exchange.event)
		perf_event_release_kernel(exchange.event);
	return 0;
}

static int renew_due(void)
{
	int result = 0;

	mutex_lock(&lock);
	for (unsigned int number = 0; !result && number < nr_cpu_ids; number++) {
		struct gator_cpu *cpu = served->cpus[number];

		if (!cpumask_test_and_clear_cpu(number, &due))
			continue;
		for (u32 i = 0; cpu && !result && i < cpu->tally_count; i++) {
			struct gator_tally *tally = &cpu->tallies[i];

			result = is_soft(tally) ? renew_tally(cpu, tally) : 0;
			if (result)
				gator_refuse(
					result, "%s cannot count event %lld on CPU %u (error %d)",
					tally->choice->name, tally->choice->event, number, result);
		}
	}
	mutex_unlock(&lock);
	return result;
}

static void renew_later(struct work_struct *work)
{
	renew_due();
}

void gator_soft_renew(unsigned int number)
{
	cpumask_set_cpu(number, &due);
	schedule_work(&renewal);
}

int gator_soft_start(struct gator_capture *capture)
{
	served = capture;
	INIT_WORK(&renewal, renew_later);
	return 0;
}

int gator_soft_attach(struct gator_capture *capture)
{
	/* Under the lock, each online CPU has its tallies. */
	cpus_read_lock();
	cpumask_copy(&due, cpu_online_mask);
	cpus_read_unlock();
	return renew_due();
}

void gator_soft_stop(struct gator_capture *capture)
{
	cancel_work_sync(&renewal);
	cpumask_clear(&due);
	for (unsigned int number = 0; number < nr_cpu_ids; number++) {
		struct gator_cpu *cpu = capture->cpus[number];

		for (u32 i = 0; cpu && i < cpu->tally_count; i++)
			if (is_soft(&cpu->tallies[i]) && cpu->tallies[i].event)
				perf_event_release_kernel(cpu->tallies[i].event);
	}
}
