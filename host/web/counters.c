// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A chunk's counters. Close points are merged, which keeps every sum and every mean. */
#include "host/report/rates.h"
#include "host/web/parts.h"

/* The series that have more than DENSE points share this many. */
#define POINTS_BUDGET 300000
#define DENSE 2000
/* A state becomes a level: the share of the time with any activity. */
#define ACTIVE 10000

struct writer {
	const struct gator_export *job;
	int64_t resolution;
	GString *body;
	/* The series under way. */
	GString *steps;
	GString *values;
	size_t points;
	int64_t time;
};

static const struct gator_point *point_at(const struct gator_series *series, size_t index)
{
	return gator_array_at(series->points, struct gator_point, index);
}

static void add_point(struct writer *writer, int64_t time, int64_t value)
{
	gator_column_add(writer->steps, time - writer->time);
	gator_column_add(writer->values, value);
	writer->time = time;
	writer->points++;
}

static int64_t level_of(const struct gator_metric *metric, const struct gator_point *point)
{
	return metric->kind == GATOR_VALUE_STATE ? ACTIVE * (point->value != 0) : point->value;
}

static void merge_amounts(struct writer *writer, const struct gator_point *first,
			  const struct gator_point *last)
{
	int64_t sum = 0;

	for (const struct gator_point *point = first; point <= last; point++)
		gator_accumulate(&sum, point->value);
	add_point(writer, last->time, sum);
}

/* A capture leaves out repeated zeros. This restores the last of them, before point @index. */
static void end_quiet(struct writer *writer, const struct gator_metric *metric,
		      const struct gator_series *series, size_t index)
{
	const struct gator_point *before = point_at(series, index - 1);
	int64_t time;

	if (before->value || !before[1].value)
		return;
	time = gator_series_since(metric, series, index);
	if (time > before->time)
		add_point(writer, time, 0);
}

/* The last level stays apart, since it may hold for long. */
static void merge_levels(struct writer *writer, const struct gator_metric *metric,
			 const struct gator_point *first, const struct gator_point *last)
{
	long double integral = 0;

	for (const struct gator_point *point = first; point < last; point++)
		integral += (long double)level_of(metric, point) * (point[1].time - point->time);
	if (last->time > first->time)
		add_point(writer, first->time, (int64_t)(integral / (last->time - first->time)));
	add_point(writer, last->time, level_of(metric, last));
}

/* Returns the series' head, or NULL if the chunk has nothing of it. */
static json_t *write_series(struct writer *writer, const struct gator_metric *metric,
			    const struct gator_series *series)
{
	const struct gator_filter *filter = &writer->job->filter;
	size_t next = gator_timeline_find(series->points, filter->from);
	size_t end = gator_timeline_find(series->points, filter->to);
	const struct gator_point *before = point_at(series, next ? next - 1 : 0);
	const struct gator_identity *process =
		gator_model_thread(writer->job->model, series->pid, filter->to);

	if (series->pid ? !gator_filter_has_thread(filter, process, process) :
			  metric->per_cpu && !gator_filter_has_cpu(filter, series->cpu))
		return NULL;
	writer->points = writer->time = 0;
	if (next && !gator_metric_adds_up(metric))
		add_point(writer, filter->from, level_of(metric, before));
	while (next < end) {
		const struct gator_point *first = point_at(series, next++);

		if (metric->kind == GATOR_VALUE_DELTA && next > 1)
			end_quiet(writer, metric, series, next - 1);
		while (next < end &&
		       point_at(series, next)->time - first->time < writer->resolution)
			next++;
		if (gator_metric_adds_up(metric))
			merge_amounts(writer, first, point_at(series, next - 1));
		else
			merge_levels(writer, metric, first, point_at(series, next - 1));
	}
	if (!writer->points)
		return NULL;
	gator_column_move(writer->body, writer->steps);
	gator_column_move(writer->body, writer->values);
	return json_pack("{si sI ss sI sI}", "cpu", series->cpu, "pid", (json_int_t)series->pid,
			 "process", process->name, "since", (json_int_t)before->time, "points",
			 (json_int_t)writer->points);
}

