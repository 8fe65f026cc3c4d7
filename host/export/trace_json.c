// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The JSON trace event format of Chrome and Perfetto. A capture makes millions of events, so they
 * are written one by one, and only their strings pass through the JSON library.
 */
#include <jansson.h>
#include <math.h>

#include "host/export/export.h"
#include "host/report/summary.h"

/* The CPUs and the counters are shown as processes, with ids above any that Linux gives. */
#define CPUS_PID 4194305
#define COUNTERS_PID 4194306
#define FIRST_CPU_TID 4194400
/* Unless an interval is chosen, a counter of amounts has about this many values. */
#define DEFAULT_BINS 2000
#define CHUNK 65536

struct trace {
	const struct gator_export *job;
	FILE *out;
	GString *text;
	bool any;
	uint64_t ranges;
	struct gator_table quoted;  /* JSON strings, by the address of a name that lasts */
	struct gator_table threads; /* the latest identity shown, by pid and tid */
};

static char *quote(const char *text)
{
	json_t *string = json_string(text);
	char *quoted = json_dumps(string, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);

	json_decref(string);
	return quoted ?: strdup("\"\"");
}

static const char *lasting(struct trace *trace, const char *name)
{
	char *quoted = gator_table_get(&trace->quoted, (uintptr_t)name);

	if (!quoted) {
		quoted = quote(name);
		gator_table_put(&trace->quoted, (uintptr_t)name, quoted);
	}
	return quoted;
}

/* Appends @key and @value with a point before its last @decimals digits. printf is far slower. */
static void add_number(struct trace *trace, const char *key, uint64_t value, int decimals)
{
	char digits[24], *at = digits + sizeof(digits);

	for (int i = 0; value || i <= decimals; i++, value /= 10) {
		if (i && i == decimals)
			*--at = '.';
		*--at = '0' + value % 10;
	}
	g_string_append(trace->text, key);
	g_string_append_len(trace->text, at, digits + sizeof(digits) - at);
}

/* @fields are the event's constant ones, and @name is quoted. */
static void begin_event(struct trace *trace, const char *fields, const char *name, uint32_t pid,
			uint32_t tid, int64_t time)
{
	if (trace->text->len >= CHUNK) {
		fwrite(trace->text->str, 1, trace->text->len, trace->out);
		g_string_truncate(trace->text, 0);
	}
	g_string_append(trace->text, trace->any ? "},\n{\"name\":" : "\n{\"name\":");
	trace->any = true;
	g_string_append(trace->text, name);
	g_string_append(trace->text, fields);
	add_number(trace, ",\"pid\":", pid, 0);
	add_number(trace, ",\"tid\":", tid, 0);
	add_number(trace, ",\"ts\":", time, 3);
}

static void put_name(struct trace *trace, const char *what, uint32_t pid, uint32_t tid,
		     const char *name)
{
	g_autofree char *quoted = quote(name);

	begin_event(trace, ",\"ph\":\"M\",\"cat\":\"__metadata\"", what, pid, tid, 0);
	g_string_append_printf(trace->text, ",\"args\":{\"name\":%s}", quoted);
}

/* The format has one name for each id, so a thread that was renamed goes by its newest. */
static void keep_newest(struct trace *trace, const struct gator_identity *thread)
{
	uint64_t key = (uint64_t)thread->pid << 32 | thread->tid;
	const struct gator_identity *known = gator_table_get(&trace->threads, key);

	if (!known || known->index < thread->index)
		gator_table_put(&trace->threads, key, (void *)thread);
}

static void show_thread(struct trace *trace, const struct gator_identity *thread,
			const struct gator_identity *process)
{
	keep_newest(trace, thread);
	if (process != thread)
		keep_newest(trace, process);
}

