// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/record.h"

#include "protocol/frame.h"
#include "protocol/trace.h"

const char *const gator_account_names[GATOR_ACCOUNTS] = {
	"gator_samples_taken", "gator_lost_samples",	 "gator_missed_samples",
	"gator_lost_events",   "gator_unmapped_samples",
};

/* The least size of each type. */
static const uint8_t fixed_size[GATOR_RECORD_TYPES] = {
	[GATOR_RECORD_BEGIN] = sizeof(struct gator_begin),
	[GATOR_RECORD_CORE] = sizeof(struct gator_core),
	[GATOR_RECORD_SAMPLE] = sizeof(struct gator_sample),
	[GATOR_RECORD_SWITCH] = sizeof(struct gator_switch),
	[GATOR_RECORD_TOTALS] = sizeof(struct gator_totals),
	[GATOR_RECORD_VALUES] = sizeof(struct gator_values),
	[GATOR_RECORD_THREAD] = sizeof(struct gator_thread),
	[GATOR_RECORD_MAPPING] = sizeof(struct gator_mapping),
	[GATOR_RECORD_ANNOTATE] = sizeof(struct gator_bytes),
	[GATOR_RECORD_EXTERNAL] = sizeof(struct gator_bytes),
	[GATOR_RECORD_TRACE_SOURCE] = sizeof(struct gator_trace_source),
	[GATOR_RECORD_TRACE_DATA] = sizeof(struct gator_trace_data),
	[GATOR_RECORD_CHANGED] = sizeof(struct gator_changed),
};

/* Where the empty name that ends the attributes lies, or -1 if there is none within @room. */
static long attributes_end(const char *attributes, size_t room)
{
	bool is_name = true;

	for (size_t at = 0; at < room; is_name = !is_name) {
		if (is_name && !attributes[at])
			return (long)at;
		at += strnlen(attributes + at, room - at) + 1;
	}
	return -1;
}

static bool path_valid(const char *path, size_t room)
{
	return memchr(path, 0, room < GATOR_PATH_MAX ? room : GATOR_PATH_MAX);
}

static bool keys_valid(const struct gator_value *values, size_t count, size_t room)
{
	if (count * sizeof(*values) > room)
		return false;
	for (size_t i = 0; i < count; i++)
		if (values[i].key <= GATOR_BLOCK_CORE || values[i].key > 0x7fffffff)
			return false;
	return true;
}

/* @room counts the bytes behind the fixed part. */
static bool body_valid(const void *record, unsigned int type, size_t room)
{
	const struct gator_begin *begin = record;
	const struct gator_core *core = record;
	const struct gator_sample *sample = record;
	const struct gator_switch *change = record;
	const struct gator_totals *totals = record;
	const struct gator_values *values = record;
	const struct gator_thread *thread = record;
	const struct gator_mapping *mapping = record;
	const struct gator_bytes *bytes = record;
	const struct gator_trace_data *trace = record;

	switch (type) {
	case GATOR_RECORD_NONE:
		return false;
	case GATOR_RECORD_BEGIN:
		return room <= GATOR_BYTES_MAX && attributes_end(begin->attributes, room) >= 0;
	case GATOR_RECORD_CORE:
		return core->cpu < GATOR_CPUS_MAX && path_valid(core->name, room);
	case GATOR_RECORD_SAMPLE:
		return sample->counters <= GATOR_CARRIED_MAX && sample->kernel <= GATOR_DEPTH_MAX &&
		       sample->user <= GATOR_DEPTH_MAX &&
		       (size_t)sample->counters + sample->kernel + sample->user <= room / 8;
	case GATOR_RECORD_SWITCH:
		return change->reason <= GATOR_SWITCH_IO && change->counters <= GATOR_CARRIED_MAX &&
		       change->counters <= room / 8;
	case GATOR_RECORD_TOTALS:
		return totals->count <= GATOR_TOTALS_MAX && totals->carried <= totals->count &&
		       totals->carried <= GATOR_CARRIED_MAX &&
		       keys_valid(totals->values, totals->count, room);
	case GATOR_RECORD_VALUES:
		return values->cpu < GATOR_CPUS_MAX &&
		       keys_valid(values->values, values->count, room);
	case GATOR_RECORD_THREAD:
		return thread->event <= GATOR_THREAD_EXEC;
	case GATOR_RECORD_MAPPING:
		return mapping->kind <= GATOR_MAPPING_MODULE && mapping->start < mapping->end &&
		       path_valid(mapping->path, room);
	case GATOR_RECORD_ANNOTATE:
	case GATOR_RECORD_EXTERNAL:
		return bytes->size <= GATOR_BYTES_MAX && bytes->size <= room;
	case GATOR_RECORD_TRACE_DATA:
		return trace->size <= room;
	default:
		return true;
	}
}

bool gator_record_valid(const struct gator_record *record, size_t room)
{
	size_t size;

	if (room < sizeof(*record))
		return false;
	size = gator_record_size(record);
	if (size < sizeof(*record) || size > room || size > GATOR_RECORD_MAX)
		return false;
	if (record->type >= GATOR_RECORD_TYPES)
		return true;
	return size >= fixed_size[record->type] &&
	       body_valid(record, record->type, size - fixed_size[record->type]);
}

int gator_begin_add(struct gator_begin *begin, size_t room, const char *name, const char *value)
{
	size_t name_size = strlen(name) + 1;
	size_t value_size = strlen(value) + 1;
	size_t at = attributes_end(begin->attributes, room - sizeof(*begin));
	size_t size = gator_record_align(sizeof(*begin) + at + name_size + value_size + 1);

	if (size > room || size > GATOR_BYTES_MAX)
		return -ENOSPC;
	memcpy(begin->attributes + at, name, name_size);
	memcpy(begin->attributes + at + name_size, value, value_size);
	begin->head.words = size / 8;
	return 0;
}

int gator_begin_add_key(struct gator_begin *begin, size_t room, uint32_t key, const char *name,
			int64_t event)
{
	char attribute[32];
	char number[24];
	int result;

	snprintf(attribute, sizeof(attribute), GATOR_ATTRIBUTE_KEY "%u", key);
	result = gator_begin_add(begin, room, attribute, name);
	if (result || event < 0)
		return result;
	snprintf(attribute, sizeof(attribute), GATOR_ATTRIBUTE_EVENT "%u", key);
	snprintf(number, sizeof(number), "0x%llx", (unsigned long long)event);
	return gator_begin_add(begin, room, attribute, number);
}
