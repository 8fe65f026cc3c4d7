// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running totals into deltas, and values into Block counter and Counter messages. */
#include "protocol/translate/translator.h"

/* Opens a block of @count values at the CPU's time. */
static uint8_t *open_block(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			   uint32_t count)
{
	uint8_t *out =
		gator_frame_reserve(&translator->writer, &cpu->counters, PACKED(2 * count + 2));

	return out ? gator_pack64(gator_pack(out, GATOR_BLOCK_TIME), cpu->time) : NULL;
}

/* A zero is left out only after another zero, so a host knows when counting stopped. */
static inline uint8_t *pack_delta(uint8_t *out, struct gator_running_total *running, uint64_t total)
{
	uint64_t delta = total > running->total ? total - running->total : 0;

	if (!delta && running->quiet)
		return out;
	running->total += delta;
	running->quiet = !delta;
	return gator_pack64(gator_pack32(out, running->key), delta);
}

int gator_translate_carried(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			    const uint64_t *totals, uint32_t count)
{
	uint8_t *out;

	/* The layout is not known; running totals make up for these later. */
	if (count != cpu->carried)
		return 0;
	out = open_block(translator, cpu, count);
	if (!out)
		return translator->writer.error;
	for (uint32_t i = 0; i < count; i++)
		out = pack_delta(out, &cpu->totals[i], totals[i]);
	gator_frame_commit(&cpu->counters, out);
	return 0;
}

/* Returns NULL if the key is new and the CPU has no room for it. */
static struct gator_running_total *find_total(struct gator_translator_cpu *cpu, uint32_t key)
{
	for (uint32_t i = 0; i < cpu->count; i++)
		if (cpu->totals[i].key == key)
			return &cpu->totals[i];
	if (cpu->count == ARRAY_SIZE(cpu->totals))
		return NULL;
	cpu->totals[cpu->count].key = key;
	return &cpu->totals[cpu->count++];
}

/* Moves the carried keys to the front, in order, so that samples need no look-up. */
static int adopt_layout(struct gator_translator_cpu *cpu, const struct gator_totals *totals)
{
	for (uint32_t i = 0; i < totals->carried; i++) {
		struct gator_running_total *running = find_total(cpu, totals->values[i].key);
		struct gator_running_total displaced = cpu->totals[i];

		if (!running || running < &cpu->totals[i])
			return -EPROTO;
		cpu->totals[i] = *running;
		*running = displaced;
	}
	cpu->carried = totals->carried;
	return 0;
}

static uint8_t *pack_total(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			   uint8_t *out, uint32_t key, uint64_t total)
{
	struct gator_running_total *running = find_total(cpu, key);

	if (!running)
		return NULL;
	if ((key == GATOR_KEY_LOST || key == GATOR_KEY_MISSED) && total > running->total)
		translator->progress.lost += total - running->total;
	return pack_delta(out, running, total);
}

int gator_translate_totals(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			   const struct gator_totals *totals)
{
	int result = adopt_layout(cpu, totals);
	bool accounted = false;
	uint8_t *out;

	if (result || !totals->count)
		return result;
	out = open_block(translator, cpu, totals->count + 1);
	if (!out)
		return translator->writer.error;

	/* A core's deltas begin with a 0, which fixes their first interval. */
	if (totals->flags & GATOR_TOTALS_START)
		for (uint32_t i = 0; i < cpu->count; i++)
			cpu->totals[i].quiet = false;

	for (uint32_t i = 0; out && i < totals->count; i++) {
		const struct gator_value *value = &totals->values[i];

		accounted |= value->key == GATOR_KEY_TAKEN;
		if (value->key != GATOR_KEY_UNMAPPED)
			out = pack_total(translator, cpu, out, value->key, value->value);
	}
	if (out && accounted)
		out = pack_total(translator, cpu, out, GATOR_KEY_UNMAPPED, cpu->unmapped);
	if (!out)
		return -EPROTO;
	gator_frame_commit(&cpu->counters, out);
	return 0;
}

static int write_sparse(struct gator_translator *translator, const struct gator_values *values)
{
	struct gator_frame *frame = &translator->frames[GATOR_FRAME_COUNTER];
	uint8_t *out = gator_frame_reserve(&translator->writer, frame, PACKED(4 * values->count));

	if (!out)
		return translator->writer.error;
	for (uint32_t i = 0; i < values->count; i++) {
		out = gator_translate_stamp(translator, out, GATOR_FRAME_COUNTER, &values->head);
		out = gator_pack32(out, values->cpu);
		out = gator_pack32(out, values->values[i].key);
		out = gator_pack64(out, values->values[i].value);
	}
	gator_frame_commit(frame, out);
	return 0;
}

int gator_translate_values(struct gator_translator *translator, struct gator_translator_cpu *cpu,
			   const struct gator_values *values)
{
	uint8_t *out;

	if (!values->count)
		return 0;
	if (values->flags & GATOR_VALUES_SPARSE)
		return write_sparse(translator, values);

	gator_translate_time(translator, &values->head, &cpu->time);
	out = open_block(translator, cpu, values->count + 1);
	if (!out)
		return translator->writer.error;
	if (values->process)
		out = gator_pack(gator_pack(out, GATOR_BLOCK_PROCESS), values->process);
	for (uint32_t i = 0; i < values->count; i++)
		out = gator_pack64(gator_pack32(out, values->values[i].key),
				   values->values[i].value);
	gator_frame_commit(&cpu->counters, out);
	return 0;
}
