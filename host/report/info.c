// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* gator info */
#include <jansson.h>

#include "host/cli.h"
#include "host/commands.h"
#include "host/report/summary.h"
#include "host/report/text.h"
#include "host/report/totals.h"

/* What --check returns for a capture that lost data or is incomplete. */
#define EXIT_NOT_WHOLE 3

static json_t *scaled(const struct gator_metric *metric, int64_t value)
{
	return metric->scale == 1		? json_integer(value) :
	       json_real(value * metric->scale) ?:
						  json_null();
}

static json_t *counter_details(const struct gator_model *model, const struct gator_metric *metric)
{
	static const char *const classes[] = { [GATOR_VALUE_DELTA] = "delta",
					       [GATOR_VALUE_INCIDENT] = "incident",
					       [GATOR_VALUE_LEVEL] = "absolute",
					       [GATOR_VALUE_STATE] = "activity" };
	json_t *cpus = metric->per_cpu ? json_array() : NULL;

	for (size_t cpu = 0; cpus && cpu < model->cpus->len; cpu++)
		json_array_append_new(cpus,
				      gator_metric_series(metric, cpu) ?
					      scaled(metric, gator_metric_total(metric, cpu)) :
					      json_null());
	return json_pack("{ss so? ss ss sb so so*}", "label", metric->label, "event",
			 metric->event < 0 ? NULL : json_integer(metric->event), "class",
			 classes[metric->kind], "units", metric->units, "estimated",
			 metric->estimated, "total", scaled(metric, gator_metric_total(metric, -1)),
			 "per_cpu", cpus);
}

static void add_counters(json_t *root, const struct gator_model *model, const GArray *totals)
{
	json_t *counters = json_object(), *details = json_object();
	json_t *silent = json_array(), *labels = json_object();

	for (size_t i = 0; i < model->metrics->len; i++) {
		const struct gator_metric *metric = model->metrics->pdata[i];

		if (metric->hidden)
			continue;
		if (!metric->series->len && !metric->accounting) {
			json_array_append_new(silent, json_string(metric->name));
			continue;
		}
		json_object_set_new(counters, metric->name,
				    scaled(metric, gator_metric_total(metric, -1)));
		json_object_set_new(details, metric->name, counter_details(model, metric));
	}
	for (size_t i = 0; i < totals->len; i++) {
		const struct gator_total *total = gator_array_at(totals, struct gator_total, i);

		if (gator_metric_adds_up(total->metric))
			json_object_set_new(labels, total->metric->label,
					    scaled(total->metric, total->sum));
	}
	json_object_set_new(root, "counters", counters);
	json_object_set_new(root, "totals", labels);
	json_object_set_new(root, "counter_details", details);
	json_object_set_new(root, "counters_without_values", silent);
}

static json_t *loss_causes(const struct gator_model *model, int cpu)
{
	return json_pack("{sI sI sI}", "buffer_full",
			 (json_int_t)gator_model_account(model, GATOR_KEY_LOST, cpu), "missed",
			 (json_int_t)gator_model_account(model, GATOR_KEY_MISSED, cpu), "events",
			 (json_int_t)gator_model_account(model, GATOR_KEY_LOST_EVENTS, cpu));
}

static json_t *list_cpus(const struct gator_model *model, json_int_t *switches)
{
	json_t *list = json_array();

	for (unsigned int i = 0; i < model->cpus->len; i++) {
		const struct gator_cpu *cpu = model->cpus->pdata[i];

		*switches += cpu->switches;
		json_array_append_new(list,
				      json_pack("{si ss? sI sI so sI}", "cpu", i, "core", cpu->name,
						"samples", (json_int_t)cpu->samples, "lost",
						(json_int_t)gator_summary_lost(model, i), "loss",
						loss_causes(model, i), "switches",
						(json_int_t)cpu->switches));
	}
	return list;
}

static json_t *describe_trigger(const struct gator_model *model)
{
	const struct gator_metric *metric = gator_model_metric(model, model->trigger_key);

	if (!model->trigger_key)
		return json_null();
	return json_pack("{ss? ss? sI}", "counter", metric ? metric->name : NULL, "label",
			 metric ? metric->label : NULL, "period",
			 (json_int_t)model->trigger_period);
}

static void put(json_t *root, const char *key, json_t *value)
{
	json_object_set_new(root, key, value ?: json_null());
}

