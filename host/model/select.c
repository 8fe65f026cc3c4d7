// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/model/select.h"

#include <math.h>

/* The kernel keeps this many bytes of a name. */
#define NAME_KEPT (GATOR_COMM_SIZE - 1)

/* A position in a series. */
struct reader {
	const struct gator_point *at;
	const struct gator_point *end;
	unsigned int column;
};

/* The counters of one CPU, read forwards in time. */
struct join {
	struct reader losses[2];
	struct reader counters[GATOR_COLUMNS_MAX];
	size_t count;
};

bool gator_filter_has_cpu(const struct gator_filter *filter, uint32_t cpu)
{
	return !filter->cpus || filter->cpus[cpu];
}

static bool is_listed(char **list, uint32_t id, const char *name)
{
	for (; *list; list++) {
		char *rest;

		if (!strncmp(*list, name, NAME_KEPT) &&
		    (strlen(name) == NAME_KEPT || !strcmp(*list, name)))
			return true;
		if (g_ascii_isdigit(**list) && strtoull(*list, &rest, 10) == id && !*rest)
			return true;
	}
	return false;
}

bool gator_filter_has_thread(const struct gator_filter *filter, const struct gator_identity *thread,
			     const struct gator_identity *process)
{
	return (!filter->processes || is_listed(filter->processes, thread->pid, process->name)) &&
	       (!filter->threads || is_listed(filter->threads, thread->tid, thread->name));
}

bool gator_filter_has_note(const struct gator_filter *filter, const struct gator_model *model,
			   const struct gator_note *note)
{
	const struct gator_identity *thread = gator_model_thread(model, note->tid, note->time);

	return note->time < filter->to && note->end >= filter->from &&
	       gator_filter_has_thread(filter, thread,
				       gator_model_process(model, thread, note->time));
}

static struct reader reader_at(const struct gator_metric *metric, uint32_t cpu, int64_t time)
{
	const struct gator_series *series = metric ? gator_metric_series(metric, cpu) : NULL;
	const struct gator_point *points;

	if (!series)
		return (struct reader){ 0 };
	points = (const struct gator_point *)series->points->data;
	return (struct reader){ .at = points + gator_timeline_find(series->points, time),
				.end = points + series->points->len };
}

/* Moves past @to, and returns the sum of the values from @from to there. */
static int64_t reader_sum(struct reader *reader, int64_t from, int64_t to)
{
	int64_t sum = 0;

	for (; reader->at != reader->end && reader->at->time <= to; reader->at++)
		if (reader->at->time >= from)
			gator_accumulate(&sum, reader->at->value);
	return sum;
}

/* With no samples, switches will do, but not a CPU's last, at which every counter is read. */
static bool read_at_samples(const struct gator_model *model, const struct gator_metric *metric)
{
	bool sampled = gator_model_samples(model);

	for (size_t i = 0; i < metric->series->len; i++) {
		const struct gator_series *series = metric->series->pdata[i];
		struct reader reader = reader_at(metric, series->cpu, INT64_MIN);
		const struct gator_cpu *cpu;
		const GArray *marks;

		if (series->pid || series->cpu >= model->cpus->len)
			continue;
		cpu = model->cpus->pdata[series->cpu];
		marks = sampled ? cpu->ticks : cpu->turns;
		for (; reader.at != reader.end; reader.at++) {
			size_t mark = gator_timeline_find(marks, reader.at->time);

			if (reader.at->value && mark + !sampled < marks->len &&
			    mark != gator_timeline_find(marks, reader.at->time + 1))
				return true;
		}
	}
	return false;
}

int gator_columns_index(const struct gator_columns *columns, const char *label)
{
	for (unsigned int i = 0; i < columns->count; i++)
		if (!g_ascii_strcasecmp(columns->first[i]->label, label) ||
		    !g_ascii_strcasecmp(columns->first[i]->name, label))
			return i;
	return -1;
}

void gator_columns_find(const struct gator_model *model, struct gator_columns *columns)
{
	*columns = (struct gator_columns){ .trigger = -1 };
	for (size_t i = 0; i < model->metrics->len && columns->count < GATOR_COLUMNS_MAX; i++) {
		const struct gator_metric *metric = model->metrics->pdata[i];

		if (metric->accounting || metric->key < 0 || !gator_metric_adds_up(metric) ||
		    gator_columns_index(columns, metric->label) >= 0)
			continue;
		if (metric->key == model->trigger_key)
			columns->trigger = columns->count;
		else if (!read_at_samples(model, metric))
			continue;
		columns->first[columns->count++] = metric;
	}
}