static void put_run(void *context, const struct gator_run *run)
{
	static const char *const reasons[] = { ",\"args\":{\"then\":\"sleeping\"}",
					       ",\"args\":{\"then\":\"runnable\"}",
					       ",\"args\":{\"then\":\"I/O wait\"}" };
	const struct gator_identity *thread = run->thread;
	struct trace *trace = context;

	if (!thread->tid && !run->gap)
		return;
	begin_event(trace, ",\"ph\":\"X\",\"cat\":\"cpu\"",
		    run->gap ? "\"[records lost]\"" : lasting(trace, thread->name), CPUS_PID,
		    FIRST_CPU_TID + run->cpu, run->start);
	add_number(trace, ",\"dur\":", run->end - run->start, 3);
	if (run->gap)
		return;
	show_thread(trace, thread, run->process);
	begin_event(trace, ",\"ph\":\"X\",\"cat\":\"sched\"", "\"running\"", thread->pid,
		    thread->tid, run->start);
	add_number(trace, ",\"dur\":", run->end - run->start, 3);
	if (run->left >= 0)
		g_string_append(trace->text, reasons[run->left]);
}

static void put_sample(void *context, const struct gator_hit *hit)
{
	struct trace *trace = context;
	struct gator_symbols *symbols = trace->job->symbols;
	const struct gator_call *call;
	uint32_t index;

	if (!hit->thread->tid)
		return;
	index = gator_symbols_call(symbols, hit->stack);
	call = gator_array_at(gator_symbols_calls(symbols), struct gator_call, index);
	show_thread(trace, hit->thread, hit->process);
	begin_event(trace, ",\"ph\":\"i\",\"s\":\"t\",\"cat\":\"sample\"",
		    lasting(trace, call->function->name), hit->thread->pid, hit->thread->tid,
		    hit->time);
}

/* Ranges may overlap, which slices of a thread may not, so they are asynchronous events. */
static void put_note(struct trace *trace, const struct gator_note *note)
{
	const struct gator_model *model = trace->job->model;
	const struct gator_identity *thread = gator_model_thread(model, note->tid, note->time);
	bool instant = note->kind == GATOR_NOTE_MARKER || note->kind == GATOR_NOTE_PICTURE;
	uint32_t pid = thread->pid ?: CPUS_PID, tid = thread->tid ?: CPUS_PID;
	g_autofree char *text = quote(note->text);

	if (thread->tid)
		show_thread(trace, thread, gator_model_process(model, thread, note->time));
	if (instant) {
		begin_event(trace, ",\"ph\":\"i\",\"s\":\"p\",\"cat\":\"annotation\"", text, pid,
			    tid, note->time);
		return;
	}
	begin_event(trace, ",\"ph\":\"b\",\"cat\":\"annotation\"", text, pid, tid, note->time);
	add_number(trace, ",\"id\":", ++trace->ranges, 0);
	g_string_append_printf(trace->text, ",\"args\":{\"channel\":%s,\"group\":%s}",
			       lasting(trace, note->lane->name), lasting(trace, note->lane->group));
	begin_event(trace, ",\"ph\":\"e\",\"cat\":\"annotation\"", text, pid, tid,
		    note->end == GATOR_TIME_OPEN ? MAX(model->end, note->time) : note->end);
	add_number(trace, ",\"id\":", trace->ranges, 0);
}

static void put_value(struct trace *trace, const char *name, uint32_t pid, int64_t time,
		      double value)
{
	if (!isfinite(value))
		return;
	begin_event(trace, ",\"ph\":\"C\",\"cat\":\"counter\"", name, pid, pid, time);
	g_string_append_printf(trace->text, ",\"args\":{\"value\":%.15g}", value);
}

static char *track_name(const struct gator_metric *metric, const struct gator_series *series)
{
	g_autoptr(GString) name = g_string_new(metric->label);

	if (metric->units[0] && !metric->hardware)
		g_string_append_printf(name, " [%s]", metric->units);
	if (gator_metric_adds_up(metric))
		g_string_append(name, " a second");
	if (metric->per_cpu)
		g_string_append_printf(name, ", CPU %u", series->cpu);
	if (metric->estimated)
		g_string_append(name, " (estimate)");
	return quote(name->str);
}

