// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The translator as a sink: its lifetime, and which messages each record becomes. */
#include "protocol/translate/translator.h"

static struct gator_translator_cpu *ensure_cpu(struct gator_translator *translator, uint32_t core)
{
	struct gator_translator_cpu *cpu = translator->cpus[core];

	if (likely(cpu))
		return cpu;
	cpu = gator_alloc(sizeof(*cpu));
	if (!cpu)
		return NULL;
	cpu->backtrace = (struct gator_frame){ .type = GATOR_FRAME_BACKTRACE, .core = core };
	cpu->counters = (struct gator_frame){ .type = GATOR_FRAME_BLOCK_COUNTER, .core = core };
	cpu->sched = (struct gator_frame){ .type = GATOR_FRAME_SCHED, .core = core };
	translator->cpus[core] = cpu;
	if (core >= translator->cpu_count)
		translator->cpu_count = core + 1;
	return cpu;
}

static int on_sample(struct gator_translator *translator, struct gator_translator_cpu *cpu,
		     const struct gator_sample *sample)
{
	int result = 0;

	gator_translate_time(translator, &sample->head, &cpu->time);
	if (sample->counters)
		result = gator_translate_carried(translator, cpu, sample->data, sample->counters);
	return result ? result : gator_translate_stack(translator, cpu, sample);
}

static int on_switch(struct gator_translator *translator, struct gator_translator_cpu *cpu,
		     const struct gator_switch *change)
{
	int result = 0;

	gator_translate_time(translator, &change->head, &cpu->time);
	if (change->counters)
		result = gator_translate_carried(translator, cpu, change->totals, change->counters);
	if (result)
		return result;
	return gator_translate_switch(translator, cpu, change->head.tid, change->reason);
}

static int on_totals(struct gator_translator *translator, struct gator_translator_cpu *cpu,
		     const struct gator_totals *totals)
{
	bool stops = totals->flags & GATOR_TOTALS_STOP;
	int result = 0;

	/* Nobody is known to have run since the last record that was kept. */
	if ((totals->flags & GATOR_TOTALS_GAP) && cpu->running)
		result = gator_translate_switch(translator, cpu, 0, GATOR_SWITCH_PREEMPT);
	gator_translate_time(translator, &totals->head, &cpu->time);
	if (!result)
		result = gator_translate_totals(translator, cpu, totals);
	if (result ||
	    !(totals->flags & (GATOR_TOTALS_START | GATOR_TOTALS_GAP | GATOR_TOTALS_STOP)))
		return result;
	cpu->running = !stops;
	return gator_translate_switch(translator, cpu, stops ? 0 : totals->head.tid,
				      GATOR_SWITCH_PREEMPT);
}

static int name_mapped(struct gator_translator *translator, const struct gator_mapping *mapping)
{
	const struct gator_process *process = gator_tasks_process(translator->tasks, mapping->pid);
	const struct gator_range *range =
		process && process->pid ? gator_process_find(process, mapping->start) : NULL;

	if (!range || !range->file)
		return 0;
	return translator->options.touch_mapped ?
		       gator_translator_touch(translator, range->file, mapping->pid) :
		       gator_translate_cookie(translator, range->file);
}

static int on_tasks(struct gator_translator *translator, struct gator_translator_cpu *cpu,
		    const struct gator_record *record)
{
	int result = gator_tasks_apply(translator->tasks, record);

	translator->recent = NULL;
	if (!result && record->type == GATOR_RECORD_MAPPING && translator->options.name_mapped)
		return name_mapped(translator, (const void *)record);
	if (result || record->type == GATOR_RECORD_MAPPING)
		return result;
	if (record->type == GATOR_RECORD_THREAD)
		return gator_translate_thread(translator, (const void *)record);
	gator_translate_time(translator, record, &cpu->time);
	return gator_translate_exit(translator, cpu, record->tid);
}

static int on_values(struct gator_translator *translator, const struct gator_values *values)
{
	struct gator_translator_cpu *cpu = ensure_cpu(translator, values->cpu);

	return cpu ? gator_translate_values(translator, cpu, values) : -ENOMEM;
}