static void join_start(struct join *join, const struct gator_model *model,
		       const struct gator_columns *columns, uint32_t cpu, int64_t time)
{
	join->losses[0] = reader_at(gator_model_accounting(model, GATOR_KEY_LOST), cpu, time);
	join->losses[1] =
		reader_at(gator_model_accounting(model, GATOR_KEY_LOST_EVENTS), cpu, time);
	join->count = 0;
	for (unsigned int column = 0; columns && column < columns->count; column++) {
		/* Of two counters for one event on a CPU, only the first is taken. */
		for (size_t i = 0; i < model->metrics->len; i++) {
			const struct gator_metric *metric = model->metrics->pdata[i];

			if (metric->label == columns->first[column]->label &&
			    gator_metric_series(metric, cpu)) {
				join->counters[join->count] = reader_at(metric, cpu, time);
				join->counters[join->count++].column = column;
				break;
			}
		}
	}
}

/* Whether records were lost just before @time. */
static bool join_lost(struct join *join, int64_t time)
{
	int64_t samples = reader_sum(&join->losses[0], time, time);

	return reader_sum(&join->losses[1], time, time) > 0 || samples > 0;
}

static void join_sum(struct join *join, int64_t from, int64_t to, int64_t *amounts)
{
	for (size_t i = 0; i < join->count; i++)
		amounts[join->counters[i].column] = reader_sum(&join->counters[i], from, to);
}

void gator_each_sample(const struct gator_model *model, const struct gator_filter *filter,
		       const struct gator_columns *columns,
		       void (*visit)(void *context, const struct gator_hit *hit), void *context)
{
	for (uint32_t cpu = 0; cpu < model->cpus->len; cpu++) {
		const GArray *ticks = ((const struct gator_cpu *)model->cpus->pdata[cpu])->ticks;
		size_t end = gator_timeline_find(ticks, filter->to);
		struct gator_hit hit = { .cpu = cpu };
		struct join join;

		if (!ticks->len || !gator_filter_has_cpu(filter, cpu))
			continue;
		join_start(&join, model, columns, cpu, filter->from);
		for (size_t i = gator_timeline_find(ticks, filter->from); i < end; i++) {
			const struct gator_tick *tick = gator_array_at(ticks, struct gator_tick, i);

			hit.time = tick->time;
			hit.stack = tick->stack;
			hit.thread = gator_model_thread(model, tick->tid, tick->time);
			hit.process = gator_model_process(model, hit.thread, tick->time);
			if (!gator_filter_has_thread(filter, hit.thread, hit.process))
				continue;
			/* An empty range passes over the amounts that span a loss. */
			join_sum(&join, tick->time + join_lost(&join, tick->time), tick->time,
				 hit.amounts);
			if (columns && columns->trigger >= 0)
				hit.amounts[columns->trigger] = model->trigger_period;
			visit(context, &hit);
		}
	}
}

struct run_walk {
	const struct gator_model *model;
	const struct gator_filter *filter;
	void (*visit)(void *context, const struct gator_run *run);
	void *context;
	struct join join;
	struct gator_run run;
};

/* Visits the turn of @tid from run.start to @end, in one piece for each name that it had. */
static void visit_turn(struct run_walk *walk, uint32_t tid, int64_t end, int left)
{
	const struct gator_model *model = walk->model;
	struct gator_run *run = &walk->run;

	for (; run->start < end; run->start = run->end) {
		run->thread = gator_model_thread(model, tid, run->start);
		run->process = gator_model_process(model, run->thread, run->start);
		run->end = MIN(gator_model_thread_until(model, tid, run->start),
			       gator_model_thread_until(model, run->thread->pid, run->start));
		run->left = run->end < end ? -1 : left;
		run->end = MIN(run->end, end);
		if (!run->gap && !gator_filter_has_thread(walk->filter, run->thread, run->process))
			continue;
		join_sum(&walk->join, run->start + 1, run->end, run->amounts);
		walk->visit(walk->context, run);
	}
}

