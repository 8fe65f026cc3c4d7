// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A capture from its start to its end. */
#include "daemon/perf/capture.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A record gets its time a little before it shows in the ring. */
#define HORIZON_LAG_NS (20 * GATOR_NS_PER_MS)
#define TOTALS_SPACING_NS (5 * GATOR_NS_PER_MS)
/* Reading the counters of very many threads may take one part in this of the time. */
#define READ_SHARE 50
/* The rings are emptied each time that so many processes have been described. */
#define DESCRIBE_BATCH 32
#define STATE_SLICE_NS 300000

/*
 * Rings of user state fill while a crowd of threads each take their turn. From Linux 6.12, asking
 * for a short time slice puts us at the front, and needs no privilege.
 */
static void ask_for_prompt_wakeups(void)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime, deadline, period;
	} attr = {
		.size = sizeof(attr),
		.policy = SCHED_OTHER,
		.flags = 1, /* SCHED_FLAG_RESET_ON_FORK */
		.nice = getpriority(PRIO_PROCESS, 0),
		.runtime = STATE_SLICE_NS,
	};

	if (sched_getscheduler(0) == SCHED_OTHER)
		syscall(SYS_sched_setattr, 0, &attr, 0);
}

static int watch(const struct gator_perf_capture *capture, int fd)
{
	return epoll_ctl(capture->epoll, EPOLL_CTL_ADD, fd,
			 &(struct epoll_event){ .events = EPOLLIN });
}

static int open_wakers(struct gator_perf_capture *capture, struct gator_error *error)
{
	const struct gator_plan *plan = capture->plan;
	bool failed;

	capture->epoll = epoll_create1(EPOLL_CLOEXEC);
	capture->kick = eventfd(1, EFD_CLOEXEC);
	if (plan->system_wide || !plan->exclude_kernel)
		capture->uevents = gator_perf_open_uevents();
	failed = capture->epoll < 0 || capture->kick < 0 || watch(capture, capture->kick) ||
		 (capture->uevents >= 0 && watch(capture, capture->uevents));
	gator_perf_for_each_cpu(cpu, capture)
		failed = failed || watch(capture, cpu->ring.fd) ||
			 (cpu->copies.page && watch(capture, cpu->copies.fd)) ||
			 (cpu->bell.page && watch(capture, cpu->bell.fd));
	return failed ? gator_fail_errno(error, "cannot watch the perf rings") : 0;
}

static int add_cpus(struct gator_perf_capture *capture)
{
	const cpu_set_t *present = &capture->machine->present;

	capture->cpus = calloc(CPU_COUNT(present), sizeof(*capture->cpus));
	if (!capture->cpus)
		return -ENOMEM;
	for (uint32_t number = 0; number < GATOR_CPUS_MAX; number++)
		if (CPU_ISSET(number, present))
			capture->cpus[capture->cpu_count++].number = number;
	return 0;
}

int gator_perf_capture_start(struct gator_perf_capture **started,
			     const struct gator_perf_machine *machine,
			     const struct gator_perf_setup *setup, const struct gator_plan *plan,
			     struct gator_error *error)
{
	struct gator_perf_capture *capture = calloc(1, sizeof(*capture));
	rlim_t hard;
	int result;

	if (!capture)
		return gator_fail(error, -ENOMEM, "out of memory");
	capture->machine = machine;
	capture->setup = setup;
	capture->plan = plan;
	capture->epoll = capture->kick = capture->uevents = -1;
	capture->output.wide_kernel = machine->wide;
	capture->output.notes_code = plan->stack_top;
	getrlimit(RLIMIT_NOFILE, &capture->descriptors);
	hard = capture->descriptors.rlim_max;
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ hard, hard });

	if (add_cpus(capture) || gator_perf_lay_out(capture))
		result = gator_fail(error, -ENOMEM, "out of memory");
	else
		result = gator_perf_survey(capture, error);
	if (!result)
		result = gator_perf_open_rings(capture, error);
	if (!result)
		result = open_wakers(capture, error);
	if (!result)
		result = gator_perf_attach(capture, error);
	if (result) {
		gator_perf_capture_free(capture);
		return result;
	}
	if (plan->unwind == GATOR_UNWIND_TABLES)
		ask_for_prompt_wakeups();
	capture->next_check = capture->start_time + GATOR_NS_PER_S;
	capture->seed = (unsigned int)capture->start_time;
	*started = capture;
	return 0;
}

static void convert_all(struct gator_perf_capture *capture, uint64_t until)
{
	gator_perf_for_each_cpu(cpu, capture)
		gator_perf_convert(capture, cpu, until);
}

