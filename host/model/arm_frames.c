// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The attributes frame and the perf data frame of Arm's gatord. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "host/model/arm.h"
#include "protocol/frame.h"

enum attribute_code {
	CODE_EVENT = 1,
	CODE_IDS,
	CODE_FORMAT,
	CODE_MAPS,
	CODE_THREAD,
	CODE_OLD_IDS,
	CODE_ONLINE,
	CODE_OFFLINE,
	CODE_KALLSYMS,
	CODE_VALUES,
	CODE_HEADER_PAGE,
	CODE_HEADER_EVENT,
	CODE_METRIC,
	CODE_KERNEL_ID,
	CODE_MODULE_ID,
};

/* The model has had Arm's own Summary, and takes counters straight from the perf records. */
static int take_translated(void *context, const void *data, size_t size)
{
	const uint8_t *frame = (const uint8_t *)data + sizeof(uint32_t);

	if (*frame != GATOR_FRAME_SUMMARY && *frame != GATOR_FRAME_BLOCK_COUNTER &&
	    *frame != GATOR_FRAME_PROC)
		gator_store_frame(context, frame, size - sizeof(uint32_t));
	return 0;
}

void gator_arm_put(struct gator_arm *arm, uint32_t stream, const struct gator_record *record)
{
	if (!gator_record_valid(record, gator_record_size(record)) ||
	    gator_sink_put(gator_merge_sink(arm->merge), stream, record))
		arm->store->model.damaged_frames++;
}

struct gator_arm *gator_arm_of(struct gator_store *store)
{
	struct gator_translator_options options = { .extended = true,
						    .write = take_translated,
						    .context = store };
	union {
		struct gator_begin begin;
		uint64_t room[sizeof(struct gator_begin) / 8 + 1];
	} first = { .room = { 0 } };
	struct gator_arm *arm = store->arm;

	if (arm)
		return arm;
	arm = store->arm = g_new0(struct gator_arm, 1);
	arm->store = store;
	arm->formats.switch_id = arm->formats.frequency_id = -1;
	arm->synchronised = g_hash_table_contains(store->model.attributes, "nosync");
	arm->perf_base = store->clock_base;
	arm->translator = gator_translator_new(&options);
	if (arm->translator)
		arm->merge = gator_merge_new(gator_translator_sink(arm->translator), SIZE_MAX / 2);
	if (!arm->merge)
		g_error("out of memory");
	gator_record_init(&first.begin.head, GATOR_RECORD_BEGIN, sizeof(first), 0, 0);
	first.begin.flags = GATOR_BEGIN_LINK_REGISTER;
	gator_arm_put(arm, GATOR_STREAM_CONTROL, &first.begin.head);
	return arm;
}

static void free_table(struct gator_table *table)
{
	uint32_t cursor = 0;
	void *value;

	while ((value = gator_table_next(table, &cursor)))
		g_free(value);
	gator_table_clear(table);
}

void gator_arm_free(struct gator_arm *arm)
{
	if (!arm)
		return;
	for (size_t cpu = 0; cpu < GATOR_CPUS_MAX; cpu++)
		g_clear_pointer(&arm->pending[cpu], g_byte_array_unref);
	free_table(&arm->events);
	free_table(&arm->ids);
	gator_merge_free(arm->merge);
	gator_translator_free(arm->translator);
	g_free(arm);
}

void gator_arm_put_thread(struct gator_arm *arm, uint32_t stream, struct gator_thread *thread,
			  uint32_t tid, int64_t time)
{
	gator_record_init(&thread->head, GATOR_RECORD_THREAD, sizeof(*thread), tid, time);
	if (tid && thread->pid)
		gator_arm_put(arm, stream, &thread->head);
}

void gator_arm_put_mapping(struct gator_arm *arm, uint32_t stream, int64_t time,
			   const struct gator_mapping *range, const char *path)
{
	size_t size = sizeof(*range) + strnlen(path, PATH_MAX) + 1;
	g_autofree struct gator_mapping *mapping = g_malloc0(gator_record_align(size));

	if (!range->pid || range->start >= range->end)
		return;
	*mapping = *range;
	gator_record_init(&mapping->head, GATOR_RECORD_MAPPING, size, 0, time);
	if (!strcmp(path, "[vdso]"))
		mapping->kind = GATOR_MAPPING_VDSO;
	else if (path[0] == '/' && path[1] != '/')
		mapping->kind = GATOR_MAPPING_FILE;
	g_strlcpy(mapping->path, path, size - sizeof(*range));
	gator_arm_put(arm, stream, &mapping->head);
}

