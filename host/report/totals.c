// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/report/totals.h"

#include <math.h>

#include "host/report/rates.h"

static void add_amounts(struct gator_total *total, const GArray *points,
			const struct gator_filter *filter)
{
	size_t end = gator_timeline_find(points, filter->to);

	for (size_t i = gator_timeline_find(points, filter->from); i < end; i++)
		gator_accumulate(&total->sum, g_array_index(points, struct gator_point, i).value);
}

static void add_levels(struct gator_total *total, const struct gator_metric *metric,
		       const GArray *all, int64_t from, int64_t to)
{
	const struct gator_point *points = (const struct gator_point *)all->data;

	for (size_t i = MAX(gator_timeline_find(all, from), 1) - 1;
	     i < all->len && points[i].time <= to; i++) {
		int64_t until = i + 1 < all->len ? MIN(points[i + 1].time, to) : to;
		double span = MAX(until - MAX(points[i].time, from), 1);
		double level = metric->kind == GATOR_VALUE_STATE ? points[i].value != 0 :
								   points[i].value * metric->scale;

		/* A frequency drops to zero as its CPU stops, which says nothing of the capture. */
		if (i && i + 1 == all->len && !level && !strcmp(metric->units, "Hz"))
			continue;
		total->lowest = fmin(total->lowest, level);
		total->highest = fmax(total->highest, level);
		total->span += span;
		total->mean += (level - total->mean) * span / total->span;
	}
}

static struct gator_total *total_for(GArray *totals, GHashTable *places,
				     const struct gator_metric *metric)
{
	/* Labels are interned. Levels of one label, such as clusters' frequencies, stay apart. */
	const void *key = gator_metric_adds_up(metric) ? (const void *)metric->label : metric;
	size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(places, key));
	struct gator_total total = { .metric = metric, .lowest = INFINITY, .highest = -INFINITY };

	if (!place) {
		g_array_append_val(totals, total);
		place = totals->len;
		g_hash_table_insert(places, (void *)key, GSIZE_TO_POINTER(place));
	}
	return gator_array_at(totals, struct gator_total, place - 1);
}

static void add_run(void *context, const struct gator_run *run)
{
	GArray *totals = context;

	for (size_t i = 0; i < totals->len && !run->gap; i++)
		gator_accumulate(&g_array_index(totals, struct gator_total, i).sum,
				 run->amounts[i]);
}

static void find_for_threads(GArray *totals, const struct gator_model *model,
			     const struct gator_filter *filter)
{
	struct gator_columns columns;

	gator_columns_find(model, &columns);
	for (size_t i = 0; i < columns.count; i++) {
		struct gator_total total = { .metric = columns.first[i],
					     .estimated = columns.first[i]->estimated };

		g_array_append_val(totals, total);
	}
	gator_each_run(model, filter, &columns, add_run, totals);
	if (columns.trigger >= 0)
		g_array_remove_index(totals, columns.trigger);
}

/* Whether another counter before @index counts the same event on @cpu. */
static bool is_twin(const struct gator_model *model, size_t index, uint32_t cpu)
{
	const struct gator_metric *metric = model->metrics->pdata[index];

	for (size_t i = 0; metric->hardware && i < index; i++) {
		const struct gator_metric *other = model->metrics->pdata[i];

		if (other->label == metric->label && gator_metric_series(other, cpu))
			return true;
	}
	return false;
}

GArray *gator_totals_find(const struct gator_model *model, const struct gator_filter *filter)
{
	GArray *totals = g_array_new(FALSE, FALSE, sizeof(struct gator_total));
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);

	if (filter->processes || filter->threads) {
		find_for_threads(totals, model, filter);
		return totals;
	}
	for (size_t i = 0; i < model->metrics->len; i++) {
		const struct gator_metric *metric = model->metrics->pdata[i];

		for (size_t j = 0;
		     !metric->accounting && !metric->hidden && j < metric->series->len; j++) {
			const struct gator_series *series = metric->series->pdata[j];
			struct gator_total *total;

			if (series->pid || is_twin(model, i, series->cpu) ||
			    (metric->per_cpu && !gator_filter_has_cpu(filter, series->cpu)))
				continue;
			total = total_for(totals, places, metric);
			total->estimated |= metric->estimated;
			if (gator_metric_adds_up(metric))
				add_amounts(total, series->points, filter);
			else
				add_levels(
					total, metric, series->points,
					MAX(filter->from, model->start),
					filter->to == INT64_MAX ?
						MAX(model->end, gator_series_last(series)->time) :
						filter->to);
		}
	}
	return totals;
}

double gator_total_value(const struct gator_total *total)
{
	return gator_metric_adds_up(total->metric) ? total->sum * total->metric->scale :
						     total->mean;
}

static struct gator_figure value_text(const struct gator_total *total)
{
	const struct gator_metric *metric = total->metric;
	double value = gator_total_value(total);

