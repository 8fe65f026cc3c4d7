// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/flight/baseline.h"

/* A source names at most GATOR_TOTALS_MAX keys; any beyond would share the last place. */
static struct gator_value *find(struct gator_baseline *baseline, uint64_t key)
{
	for (uint32_t i = 0; i < baseline->count; i++)
		if (baseline->totals[i].key == key)
			return &baseline->totals[i];
	if (baseline->count < GATOR_TOTALS_MAX)
		baseline->totals[baseline->count++].key = key;
	return &baseline->totals[baseline->count - 1];
}

static void adopt_layout(struct gator_baseline *baseline, const struct gator_totals *totals)
{
	baseline->carried_count = totals->carried;
	for (uint32_t i = 0; i < totals->carried; i++)
		baseline->carried[i] = find(baseline, totals->values[i].key) - baseline->totals;
}

static void note_carried(struct gator_baseline *baseline, const uint64_t *totals, uint32_t count)
{
	for (uint32_t i = 0; count == baseline->carried_count && i < count; i++)
		baseline->totals[baseline->carried[i]].value = totals[i];
}

static void note_totals(struct gator_baseline *baseline, const struct gator_totals *totals)
{
	adopt_layout(baseline, totals);
	for (uint32_t i = 0; i < totals->count; i++)
		find(baseline, totals->values[i].key)->value = totals->values[i].value;
	if (totals->flags & (GATOR_TOTALS_START | GATOR_TOTALS_GAP))
		baseline->tid = totals->head.tid;
	if (totals->flags & (GATOR_TOTALS_START | GATOR_TOTALS_STOP))
		baseline->online = !(totals->flags & GATOR_TOTALS_STOP);
}

void gator_baseline_note(struct gator_baseline *baseline, const struct gator_record *record)
{
	const struct gator_sample *sample = (const struct gator_sample *)record;
	const struct gator_switch *change = (const struct gator_switch *)record;

	if (record->type == GATOR_RECORD_SAMPLE) {
		baseline->samples++;
		note_carried(baseline, sample->data, sample->counters);
	} else if (record->type == GATOR_RECORD_SWITCH) {
		baseline->tid = record->tid;
		note_carried(baseline, change->totals, change->counters);
	} else if (record->type == GATOR_RECORD_TOTALS) {
		note_totals(baseline, (const struct gator_totals *)record);
	}
}

int gator_baseline_replay(struct gator_baseline *baseline, struct gator_sink *sink, uint32_t stream,
			  uint64_t time)
{
	union {
		struct gator_totals totals;
		uint8_t room[sizeof(struct gator_totals) + sizeof(baseline->totals)];
	} start = { .room = { 0 } };
	struct gator_totals *totals = &start.totals;
	uint64_t taken = baseline->samples + find(baseline, GATOR_KEY_LOST)->value +
			 find(baseline, GATOR_KEY_MISSED)->value;

	/* The last count of samples taken is older than the last sample. */
	find(baseline, GATOR_KEY_TAKEN)->value = taken;
	if (!baseline->online)
		return 0;
	for (uint32_t i = 0; i < baseline->carried_count; i++)
		totals->values[totals->count++].key = baseline->totals[baseline->carried[i]].key;
	for (uint32_t i = 0; i < baseline->count && totals->count < GATOR_TOTALS_MAX; i++)
		if (!memchr(baseline->carried, (int)i, baseline->carried_count))
			totals->values[totals->count++].key = baseline->totals[i].key;
	totals->flags = GATOR_TOTALS_START;
	totals->carried = baseline->carried_count;
	gator_record_init(&totals->head, GATOR_RECORD_TOTALS,
			  sizeof(*totals) + totals->count * sizeof(totals->values[0]),
			  baseline->tid, time);
	return gator_sink_put(sink, stream, &totals->head);
}

static void subtract(uint64_t *total, const struct gator_value *base)
{
	*total = *total > base->value ? *total - base->value : 0;
}

static void subtract_carried(struct gator_baseline *baseline, uint64_t *totals, uint32_t count)
{
	for (uint32_t i = 0; count == baseline->carried_count && i < count; i++)
		subtract(&totals[i], &baseline->totals[baseline->carried[i]]);
}

void gator_baseline_subtract(struct gator_baseline *baseline, struct gator_record *record)
{
	struct gator_sample *sample = (struct gator_sample *)record;
	struct gator_switch *change = (struct gator_switch *)record;
	struct gator_totals *totals = (struct gator_totals *)record;

	if (record->type == GATOR_RECORD_SAMPLE) {
		subtract_carried(baseline, sample->data, sample->counters);
	} else if (record->type == GATOR_RECORD_SWITCH) {
		subtract_carried(baseline, change->totals, change->counters);
	} else if (record->type == GATOR_RECORD_TOTALS) {
		adopt_layout(baseline, totals);
		for (uint32_t i = 0; i < totals->count; i++)
			subtract(&totals->values[i].value, find(baseline, totals->values[i].key));
	}
}
