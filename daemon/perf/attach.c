// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Opens the events for whole CPUs, for a command that is about to start, or for what runs. */
#include <unistd.h>

#include "daemon/perf/capture.h"

/* Descriptors left for the rest of gatord. */
#define DESCRIPTORS_SPARE 64
/* Beyond so many threads, steering their timers or reading them at each drain costs too much. */
#define FEW_THREADS 256
#define PASSES_MAX 16

struct fork_record {
	struct perf_event_header header;
	uint32_t pid, parent, tid, parent_tid;
};

static int open_everywhere(struct gator_perf_capture *capture, pid_t tid, struct gator_error *error)
{
	gator_perf_for_each_cpu(cpu, capture) {
		int result = gator_perf_open_events(capture, cpu, tid, error);
		bool offline = result == -ENODEV || result == -ENOENT;

		if (result && !(offline && !CPU_ISSET(cpu->number, &capture->machine->online)))
			return result;
	}
	return 0;
}

static size_t descriptors_needed(const struct gator_perf_capture *capture, size_t threads)
{
	size_t each = 0;

	gator_perf_for_each_cpu(cpu, capture) {
		bool fine = capture->fine_factor && threads <= FEW_THREADS;

		each += capture->frugal ? 1 : (fine ? 4 : 2) + capture->copier;
		for (uint32_t i = 0; i < cpu->count; i++)
			each += cpu->tallies[i].counter->kind != GATOR_PERF_SWITCHES;
	}
	return each * threads + 3 * capture->cpu_count + DESCRIPTORS_SPARE;
}

/* Raises the limit on descriptors, and makes do with fewer events if that is not enough. */
static void budget(struct gator_perf_capture *capture, size_t threads)
{
	rlim_t needed = descriptors_needed(capture, threads) * 9 / 8;
	rlim_t hard = capture->descriptors.rlim_max;

	if (needed > hard && setrlimit(RLIMIT_NOFILE, &(struct rlimit){ needed, needed }) &&
	    !capture->plan->system_wide) {
		capture->frugal = true;
		capture->count_lost = capture->copier = false;
	}
	if (capture->frugal || threads > FEW_THREADS)
		capture->fine_factor = 0;
	if (threads > FEW_THREADS) {
		capture->many_events = true;
		capture->carry = GATOR_PERF_CARRY_NONE;
		gator_perf_for_each_cpu(cpu, capture)
			cpu->carried = 0;
	}
}

/* Empties the rings, noting in @covered each thread that has inherited our events. */
static int note_forks(struct gator_perf_capture *capture, struct gator_table *covered)
{
	const struct perf_event_header *record;
	int result = 0;

	gator_perf_for_each_cpu(cpu, capture) {
		gator_perf_ring_begin(&cpu->ring);
		while ((record = gator_perf_ring_peek(&cpu->ring, capture->scratch))) {
			const struct fork_record *forked = (const void *)record;

			if (record->type == PERF_RECORD_FORK && !result)
				result = gator_table_set(covered, forked->tid, capture);
			gator_perf_ring_skip(&cpu->ring, record);
		}
		gator_perf_ring_end(&cpu->ring);
		gator_perf_ring_discard(&cpu->copies);
	}
	return result;
}

static int list_threads(const struct gator_perf_capture *capture, struct gator_buffer *tids)
{
	struct gator_buffer pids = { 0 };
	int result = gator_perf_list_tree(gator_buffer_front(&capture->roots),
					  gator_perf_ints(&capture->roots), &pids);

	gator_buffer_consume(tids, gator_buffer_size(tids));
	for (size_t i = 0; !result && i < gator_perf_ints(&pids); i++)
		result = gator_perf_list_threads(gator_perf_int_at(&pids, i), tids);
	gator_buffer_clear(&pids);
	return result;
}

