// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/capture.h"

#include "driver/backlog.h"
#include "driver/coresight/coresight.h"
#include "driver/counters.h"
#include "driver/follow.h"
#include "driver/hotplug.h"
#include "driver/modules.h"
#include "driver/notices.h"
#include "driver/sched.h"
#include "driver/soft.h"
#include "driver/spaces.h"
#include "driver/system.h"

/* A record is in its ring within this long of the time that it bears. */
#define WRITER_SLACK_NS NSEC_PER_MSEC

/* Started in this order and stopped in the reverse. A failed start undoes itself. */
static const struct {
	int (*start)(struct gator_capture *capture);
	void (*stop)(struct gator_capture *capture);
} parts[] = {
	{ gator_backlog_start, gator_backlog_stop },
	{ gator_modules_start, gator_modules_stop },
	{ gator_spaces_start, gator_spaces_stop },
	{ gator_sched_start, gator_sched_stop },
	{ gator_soft_start, gator_soft_stop },
	{ gator_hotplug_start, gator_hotplug_stop },
	{ gator_follow_descendants, NULL },
	{ gator_soft_attach, NULL },
	{ gator_system_start, gator_system_stop },
	{ gator_coresight_start, gator_coresight_stop },
};

const struct gator_choice *gator_capture_choice(const struct gator_capture *capture,
						enum gator_kind kind,
						const struct gator_cluster *cluster)
{
	for (u32 i = 0; i < capture->choice_count; i++)
		if (capture->choices[i].kind == kind && capture->choices[i].cluster == cluster)
			return &capture->choices[i];
	return NULL;
}

static void wake_reader(struct irq_work *work)
{
	struct gator_capture *capture = container_of(work, struct gator_capture, wake);

	WRITE_ONCE(capture->ready, true);
	wake_up_interruptible(capture->wait);
}

/* Each cluster may have one counter with a period, and then there is no sampling timer. */
static int choose_trigger(struct gator_capture *capture)
{
	for (u32 i = 0; i < capture->choice_count; i++) {
		const struct gator_choice *choice = &capture->choices[i];

		if (!choice->period)
			continue;
		for (const struct gator_choice *other = capture->choices; other < choice; other++)
			if (other->period && other->cluster == choice->cluster)
				return gator_refuse(-EINVAL, "%s and %s both have a count",
						    other->name, choice->name);
		capture->trigger = choice;
	}
	if (!capture->trigger && capture->controls.tick)
		capture->period = NSEC_PER_SEC / (u32)capture->controls.tick;
	return 0;
}

static int add_cpus(struct gator_capture *capture, u32 ring_size)
{
	unsigned int number;

	capture->cpus = kcalloc(nr_cpu_ids, sizeof(*capture->cpus), GFP_KERNEL);
	if (!capture->cpus)
		return -ENOMEM;
	for_each_present_cpu(number) {
		if (number >= GATOR_CPUS_MAX)
			return gator_refuse(-E2BIG, "there are more than %d CPUs", GATOR_CPUS_MAX);
		capture->cpus[number] = gator_cpu_new(capture, number, ring_size);
		if (!capture->cpus[number])
			return gator_refuse(-ENOMEM, "no memory for the ring of CPU %u", number);
	}
	return 0;
}

struct gator_capture *gator_capture_new(const struct gator_controls *controls, u32 flags,
					u32 ring_size, wait_queue_head_t *wait)
{
	struct gator_capture *capture = kzalloc(sizeof(*capture), GFP_KERNEL);
	int result;

	if (!capture)
		return ERR_PTR(-ENOMEM);
	capture->controls = *controls;
	capture->flags = flags;
	capture->frames = min_t(s64, controls->backtrace_depth + 1, GATOR_DEPTH_MAX);
	capture->wait = wait;
	init_irq_work(&capture->wake, wake_reader);

	result = gator_counters_snapshot(&capture->choices);
	if (result < 0)
		goto fail;
	capture->choice_count = result;
	capture->accounts = gator_capture_choice(capture, GATOR_KIND_ACCOUNT, NULL);
	result = choose_trigger(capture);
	if (!result)
		result = add_cpus(capture, ring_size);
	if (result)
		goto fail;
	capture->clock_base = gator_clock();
	return capture;

fail:
	gator_capture_free(capture);
	return ERR_PTR(result);
}

static void stop_parts(struct gator_capture *capture, size_t count)
{
	while (count--)
		if (parts[count].stop)
			parts[count].stop(capture);
	irq_work_sync(&capture->wake);
}

int gator_capture_start(struct gator_capture *capture)
{
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		int result = parts[i].start(capture);

		if (result) {
			stop_parts(capture, i);
			return result;
		}
	}
	WRITE_ONCE(capture->running, true);
	return 0;
}

void gator_capture_stop(struct gator_capture *capture)
{
	if (!capture->running)
		return;
	stop_parts(capture, ARRAY_SIZE(parts));
	WRITE_ONCE(capture->running, false);
	wake_reader(&capture->wake);
}

void gator_capture_free(struct gator_capture *capture)
{
	if (!capture)
		return;
	gator_backlog_clear();
	for (unsigned int number = 0; capture->cpus && number < nr_cpu_ids; number++)
		gator_cpu_free(capture->cpus[number]);
	gator_follow_uninit(capture);
	kfree(capture->cpus);
	kfree(capture->choices);
	kfree(capture);
}

u64 gator_capture_horizon(struct gator_capture *capture)
{
	if (!capture->running)
		return GATOR_HORIZON_END;
	return gator_spaces_horizon(capture, gator_clock() - WRITER_SLACK_NS);
}
