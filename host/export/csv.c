// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counters as comma-separated values: a row for each interval, and a column for each counter. */
#include <inttypes.h>
#include <math.h>

#include "host/cli.h"
#include "host/export/export.h"
#include "host/report/summary.h"

#define DEFAULT_INTERVAL (100 * (int64_t)GATOR_NS_PER_MS)
#define ROWS_MAX 10000000
/* Rows are worked out this many at a time. */
#define BATCH 256

struct column {
	const struct gator_metric *metric;
	const struct gator_series *series; /* NULL for the sum of the CPUs */
	double remainder; /* carried on, so that whole numbers add up to the total */
	double bins[BATCH];
};

static bool takes_series(const struct gator_export *job, const struct gator_metric *metric,
			 const struct gator_series *series)
{
	return !series->pid &&
	       (!metric->per_cpu || gator_filter_has_cpu(&job->filter, series->cpu));
}

/* Levels do not add up, so each of their CPUs has a column. */
static void add_columns(GArray *columns, const struct gator_export *job,
			const struct gator_metric *metric)
{
	for (uint32_t cpu = 0; cpu < GATOR_CPUS_MAX && metric->series->len; cpu++) {
		const struct gator_series *series = gator_metric_series(metric, cpu);
		bool summed = gator_metric_adds_up(metric) && !(job->per_cpu && metric->per_cpu);
		struct column *column;

		if (!series || !takes_series(job, metric, series))
			continue;
		g_array_set_size(columns, columns->len + 1);
		column = gator_array_at(columns, struct column, columns->len - 1);
		column->metric = metric;
		column->series = summed ? NULL : series;
		if (summed)
			return;
	}
}

static void write_title(const struct column *column, FILE *out)
{
	const struct gator_metric *metric = column->metric;
	g_autoptr(GString) title = g_string_new(metric->name);
	g_autofree char *safe = NULL;

	if (strcmp(metric->label, metric->name))
		g_string_append_printf(title, " (%s)", metric->label);
	if (column->series && metric->per_cpu)
		g_string_append_printf(title, " CPU %u", column->series->cpu);
	if (metric->units[0] && !metric->hardware)
		g_string_append_printf(title, " [%s]", metric->units);
	if (metric->estimated)
		g_string_append(title, " estimate");
	/* A spreadsheet would run a name that starts like a formula. */
	if (strchr("=+-@", title->str[strspn(title->str, " ")]))
		g_string_prepend_c(title, '\'');
	g_string_replace(title, "\"", "\"\"", 0);
	safe = gator_safe_text(title->str);
	fprintf(out, strpbrk(safe, "\",;") ? ",\"%s\"" : ",%s", safe);
}

static void fill_column(const struct gator_export *job, struct column *column, int64_t start,
			int64_t width, size_t count)
{
	const struct gator_metric *metric = column->metric;
	double part[BATCH];

	if (column->series) {
		gator_series_bin(metric, column->series, start, width, count, column->bins);
		return;
	}
	memset(column->bins, 0, sizeof(column->bins));
	for (size_t i = 0; i < metric->series->len; i++) {
		if (!takes_series(job, metric, metric->series->pdata[i]))
			continue;
		gator_series_bin(metric, metric->series->pdata[i], start, width, count, part);
		for (size_t row = 0; row < count; row++)
			column->bins[row] += part[row];
	}
}

static void write_value(struct column *column, double value, FILE *out)
{
	int64_t whole;

	if (isnan(value)) {
		fputc(',', out);
	} else if (gator_metric_adds_up(column->metric) && column->metric->scale == 1 &&
		   fabs(value) < 1e18) {
		whole = llround(value + column->remainder);
		column->remainder += value - whole;
		fprintf(out, ",%" PRId64, whole);
	} else {
		fprintf(out, ",%.15g", value);
	}
}

static void write_rows(const struct gator_export *job, GArray *columns, int64_t start,
		       int64_t width, size_t count, FILE *out)
{
	for (size_t i = 0; i < columns->len; i++)
		fill_column(job, gator_array_at(columns, struct column, i), start, width, count);
	for (size_t row = 0; row < count; row++, start += width) {
		fprintf(out, "%.9g,%.9g", start / 1e9, width / 1e9);
		for (size_t i = 0; i < columns->len; i++) {
			struct column *column = gator_array_at(columns, struct column, i);

			write_value(column, column->bins[row], out);
		}
		fputc('\n', out);
	}
}

int gator_export_intervals(const struct gator_export *job, int64_t width, struct gator_error *error)
{
	if (gator_summary_duration(job->model, &job->filter) / width > ROWS_MAX)
		return gator_fail(error, -E2BIG,
				  "that interval would give more than %d values for each counter: "
				  "choose a longer --interval, or a part with --from and --to",
				  ROWS_MAX);
	return 0;
}

int gator_export_csv(const struct gator_export *job, FILE *out, struct gator_error *error)
{
	g_autoptr(GArray) columns = g_array_new(FALSE, TRUE, sizeof(struct column));
	const struct gator_model *model = job->model;
	int64_t width = job->interval ?: DEFAULT_INTERVAL;
	int64_t start = MAX(job->filter.from, model->start);
	/* Amounts at the last instant belong to the last row. */
	int64_t end = MIN(job->filter.to, model->end + 1);

	if (gator_export_intervals(job, width, error))
		return -E2BIG;
	for (size_t i = 0; i < model->metrics->len; i++)
		if (!((struct gator_metric *)model->metrics->pdata[i])->hidden)
			add_columns(columns, job, model->metrics->pdata[i]);
	fputs("time_s,interval_s", out);
	for (size_t i = 0; i < columns->len; i++)
		write_title(gator_array_at(columns, struct column, i), out);
	fputc('\n', out);
	while (start < end) {
		size_t count = CLAMP((end - start - 2) / width, 1, BATCH);

		if (end - start <= width + 1)
			width = end - start;
		write_rows(job, columns, start, width, count, out);
		start += (int64_t)count * width;
	}
	return 0;
}
