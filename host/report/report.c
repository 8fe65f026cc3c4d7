// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* gator report */
#include <unistd.h>

#include "host/cli.h"
#include "host/commands.h"
#include "host/report/sections.h"
#include "host/report/summary.h"
#include "host/report/text.h"
#include "host/report/totals.h"
#include "host/web/html.h"

/* Rows of the default report's sections, and of a section that was asked for. */
#define BRIEF_PROCESSES 8
#define BRIEF_FUNCTIONS 20
#define BRIEF_ANNOTATIONS 10
#define BRIEF_MISSING 3
#define ASKED_ROWS 40

static const char *const groupings[][2] = {
	[GATOR_BY_PROCESS] = { "process", "processes" },
	[GATOR_BY_THREAD] = { "thread", "threads" },
	[GATOR_BY_LIBRARY] = { "library", "libraries" },
	[GATOR_BY_FUNCTION] = { "function", "functions" },
};

struct request {
	struct gator_view_options options;
	char *by;
	char *sort;
	char *base;
	char *output;
	char *html;
	char *focus[GATOR_FOCUSES];
	gboolean flat;
	gboolean off_cpu;
	gboolean annotations;
	gboolean missing;
	int rows; /* -1 for each section's own number, 0 for all */

	bool groups[G_N_ELEMENTS(groupings)];
	bool by_total;
	const char *weight;
	bool *chosen[GATOR_FOCUSES];
};

static size_t limit(const struct request *request, size_t otherwise)
{
	return request->rows < 0 ? otherwise : (size_t)request->rows ?: SIZE_MAX;
}

static bool has_focus(const struct request *request)
{
	return request->focus[GATOR_FOCUS_CALLERS] || request->focus[GATOR_FOCUS_CALLEES] ||
	       request->focus[GATOR_FOCUS_LINES];
}

static bool is_overview(const struct request *request)
{
	return !request->by && !has_focus(request) && !request->off_cpu && !request->annotations &&
	       !request->missing;
}

static bool parse_groupings(struct request *request)
{
	g_auto(GStrv) names = g_strsplit(request->by, ",", -1);

	for (char **name = names; *name; name++) {
		size_t i = 0;

		g_strstrip(*name);
		while (i < G_N_ELEMENTS(groupings) && g_ascii_strcasecmp(*name, groupings[i][0]) &&
		       g_ascii_strcasecmp(*name, groupings[i][1]))
			i++;
		if (i == G_N_ELEMENTS(groupings))
			return false;
		request->groups[i] = true;
	}
	return names[0];
}