static void take_event(struct gator_arm *arm, struct gator_cursor *in)
{
	struct gator_arm_event event = { 0 };
	struct gator_cursor peek = *in;
	struct gator_span attr;

	gator_cursor_fixed(&peek, sizeof(event.attr.type));
	attr = gator_cursor_bytes(in, gator_cursor_fixed(&peek, sizeof(event.attr.size)));
	event.key = gator_cursor_packed(in);
	if (in->bad || gator_table_get(&arm->events, (uint32_t)event.key))
		return;
	memcpy(&event.attr, attr.data, MIN(attr.size, sizeof(event.attr)));
	arm->identified |= event.attr.sample_type & PERF_SAMPLE_IDENTIFIER;
	gator_table_put(&arm->events, (uint32_t)event.key, g_memdup2(&event, sizeof(event)));
}

static void add_id(struct gator_arm *arm, uint64_t number, int32_t key)
{
	struct gator_arm_id id = { .key = key };

	if (!gator_table_get(&arm->ids, number))
		gator_table_put(&arm->ids, number, g_memdup2(&id, sizeof(id)));
}

static void take_ids(struct gator_arm *arm, struct gator_cursor *in)
{
	for (int64_t count = gator_cursor_packed(in); count > 0 && !in->bad; count--) {
		uint64_t id = gator_cursor_packed(in);

		add_id(arm, id, gator_cursor_packed(in));
	}
}

/* Before Linux 3.12, ids could only be learnt by reading the events. */
static void take_old_ids(struct gator_arm *arm, struct gator_cursor *in)
{
	int64_t count = gator_cursor_packed(in);
	struct gator_cursor keys = *in;
	const struct gator_arm_event *first =
		gator_table_get(&arm->events, (uint32_t)gator_cursor_packed(in));
	uint64_t format;
	size_t times;

	if (!first) {
		gator_cursor_fail(in);
		return;
	}
	for (int64_t i = 1; i < count && !in->bad; i++)
		gator_cursor_packed(in);
	format = first->attr.read_format;
	times = 8 * (!!(format & PERF_FORMAT_TOTAL_TIME_ENABLED) +
		     !!(format & PERF_FORMAT_TOTAL_TIME_RUNNING));
	if (format & PERF_FORMAT_GROUP)
		gator_cursor_bytes(in, 8 + times);
	for (int64_t i = 0; i < count && !in->bad; i++) {
		gator_cursor_bytes(in, format & PERF_FORMAT_GROUP ? 8 : 8 + times);
		add_id(arm, gator_cursor_fixed(in, 8), gator_cursor_packed(&keys));
	}
}

static uint64_t number_after(const char *text, const char *label)
{
	const char *found = text ? strstr(text, label) : NULL;

	return found ? g_ascii_strtoull(found + strlen(label), NULL, 10) : 0;
}

/* @declarator is the end of a line's declaration, such as " next_pid;". */
static struct gator_arm_field find_field(const char *format, const char *declarator)
{
	const char *line = strstr(format, declarator);

	return (struct gator_arm_field){ number_after(line, "offset:"),
					 MIN(number_after(line, "size:"), 8) };
}

static void take_format(struct gator_arm_formats *formats, const char *format)
{
	if (g_str_has_prefix(format, "name: sched_switch\n")) {
		formats->switch_id = number_after(format, "ID:");
		formats->prev_state = find_field(format, " prev_state;");
		formats->next_pid = find_field(format, " next_pid;");
	} else if (g_str_has_prefix(format, "name: cpu_frequency\n")) {
		formats->frequency_id = number_after(format, "ID:");
		formats->frequency = find_field(format, " state;");
		formats->frequency_cpu = find_field(format, " cpu_id;");
	}
}

static void take_maps(struct gator_arm *arm, struct gator_cursor *in)
{
	struct gator_mapping range = { .pid = gator_cursor_packed(in) };
	g_auto(GStrv) lines = NULL;

	gator_cursor_packed(in); /* the thread */
	lines = g_strsplit(gator_cursor_cstring(in), "\n", -1);
	for (char **line = lines; *line; line++) {
		char access[5];
		int path = 0;

		sscanf(*line,
		       "%16" SCNx64 "-%16" SCNx64 " %4s %16" SCNx64 " %8x:%8x %20" SCNu64 " %n",
		       &range.start, &range.end, access, &range.offset, &range.major, &range.minor,
		       &range.inode, &path);
		if (path && strchr(access, 'x'))
			gator_arm_put_mapping(arm, GATOR_STREAM_SOURCE, 0, &range, *line + path);
	}
}

