// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The kernel's records into ours. */
#include "daemon/perf/capture.h"

/* A thread that comes in so soon after another left was switched to directly. */
#define DIRECT_SWITCH_NS 2000
/* The kernel's number for a thread that has been reaped but has yet to leave its CPU. */
#define TID_REAPED UINT32_MAX

struct task_record {
	struct perf_event_header header;
	uint32_t pid, parent, tid, parent_tid;
};

struct comm_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	char name[];
};

struct mmap2_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, size, offset;
	uint32_t major, minor;
	uint64_t inode, generation;
	uint32_t protection, flags;
	char path[];
};

struct cpu_switch_record {
	struct perf_event_header header;
	uint32_t other_pid, other_tid;
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, lost;
};

static inline uint32_t known_id(uint32_t id)
{
	return id == TID_REAPED ? 0 : id;
}

static inline void copy_totals(uint64_t *totals, const struct gator_perf_cpu *cpu)
{
	for (uint32_t i = 0; i < cpu->carried; i++)
		totals[i] = cpu->tallies[i].total;
}

static inline void put_switch(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			      uint32_t tid, uint32_t reason, uint64_t time)
{
	struct gator_switch *record = gator_perf_output_next(&capture->output);
	uint32_t counters = cpu->switch_read ? cpu->carried : 0;

	if (unlikely(cpu->throttled_since)) {
		gator_perf_note_throttled(cpu, time);
		/* A thread's own event is let go again when the thread next runs. */
		if (!capture->plan->system_wide)
			cpu->throttled_since = 0;
	}
	if (!tid || !cpu->running)
		cpu->last_sample = 0;
	cpu->running = tid;
	cpu->running_known = true;
	cpu->switch_read = cpu->leaving = false;
	/* The GAP record will say who runs. */
	if (unlikely(cpu->gap))
		return;

	record->reason = reason;
	record->counters = counters;
	if (counters)
		copy_totals(record->totals, cpu);
	gator_perf_output_commit(&capture->output, GATOR_RECORD_SWITCH,
				 sizeof(*record) + counters * sizeof(uint64_t), tid,
				 gator_perf_stamp(cpu, time));
}

static void finish_leaving(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu)
{
	put_switch(capture, cpu, 0, cpu->leave_reason, cpu->leave_time);
}

/* No switch has been seen yet, so whoever made this record has been running all along. */
static void infer_running(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			  const struct gator_perf_origin *origin)
{
	bool just_started = capture->plan->launched && !capture->plan->system_wide;

	put_switch(capture, cpu, known_id(origin->tid), GATOR_SWITCH_SLEEP,
		   just_started ? origin->time : 0);
}

static inline uint32_t reason_of(const struct perf_event_header *record)
{
	return record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? GATOR_SWITCH_PREEMPT :
								    GATOR_SWITCH_SLEEP;
}

static inline void convert_switch_in(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
				     const struct gator_perf_origin *origin)
{
	uint32_t tid = known_id(origin->tid);

	if (cpu->leaving && origin->time - cpu->leave_time < DIRECT_SWITCH_NS) {
		put_switch(capture, cpu, tid, cpu->leave_reason, cpu->leave_time);
		return;
	}
	if (cpu->leaving)
		finish_leaving(capture, cpu);
	if (tid != cpu->running || !cpu->running_known)
		put_switch(capture, cpu, tid, GATOR_SWITCH_SLEEP, origin->time);
}

static inline void convert_switch_out(struct gator_perf_capture *capture,
				      struct gator_perf_cpu *cpu,
				      const struct perf_event_header *record, uint64_t time)
{
	const struct cpu_switch_record *wide = (const void *)record;

	cpu->switches++;
	if (record->type == PERF_RECORD_SWITCH_CPU_WIDE) {
		put_switch(capture, cpu, known_id(wide->other_tid), reason_of(record), time);
		return;
	}
	cpu->leaving = true;
	cpu->leave_reason = reason_of(record);
	cpu->leave_time = time;
}

/* Counts the periods that a whole CPU's timer let pass, and learns a trigger's pace. */
static inline void note_spacing(const struct gator_perf_capture *capture,
				struct gator_perf_cpu *cpu, uint64_t time)
{
	uint64_t since = time - cpu->last_sample;

	if (cpu->last_sample && time > cpu->last_sample) {
		if (cpu->trigger)
			cpu->spacing = since;
		else if (unlikely(since >= 2 * capture->period) && cpu->running &&
			 capture->plan->system_wide && !capture->plan->exclude_kernel)
			cpu->missed += since / capture->period - 1;
	}
	cpu->last_sample = time;
}

static void close_gap(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu, uint64_t time)
{
	gator_perf_put_totals(capture, cpu, 0, time - 1);
}

