// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/capture.h"

#include "daemon/flight/flight.h"
#include "daemon/log.h"
#include "daemon/summary.h"
#include "daemon/unwind/packer.h"

#define LIVE_DEFAULT (100 * GATOR_NS_PER_MS)
/* Where nobody watches: often enough that little waits in memory, or is lost in a crash. */
#define LIVE_UNWATCHED (250 * GATOR_NS_PER_MS)
#define LIVE_LEAST (10 * GATOR_NS_PER_MS)
#define LIVE_MOST GATOR_NS_PER_S
/* Looking for a process takes a twentieth of a CPU at most. */
#define SEARCH_PAUSE (10 * GATOR_NS_PER_MS)
#define SEARCH_SHARE 20

static struct gator_source *source_at(const struct gator_capture *capture, int slot)
{
	return capture->target->sources[slot];
}

static void stop_sources(struct gator_capture *capture)
{
	for (int slot = 0; slot < capture->sources_started; slot++)
		source_at(capture, slot)->ops->stop(source_at(capture, slot));
}

static void release_sources(struct gator_capture *capture)
{
	while (capture->sources_started) {
		struct gator_source *source = source_at(capture, --capture->sources_started);

		source->ops->release(source);
	}
	capture->target->capturing = false;
}

static void settle(struct gator_capture *capture)
{
	if (capture->state == GATOR_CAPTURE_ENDING && capture->launch.fd < 0 && !capture->flight)
		capture->state = GATOR_CAPTURE_DONE;
}

static void drop_flight(struct gator_capture *capture)
{
	gator_flight_free(capture->flight);
	capture->flight = NULL;
}

static void enter_ending(struct gator_capture *capture)
{
	release_sources(capture);
	gator_packer_free(capture->packer);
	capture->packer = NULL;
	/* While a flight recording is saved, the command's images are best read through it. */
	if (!capture->flight)
		gator_launch_end(&capture->launch);
	capture->state = GATOR_CAPTURE_ENDING;
	settle(capture);
}

void gator_capture_abandon(struct gator_capture *capture)
{
	stop_sources(capture);
	drop_flight(capture);
	enter_ending(capture);
}

/* Ends the capture if @result is a failure. A sink's failure comes with no message. */
static void check(struct gator_capture *capture, int result)
{
	if (!result)
		return;
	capture->result = result;
	if (!capture->error.text[0])
		gator_fail(&capture->error, result, "cannot pass on the capture's data: %s",
			   strerror(-result));
	gator_capture_abandon(capture);
}

static int drain(struct gator_capture *capture, int slot, uint64_t *horizon)
{
	struct gator_source *source = source_at(capture, slot);

	return source->ops->drain(source, capture->sink, horizon, &capture->error);
}

/* Lowers *horizon to what every source has reached. */
static int drain_all(struct gator_capture *capture, uint64_t *horizon)
{
	uint64_t now = *horizon;
	int result = 0;

	for (int slot = 0; !result && slot < GATOR_SOURCE_SLOTS; slot++) {
		uint64_t reached = now;

		result = drain(capture, slot, &reached);
		if (reached < *horizon)
			*horizon = reached;
	}
	return result;
}

void gator_capture_stop(struct gator_capture *capture)
{
	uint64_t horizon;
	int result;

	if (capture->state == GATOR_CAPTURE_WAITING)
		check(capture, gator_fail(&capture->error, -ECANCELED,
					  "stopped before a process named %s appeared",
					  capture->job->settings.wait_process));
	if (capture->state != GATOR_CAPTURE_RUNNING)
		return;
	stop_sources(capture);
	horizon = gator_now();
	result = drain_all(capture, &horizon) ?:
			 capture->sink->advance(capture->sink, GATOR_HORIZON_END);
	enter_ending(capture);
	check(capture, result);
}

void gator_capture_trigger(struct gator_capture *capture)
{
	if (capture->state == GATOR_CAPTURE_RUNNING && capture->flight)
		gator_flight_trigger(capture->flight, gator_now());
	else
		gator_capture_stop(capture);
}

static uint64_t live_interval(const struct gator_capture *capture)
{
	const struct gator_settings *settings = &capture->job->settings;

	if (capture->target->options->mode == GATOR_MODE_LOCAL)
		return LIVE_UNWATCHED;
	if (!gator_settings_has(settings, GATOR_SETTING_LIVE))
		return LIVE_DEFAULT;
	if (!settings->live)
		return LIVE_UNWATCHED;
	if (settings->live < LIVE_LEAST)
		return LIVE_LEAST;
	return settings->live < LIVE_MOST ? settings->live : LIVE_MOST;
}