static int parse(struct request *request, int *argc, char ***argv)
{
	g_autofree char *rows = NULL;
	const GOptionEntry entries[] = {
		{ "html", 0, 0, G_OPTION_ARG_FILENAME, &request->html,
		  "Write a page with a timeline and a flame graph", "FILE" },
		{ "by", 0, 0, G_OPTION_ARG_FILENAME, &request->by,
		  "Tables by process, thread, library or function", "LIST" },
		{ "callers", 0, 0, G_OPTION_ARG_FILENAME, &request->focus[GATOR_FOCUS_CALLERS],
		  "What calls FUNCTION", "FUNCTION" },
		{ "callees", 0, 0, G_OPTION_ARG_FILENAME, &request->focus[GATOR_FOCUS_CALLEES],
		  "What FUNCTION calls", "FUNCTION" },
		{ "lines", 0, 0, G_OPTION_ARG_FILENAME, &request->focus[GATOR_FOCUS_LINES],
		  "The source lines of FUNCTION", "FUNCTION" },
		{ "inline", 0, 0, G_OPTION_ARG_NONE, &request->flat,
		  "List inlined functions on their own, not under the functions that hold them",
		  NULL },
		{ "off-cpu", 0, 0, G_OPTION_ARG_NONE, &request->off_cpu,
		  "Each thread's time off the CPU, and why", NULL },
		{ "annotations", 0, 0, G_OPTION_ARG_NONE, &request->annotations, "All annotations",
		  NULL },
		{ "missing", 0, 0, G_OPTION_ARG_NONE, &request->missing,
		  "All files that lack symbols, with the paths tried", NULL },
		{ "base", 0, 0, G_OPTION_ARG_FILENAME, &request->base,
		  "Show the changes from an earlier capture", "CAPTURE" },
		{ "sort", 0, 0, G_OPTION_ARG_FILENAME, &request->sort,
		  "Order by self (the default) or total, or take shares of a counter", "KEY" },
		{ "rows", 'n', 0, G_OPTION_ARG_FILENAME, &rows, "Rows in each table; 0 for all",
		  "N" },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &request->output,
		  "Write to FILE, not to standard output", "FILE" },
		{ 0 },
	};
	int status =
		gator_view_parse(&request->options, argc, argv,
				 "Shows where a capture's time and hardware events went.", entries);
	gint64 count = -1;

	if (status)
		return status;
	if (rows && !g_ascii_string_to_signed(rows, 10, 0, G_MAXINT, &count, NULL))
		return gator_usage("-n takes a number of rows, not '%s'", rows);
	request->rows = count;
	if (request->html &&
	    (!is_overview(request) || request->base || request->sort || rows || request->output))
		return gator_usage("--html takes filters, but no option of the text report");
	if (request->by && !parse_groupings(request))
		return gator_usage("--by takes process, thread, library or function, not '%s'",
				   request->by);
	if (request->base && !is_overview(request) && !request->by)
		return gator_usage("--base compares the tables of --by, and no other section");
	request->by_total = request->sort && !g_ascii_strcasecmp(request->sort, "total");
	if (request->sort && !request->by_total && g_ascii_strcasecmp(request->sort, "self"))
		request->weight = request->sort;
	request->options.symbols.late_inline =
		!request->flat && !request->html && !has_focus(request);
	request->options.symbols.lines = request->focus[GATOR_FOCUS_LINES];
	return GATOR_EXIT_DONE;
}

static void request_clear(struct request *request)
{
	gator_view_options_clear(&request->options);
	g_free(request->by);
	g_free(request->sort);
	g_free(request->base);
	g_free(request->output);
	g_free(request->html);
	for (int i = 0; i < GATOR_FOCUSES; i++) {
		g_free(request->focus[i]);
		g_free(request->chosen[i]);
	}
}

static void print_group(const struct request *request, const struct gator_profile *profile,
			const struct gator_profile *base, enum gator_grouping grouping, size_t rows)
{
	if (base)
		gator_section_compare(profile, base, grouping, request->by_total,
				      limit(request, rows));
	else
		gator_section_group(profile, grouping, request->by_total, limit(request, rows));
}

static void print_overview(const struct request *request, const struct gator_profile *profile,
			   const struct gator_profile *base)
{
	const struct gator_view *view = profile->view;
	g_autoptr(GArray) totals = gator_totals_find(view->model, &view->filter);
	g_autoptr(GArray) old = base ? gator_totals_find(base->view->model, &view->filter) : NULL;

	print_group(request, profile, base, GATOR_BY_PROCESS, BRIEF_PROCESSES);
	print_group(request, profile, base, GATOR_BY_FUNCTION, BRIEF_FUNCTIONS);
	gator_totals_print(totals, gator_summary_duration(view->model, &view->filter), old);
	if (!base)
		gator_section_annotations(view, limit(request, BRIEF_ANNOTATIONS), false);
}

static void print_notes(const struct request *request, const struct gator_profile *profile)
{
	const struct gator_model *model = profile->view->model;

	if (!profile->whole)
		return;
	gator_heading("Self is a function's own code; Total adds what it calls.");
	if (profile->columns.count && !request->base)
		gator_say("~ marks estimates: a function is given the counts of the interval "
			  "before each sample.");
	if (profile->unsampled)
		gator_say("%s is the time on a CPU that no sample accounts for.",
			  GATOR_UNSAMPLED_NAME);
	if (!model->kernel_excluded)
		gator_say("Time spent with interrupts masked is counted where they are unmasked.");
	if (is_overview(request))
		gator_say("More: --callers FUNCTION, --lines FUNCTION, --by thread, --off-cpu, "
			  "--help");
}