static int check_root(struct gator_perf_capture *capture, pid_t pid, struct gator_error *error)
{
	struct perf_event_attr attr = gator_perf_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	int result;

	attr.exclude_kernel = 1;
	result = gator_perf_try(&attr, pid, -1);
	if (result == -EACCES || result == -EPERM)
		return gator_fail(
			error, result,
			"this user may not profile process %d, which is another user's or "
			"privileged; run as root",
			pid);
	if (gator_buffer_append(&capture->roots, &pid, sizeof(pid)))
		return gator_fail(error, -ENOMEM, "out of memory");
	return 0;
}

/* Returns how many of @tids it has attached to. */
static int attach_new(struct gator_perf_capture *capture, const struct gator_buffer *tids,
		      struct gator_table *covered, struct gator_error *error)
{
	int attached = 0;

	for (size_t i = 0; i < gator_perf_ints(tids); i++) {
		pid_t tid = gator_perf_int_at(tids, i);
		int result;

		if (gator_table_get(covered, tid))
			continue;
		if (note_forks(capture, covered))
			return -ENOMEM;
		if (gator_table_get(covered, tid))
			continue;
		if (gator_table_set(covered, tid, capture))
			return -ENOMEM;
		result = open_everywhere(capture, tid, error);
		/* A thread may have gone, and a descendant may be privileged. */
		if (result && result != -ESRCH && result != -EACCES)
			return result;
		attached += !result;
	}
	return attached;
}

/*
 * A thread that is made meanwhile has our events only if its parent had them already, which a fork
 * record then shows. So this goes round until it finds no thread that is neither.
 */
static int attach_running(struct gator_perf_capture *capture, struct gator_error *error)
{
	struct gator_table covered = { 0 };
	struct gator_buffer tids = { 0 };
	int result = 1;

	for (int pass = 0; result > 0 && pass < PASSES_MAX; pass++) {
		result = list_threads(capture, &tids);
		if (!result)
			result = attach_new(capture, &tids, &covered, error);
	}
	/* The capture starts here, with empty rings; the first drain describes the processes. */
	capture->start_time = gator_now();
	gator_perf_for_each_cpu(cpu, capture)
		cpu->start_time = capture->start_time;
	if (result >= 0)
		result = note_forks(capture, &covered);

	if (result == -ENOMEM)
		gator_fail(error, result, "out of memory for %zu threads", gator_perf_ints(&tids));
	if (result == -EMFILE)
		gator_fail(error, result,
			   "%zu threads on %zu CPUs need about %zu descriptors, and `ulimit -Hn` "
			   "allows %llu; raise it, choose fewer counters, or launch the program "
			   "under the profiler",
			   gator_perf_ints(&tids), capture->cpu_count,
			   descriptors_needed(capture, gator_perf_ints(&tids)),
			   (unsigned long long)capture->descriptors.rlim_max);
	gator_table_clear(&covered);
	gator_buffer_clear(&tids);
	return result;
}

int gator_perf_survey(struct gator_perf_capture *capture, struct gator_error *error)
{
	const struct gator_plan *plan = capture->plan;
	struct gator_buffer tids = { 0 };
	int result = 0;

	for (size_t i = plan->launched; !plan->system_wide && !result && i < plan->pid_count; i++)
		result = check_root(capture, plan->pids[i], error);
	if (!result && gator_perf_ints(&capture->roots) && list_threads(capture, &tids))
		result = gator_no_memory(error);
	if (!result)
		budget(capture, gator_perf_ints(&tids) ?: 1);
	gator_buffer_clear(&tids);
	return result;
}

int gator_perf_attach(struct gator_perf_capture *capture, struct gator_error *error)
{
	const struct gator_plan *plan = capture->plan;
	int result = 0;

	capture->start_time = gator_now();
	if (gator_perf_ints(&capture->roots))
		result = attach_running(capture, error);
	if (!result && (plan->system_wide || plan->launched))
		result = open_everywhere(capture, plan->system_wide ? -1 : plan->pids[0], error);
	return result;
}