static int start_sources(struct gator_capture *capture)
{
	capture->target->capturing = true;
	capture->interval = capture->live = live_interval(capture);
	while (capture->sources_started < GATOR_SOURCE_SLOTS) {
		struct gator_source *source = source_at(capture, capture->sources_started);
		int result = source->ops->start(source, &capture->job->plan, &capture->error);

		if (result)
			return result;
		capture->sources_started++;
		if (source->interval_ms &&
		    source->interval_ms * GATOR_NS_PER_MS < capture->interval)
			capture->interval = source->interval_ms * GATOR_NS_PER_MS;
	}
	return 0;
}

/* The plan wants the command first. */
static int gather_processes(struct gator_capture *capture)
{
	const struct gator_settings *settings = &capture->job->settings;
	struct gator_error *error = &capture->error;
	int result = 0;

	if (settings->argc)
		result =
			gator_launch_hold(&capture->launch, settings, &capture->outlet->launch, error) ?:
				gator_processes_add(&capture->processes, capture->launch.pid,
						    error);
	for (size_t i = 0; !result && i < settings->pid_count; i++)
		result = gator_processes_add(&capture->processes, settings->pids[i], error);
	capture->job->plan.pids = capture->processes.pids;
	capture->job->plan.pid_count = capture->processes.count;
	return result;
}

static int run(struct gator_capture *capture)
{
	const struct gator_settings *settings = &capture->job->settings;
	struct gator_outlet *outlet = capture->outlet;
	int result = gather_processes(capture);
	uint64_t base = gator_now();

	if (!result)
		result = start_sources(capture);
	if (!result && settings->argc)
		result = gator_launch_release(&capture->launch, &capture->error);
	if (!result && outlet->started)
		result = outlet->started(outlet, &capture->error);
	if (result)
		return result;
	capture->began = true;
	capture->state = GATOR_CAPTURE_RUNNING;
	capture->horizon = base;
	capture->next_drain = base + capture->interval;
	capture->next_horizon = base + capture->live;
	capture->deadline = settings->duration ? gator_now() + settings->duration : 0;
	if (capture->job->plan.notice[0])
		outlet->notice(outlet, capture->job->plan.notice);
	if (capture->job->unwind_notice)
		outlet->notice(outlet, capture->job->unwind_notice);
	return gator_summary_push(capture->job, capture->target, base, capture->sink);
}

static void search(struct gator_capture *capture)
{
	const char *name = capture->job->settings.wait_process;
	uint64_t start = gator_now();

	if (!name || gator_processes_add_named(&capture->processes, name))
		check(capture, run(capture));
	else
		capture->next_drain = start + SEARCH_PAUSE + SEARCH_SHARE * (gator_now() - start);
}

void gator_capture_start(struct gator_capture *capture, struct gator_target *target,
			 struct gator_job *job, struct gator_outlet *outlet)
{
	char text[256];

	memset(capture, 0, sizeof(*capture));
	capture->launch = (struct gator_launch){ .gate = -1, .fd = -1 };
	capture->target = target;
	capture->job = job;
	capture->outlet = outlet;
	capture->sink = outlet->sink;
	if (job->settings.ring) {
		capture->flight = gator_flight_new(&job->settings, &job->selection,
						   &target->inventory, outlet->sink);
		if (!capture->flight) {
			check(capture, gator_no_memory(&capture->error));
			return;
		}
		capture->sink = gator_flight_sink(capture->flight);
	}
	if (job->plan.unwind == GATOR_UNWIND_TABLES) {
		capture->packer = gator_packer_new(capture->sink, capture->flight);
		if (!capture->packer) {
			check(capture, gator_no_memory(&capture->error));
			return;
		}
		capture->sink = gator_packer_sink(capture->packer);
	}
	search(capture);
	if (capture->state == GATOR_CAPTURE_WAITING) {
		snprintf(text, sizeof(text), "waiting for a process named %s",
			 job->settings.wait_process);
		outlet->notice(outlet, text);
	}
}

