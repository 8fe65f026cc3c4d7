// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counter totals: carried by records or read at intervals, and scaled where multiplexed. */
#include "daemon/perf/capture.h"

/* Events start and are read at slightly different times, which is not multiplexing. */
#define SLACK_NS (2 * GATOR_NS_PER_MS)
#define SLACK_SHARE 0.01
/* The time that threads spend on one cluster is known from another event, so less exactly. */
#define SLACK_SHARE_CLUSTER 0.1

static void raise_total(struct gator_perf_tally *tally, uint64_t count)
{
	if (tally->base + count > tally->total)
		tally->total = tally->base + count;
}

/* A thread's values before its first sample are 0. The leader's, a time, tells a reused id. */
static uint64_t *baseline_of(struct gator_perf_cpu *cpu, uint32_t tid, uint64_t leader)
{
	size_t size = (1 + cpu->carried) * sizeof(uint64_t);
	uint64_t *baseline = gator_table_get(&cpu->baselines, tid);

	if (!baseline) {
		baseline = calloc(1, size);
		if (!baseline || gator_table_set(&cpu->baselines, tid, baseline)) {
			free(baseline);
			return NULL;
		}
	}
	if (leader < baseline[0])
		memset(baseline, 0, size);
	baseline[0] = leader;
	return baseline + 1;
}

bool gator_perf_carry(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
		      const uint64_t *words, uint32_t tid)
{
	size_t stride = 1 + capture->count_lost;
	size_t first = cpu->trigger ? 0 : 1;
	const uint64_t *values = words + 1 + first * stride;
	uint64_t *baseline;

	if (words[0] < first + cpu->carried)
		return false;
	cpu->fresh = true;
	if (capture->carry == GATOR_PERF_CARRY_CPU) {
		for (uint32_t i = 0; i < cpu->carried; i++)
			raise_total(&cpu->tallies[i], values[i * stride]);
		return true;
	}

	baseline = baseline_of(cpu, tid, words[1]);
	if (!baseline)
		return false;
	for (uint32_t i = 0; i < cpu->carried; i++) {
		struct gator_perf_tally *tally = &cpu->tallies[i];
		uint64_t total = tally->total + (values[i * stride] - baseline[i]);

		/* gator_perf_settle() may have given out some of this already. */
		raise_total(tally, total < tally->reading.value ? total : tally->reading.value);
		baseline[i] = values[i * stride];
	}
	return true;
}

void gator_perf_forget_baselines(struct gator_perf_cpu *cpu)
{
	uint32_t cursor = 0;
	void *baseline;

	while ((baseline = gator_table_next(&cpu->baselines, &cursor)))
		free(baseline);
	gator_table_clear(&cpu->baselines);
}

/* By one drain after a thread's exit, no ring holds a sample of it. */
void gator_perf_forget_exited(struct gator_perf_capture *capture)
{
	struct gator_buffer older = capture->exited[1];

	for (size_t i = 0; i < gator_perf_ints(&older); i++)
		gator_perf_for_each_cpu(cpu, capture)
			free(gator_table_remove(&cpu->baselines, gator_perf_int_at(&older, i)));
	gator_buffer_consume(&older, gator_buffer_size(&older));
	capture->exited[1] = capture->exited[0];
	capture->exited[0] = older;
}

static void read_tally(struct gator_perf_cpu *cpu, struct gator_perf_tally *tally)
{
	bool leads = tally->counter == cpu->trigger;

	gator_perf_set_read(leads ? &cpu->sets[GATOR_PERF_SAMPLER] : &tally->set, &tally->reading);
}

static struct gator_perf_tally *find_tally(const struct gator_perf_cpu *cpu,
					   const struct gator_perf_counter *counter)
{
	for (uint32_t i = 0; cpu->open && i < cpu->count; i++)
		if (cpu->tallies[i].counter == counter)
			return &cpu->tallies[i];
	return NULL;
}

static void mark_estimated(struct gator_perf_capture *capture,
			   const struct gator_perf_counter *counter)
{
	bool *estimated = &capture->estimated[counter - capture->setup->counters];
	struct gator_values *record;

	if (*estimated)
		return;
	*estimated = true;
	gator_perf_output_select(&capture->output, GATOR_STREAM_SOURCE);
	record = gator_perf_output_next(&capture->output);
	*record = (struct gator_values){ .flags = GATOR_VALUES_SPARSE, .count = 1 };
	record->values[0] = (struct gator_value){ capture->setup->multiplexed_key, counter->key };
	gator_perf_output_commit(&capture->output, GATOR_RECORD_VALUES,
				 sizeof(*record) + sizeof(record->values[0]), 0, gator_now());
}

/* What to multiply a count by that ran for @running of the @due nanoseconds. */
static double scale_for(struct gator_perf_capture *capture,
			const struct gator_perf_counter *counter, double due, double running,
			double slack)
{
	if (due - running < SLACK_NS + due * slack)
		return 1;
	mark_estimated(capture, counter);
	return running > 0 ? due / running : 1;
}