static void print_report(const struct request *request, const struct gator_profile *profile,
			 const struct gator_profile *base)
{
	const struct gator_view *view = profile->view;
	bool names_code =
		is_overview(request) || has_focus(request) || request->groups[GATOR_BY_FUNCTION];

	gator_summary_warn(view->model, "Warning: ");
	if (base)
		gator_summary_warn(base->view->model, "Warning about the base: ");
	gator_summary_print(view, &profile->usage);
	if (base)
		gator_say("Base     %s: %s, %s samples", base->view->path,
			  gator_duration(gator_summary_duration(base->view->model, &view->filter))
				  .text,
			  gator_count(base->usage.samples + base->usage.idle_samples).text);

	if (is_overview(request))
		print_overview(request, profile, base);
	for (size_t i = 0; i < G_N_ELEMENTS(groupings); i++)
		if (request->groups[i])
			print_group(request, profile, base, i, ASKED_ROWS);
	for (int i = 0; i < GATOR_FOCUSES; i++)
		if (request->focus[i])
			gator_section_focus(profile, i, request->focus[i], request->chosen[i],
					    limit(request, ASKED_ROWS));
	if (request->off_cpu)
		gator_section_off_cpu(view, limit(request, ASKED_ROWS));
	if (request->annotations)
		gator_section_annotations(view, limit(request, SIZE_MAX), true);
	if (names_code || request->missing)
		gator_section_missing(profile,
				      limit(request, request->missing ? SIZE_MAX : BRIEF_MISSING),
				      request->missing);
	if (names_code || request->missing)
		gator_section_cut(profile,
				  limit(request, request->missing ? SIZE_MAX : BRIEF_MISSING));
	if (names_code)
		print_notes(request, profile);
}

static int choose_functions(struct request *request, const struct gator_profile *profile)
{
	for (int i = 0; i < GATOR_FOCUSES; i++) {
		if (!request->focus[i])
			continue;
		request->chosen[i] = gator_functions_choose(profile, request->focus[i]);
		if (!request->chosen[i]) {
			gator_section_missing(profile, BRIEF_MISSING, false);
			return GATOR_EXIT_FAILED;
		}
	}
	return GATOR_EXIT_DONE;
}

struct report {
	struct request request;
	struct gator_view view;
	struct gator_view base_view;
	struct gator_profile profile;
	struct gator_profile base;
};

/* The sections print on standard output, which is lent the file meanwhile. */
static int write_text(const void *context, FILE *out, struct gator_error *error)
{
	const struct report *report = context;
	int saved = dup(STDOUT_FILENO), status = 0;

	fflush(stdout);
	if (saved < 0 || dup2(fileno(out), STDOUT_FILENO) < 0)
		return gator_fail_errno(error, "cannot redirect the report");
	print_report(&report->request, &report->profile,
		     report->request.base ? &report->base : NULL);
	if (fflush(stdout) || ferror(stdout))
		status = gator_fail_errno(error, "cannot write the report");
	dup2(saved, STDOUT_FILENO);
	close(saved);
	return status;
}

static int write_page(const void *context, FILE *out, struct gator_error *error)
{
	const struct gator_view *view = context;
	const struct gator_export job = {
		.model = view->model,
		.symbols = view->symbols,
		.filter = view->filter,
	};

	return gator_export_html(&job, out, error);
}

static int report_text(struct report *report)
{
	struct request *request = &report->request;
	int status = gator_profile_init(&report->profile, &report->view, request->weight);

	if (!status && request->base)
		status = gator_view_open(&report->base_view, request->base, &request->options) ?:
				 gator_profile_init(&report->base, &report->base_view,
						    request->weight);
	report->profile.flat = report->base.flat = request->flat;
	status = status ?: choose_functions(request, &report->profile);
	return status ?: gator_view_write(&report->view, request->output, write_text, report);
}

int gator_report_main(int argc, char **argv)
{
	struct report report = { 0 };
	struct request *request = &report.request;
	int status = parse(request, &argc, &argv);

	status = status ?: gator_view_open(&report.view, argv[1], &request->options);
	if (!status && request->html)
		status = gator_view_write(&report.view, request->html, write_page, &report.view);
	else if (!status)
		status = report_text(&report);

	gator_profile_clear(&report.base);
	gator_profile_clear(&report.profile);
	gator_view_close(&report.base_view);
	gator_view_close(&report.view);
	request_clear(request);
	return status;
}