static void print_json(const struct gator_model *model, const struct gator_usage *usage,
		       const GArray *totals)
{
	g_autoptr(GPtrArray) faults = gator_summary_faults(model);
	g_autofree char *command = gator_summary_command(model);
	double achieved = gator_usage_rate(model, usage);
	json_t *root = json_object(), *warnings = json_array();
	json_int_t switches = 0;

	for (size_t i = 0; i < faults->len; i++)
		json_array_append_new(warnings, json_string(faults->pdata[i]));
	put(root, "samples", json_integer(gator_model_samples(model)));
	put(root, "lost", json_integer(gator_summary_lost(model, -1)));
	put(root, "complete", json_boolean(model->complete));
	put(root, "source", json_string(model->source));
	put(root, "duration_ns", json_integer(model->end));
	put(root, "warnings", warnings);
	put(root, "loss", loss_causes(model, -1));
	put(root, "damaged_frames", json_integer(model->damaged_frames));
	put(root, "idle_samples", json_integer(usage->idle_samples));
	put(root, "unmapped_samples",
	    json_integer(gator_model_account(model, GATOR_KEY_UNMAPPED, -1)));
	put(root, "rate_hz", json_real(model->trigger_key ? 0 : model->rate));
	put(root, "achieved_rate_hz", achieved ? json_real(achieved) : NULL);
	put(root, "trigger", describe_trigger(model));
	put(root, "scope", json_string(model->process_scope ? "process" : "system"));
	put(root, "kernel_sampled", json_boolean(!model->kernel_excluded));
	put(root, "target", json_string(model->target));
	put(root, "uname", json_string(g_hash_table_lookup(model->attributes, "uname")));
	put(root, "command", json_string(command));
	put(root, "start_unix_ns", model->wall_clock ? json_integer(model->wall_clock) : NULL);
	put(root, "busy_ns", json_integer(usage->busy));
	put(root, "cpus", list_cpus(model, &switches));
	put(root, "switches", json_integer(switches));
	put(root, "annotation_messages", json_integer(model->annotation_messages));
	add_counters(root, model, totals);
	/* Escaping all but ASCII keeps the C1 control codes from a terminal too. */
	json_dumpf(root, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
	putchar('\n');
	json_decref(root);
}

static void print_cpus(const struct gator_model *model)
{
	struct gator_grid *grid = gator_grid_new();

	gator_heading("CPUs");
	gator_grid_column(grid, "CPU", true);
	gator_grid_column(grid, "Samples", true);
	gator_grid_column(grid, "Lost", true);
	gator_grid_column(grid, "Switches", true);
	gator_grid_column(grid, "Core", false);
	for (unsigned int i = 0; i < model->cpus->len; i++) {
		const struct gator_cpu *cpu = model->cpus->pdata[i];

		gator_grid_cellf(grid, "%u", i);
		gator_grid_cell(grid, gator_count(cpu->samples).text);
		gator_grid_cell(grid, gator_count(gator_summary_lost(model, i)).text);
		gator_grid_cell(grid, gator_count(cpu->switches).text);
		gator_grid_cell(grid, cpu->name ?: "");
	}
	gator_grid_finish(grid);
}

static void print_text(const struct gator_view *view, const struct gator_usage *usage,
		       const GArray *totals)
{
	const struct gator_model *model = view->model;
	g_autoptr(GString) silent = g_string_new(NULL);

	gator_summary_warn(model, "Warning: ");
	gator_summary_print(view, usage);
	gator_say("State    %s, %s samples lost", model->complete ? "complete" : "incomplete",
		  gator_count(gator_summary_lost(model, -1)).text);
	if (model->annotation_messages)
		gator_say("Notes    %s annotation messages",
			  gator_count(model->annotation_messages).text);
	print_cpus(model);
	gator_totals_print(totals, model->end, NULL);
	for (size_t i = 0; i < model->metrics->len; i++) {
		const struct gator_metric *metric = model->metrics->pdata[i];

		if (!metric->series->len && !metric->accounting && !metric->hidden)
			g_string_append_printf(silent, "%s%s", silent->len ? ", " : "",
					       metric->label);
	}
	if (silent->len)
		gator_heading("No values came for: %s", silent->str);
}

int gator_info_main(int argc, char **argv)
{
	gboolean json = FALSE, check = FALSE;
	const GOptionEntry entries[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL },
		{ "check", 0, 0, G_OPTION_ARG_NONE, &check,
		  "Exit with status 3 if the capture lost data or is incomplete", NULL },
		{ 0 },
	};
	struct gator_view view = { .filter = GATOR_FILTER_ALL };
	g_autoptr(GPtrArray) faults = NULL;
	g_autoptr(GArray) totals = NULL;
	struct gator_error error;
	struct gator_usage usage;

	if (!gator_cli_parse(
		    &argc, &argv, "CAPTURE",
		    "Summarises a capture: its samples, its losses and its counter totals.",
		    entries))
		return GATOR_EXIT_USAGE;
	if (argc != 2)
		return gator_usage("name one capture: an .apc folder or a data file");
	view.path = argv[1];
	if (gator_model_open(view.path, &view.model, &error))
		return gator_failure("%s", error.text);

	gator_usage_find(view.model, &view.filter, &usage);
	totals = gator_totals_find(view.model, &view.filter);
	if (json)
		print_json(view.model, &usage, totals);
	else
		print_text(&view, &usage, totals);
	faults = gator_summary_faults(view.model);
	gator_view_close(&view);
	return check && faults->len ? EXIT_NOT_WHOLE : GATOR_EXIT_DONE;
}