void gator_each_run(const struct gator_model *model, const struct gator_filter *filter,
		    const struct gator_columns *columns,
		    void (*visit)(void *context, const struct gator_run *run), void *context)
{
	struct run_walk walk = {
		.model = model, .filter = filter, .visit = visit, .context = context
	};
	int64_t from = MAX(filter->from, model->start);
	int64_t to = MIN(filter->to, model->end);

	for (uint32_t cpu = 0; cpu < model->cpus->len; cpu++) {
		const GArray *turns = ((const struct gator_cpu *)model->cpus->pdata[cpu])->turns;
		size_t end = gator_timeline_find(turns, to);

		if (!turns->len || !gator_filter_has_cpu(filter, cpu))
			continue;
		walk.run = (struct gator_run){ .cpu = cpu };
		join_start(&walk.join, model, columns, cpu, from);
		for (size_t i = MAX(gator_timeline_find(turns, from), 1) - 1; i < end; i++) {
			const struct gator_turn *turn = gator_array_at(turns, struct gator_turn, i);
			const struct gator_turn *next = i + 1 < turns->len ? turn + 1 : NULL;
			bool ends = next && next->time <= to;

			if (next && next->time == turn->time)
				continue;
			walk.run.start = MAX(turn->time, from);
			walk.run.gap = next && !turn->tid && join_lost(&walk.join, next->time);
			visit_turn(&walk, turn->tid, ends ? next->time : to,
				   ends ? (int)next->reason : -1);
		}
	}
}

/* Adds @rate for each nanosecond from @from to @to, both counted from the first bin's start. */
static void spread(double *bins, size_t count, int64_t width, int64_t from, int64_t to, double rate)
{
	from = MAX(from, 0);
	for (size_t bin = from / width; bin < count && from < to; bin++) {
		int64_t until = MIN(to, (int64_t)(bin + 1) * width);

		bins[bin] += rate * (until - from);
		from = until;
	}
}

/* The time of the last tick or turn before @time, or 0. Sets @marked if there is one at @time. */
static int64_t mark_before(const GArray *marks, int64_t time, bool *marked)
{
	size_t index = gator_timeline_find(marks, time);

	*marked |= index != gator_timeline_find(marks, time + 1);
	return index ? g_array_index(marks, struct gator_point, index - 1).time : 0;
}

int64_t gator_series_since(const struct gator_metric *metric, const struct gator_series *series,
			   size_t index)
{
	const struct gator_point *point = gator_array_at(series->points, struct gator_point, index);
	const GPtrArray *cpus = metric->model->cpus;
	int64_t sample = 0, turn = 0;
	bool marked = false;

	if (!index || metric->kind != GATOR_VALUE_DELTA)
		return point->time;
	if (point[-1].value)
		return point[-1].time;
	if (series->cpu < cpus->len) {
		const struct gator_cpu *cpu = cpus->pdata[series->cpu];

		sample = mark_before(cpu->ticks, point->time, &marked);
		turn = mark_before(cpu->turns, point->time, &marked);
	}
	if (marked)
		return MAX(point[-1].time, MAX(sample, turn));
	/* A polled counter was last read as far back as its neighbours are apart. */
	if (index + 1 < series->points->len)
		return MAX(point[-1].time, point->time - (point[1].time - point->time));
	if (index > 1)
		return MAX(point[-1].time, point->time - (point[-1].time - point[-2].time));
	return point[-1].time;
}

static void bin_amounts(const struct gator_metric *metric, const struct gator_series *series,
			int64_t start, int64_t width, size_t count, double *bins)
{
	const GArray *all = series->points;
	const struct gator_point *points = (const struct gator_point *)all->data;
	int64_t length = width * (int64_t)count;

	for (size_t i = gator_timeline_find(all, start); i < all->len; i++) {
		int64_t to = points[i].time - start;
		int64_t from = gator_series_since(metric, series, i) - start;
		double amount = points[i].value * metric->scale;

		if (from > length)
			break;
		if (from < to)
			spread(bins, count, width, from, to, amount / (to - from));
		else if (to < length)
			bins[to / width] += amount;
	}
}

static void bin_levels(const struct gator_metric *metric, const GArray *all, int64_t start,
		       int64_t width, size_t count, double *bins)
{
	const struct gator_point *points = (const struct gator_point *)all->data;
	int64_t length = width * (int64_t)count;
	int64_t first = points[0].time - start;

	for (size_t i = MAX(gator_timeline_find(all, start), 1) - 1;
	     i < all->len && points[i].time - start < length; i++)
		spread(bins, count, width, points[i].time - start,
		       i + 1 < all->len ? points[i + 1].time - start : length,
		       metric->kind == GATOR_VALUE_STATE ? points[i].value != 0 :
							   points[i].value * metric->scale);
	for (size_t bin = 0; bin < count; bin++) {
		int64_t known = MIN((int64_t)(bin + 1) * width - first, width);

		bins[bin] = known > 0 ? bins[bin] / known : NAN;
	}
}

void gator_series_bin(const struct gator_metric *metric, const struct gator_series *series,
		      int64_t start, int64_t width, size_t count, double *bins)
{
	memset(bins, 0, count * sizeof(*bins));
	if (gator_metric_adds_up(metric))
		bin_amounts(metric, series, start, width, count, bins);
	else
		bin_levels(metric, series->points, start, width, count, bins);
}
