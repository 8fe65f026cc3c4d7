// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The time between a thread's runs, by the reason for which it left its CPU. */
#include "host/report/sections.h"
#include "host/report/text.h"

#define REASONS (GATOR_SWITCH_IO + 1)

struct stint {
	int64_t start;
	int64_t end;
	const struct gator_identity *thread;
	int left;
};

struct waits {
	const struct gator_identity *thread;
	const struct gator_identity *process;
	int64_t running;
	int64_t off[REASONS];
	int64_t all_off;
	int64_t longest;
	int64_t count;
};

struct survey {
	const struct gator_view *view;
	GArray *stints;
	GArray *gaps; /* struct gator_point: a start, and the latest end of any gap up to this one
		       */
	struct waits *threads; /* by index */
};

static void take_run(void *context, const struct gator_run *run)
{
	struct survey *survey = context;
	struct stint stint = { run->start, run->end, run->thread, run->left };
	struct gator_point gap = { run->start, run->end };

	if (run->gap)
		g_array_append_val(survey->gaps, gap);
	else if (run->thread->tid)
		g_array_append_val(survey->stints, stint);
}

static int compare_stints(const void *left, const void *right)
{
	const struct stint *a = left, *b = right;

	return GATOR_COMPARE(a->thread->life, b->thread->life) ?: GATOR_COMPARE(a->start, b->start);
}

static int compare_gaps(const void *a, const void *b)
{
	return GATOR_COMPARE(((const struct gator_point *)a)->time,
			     ((const struct gator_point *)b)->time);
}

static bool meets_gap(const struct survey *survey, int64_t start, int64_t end)
{
	size_t before = gator_timeline_find(survey->gaps, end);

	return before && g_array_index(survey->gaps, struct gator_point, before - 1).value > start;
}

static int64_t in_range(const struct gator_filter *filter, int64_t start, int64_t end)
{
	return MAX(MIN(end, filter->to) - MAX(start, filter->from), 0);
}

/* Adds a run, and the wait that follows it up to @until. */
static void add_stint(struct survey *survey, const struct stint *stint, int64_t until)
{
	const struct gator_filter *filter = &survey->view->filter;
	struct waits *waits = &survey->threads[stint->thread->index];
	int64_t off = in_range(filter, stint->end, until);

	waits->thread = stint->thread;
	waits->process = gator_model_process(survey->view->model, stint->thread, stint->start);
	gator_accumulate(&waits->running, in_range(filter, stint->start, stint->end));
	/* The thread may have run where records were lost. */
	if (!off || stint->left < 0 || meets_gap(survey, stint->end, until))
		return;
	gator_accumulate(&waits->off[stint->left], off);
	gator_accumulate(&waits->all_off, off);
	waits->longest = MAX(waits->longest, off);
	waits->count++;
}

static void survey_runs(struct survey *survey)
{
	const struct gator_model *model = survey->view->model;
	const struct gator_filter *filter = &survey->view->filter;
	/* A wait may begin before the range, and end on any CPU. */
	struct gator_filter everything = GATOR_FILTER_ALL;
	struct gator_point *gaps;

	everything.processes = filter->processes;
	everything.threads = filter->threads;
	gator_each_run(model, &everything, NULL, take_run, survey);
	g_array_sort(survey->stints, compare_stints);
	g_array_sort(survey->gaps, compare_gaps);
	gaps = (struct gator_point *)survey->gaps->data;
	for (size_t i = 1; i < survey->gaps->len; i++)
		gaps[i].value = MAX(gaps[i].value, gaps[i - 1].value);

	for (size_t i = 0; i < survey->stints->len; i++) {
		const struct stint *stint = gator_array_at(survey->stints, struct stint, i);
		bool again =
			i + 1 < survey->stints->len && stint[1].thread->life == stint->thread->life;

		add_stint(survey, stint,
			  again ? stint[1].start : MIN(stint->thread->exit, model->end));
	}
}

/* Threads that did most come first: by waiting alone, those that only sleep would fill the table.
 */
static int compare_waits(const void *left, const void *right)
{
	const struct waits *a = *(void *const *)left, *b = *(void *const *)right;

	return GATOR_COMPARE(b->running, a->running) ?: GATOR_COMPARE(b->all_off, a->all_off);
}

static void print_waits(const GPtrArray *rows, size_t limit)
{
	static const char *const titles[] = { "On CPU",	  "Off CPU", "Sleeping", "Runnable",
					      "I/O wait", "Longest", "Waits",	 "TID" };
	struct gator_grid *grid = gator_grid_new();

	for (size_t i = 0; i < G_N_ELEMENTS(titles); i++)
		gator_grid_column(grid, titles[i], true);
	gator_grid_column(grid, "Thread", false);
	gator_grid_column(grid, "Process", false);
	for (size_t i = 0; i < MIN(rows->len, limit); i++) {
		const struct waits *waits = rows->pdata[i];

		gator_grid_cell(grid, gator_duration(waits->running).text);
		gator_grid_cell(grid, gator_duration(waits->all_off).text);
		for (int reason = 0; reason < REASONS; reason++)
			gator_grid_cell(grid, gator_duration(waits->off[reason]).text);
		gator_grid_cell(grid, gator_duration(waits->longest).text);
		gator_grid_cell(grid, gator_count(waits->count).text);
		gator_grid_cellf(grid, "%u", waits->thread->tid);
		gator_grid_cell(grid, waits->thread->name);
		gator_grid_cell(grid, waits->process->name);
	}
	gator_grid_finish(grid);
	gator_section_rest(rows->len, limit, "-n 0");
}

void gator_section_off_cpu(const struct gator_view *view, size_t limit)
{
	g_autoptr(GArray) stints = g_array_new(FALSE, FALSE, sizeof(struct stint));
	g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(struct gator_point));
	g_autofree struct waits *threads = g_new0(struct waits, view->model->threads->len);
	struct survey survey = { view, stints, gaps, threads };
	g_autoptr(GPtrArray) rows = g_ptr_array_new();

	survey_runs(&survey);
	for (size_t i = 0; i < view->model->threads->len; i++)
		if (threads[i].running || threads[i].all_off)
			g_ptr_array_add(rows, &threads[i]);
	g_ptr_array_sort(rows, compare_waits);
	gator_heading("Time off the CPU, by why each thread left it");
	print_waits(rows, limit);
	gator_say("  Runnable: it was preempted. A sleep or an I/O wait lasts until the thread "
		  "runs again.");
	if (!strcmp(view->model->source, "perf"))
		gator_say("  Without the scheduler's tracepoint, perf counts a wait for I/O as "
			  "sleep.");
}