/* The title of an accounting counter that says what was lost, or NULL. */
static const char *loss_title(const struct gator_model *model, const struct gator_metric *metric)
{
	if (metric == gator_model_accounting(model, GATOR_KEY_LOST))
		return "lost samples";
	if (metric == gator_model_accounting(model, GATOR_KEY_MISSED))
		return "missed samples";
	return metric == gator_model_accounting(model, GATOR_KEY_LOST_EVENTS) ? "lost events" :
										NULL;
}

static json_t *write_metric(struct writer *writer, const struct gator_metric *metric,
			    const char *loss)
{
	bool state = metric->kind == GATOR_VALUE_STATE;
	const char *kind = !gator_metric_adds_up(metric)		? "level" :
			   loss || metric->kind == GATOR_VALUE_INCIDENT ? "incident" :
									  "delta";
	json_t *list = json_array();

	for (size_t i = 0; i < metric->series->len; i++) {
		json_t *series = write_series(writer, metric, metric->series->pdata[i]);

		if (series)
			json_array_append_new(list, series);
	}
	return json_pack("{ss ss ss ss sf sb sb sb so}", "name", metric->name, "label",
			 loss ?: metric->label, "units", gator_part_units(metric), "kind", kind,
			 "scale", state ? 100.0 / ACTIVE : metric->scale, "perCpu", metric->per_cpu,
			 "estimated", metric->estimated, "loss", loss != NULL, "series", list);
}

static int64_t choose_resolution(const struct gator_export *job)
{
	size_t dense = 0;

	for (size_t i = 0; i < job->model->metrics->len; i++) {
		const struct gator_metric *metric = job->model->metrics->pdata[i];

		for (size_t j = 0; j < metric->series->len && !metric->accounting; j++)
			dense += ((const struct gator_series *)metric->series->pdata[j])
					 ->points->len > DENSE;
	}
	return (job->filter.to - job->filter.from) / MAX(POINTS_BUDGET / MAX(dense, 1), DENSE);
}

static json_t *list_ratios(const GPtrArray *labels)
{
	const char *const *names = (const char *const *)labels->pdata;
	g_autoptr(GArray) ratios = gator_ratios_find(names, labels->len);
	json_t *list = json_array();

	for (size_t i = 0; i < ratios->len; i++) {
		const struct gator_ratio *ratio = gator_array_at(ratios, struct gator_ratio, i);

		json_array_append_new(list,
				      json_pack("{ss ss ss sf}", "title", ratio->title, "above",
						names[ratio->above], "below", names[ratio->below],
						"factor", ratio->factor));
	}
	return list;
}

void gator_part_counters(const struct gator_export *job, json_t *head, GString *body)
{
	g_autoptr(GString) steps = g_string_new(NULL);
	g_autoptr(GString) values = g_string_new(NULL);
	g_autoptr(GPtrArray) labels = g_ptr_array_new();
	struct writer writer = {
		.job = job,
		.resolution = job->interval ?: choose_resolution(job),
		.body = body,
		.steps = steps,
		.values = values,
	};
	json_t *metrics = json_array();

	for (size_t i = 0; i < job->model->metrics->len; i++) {
		const struct gator_metric *metric = job->model->metrics->pdata[i];
		const char *loss = loss_title(job->model, metric);

		if (!metric->series->len || (metric->accounting && !loss))
			continue;
		json_array_append_new(metrics, write_metric(&writer, metric, loss));
		if (metric->hardware && !g_ptr_array_find(labels, metric->label, NULL))
			g_ptr_array_add(labels, (char *)metric->label);
	}
	json_object_set_new(head, "metrics", metrics);
	json_object_set_new(head, "ratios", list_ratios(labels));
}
