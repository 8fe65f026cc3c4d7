// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The back end that shares the PMU with perf, through pinned kernel events. */
#include "driver/pmu/kernel.h"

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct gator_pmu *pmu = event->overflow_handler_context;

	pmu->overflow(pmu, regs);
}

static u32 event_type(const struct gator_choice *choice)
{
	switch (choice->kind) {
	case GATOR_KIND_SOFTWARE:
		return PERF_TYPE_SOFTWARE;
	case GATOR_KIND_TRACEPOINT:
		return PERF_TYPE_TRACEPOINT;
	case GATOR_KIND_SLOT:
		if (choice->cluster->type->family != GATOR_PMU_GENERIC)
			return PERF_TYPE_RAW;
		return PERF_TYPE_HARDWARE;
	default:
		return PERF_TYPE_HARDWARE;
	}
}

struct perf_event *gator_event_create(const struct gator_choice *choice, unsigned int cpu,
				      bool user_only, struct gator_pmu *pmu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = event_type(choice),
		.config = choice->kind == GATOR_KIND_CYCLES ? PERF_COUNT_HW_CPU_CYCLES :
							      choice->event,
		.sample_period = choice->period,
		.pinned = 1,
		.exclude_kernel = user_only,
		.exclude_hv = user_only,
	};
	struct perf_event *event = perf_event_create_kernel_counter(
		&attr, cpu, NULL, choice->period ? on_overflow : NULL, pmu);

	/* A pinned event that finds no free counter is still created, in the error state. */
	if (!IS_ERR(event) && READ_ONCE(event->state) == PERF_EVENT_STATE_ERROR) {
		perf_event_release_kernel(event);
		return ERR_PTR(-EBUSY);
	}
	return event;
}

u64 gator_event_read(const struct gator_tally *tally)
{
	struct perf_event *event = tally->event;

	if (unlikely(!event))
		return tally->last;
	/* An event that is not on this CPU has no counter to read; its count is up to date. */
	if (likely(event->oncpu == smp_processor_id()))
		event->pmu->read(event);
	return local64_read(&event->count);
}

/* -ENOENT, and only that, says that the kernel has no driver for this CPU's PMU. */
static int kernel_open(struct gator_pmu *pmu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
	};
	struct perf_event *probe =
		perf_event_create_kernel_counter(&attr, raw_smp_processor_id(), NULL, NULL, NULL);

	if (IS_ERR(probe))
		return PTR_ERR(probe) == -ENOENT ? -ENOENT : 0;
	perf_event_release_kernel(probe);
	return 0;
}

static int kernel_claim(struct gator_pmu *pmu, struct gator_tally *tally)
{
	struct perf_event *event =
		gator_event_create(tally->choice, raw_smp_processor_id(), pmu->user_only, pmu);

	if (IS_ERR(event))
		return PTR_ERR(event);
	tally->event = event;
	tally->mask = U64_MAX;
	tally->read = gator_event_read;
	return 0;
}

/* The events run from their creation, and the kernel carries them across power-down. */
static void kernel_leave_running(struct gator_pmu *pmu)
{
}

static void kernel_reset(struct gator_pmu *pmu)
{
	for (u32 i = 0; i < pmu->count; i++) {
		perf_event_release_kernel(pmu->tallies[i]->event);
		pmu->tallies[i]->event = NULL;
	}
}

const struct gator_pmu_ops gator_pmu_kernel = {
	.open = kernel_open,
	.claim = kernel_claim,
	.start = kernel_leave_running,
	.stop = kernel_leave_running,
	.reset = kernel_reset,
};
