// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "tests/unit/record_mill.h"

#include <stdio.h>

#define USER_TEXT 0x5500400000
#define KERNEL_TEXT 0xffff800008000000
/* Enough for the fixed part of any type that the mill does not know. */
#define ZEROED_SIZE 256
#define FUNCTION_SIZE 256ULL

uint64_t mill_random(struct mill *mill)
{
	mill->seed = mill->seed * 6364136223846793005ULL + 1442695040888963407ULL;
	return mill->seed ^ mill->seed >> 32;
}

uint32_t mill_below(struct mill *mill, uint32_t limit)
{
	return (mill_random(mill) >> 32) % limit;
}

static bool is_wild(struct mill *mill)
{
	return mill_below(mill, 100) < mill->wild;
}

/* Returns @usual or, now and then, a number of any length and sign. */
static uint64_t field(struct mill *mill, uint64_t usual)
{
	uint64_t value;

	if (!is_wild(mill))
		return usual;
	value = mill_random(mill);
	value = value >> 1 >> mill_below(mill, 64);
	return mill_below(mill, 2) ? ~value : value;
}

static uint32_t count(struct mill *mill, uint32_t usual, uint32_t most)
{
	if (!is_wild(mill))
		return usual;
	return mill_below(mill, 4) ? mill_below(mill, most + 1) : most;
}

/* Each function calls three others. */
static void fill_stack(struct mill *mill, uint64_t *frames, size_t depth, uint64_t text)
{
	uint32_t function = 0;

	while (depth--) {
		uint32_t call = mill_below(mill, 8) ? 0 : mill_below(mill, 3);

		frames[depth] = field(mill, text + function * FUNCTION_SIZE + call * 4ULL);
		function = (function * 3 + call + 1) % mill->functions;
	}
}

static void fill_totals(struct mill *mill, uint64_t *totals, size_t counters)
{
	for (size_t i = 0; i < counters; i++) {
		mill->totals[i] += 150000 + mill_below(mill, 1000);
		totals[i] = field(mill, mill->totals[i]);
	}
}

static size_t fill_sample(struct mill *mill, struct gator_sample *sample)
{
	uint64_t *user;

	sample->pid = field(mill, 100);
	sample->counters = count(mill, 2, GATOR_CARRIED_MAX);
	sample->kernel = count(mill, mill_below(mill, 4) ? 0 : 6, GATOR_DEPTH_MAX);
	sample->user = count(mill, 10 + mill_below(mill, 4), GATOR_DEPTH_MAX);
	sample->abi = field(mill, GATOR_ABI_ARM64);
	sample->weight = field(mill, 0);
	sample->trigger = field(mill, 0);
	sample->flags = field(mill, 0);
	user = sample->data + sample->counters + sample->kernel;
	fill_totals(mill, sample->data, sample->counters);
	fill_stack(mill, user - sample->kernel, sample->kernel, KERNEL_TEXT);
	fill_stack(mill, user, sample->user, USER_TEXT);
	if (sample->user > 1)
		sample->link = user[mill_below(mill, 2)];
	sample->link = field(mill, sample->link);
	return (char *)(user + sample->user) - (char *)sample;
}

static size_t fill_values(struct mill *mill, struct gator_value *values, size_t number)
{
	for (size_t i = 0; i < number; i++) {
		values[i].key = GATOR_KEY_MODULE + 2 * count(mill, i, 1000000);
		values[i].value = field(mill, mill->time / 1000);
	}
	return number * sizeof(*values);
}

static size_t fill_mapping(struct mill *mill, struct gator_mapping *mapping)
{
	mapping->pid = field(mill, 100);
	mapping->kind = count(mill, GATOR_MAPPING_FILE, GATOR_MAPPING_MODULE);
	mapping->start = field(mill, USER_TEXT) & ~1ULL;
	mapping->end = field(mill, mapping->start + mill->functions * FUNCTION_SIZE);
	if (mapping->end <= mapping->start)
		mapping->end = UINT64_MAX;
	mapping->offset = field(mill, 0);
	mapping->inode = field(mill, 7);
	return sizeof(*mapping) + sprintf(mapping->path, "/lib/lib%u.so", mill_below(mill, 9)) + 1;
}