static int translate(struct gator_translator *translator, struct gator_translator_cpu *cpu,
		     const struct gator_record *record)
{
	const void *body = record;

	if (unlikely(!translator->begun))
		return record->type == GATOR_RECORD_BEGIN ?
			       gator_translate_begin(translator, body) :
			       -EPROTO;
	switch (record->type) {
	case GATOR_RECORD_SAMPLE:
		return on_sample(translator, cpu, body);
	case GATOR_RECORD_SWITCH:
		return on_switch(translator, cpu, body);
	case GATOR_RECORD_TOTALS:
		return on_totals(translator, cpu, body);
	case GATOR_RECORD_VALUES:
		return on_values(translator, body);
	case GATOR_RECORD_THREAD:
	case GATOR_RECORD_EXIT:
	case GATOR_RECORD_MAPPING:
		return on_tasks(translator, cpu, record);
	case GATOR_RECORD_CHANGED:
		return gator_tasks_apply(translator->tasks, record);
	case GATOR_RECORD_CORE:
		return gator_translate_core(translator, body);
	case GATOR_RECORD_ANNOTATE:
		return gator_translate_annotate(translator, body);
	case GATOR_RECORD_EXTERNAL:
		return gator_translate_external(translator, body);
	default:
		return 0;
	}
}

static int translator_push(struct gator_sink *sink, uint32_t stream, const void *records,
			   size_t size)
{
	struct gator_translator *translator = container_of(sink, struct gator_translator, sink);
	const struct gator_record *record, *last = NULL;
	struct gator_translator_cpu *cpu;

	if (stream >= GATOR_STREAMS_MAX)
		return -EINVAL;
	/* What belongs to no CPU is told on the first. */
	cpu = ensure_cpu(translator, stream < GATOR_STREAM_CPU0 ? 0 : stream - GATOR_STREAM_CPU0);
	if (!cpu)
		return -ENOMEM;

	gator_for_each_record(record, records, size) {
		int result = translate(translator, cpu, record);

		if (unlikely(result))
			return result;
		last = record;
	}
	if (last)
		gator_translate_time(translator, last, &translator->progress.time);
	return 0;
}

static int translator_advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_translator *translator = container_of(sink, struct gator_translator, sink);
	struct gator_frame_writer *writer = &translator->writer;
	int result = 0;

	(void)horizon;
	for (size_t type = 0; !result && type < ARRAY_SIZE(translator->frames); type++)
		result = gator_frame_flush(writer, &translator->frames[type]);
	for (uint32_t core = 0; !result && core < translator->cpu_count; core++) {
		struct gator_translator_cpu *cpu = translator->cpus[core];

		if (!cpu)
			continue;
		result = gator_frame_flush(writer, &cpu->sched);
		if (!result)
			result = gator_frame_flush(writer, &cpu->counters);
		if (!result)
			result = gator_frame_flush(writer, &cpu->backtrace);
	}
	return result;
}

struct gator_translator *gator_translator_new(const struct gator_translator_options *options)
{
	struct gator_translator *translator = gator_alloc(sizeof(*translator));

	if (!translator)
		return NULL;
	translator->tasks = gator_tasks_new();
	if (!translator->tasks) {
		gator_free(translator);
		return NULL;
	}
	translator->sink.push = translator_push;
	translator->sink.advance = translator_advance;
	translator->options = *options;
	translator->modules = gator_tasks_process(translator->tasks, 0);
	translator->next_cookie = GATOR_COOKIE_FIRST;
	translator->writer.response = options->response;
	translator->writer.write = options->write;
	translator->writer.context = options->context;
	translator->writer.names = &translator->frames[GATOR_FRAME_NAME];
	for (size_t type = 0; type < ARRAY_SIZE(translator->frames); type++)
		translator->frames[type].type = type;
	return translator;
}

void gator_translator_free(struct gator_translator *translator)
{
	if (!translator)
		return;
	for (uint32_t core = 0; core < translator->cpu_count; core++) {
		struct gator_translator_cpu *cpu = translator->cpus[core];

		if (!cpu)
			continue;
		gator_buffer_clear(&cpu->backtrace.bytes);
		gator_buffer_clear(&cpu->counters.bytes);
		gator_buffer_clear(&cpu->sched.bytes);
		gator_free(cpu);
	}
	for (size_t type = 0; type < ARRAY_SIZE(translator->frames); type++)
		gator_buffer_clear(&translator->frames[type].bytes);
	gator_tasks_free(translator->tasks);
	gator_free(translator);
}

struct gator_sink *gator_translator_sink(struct gator_translator *translator)
{
	return &translator->sink;
}

struct gator_tasks *gator_translator_tasks(struct gator_translator *translator)
{
	return translator->tasks;
}

const struct gator_progress *gator_translator_progress(const struct gator_translator *translator)
{
	return &translator->progress;
}
