// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/trace_file.h"

#include "protocol/trace.h"

#define QUEUE_MAX (1U << 20)

_Static_assert(sizeof(struct gator_trace_source) == 112 && sizeof(struct gator_trace_data) == 32 &&
		       sizeof(struct gator_trace_code) == 48,
	       "these layouts are part of the capture format");

static int write_entries(struct gator_trace_file *file)
{
	size_t size = gator_buffer_size(&file->entries);
	struct gator_error given_by_the_code;
	int result = size ? gator_apc_append(file->apc, GATOR_APC_TRACE,
					     gator_buffer_front(&file->entries), size,
					     &given_by_the_code) :
			    0;

	gator_buffer_consume(&file->entries, size);
	return result;
}

static int add_entry(struct gator_trace_file *file, const struct gator_record *record,
		     enum gator_trace_entry type)
{
	size_t size = gator_record_size(record);
	struct gator_record *entry = gator_buffer_reserve(&file->entries, size);

	if (!entry)
		return -ENOMEM;
	memcpy(entry, record, size);
	entry->type = type;
	entry->time = record->time > file->clock_base ? record->time - file->clock_base : 0;
	file->entries.end += size;
	return gator_buffer_size(&file->entries) < QUEUE_MAX ? 0 : write_entries(file);
}

static int add_code(struct gator_trace_file *file, uint32_t pid, const struct gator_range *range,
		    uint64_t time)
{
	struct gator_trace_code code = { .pid = pid };
	int result;

	if (!pid || !range || !range->file)
		return 0;
	result = gator_translator_touch(file->translator, range->file, pid);
	gator_record_init(&code.head, GATOR_RECORD_MAPPING, sizeof(code), 0, time);
	code.cookie = range->file->cookie;
	code.start = range->start;
	code.end = range->end;
	code.offset = range->offset;
	return result ? result : add_entry(file, &code.head, GATOR_ENTRY_CODE);
}

/* The translator has seen the record already. */
static int note_code(struct gator_trace_file *file, const struct gator_record *record)
{
	const struct gator_tasks *tasks = gator_translator_tasks(file->translator);
	const struct gator_mapping *mapping = (const void *)record;
	const struct gator_thread *thread = (const void *)record;
	const struct gator_process *process;
	int result = 0;

	if (record->type == GATOR_RECORD_MAPPING) {
		process = gator_tasks_process(tasks, mapping->pid);
		return add_code(file, mapping->pid,
				process ? gator_process_find(process, mapping->start) : NULL,
				record->time);
	}
	if (record->type != GATOR_RECORD_THREAD || thread->event != GATOR_THREAD_FORK ||
	    thread->pid != record->tid)
		return 0;
	process = gator_tasks_process(tasks, thread->pid);
	for (uint32_t i = 0; !result && process && process->space && i < process->space->count; i++)
		result = add_code(file, process->pid, &process->space->ranges[i], record->time);
	return result;
}

static int replay_push(struct gator_sink *sink, uint32_t stream, const void *record, size_t size)
{
	(void)stream;
	(void)size;
	return note_code(container_of(sink, struct gator_trace_file, replay), record);
}

static int keep(struct gator_trace_file *file, const struct gator_record *record)
{
	bool is_source = record->type == GATOR_RECORD_TRACE_SOURCE;
	int result = 0;

	if (record->type == GATOR_RECORD_BEGIN && !file->clock_base)
		file->clock_base = record->time;
	if (!is_source && record->type != GATOR_RECORD_TRACE_DATA)
		return file->tracing ? note_code(file, record) : 0;

	/* An ID that was only read is no trace, and needs no code. */
	if (!file->tracing && (!is_source || ((const struct gator_trace_source *)record)->origin !=
						     GATOR_ORIGIN_REGISTER)) {
		file->tracing = true;
		result = gator_tasks_replay(gator_translator_tasks(file->translator), &file->replay,
					    GATOR_STREAM_SOURCE, record->time);
	}
	return result ? result :
			add_entry(file, record, is_source ? GATOR_ENTRY_SOURCE : GATOR_ENTRY_DATA);
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_trace_file *file = container_of(sink, struct gator_trace_file, sink);
	const struct gator_record *record;

	if (likely(!file->tracing && stream >= GATOR_STREAM_CPU0))
		return file->next->push(file->next, stream, records, size);
	gator_for_each_record(record, records, size) {
		int result = gator_sink_put(file->next, stream, record) ?: keep(file, record);

		if (result)
			return result;
	}
	return 0;
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_trace_file *file = container_of(sink, struct gator_trace_file, sink);

	return write_entries(file) ?: file->next->advance(file->next, horizon);
}

struct gator_sink *gator_trace_file_init(struct gator_trace_file *file,
					 struct gator_translator *translator, struct gator_apc *apc)
{
	*file = (struct gator_trace_file){
		.sink = { push, advance },
		.replay = { .push = replay_push },
		.translator = translator,
		.next = gator_translator_sink(translator),
		.apc = apc,
	};
	return &file->sink;
}

void gator_trace_file_uninit(struct gator_trace_file *file)
{
	gator_buffer_clear(&file->entries);
}
