// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Accounts for what the kernel dropped or throttled, and makes up for lost names and mappings. */
#include "daemon/perf/capture.h"

#define DESCRIBED_MAX 16384
#define PROCESS_KEY(pid) (1ULL << 32 | (pid))

/* How many more records the events of @role have lost since the last call. */
static uint64_t newly_lost(struct gator_perf_cpu *cpu, enum gator_perf_role role)
{
	struct gator_perf_reading reading;
	uint64_t before = cpu->lost_by[role];

	if (!gator_perf_set_read(&cpu->sets[role], &reading) && reading.lost > before)
		cpu->lost_by[role] = reading.lost;
	return cpu->lost_by[role] - before;
}

/* Returns how many of the lost records were the samplers'. */
static uint64_t count_lost_samples(const struct gator_perf_capture *capture,
				   struct gator_perf_cpu *cpu)
{
	uint64_t ordinary = newly_lost(cpu, GATOR_PERF_SAMPLER);
	uint64_t fine = capture->copier ? 0 : newly_lost(cpu, GATOR_PERF_FINE);
	/* The fine timer sees more of short threads, but may have run for only part of the gap. */
	uint64_t thinned = fine ? (fine + capture->fine_factor - 1) / capture->fine_factor : 0;

	cpu->lost_samples += thinned > ordinary ? thinned : ordinary;
	return ordinary + fine;
}

/* Without the samplers' figures: what the tracker does not own up to, if it fits into the gap. */
static uint64_t estimate_lost_samples(const struct gator_perf_capture *capture,
				      struct gator_perf_cpu *cpu, uint64_t records, uint64_t time)
{
	bool fine = !capture->copier && gator_perf_was_fine(capture, cpu->last_record);
	uint64_t each = fine ? capture->fine_factor + 1 : 1;
	uint64_t tracked = newly_lost(cpu, GATOR_PERF_TRACKER);
	uint64_t samples = records > tracked ? (records - tracked) / each : 0;
	uint64_t span = time > cpu->last_record ? time - cpu->last_record : 0;

	if (!cpu->trigger && !capture->period)
		return 0;
	if (!cpu->trigger && samples > span / capture->period + 1)
		samples = span / capture->period + 1;
	cpu->lost_samples += samples;
	return samples * each;
}

void gator_perf_note_lost(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			  uint64_t records, uint64_t time)
{
	uint64_t events = 0;

	cpu->lost_records += records;
	cpu->lost_explained += capture->count_lost ?
				       count_lost_samples(capture, cpu) :
				       estimate_lost_samples(capture, cpu, records, time);
	/* The samplers' figures may already include a later loss, which then has no events. */
	if (cpu->lost_records > cpu->lost_explained)
		events = cpu->lost_records - cpu->lost_explained;
	cpu->lost_events += events;
	cpu->lost_explained += events;

	cpu->gap = true;
	cpu->switch_read = false;
	cpu->last_sample = cpu->throttled_since = 0;
	capture->losses++;
	gator_table_clear(&cpu->described);
	cpu->losses = capture->losses;
}

void gator_perf_note_throttled(struct gator_perf_cpu *cpu, uint64_t time)
{
	if (!cpu->throttled_since || time <= cpu->throttled_since)
		return;
	if (cpu->running && cpu->spacing) {
		cpu->throttled += time - cpu->throttled_since;
		cpu->missed += cpu->throttled / cpu->spacing;
		cpu->throttled %= cpu->spacing;
	}
	cpu->throttled_since = time;
}

static bool first_time(struct gator_perf_cpu *cpu, uint64_t key)
{
	return !gator_table_get(&cpu->described, key) &&
	       !gator_table_set(&cpu->described, key, cpu);
}

void gator_perf_redescribe(struct gator_perf_capture *capture, struct gator_perf_cpu *cpu,
			   uint32_t pid, uint32_t tid, uint64_t time)
{
	if (cpu->described.count > DESCRIBED_MAX)
		gator_table_clear(&cpu->described);
	if (!first_time(cpu, tid))
		return;
	time = gator_perf_stamp(cpu, time);
	if (first_time(cpu, PROCESS_KEY(pid)))
		gator_perf_describe_mappings(&capture->output, pid, tid, time);
	gator_perf_describe_thread(&capture->output, pid, tid, time);
}