/* Amounts become a rate for each interval, and levels stay as they are. */
static void put_series(struct trace *trace, const struct gator_metric *metric,
		       const struct gator_series *series, int64_t width)
{
	const struct gator_export *job = trace->job;
	int64_t start = MAX(job->filter.from, job->model->start);
	size_t count = gator_summary_duration(job->model, &job->filter) / width + 1;
	const struct gator_point *points = (const struct gator_point *)series->points->data;
	g_autofree char *name = track_name(metric, series);
	uint32_t pid = series->pid ?: COUNTERS_PID;
	g_autofree double *bins = NULL;

	if (!gator_metric_adds_up(metric)) {
		for (size_t i = MAX(gator_timeline_find(series->points, start), 1) - 1;
		     i < series->points->len && points[i].time < job->filter.to; i++)
			put_value(trace, name, pid, MAX(points[i].time, start),
				  points[i].value * metric->scale);
		return;
	}
	bins = g_new(double, count);
	gator_series_bin(metric, series, start, width, count, bins);
	for (size_t i = 0; i < count; i++)
		if (!i || bins[i] != bins[i - 1])
			put_value(trace, name, pid, start + (int64_t)i * width,
				  bins[i] * 1e9 / width);
}

static void put_metric(struct trace *trace, const struct gator_metric *metric, int64_t width)
{
	for (size_t i = 0; i < metric->series->len && !metric->hidden; i++) {
		const struct gator_series *series = metric->series->pdata[i];

		if ((!metric->per_cpu || gator_filter_has_cpu(&trace->job->filter, series->cpu)) &&
		    (!metric->accounting || series->sum))
			put_series(trace, metric, series, width);
	}
}

static void put_names(struct trace *trace)
{
	const struct gator_model *model = trace->job->model;
	const struct gator_identity *thread;
	uint32_t cursor = 0;

	put_name(trace, "\"process_name\"", CPUS_PID, CPUS_PID, "CPUs");
	put_name(trace, "\"process_name\"", COUNTERS_PID, COUNTERS_PID, "Counters");
	for (uint32_t cpu = 0; cpu < model->cpus->len; cpu++) {
		g_autofree char *name = g_strdup_printf("CPU %u", cpu);

		put_name(trace, "\"thread_name\"", CPUS_PID, FIRST_CPU_TID + cpu, name);
	}
	while ((thread = gator_table_next(&trace->threads, &cursor))) {
		put_name(trace, "\"thread_name\"", thread->pid, thread->tid, thread->name);
		if (thread->tid == thread->pid)
			put_name(trace, "\"process_name\"", thread->pid, thread->pid, thread->name);
	}
}

int gator_export_trace_json(const struct gator_export *job, FILE *out, struct gator_error *error)
{
	const struct gator_model *model = job->model;
	int64_t width = job->interval ?:
				MAX(gator_summary_duration(model, &job->filter) / DEFAULT_BINS,
				    (int64_t)GATOR_NS_PER_MS);
	struct trace trace = { .job = job, .out = out };
	uint32_t cursor = 0;
	char *quoted;

	if (gator_export_intervals(job, width, error))
		return -E2BIG;
	trace.text = g_string_new("{\"traceEvents\":[");
	gator_each_run(model, &job->filter, NULL, put_run, &trace);
	gator_each_sample(model, &job->filter, NULL, put_sample, &trace);
	for (size_t i = 0; i < model->notes->len; i++)
		if (gator_filter_has_note(&job->filter, model, model->notes->pdata[i]))
			put_note(&trace, model->notes->pdata[i]);
	for (size_t i = 0; i < model->metrics->len; i++)
		put_metric(&trace, model->metrics->pdata[i], width);
	put_names(&trace);
	fprintf(out, "%s}\n],\"displayTimeUnit\":\"ns\"}\n", trace.text->str);

	while ((quoted = gator_table_next(&trace.quoted, &cursor)))
		free(quoted);
	gator_table_clear(&trace.quoted);
	gator_table_clear(&trace.threads);
	g_string_free(trace.text, TRUE);
	return 0;
}