/* When the capture is to end by the clock, or 0. */
static uint64_t end_time(const struct gator_capture *capture)
{
	uint64_t triggered = capture->flight ? gator_flight_deadline(capture->flight) : 0;

	if (triggered && (!capture->deadline || triggered < capture->deadline))
		return triggered;
	return capture->deadline;
}

/* A flight recording goes into memory, whatever the host does. */
static bool held_up(const struct gator_capture *capture)
{
	return capture->outlet->congested && !capture->flight;
}

void gator_capture_watch(const struct gator_capture *capture, struct gator_loop *loop)
{
	gator_loop_watch(loop, capture->launch.fd, POLLIN);
	if (capture->state <= GATOR_CAPTURE_RUNNING)
		gator_loop_wake_at(loop, capture->next_drain);
	else if (capture->state == GATOR_CAPTURE_DONE ||
		 (capture->flight && !capture->outlet->congested))
		gator_loop_wake_at(loop, 0);
	if (capture->state != GATOR_CAPTURE_RUNNING)
		return;
	if (end_time(capture))
		gator_loop_wake_at(loop, end_time(capture));
	for (int slot = 0; !held_up(capture) && slot < GATOR_SOURCE_SLOTS; slot++)
		gator_loop_watch(loop, source_at(capture, slot)->fd, POLLIN);
}

static int drain_ready(struct gator_capture *capture, const struct gator_loop *loop)
{
	int result = 0;

	for (int slot = 0; !result && slot < GATOR_SOURCE_SLOTS; slot++) {
		uint64_t horizon = loop->now;

		if (gator_loop_ready(loop, source_at(capture, slot)->fd, POLLIN))
			result = drain(capture, slot, &horizon);
	}
	return result;
}

static int tick(struct gator_capture *capture, uint64_t now)
{
	uint64_t horizon = now;
	int result;

	capture->next_drain += capture->interval;
	if (capture->next_drain <= now)
		capture->next_drain = now + capture->interval;
	if (held_up(capture)) {
		for (int slot = 0; slot < GATOR_SOURCE_SLOTS; slot++)
			if (source_at(capture, slot)->ops->discard)
				source_at(capture, slot)->ops->discard(source_at(capture, slot));
		return 0;
	}
	result = drain_all(capture, &horizon);
	/* Horizons share the drains' wake-ups. */
	if (result || now + capture->interval / 2 < capture->next_horizon)
		return result;
	capture->next_horizon = now + capture->live;
	if (horizon > capture->horizon)
		capture->horizon = horizon;
	return capture->sink->advance(capture->sink, capture->horizon);
}

/* The keeper tells of the command at once. Other processes are looked for at each @tick. */
static bool processes_ended(struct gator_capture *capture, bool tick)
{
	if (!capture->job->stop_on_exit)
		return false;
	if (!capture->job->settings.argc)
		return tick && gator_processes_ended(&capture->processes);
	return capture->launch.exited && gator_processes_ended(&capture->processes);
}

static void step_running(struct gator_capture *capture, const struct gator_loop *loop)
{
	bool due = loop->now >= capture->next_drain;

	if ((end_time(capture) && loop->now >= end_time(capture)) || processes_ended(capture, due))
		gator_capture_stop(capture);
	else if (due)
		check(capture, tick(capture, loop->now));
	else if (!held_up(capture))
		check(capture, drain_ready(capture, loop));
}

static void save_flight(struct gator_capture *capture)
{
	char notice[GATOR_FLIGHT_NOTICE_SIZE];
	int more = gator_flight_save(capture->flight, notice, &capture->error);

	if (notice[0])
		capture->outlet->notice(capture->outlet, notice);
	if (more < 0) {
		check(capture, more);
	} else if (!more) {
		drop_flight(capture);
		enter_ending(capture);
	}
}

void gator_capture_step(struct gator_capture *capture, const struct gator_loop *loop)
{
	if (gator_loop_ready(loop, capture->launch.fd, POLLIN))
		gator_launch_update(&capture->launch);
	if (capture->state == GATOR_CAPTURE_WAITING && loop->now >= capture->next_drain)
		search(capture);
	else if (capture->state == GATOR_CAPTURE_RUNNING)
		step_running(capture, loop);
	else if (capture->state == GATOR_CAPTURE_ENDING && capture->flight &&
		 !capture->outlet->congested)
		save_flight(capture);
	settle(capture);
}

void gator_capture_uninit(struct gator_capture *capture)
{
	gator_capture_abandon(capture);
	gator_launch_finish(&capture->launch);
}
