// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* gator export */
#include "host/export/export.h"

#include <unistd.h>

#include "host/cli.h"
#include "host/commands.h"
#include "host/report/summary.h"
#include "host/trace/commands.h"

#define FORMAT_NAMES "folded, pprof, trace-json, csv or opencsd"

static const struct format {
	const char *name;
	int (*write)(const struct gator_export *job, FILE *out, struct gator_error *error);
	bool binary;
	bool lines;
	bool weights;
	bool intervals;
	bool folder; /* it reads the trace, and writes a folder */
	bool table;  /* of counters, in which threads play no part */
} formats[] = {
	{ "folded", gator_export_folded, .weights = true },
	{ "pprof", gator_export_pprof, .binary = true, .lines = true },
	{ "trace-json", gator_export_trace_json, .intervals = true },
	{ "csv", gator_export_csv, .intervals = true, .table = true },
	{ "opencsd", .folder = true },
};

struct request {
	struct gator_view_options options;
	const struct format *format;
	struct gator_export job;
	char *output;
	char *weight;
	char **images;
};

static int check(const struct request *request)
{
	const struct gator_filter *filter = &request->options.filter;
	const struct format *format = request->format;

	if (request->weight && !format->weights)
		return gator_usage("--weight is for the folded format");
	if (request->job.interval && !format->intervals)
		return gator_usage("--interval is for the csv and trace-json formats");
	if (request->job.per_cpu && !format->table)
		return gator_usage("--per-cpu is for the csv format");
	if ((filter->processes || filter->threads) && format->table)
		return gator_usage("the csv format holds the CPUs' counters, which --process and "
				   "--thread cannot divide");
	if (request->images && !format->folder)
		return gator_usage("--image is for the opencsd format");
	if (format->folder && !request->output)
		return gator_usage("%s is a folder: name it with -o", format->name);
	if (format->binary && !request->output && isatty(STDOUT_FILENO))
		return gator_usage("%s is a binary format: name a file with -o", format->name);
	return GATOR_EXIT_DONE;
}

static int parse(struct request *request, int *argc, char ***argv)
{
	g_autofree char *format = NULL, *interval = NULL;
	gboolean per_cpu = FALSE;
	const GOptionEntry entries[] = {
		{ "format", 'f', 0, G_OPTION_ARG_FILENAME, &format, FORMAT_NAMES, "FORMAT" },
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &request->output,
		  "Write to FILE, not to standard output", "FILE" },
		{ "weight", 0, 0, G_OPTION_ARG_FILENAME, &request->weight,
		  "folded: give a counter's amounts in place of samples", "COUNTER" },
		{ "interval", 0, 0, G_OPTION_ARG_FILENAME, &interval,
		  "csv, trace-json: the time for each counter value, such as 10ms", "TIME" },
		{ "per-cpu", 0, 0, G_OPTION_ARG_NONE, &per_cpu, "csv: a column for each CPU",
		  NULL },
		GATOR_TRACE_IMAGE_OPTION(&request->images),
		{ 0 },
	};
	int status = gator_view_parse(&request->options, argc, argv,
				      "Converts a capture for other tools.", entries);

	if (status)
		return status;
	if (!format)
		return gator_usage("choose a --format: " FORMAT_NAMES);
	for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
		if (!g_ascii_strcasecmp(format, formats[i].name))
			request->format = &formats[i];
	if (!request->format)
		return gator_usage("--format takes " FORMAT_NAMES ", not '%s'", format);
	if (interval && !gator_time_parse("--interval", interval, &request->job.interval))
		return GATOR_EXIT_USAGE;
	if (interval && !request->job.interval)
		return gator_usage("--interval must be above zero");
	request->job.per_cpu = per_cpu;
	request->job.weight = request->weight;
	request->job.filter = request->options.filter;
	request->options.symbols.lines = request->format->lines;
	return check(request);
}

static int write_format(const void *context, FILE *out, struct gator_error *error)
{
	const struct request *request = context;

	return request->format->write(&request->job, out, error);
}

static void notice_faults(const struct gator_model *model)
{
	g_autoptr(GPtrArray) faults = gator_summary_faults(model);

	for (size_t i = 0; i < faults->len; i++)
		gator_notice("%s", (const char *)faults->pdata[i]);
}

static void notice_missing(const struct gator_symbols *symbols)
{
	const GPtrArray *libraries = gator_symbols_libraries(symbols);
	unsigned int missing = 0, refused = 0;

	for (size_t i = 0; i < libraries->len; i++) {
		const struct gator_library *library = libraries->pdata[i];

		missing +=
			library->kind == GATOR_IMAGE_FILE && (library->missing || library->refused);
		refused += library->refused;
	}
	if (missing)
		gator_notice("no symbols for %u file%s%s; 'gator report --missing' has the details",
			     missing, missing > 1 ? "s" : "",
			     refused ? " (a wrong build ID or format was refused)" : "");
}

int gator_export_main(int argc, char **argv)
{
	struct request request = { 0 };
	struct gator_view view = { 0 };
	int status = parse(&request, &argc, &argv);

	if (!status && request.format->folder)
		status = gator_trace_export(argv[1], &request.options.symbols, request.images,
					    request.output);
	else if (!status)
		status = gator_view_open(&view, argv[1], &request.options);
	if (!status && view.model) {
		request.job.model = view.model;
		request.job.symbols = view.symbols;
		notice_faults(view.model);
		status = gator_view_write(&view, request.output, write_format, &request);
		notice_missing(view.symbols);
	}
	gator_view_close(&view);
	gator_view_options_clear(&request.options);
	g_free(request.output);
	g_free(request.weight);
	g_strfreev(request.images);
	return status;
}