/* Returns the size of the record. */
static size_t fill_body(struct mill *mill, unsigned int type, void *record)
{
	struct gator_begin *begin = record;
	struct gator_core *core = record;
	struct gator_switch *change = record;
	struct gator_totals *totals = record;
	struct gator_values *values = record;
	struct gator_thread *thread = record;
	struct gator_bytes *bytes = record;

	switch (type) {
	case GATOR_RECORD_BEGIN:
		begin->flags = field(mill, GATOR_BEGIN_LINK_REGISTER);
		begin->period = field(mill, MILL_PERIOD);
		return sizeof(*begin) + 1;
	case GATOR_RECORD_CORE:
		core->cpu = mill_below(mill, MILL_CPUS);
		return sizeof(*core) + sprintf(core->name, "Cortex-A53") + 1;
	case GATOR_RECORD_SAMPLE:
		return fill_sample(mill, record);
	case GATOR_RECORD_SWITCH:
		change->reason = mill_below(mill, GATOR_SWITCH_IO + 1);
		change->counters = count(mill, 2, GATOR_CARRIED_MAX);
		fill_totals(mill, change->totals, change->counters);
		return sizeof(*change) + change->counters * sizeof(*change->totals);
	case GATOR_RECORD_TOTALS:
		totals->flags = field(mill, 0);
		totals->count = count(mill, 4, GATOR_TOTALS_MAX);
		totals->carried = totals->count / 2;
		return sizeof(*totals) + fill_values(mill, totals->values, totals->count);
	case GATOR_RECORD_VALUES:
		values->count = count(mill, 3, UINT8_MAX);
		values->process = (int32_t)field(mill, 0);
		return sizeof(*values) + fill_values(mill, values->values, values->count);
	case GATOR_RECORD_THREAD:
		thread->pid = field(mill, 100);
		thread->parent = field(mill, 1);
		thread->parent_tid = field(mill, 1);
		thread->event = count(mill, GATOR_THREAD_NAME, GATOR_THREAD_EXEC);
		sprintf(thread->name, "worker-%u", mill_below(mill, 100));
		return sizeof(*thread);
	case GATOR_RECORD_MAPPING:
		return fill_mapping(mill, record);
	case GATOR_RECORD_ANNOTATE:
	case GATOR_RECORD_EXTERNAL:
		bytes->size = mill_below(mill, 40);
		memset(bytes->bytes, 'a', bytes->size);
		return sizeof(*bytes) + bytes->size;
	case GATOR_RECORD_EXIT:
		return sizeof(struct gator_record);
	default:
		return ZEROED_SIZE;
	}
}

/* Any record may go on beyond its known fields, up to the largest size. */
static void add_tail(struct mill *mill, struct gator_record *record)
{
	uint32_t room = GATOR_RECORD_MAX / 8 - record->words;
	uint32_t words = mill_below(mill, 200) ? mill_below(mill, 20) : count(mill, 2000, room);

	while (words--)
		mill->record[record->words++] = mill_random(mill);
}

const struct gator_record *mill_typed(struct mill *mill, unsigned int type)
{
	struct gator_record *record = (void *)mill->record;
	uint64_t time;
	uint32_t tid;
	size_t size;

	memset(record, 0, gator_record_size(record));
	if (type == GATOR_RECORD_SAMPLE)
		mill->time += MILL_PERIOD;
	time = field(mill, mill->time + mill_below(mill, 500));
	tid = field(mill, 100 + mill_below(mill, mill->threads));
	size = fill_body(mill, type, record);
	gator_record_init(record, type, size, tid, time);
	if (type != GATOR_RECORD_BEGIN && is_wild(mill))
		add_tail(mill, record);
	return record;
}

const struct gator_record *mill_next(struct mill *mill, uint32_t *stream)
{
	unsigned int type = mill_below(mill, 4) ? GATOR_RECORD_SAMPLE : GATOR_RECORD_SWITCH;

	if (!mill_below(mill, 10))
		type = GATOR_RECORD_CORE + mill_below(mill, GATOR_RECORD_TYPES + 1);
	*stream =
		count(mill, GATOR_STREAM_CPU0 + mill_below(mill, MILL_CPUS), GATOR_STREAMS_MAX - 1);
	return mill_typed(mill, type);
}