static void take_thread(struct gator_arm *arm, struct gator_cursor *in)
{
	struct gator_thread thread = { .pid = gator_cursor_packed(in) };
	uint32_t tid = gator_cursor_packed(in);

	gator_cursor_cstring(in); /* the program's path */
	g_strlcpy(thread.name, gator_cursor_cstring(in), sizeof(thread.name));
	if (!in->bad)
		gator_arm_put_thread(arm, GATOR_STREAM_SOURCE, &thread, tid, 0);
}

static void take_values(struct gator_store *store, struct gator_cursor *in)
{
	int64_t time = gator_cursor_packed(in);
	int64_t core;

	while ((core = gator_cursor_packed(in)) != -1 && !in->bad) {
		int32_t key = gator_cursor_packed(in);
		int64_t value = gator_cursor_packed(in);

		if (!in->bad && key > GATOR_BLOCK_CORE)
			gator_metrics_add(store, gator_metrics_get(store, key), core, 0,
					  gator_store_time(store, time), value);
	}
}

static void skip_numbers(struct gator_cursor *in, int count)
{
	while (count--)
		gator_cursor_packed(in);
}

void gator_arm_attribute(struct gator_arm *arm, int64_t code, struct gator_cursor *in)
{
	switch (code) {
	case CODE_EVENT:
		take_event(arm, in);
		break;
	case CODE_IDS:
		take_ids(arm, in);
		break;
	case CODE_FORMAT:
		take_format(&arm->formats, gator_cursor_cstring(in));
		break;
	case CODE_MAPS:
		take_maps(arm, in);
		break;
	case CODE_THREAD:
		take_thread(arm, in);
		break;
	case CODE_OLD_IDS:
		take_old_ids(arm, in);
		break;
	case CODE_ONLINE:
	case CODE_OFFLINE:
		skip_numbers(in, 2);
		break;
	case CODE_KALLSYMS:
		g_string_append(arm->store->model.kernel_symbols, gator_cursor_cstring(in));
		break;
	case CODE_VALUES:
		take_values(arm->store, in);
		break;
	case CODE_HEADER_PAGE:
	case CODE_HEADER_EVENT:
		gator_cursor_cstring(in);
		break;
	case CODE_METRIC:
		skip_numbers(in, 4);
		break;
	case CODE_MODULE_ID:
		gator_cursor_string(in);
		G_GNUC_FALLTHROUGH;
	case CODE_KERNEL_ID:
		gator_cursor_string(in);
		break;
	default:
		gator_cursor_fail(in);
	}
}

void gator_arm_block(struct gator_arm *arm, struct gator_cursor *in)
{
	int64_t core = gator_cursor_packed(in);
	struct gator_span packed = gator_cursor_bytes(in, gator_cursor_fixed(in, sizeof(uint32_t)));
	struct gator_cursor words = gator_cursor_over(packed.data, packed.size);
	GByteArray *pending;

	if (in->bad || !gator_store_cpu(arm->store, core)) {
		gator_cursor_fail(in);
		return;
	}
	pending = arm->pending[core] = arm->pending[core] ?: g_byte_array_new();
	while (gator_cursor_left(&words)) {
		int64_t word = gator_cursor_packed(&words);

		g_byte_array_append(pending, (const uint8_t *)&word, sizeof(word));
	}
	if (words.bad)
		gator_cursor_fail(in);
	/* A GByteArray holds 4 GiB at most, and one block can unpack to 2 GiB. */
	if (pending->len > 1U << 30)
		gator_arm_settle(arm);
}

void gator_arm_settle(struct gator_arm *arm)
{
	struct gator_sink *sink = gator_merge_sink(arm->merge);

	for (uint32_t cpu = 0; cpu < GATOR_CPUS_MAX && !arm->synchronised; cpu++)
		if (arm->pending[cpu])
			gator_arm_synchronise(arm, arm->pending[cpu]);
	for (uint32_t cpu = 0; cpu < GATOR_CPUS_MAX; cpu++) {
		g_autoptr(GByteArray) records = g_steal_pointer(&arm->pending[cpu]);

		if (records)
			gator_arm_convert(arm, cpu, records);
	}
	if (sink->advance(sink, arm->store->model.end))
		arm->store->model.damaged_frames++;
}