	if (gator_metric_adds_up(metric))
		return metric->scale == 1 ? gator_count(total->sum) : gator_rounded(value);
	if (!total->span)
		return (struct gator_figure){ "-" };
	if (metric->kind == GATOR_VALUE_STATE)
		return gator_percent(value, 1);
	return fabs(value) >= 1000 && fabs(value) < 1e18 ? gator_count(llround(value)) :
							   gator_rounded(value);
}

static char *remark(const struct gator_total *total, int64_t duration)
{
	if (total->metric->kind == GATOR_VALUE_STATE)
		return g_strdup("of the time active");
	if (total->metric->kind == GATOR_VALUE_LEVEL && total->lowest < total->highest)
		return g_strdup_printf("mean, from %s to %s", gator_rounded(total->lowest).text,
				       gator_rounded(total->highest).text);
	if (total->metric->kind == GATOR_VALUE_LEVEL || duration <= 0)
		return g_strdup("");
	return g_strdup_printf("%s a second%s",
			       gator_rounded(gator_total_value(total) * 1e9 / duration).text,
			       total->estimated ? "; an estimate, since it was multiplexed" : "");
}

static const struct gator_total *find_label(const GArray *totals, const char *label)
{
	for (size_t i = 0; totals && i < totals->len; i++)
		if (!strcmp(g_array_index(totals, struct gator_total, i).metric->label, label))
			return gator_array_at(totals, struct gator_total, i);
	return NULL;
}

static void add_change(struct gator_grid *grid, const char *base_text, double base, double now)
{
	gator_grid_cell(grid, base_text);
	if (base && isfinite(now / base))
		gator_grid_cellf(grid, "%+.1f%%", 100 * (now - base) / base);
	else
		gator_grid_cell(grid, "");
}

static void add_ratio(struct gator_grid *grid, const struct gator_ratio *ratio,
		      const GArray *totals, const GArray *base)
{
	const struct gator_total *above = gator_array_at(totals, struct gator_total, ratio->above);
	const struct gator_total *below = gator_array_at(totals, struct gator_total, ratio->below);
	const struct gator_total *old_above = find_label(base, above->metric->label);
	const struct gator_total *old_below = find_label(base, below->metric->label);

	gator_grid_cell(grid, ratio->title);
	gator_grid_cell(grid, gator_ratio_text(ratio, above->sum, below->sum).text);
	gator_grid_cell(grid, "");
	if (old_above && old_below && old_below->sum && below->sum)
		add_change(grid, gator_ratio_text(ratio, old_above->sum, old_below->sum).text,
			   (double)old_above->sum / old_below->sum,
			   (double)above->sum / below->sum);
	else
		add_change(grid, "", 0, 0);
	gator_grid_cellf(grid, "%s%s", ratio->means,
			 above->estimated || below->estimated ? "; an estimate" : "");
}

static void add_totals(struct gator_grid *grid, const GArray *totals, bool hardware,
		       int64_t duration, const GArray *base)
{
	for (size_t i = 0; i < totals->len; i++) {
		const struct gator_total *total = gator_array_at(totals, struct gator_total, i);
		const struct gator_metric *metric = total->metric;
		const struct gator_total *old = find_label(base, metric->label);
		g_autofree char *text = remark(total, duration);

		if (metric->hardware != hardware)
			continue;
		gator_grid_cell(grid, metric->label);
		gator_grid_cellf(grid, "%s%s", total->estimated ? "~" : "", value_text(total).text);
		gator_grid_cell(grid,
				hardware || metric->kind == GATOR_VALUE_STATE ? "" : metric->units);
		add_change(grid, old ? value_text(old).text : "", old ? gator_total_value(old) : 0,
			   gator_total_value(total));
		gator_grid_cell(grid, text);
	}
}

void gator_totals_print(const GArray *totals, int64_t duration, const GArray *base)
{
	g_autoptr(GPtrArray) labels = g_ptr_array_new();
	g_autoptr(GArray) ratios = NULL;
	struct gator_grid *grid;

	if (!totals->len)
		return;
	gator_heading("Counters");
	grid = gator_grid_new();
	gator_grid_column(grid, "Counter", false);
	gator_grid_column(grid, "Value", true);
	gator_grid_column(grid, "", false);
	gator_grid_column(grid, "Base", true);
	gator_grid_column(grid, "Change", true);
	gator_grid_column(grid, "", false);
	for (size_t i = 0; i < totals->len; i++)
		g_ptr_array_add(labels,
				(char *)g_array_index(totals, struct gator_total, i).metric->label);
	ratios = gator_ratios_find((const char *const *)labels->pdata, labels->len);
	add_totals(grid, totals, true, duration, base);
	for (size_t i = 0; i < ratios->len; i++)
		add_ratio(grid, gator_array_at(ratios, struct gator_ratio, i), totals, base);
	add_totals(grid, totals, false, duration, base);
	gator_grid_finish(grid);
}