/* What the kernel has recorded since the start overrides this, which bears the start's time. */
static void describe_running(struct gator_perf_capture *capture)
{
	struct gator_perf_output *output = &capture->output;
	struct gator_buffer pids = { 0 };

	if (capture->plan->system_wide)
		output->result = gator_perf_list_processes(&pids);
	else if (gator_perf_ints(&capture->roots))
		output->result = gator_perf_list_tree(gator_buffer_front(&capture->roots),
						      gator_perf_ints(&capture->roots), &pids);

	for (size_t i = 0; i < gator_perf_ints(&pids); i++) {
		pid_t pid = gator_perf_int_at(&pids, i);

		gator_perf_output_select(output, GATOR_STREAM_SOURCE);
		/* The first kernel thread is the one that makes the others. */
		if (gator_perf_describe_process(output, pid, capture->start_time) &&
		    !capture->kthreadd)
			capture->kthreadd = pid;
		if (i % DESCRIBE_BATCH == DESCRIBE_BATCH - 1)
			convert_all(capture, UINT64_MAX);
	}
	gator_buffer_clear(&pids);
}

static void announce(struct gator_perf_capture *capture)
{
	epoll_ctl(capture->epoll, EPOLL_CTL_DEL, capture->kick, NULL);
	close(capture->kick);
	capture->kick = -1;

	gator_perf_for_each_cpu(cpu, capture)
		if (cpu->open && CPU_ISSET(cpu->number, &capture->machine->online))
			gator_perf_put_totals(capture, cpu, GATOR_TOTALS_START, cpu->start_time);
	gator_perf_output_select(&capture->output, GATOR_STREAM_SOURCE);
	if (!capture->plan->exclude_kernel)
		gator_perf_describe_modules(&capture->output, capture->start_time);
	describe_running(capture);
}

/* Returns the time up to which the rings have been read. */
static uint64_t drain_running(struct gator_perf_capture *capture)
{
	uint64_t now = gator_now();
	bool totals = now >= capture->next_read;

	gator_perf_follow_changes(capture, now);
	/* Counters are read first, so that every record up to the reading is there to be taken. */
	if (totals || capture->carry == GATOR_PERF_CARRY_THREAD) {
		clock_t before = capture->many_events ? clock() : 0;

		gator_perf_read_counters(capture);
		if (totals)
			capture->next_read = now + TOTALS_SPACING_NS;
		if (capture->many_events)
			capture->next_read += (uint64_t)(clock() - before) * READ_SHARE *
					      (GATOR_NS_PER_S / CLOCKS_PER_SEC);
	}
	now = gator_now();
	gator_perf_for_each_cpu(cpu, capture) {
		gator_perf_convert(capture, cpu, now);
		/* A gap starts at the last record kept, so none may come before its report. */
		if (totals && cpu->announced && !cpu->ring.filled) {
			gator_perf_settle(capture, cpu, false);
			gator_perf_put_totals(capture, cpu, 0, now);
		}
	}
	gator_perf_steer_fine(capture, now);
	gator_perf_forget_exited(capture);
	return now;
}

static void drain_stopped(struct gator_perf_capture *capture)
{
	gator_perf_read_counters(capture);
	gator_perf_for_each_cpu(cpu, capture) {
		gator_perf_convert(capture, cpu, UINT64_MAX);
		if (gator_perf_ring_flush_loss(&cpu->ring))
			gator_perf_convert(capture, cpu, UINT64_MAX);
		if (cpu->announced) {
			gator_perf_settle(capture, cpu, true);
			gator_perf_put_totals(capture, cpu, GATOR_TOTALS_STOP, capture->stop_time);
		}
	}
}

int gator_perf_capture_drain(struct gator_perf_capture *capture, struct gator_sink *sink,
			     uint64_t *horizon, struct gator_error *error)
{
	struct gator_perf_output *output = &capture->output;

	output->sink = sink;
	if (capture->kick >= 0)
		announce(capture);
	if (capture->stop_time) {
		drain_stopped(capture);
	} else {
		uint64_t complete = drain_running(capture) - HORIZON_LAG_NS;

		if (complete < *horizon)
			*horizon = complete;
	}
	gator_perf_output_flush(output);
	if (output->result)
		return gator_fail(error, output->result, "cannot pass the samples on: %s",
				  strerror(-output->result));
	return 0;
}

void gator_perf_capture_stop(struct gator_perf_capture *capture)
{
	gator_perf_for_each_cpu(cpu, capture)
		gator_perf_disable_events(cpu);
	capture->stop_time = gator_now();
}

void gator_perf_capture_free(struct gator_perf_capture *capture)
{
	const int fds[] = { capture->epoll, capture->kick, capture->uevents };

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	gator_perf_for_each_cpu(cpu, capture) {
		gator_perf_close_events(cpu);
		gator_perf_close_rings(cpu);
		gator_perf_forget_baselines(cpu);
		gator_table_clear(&cpu->described);
		free(cpu->tallies);
	}
	setrlimit(RLIMIT_NOFILE, &capture->descriptors);
	gator_buffer_clear(&capture->roots);
	gator_buffer_clear(&capture->exited[0]);
	gator_buffer_clear(&capture->exited[1]);
	free(capture->cpus);
	free(capture);
}