/* The share of the threads' time that they spent on the CPUs that have @counter. */
static double cluster_share(const struct gator_perf_capture *capture,
			    const struct gator_perf_counter *counter)
{
	double all = 0, there = 0;

	gator_perf_for_each_cpu(cpu, capture) {
		struct gator_perf_reading reading = { 0 };

		gator_perf_set_read(&cpu->sets[GATOR_PERF_TRACKER], &reading);
		all += (double)reading.running;
		there += find_tally(cpu, counter) ? (double)reading.running : 0;
	}
	return all > 0 ? there / all : 0;
}

/*
 * A thread's event is enabled wherever the thread runs, but runs on its own CPU only. So the time
 * that the first was enabled is due to all of them together.
 */
static double scale_for_threads(struct gator_perf_capture *capture,
				const struct gator_perf_counter *counter)
{
	double due = -1, running = 0;

	gator_perf_for_each_cpu(cpu, capture) {
		const struct gator_perf_tally *tally = find_tally(cpu, counter);

		if (tally && due < 0)
			due = (double)tally->reading.enabled;
		running += tally ? (double)tally->reading.running : 0;
	}
	if (capture->machine->cluster_count == 1)
		return scale_for(capture, counter, due, running, SLACK_SHARE);
	return scale_for(capture, counter, due * cluster_share(capture, counter), running,
			 SLACK_SHARE_CLUSTER);
}

static void read_counter(struct gator_perf_capture *capture,
			 const struct gator_perf_counter *counter)
{
	bool shares = counter->kind == GATOR_PERF_HARDWARE && !counter->period && !capture->carry;
	double scale = 1;

	gator_perf_for_each_cpu(cpu, capture) {
		struct gator_perf_tally *tally = find_tally(cpu, counter);

		if (tally)
			read_tally(cpu, tally);
	}
	if (shares && !capture->plan->system_wide)
		scale = scale_for_threads(capture, counter);

	gator_perf_for_each_cpu(cpu, capture) {
		struct gator_perf_tally *tally = find_tally(cpu, counter);

		if (!tally)
			continue;
		if (shares && capture->plan->system_wide)
			scale = scale_for(capture, counter, (double)tally->reading.enabled,
					  (double)tally->reading.running, SLACK_SHARE);
		tally->count = tally->reading.value;
		if (scale > 1)
			tally->count = (uint64_t)((double)tally->count * scale);
	}
}

void gator_perf_read_counters(struct gator_perf_capture *capture)
{
	for (size_t i = 0; i < capture->setup->count; i++)
		read_counter(capture, &capture->setup->counters[i]);
}

/*
 * Deltas that come with a sample belong to a function, so they are left to the samples where
 * possible. What threads count after their last sample is given out one reading late.
 */
void gator_perf_settle(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu, bool last)
{
	for (uint32_t i = 0; i < cpu->count; i++) {
		struct gator_perf_tally *tally = &cpu->tallies[i];

		if (tally->counter->kind == GATOR_PERF_SWITCHES)
			tally->total = cpu->switches;
		else if (last || i >= cpu->carried || !cpu->fresh)
			raise_total(tally, tally->count);
		else if (capture->carry == GATOR_PERF_CARRY_THREAD)
			raise_total(tally, tally->settled);
		tally->settled = tally->count;
	}
	cpu->fresh = false;
}

void gator_perf_put_totals(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			   uint32_t flags, uint64_t time)
{
	struct gator_totals *record;
	struct gator_value *value;
	uint64_t sum = 0;

	gator_perf_note_throttled(cpu, time);
	gator_perf_output_select(&capture->output, GATOR_STREAM_CPU0 + cpu->number);
	record = gator_perf_output_next(&capture->output);
	value = record->values;
	for (uint32_t i = 0; i < cpu->count; i++)
		*value++ =
			(struct gator_value){ cpu->tallies[i].counter->key, cpu->tallies[i].total };
	*value++ = (struct gator_value){ GATOR_KEY_TAKEN,
					 cpu->kept + cpu->lost_samples + cpu->missed };
	*value++ = (struct gator_value){ GATOR_KEY_LOST, cpu->lost_samples };
	*value++ = (struct gator_value){ GATOR_KEY_MISSED, cpu->missed };
	*value++ = (struct gator_value){ GATOR_KEY_LOST_EVENTS, cpu->lost_events };
	if (capture->copier)
		*value++ =
			(struct gator_value){ capture->setup->lost_stacks_key, cpu->lost_stacks };

	/* Totals never fall. One repeat shows when counting stopped; more would say nothing. */
	for (const struct gator_value *each = record->values; each < value; each++)
		sum += each->value;
	if (sum == cpu->stated && cpu->repeated && !flags && !cpu->gap)
		return;
	cpu->repeated = sum == cpu->stated;
	cpu->stated = sum;

	record->flags = flags | (cpu->gap ? GATOR_TOTALS_GAP : 0);
	record->carried = cpu->carried;
	record->count = value - record->values;
	cpu->gap = false;
	cpu->announced = !(flags & GATOR_TOTALS_STOP);

	/* Deltas with a sample's time would be taken for that sample's. */
	time = gator_perf_stamp(cpu, time > cpu->time ? time : cpu->time + 1);
	cpu->floor++;
	gator_perf_output_commit(&capture->output, GATOR_RECORD_TOTALS,
				 (uint8_t *)value - (uint8_t *)record, cpu->running, time);
}