/* In exec, the old program's addresses would be looked up among the new one's mappings. */
static size_t drop_old_program(struct gator_perf_cpu *cpu, struct gator_sample *sample, size_t size)
{
	if (!sample->kernel) {
		cpu->in_exec = 0;
		return size;
	}
	sample->user = sample->abi = sample->flags = sample->link = 0;
	return sizeof(*sample) + (sample->counters + sample->kernel) * sizeof(uint64_t);
}

static inline void convert_sample(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
				  const struct perf_event_header *record,
				  const struct gator_perf_origin *origin)
{
	const uint64_t *words = (const uint64_t *)(origin + 1);
	uint32_t pid = known_id(origin->pid), tid = known_id(origin->tid);
	struct gator_sample *sample;
	bool carries = false;
	size_t size;

	if (capture->fine_factor && !gator_perf_thin(capture, cpu, *words++, origin->time))
		return;
	/* A PMU without a mode filter, or a late interrupt, brings these in spite of the plan. */
	if (capture->plan->exclude_kernel && gator_perf_has_stack(cpu, record) &&
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER)
		return;
	if (cpu->carried) {
		carries = gator_perf_carry(capture, cpu, words, tid);
		words += 1 + words[0] * (1 + capture->count_lost);
		if (unlikely(cpu->gap))
			close_gap(capture, cpu, origin->time);
		if (!gator_perf_has_stack(cpu, record)) {
			cpu->switch_read = carries;
			return;
		}
	}
	if (unlikely(capture->losses) && tid)
		gator_perf_redescribe(capture, cpu, pid, tid, origin->time);
	note_spacing(capture, cpu, origin->time);

	sample = gator_perf_output_next(&capture->output);
	*sample = (struct gator_sample){ .pid = tid ? pid : 0 };
	if (cpu->trigger) {
		sample->weight = cpu->trigger->period;
		sample->trigger = cpu->trigger->key;
	}
	if (carries) {
		sample->counters = cpu->carried;
		copy_totals(sample->data, cpu);
	}
	size = gator_perf_take_stack(capture, sample, words);
	if (unlikely(cpu->in_exec == tid) && tid)
		size = drop_old_program(cpu, sample, size);
	cpu->kept++;
	cpu->lost_stacks += cpu->standing_in;
	gator_perf_output_commit(&capture->output, GATOR_RECORD_SAMPLE, size, tid,
				 gator_perf_stamp(cpu, origin->time));
}

static void convert_comm(struct gator_perf_capture *capture, const struct comm_record *comm,
			 uint64_t time)
{
	struct gator_thread thread = {
		.head = { .tid = comm->tid, .time = time },
		.pid = comm->pid,
		.event = comm->header.misc & PERF_RECORD_MISC_COMM_EXEC ? GATOR_THREAD_EXEC :
									  GATOR_THREAD_NAME,
	};

	if (known_id(comm->tid))
		gator_perf_put_thread(&capture->output, &thread, comm->name);
}

static void convert_fork(struct gator_perf_capture *capture, const struct task_record *task,
			 uint64_t time)
{
	struct gator_thread thread = {
		.head = { .tid = task->tid, .time = time },
		.pid = task->pid,
		.parent = task->parent,
		.parent_tid = task->parent_tid,
		.event = GATOR_THREAD_FORK,
		.kernel = capture->kthreadd && task->parent == capture->kthreadd,
	};

	gator_perf_note_fork(capture, time);
	if (known_id(task->tid))
		gator_perf_put_thread(&capture->output, &thread, "");
}

static void convert_exit(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			 const struct task_record *task, uint64_t time)
{
	/* A thread's own events end here, so nothing else will say that it has left the CPU. */
	if (!capture->plan->system_wide) {
		cpu->switches++;
		put_switch(capture, cpu, 0, GATOR_SWITCH_SLEEP, time);
	}
	cpu->fine_countdown = 0;
	if (capture->carry == GATOR_PERF_CARRY_THREAD &&
	    gator_buffer_append(&capture->exited[0], &task->tid, sizeof(task->tid)))
		capture->output.result = -ENOMEM;
	if (known_id(task->tid))
		gator_perf_output_commit(&capture->output, GATOR_RECORD_EXIT,
					 sizeof(struct gator_record), task->tid, time);
}

static void convert_mmap(struct gator_perf_capture *capture, const struct mmap2_record *map,
			 uint64_t time)
{
	struct gator_mapping mapping = {
		.head = { .tid = map->tid, .time = time },
		.pid = map->pid,
		.start = map->start,
		.end = map->start + map->size,
		.offset = map->offset,
		.inode = map->inode,
		.major = map->major,
		.minor = map->minor,
	};

	/* Processes outside our pid namespace are all number 0, which stands for the kernel. */
	if (known_id(map->pid))
		gator_perf_put_mapping(&capture->output, &mapping, map->path);
}

