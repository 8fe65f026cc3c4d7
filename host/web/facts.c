// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the page says of a capture before it shows anything. */
#include <math.h>

#include "host/report/summary.h"
#include "host/report/text.h"
#include "host/web/parts.h"

/* A file is mentioned if this share of all samples has no name in it. */
#define NOTABLE_SHARE 0.01

static void say(json_t *list, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void say(json_t *list, const char *format, ...)
{
	g_autofree char *text = NULL;
	g_autofree char *valid = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	valid = g_utf8_make_valid(text, -1);
	json_array_append_new(list, json_string(valid));
}

static void warn_of_names(json_t *warnings, const struct gator_export *job, const GArray *nameless)
{
	const GPtrArray *libraries = gator_symbols_libraries(job->symbols);
	double least = NOTABLE_SHARE * (double)gator_model_samples(job->model);
	g_autoptr(GString) files = g_string_new(NULL);

	for (size_t i = 0; i < nameless->len; i++) {
		const struct gator_library *library = libraries->pdata[i];
		int64_t samples = g_array_index(nameless, int64_t, i);

		if (samples && (double)samples >= least && library->kind != GATOR_IMAGE_UNNAMED)
			g_string_append_printf(files, "%s%s (%s samples)", files->len ? ", " : "",
					       library->name, gator_count(samples).text);
	}
	if (files->len)
		say(warnings, "Symbols are missing for %s. 'gator report --missing' says why.",
		    files->str);
}

static json_t *list_facts(const struct gator_export *job)
{
	const struct gator_model *model = job->model;
	const struct gator_metric *trigger = gator_model_metric(model, model->trigger_key);
	g_autofree char *target = gator_summary_target(model);
	json_t *facts = json_array();

	say(facts, "%s", target);
	say(facts, "%s of %s", gator_duration((double)model->end).text,
	    model->process_scope ? "chosen processes" : "the whole system");
	if (trigger)
		say(facts, "a sample every %s %s: shares are of these events, not of time",
		    gator_count((int64_t)model->trigger_period).text, trigger->label);
	else if (model->rate)
		say(facts, "%s Hz", gator_count(llround(model->rate)).text);
	if (model->kernel_excluded)
		say(facts, "user code only");
	say(facts, "%s source", model->source);
	if (job->filter.processes || job->filter.threads)
		say(facts, "some threads only, but the charts count all");
	return facts;
}

void gator_part_facts(const struct gator_export *job, const GArray *nameless, json_t *head)
{
	g_autoptr(GPtrArray) faults = gator_summary_faults(job->model);
	g_autofree char *command = gator_summary_command(job->model);
	g_autofree char *folder = g_filename_display_basename(job->model->folder ?: "capture");
	json_t *warnings = json_array();

	for (size_t i = 0; i < faults->len; i++)
		say(warnings, "%s", (const char *)faults->pdata[i]);
	if (nameless)
		warn_of_names(warnings, job, nameless);
	json_object_set_new(head, "title", json_string(command && *command ? command : folder));
	json_object_set_new(head, "facts", list_facts(job));
	json_object_set_new(head, "warnings", warnings);
}