static bool is_kernel_page(const struct mmap2_record *map)
{
	return !strcmp(map->path, "[vdso]") || !strcmp(map->path, "[sigpage]");
}

static void convert_lost(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			 const struct lost_record *record, const struct gator_perf_origin *origin)
{
	bool provoked = capture->stop_time && origin->time > capture->stop_time;
	uint64_t time = provoked ? capture->stop_time : origin->time;

	gator_perf_note_lost(capture, cpu, record->lost, time);
	cpu->running = provoked ? 0 : known_id(origin->tid);
	cpu->running_known = true;
	/* Carried totals end the gap, so that what was counted in it belongs to no thread. */
	if (capture->carry != GATOR_PERF_CARRY_CPU || !cpu->carried)
		close_gap(capture, cpu, time);
}

static void convert_other(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			  const struct perf_event_header *record,
			  const struct gator_perf_origin *origin)
{
	const void *body = record;

	switch (record->type) {
	case PERF_RECORD_COMM:
		if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
			cpu->in_exec = origin->tid;
		convert_comm(capture, body, gator_perf_stamp(cpu, origin->time));
		break;
	case PERF_RECORD_FORK:
		convert_fork(capture, body, gator_perf_stamp(cpu, origin->time));
		break;
	case PERF_RECORD_EXIT:
		convert_exit(capture, cpu, body, gator_perf_stamp(cpu, origin->time));
		break;
	case PERF_RECORD_MMAP2:
		/* The kernel's own pages, such as the vDSO, are the last that exec maps. */
		if (origin->tid == cpu->in_exec && is_kernel_page(body))
			cpu->in_exec = 0;
		convert_mmap(capture, body, gator_perf_stamp(cpu, origin->time));
		break;
	case PERF_RECORD_THROTTLE:
		cpu->throttled_since = origin->time;
		cpu->last_sample = 0;
		break;
	case PERF_RECORD_UNTHROTTLE:
		gator_perf_note_throttled(cpu, origin->time);
		cpu->throttled_since = 0;
		break;
	}
}

static inline void convert_record(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
				  const struct perf_event_header *record,
				  const struct gator_perf_origin *origin)
{
	bool is_switch =
		record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;

	if (is_switch && !(record->misc & PERF_RECORD_MISC_SWITCH_OUT)) {
		convert_switch_in(capture, cpu, origin);
		return;
	}
	if (cpu->leaving)
		finish_leaving(capture, cpu);
	if (unlikely(record->type == PERF_RECORD_LOST)) {
		convert_lost(capture, cpu, (const void *)record, origin);
		return;
	}
	/* gator_perf_ring_flush_loss() made this one. */
	if (unlikely(capture->stop_time) && origin->time > capture->stop_time)
		return;
	if (unlikely(!cpu->running_known))
		infer_running(capture, cpu, origin);

	if (record->type == PERF_RECORD_SAMPLE)
		convert_sample(capture, cpu, record, origin);
	else if (is_switch)
		convert_switch_out(capture, cpu, record, origin->time);
	else
		convert_other(capture, cpu, record, origin);
}

void gator_perf_convert(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			uint64_t until)
{
	const struct perf_event_header *record;

	gator_perf_output_select(&capture->output, GATOR_STREAM_CPU0 + cpu->number);
	if (capture->copier)
		gator_perf_ring_begin(&cpu->copies);
	gator_perf_ring_begin(&cpu->ring);
	if (!cpu->announced && cpu->ring.head != cpu->ring.tail)
		gator_perf_put_totals(capture, cpu, GATOR_TOTALS_START, cpu->start_time);
	if (cpu->losses != capture->losses) {
		gator_table_clear(&cpu->described);
		cpu->losses = capture->losses;
	}

	while ((record = capture->copier ? gator_perf_peek_both(capture, cpu, until) :
					   gator_perf_ring_peek(&cpu->ring, capture->scratch))) {
		const struct gator_perf_origin *origin = gator_perf_origin(record);

		if (origin->time > until)
			break;
		convert_record(capture, cpu, record, origin);
		cpu->last_record = origin->time;
		gator_perf_ring_skip(
			capture->copier && !cpu->standing_in ? &cpu->copies : &cpu->ring, record);
	}
	if (cpu->leaving)
		finish_leaving(capture, cpu);
	gator_perf_ring_end(&cpu->ring);
	if (capture->copier)
		gator_perf_ring_end(&cpu->copies);
}
