// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/report/summary.h"

#include <math.h>

#include "host/report/text.h"
#include "protocol/apc.h"

#define CPUS_LISTED 8
#define COMMAND_SHOWN 200
/* The achieved rate is given apart when it is further than this from the timer's. */
#define RATE_TOLERANCE 0.03

uint64_t gator_summary_lost(const struct gator_model *model, int cpu)
{
	return gator_model_account(model, GATOR_KEY_LOST, cpu) +
	       gator_model_account(model, GATOR_KEY_MISSED, cpu);
}

/* Appends a cause with its CPUs, if it has lost anything. */
static void add_cause(GString *text, const struct gator_model *model, enum gator_key key,
		      const char *cause)
{
	const struct gator_metric *metric = gator_model_accounting(model, key);
	unsigned int listed = 0;

	if (!gator_model_account(model, key, -1))
		return;
	g_string_append_printf(text, "%s%s %s (", text->len ? " " : "",
			       gator_count(gator_metric_total(metric, -1)).text, cause);
	for (uint32_t cpu = 0; cpu < GATOR_CPUS_MAX; cpu++) {
		const struct gator_series *series = gator_metric_series(metric, cpu);

		if (series && series->sum && ++listed <= CPUS_LISTED)
			g_string_append_printf(text, "%sCPU %u: %s", listed > 1 ? "; " : "", cpu,
					       gator_count(series->sum).text);
	}
	g_string_append(text, listed > CPUS_LISTED ? "; and more)." : ").");
}

GPtrArray *gator_summary_faults(const struct gator_model *model)
{
	GPtrArray *faults = g_ptr_array_new_with_free_func(g_free);
	uint64_t lost = gator_summary_lost(model, -1);
	uint64_t due = lost + gator_model_samples(model);
	GString *text;

	if (!model->complete)
		g_ptr_array_add(
			faults,
			g_strdup_printf("The capture is incomplete: %s. What it holds is shown.",
					model->cut ? "its data ends inside a frame" :
						     "it is still running, or was cut short"));
	if (model->damaged_frames)
		g_ptr_array_add(
			faults,
			g_strdup_printf("The data is damaged: %s frames could not be read in full.",
					gator_count(model->damaged_frames).text));
	if (lost) {
		text = g_string_new(NULL);
		g_string_printf(text, "%s of %s samples (%s) were lost.", gator_count(lost).text,
				gator_count(due).text, gator_percent(lost, due).text);
		add_cause(text, model, GATOR_KEY_LOST, "found a buffer full");
		add_cause(text, model, GATOR_KEY_MISSED, "fell to a late or throttled timer");
		g_ptr_array_add(faults, g_string_free(text, FALSE));
	}
	if (gator_model_account(model, GATOR_KEY_LOST_EVENTS, -1)) {
		text = g_string_new(NULL);
		add_cause(text, model, GATOR_KEY_LOST_EVENTS,
			  "switches, names or annotations were lost");
		g_ptr_array_add(faults, g_string_free(text, FALSE));
	}
	return faults;
}

void gator_summary_warn(const struct gator_model *model, const char *prefix)
{
	g_autoptr(GPtrArray) faults = gator_summary_faults(model);

	for (size_t i = 0; i < faults->len; i++)
		gator_say("%s%s", prefix, (const char *)faults->pdata[i]);
	if (faults->len)
		putchar('\n');
}

char *gator_summary_command(const struct gator_model *model)
{
	g_autofree char *path = g_build_filename(model->folder ?: "", GATOR_APC_COMMAND, NULL);
	g_autoptr(GString) line = g_string_new(NULL);
	g_autofree char *words = NULL;
	size_t size;

	if (!model->folder || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
	    !g_file_get_contents(path, &words, &size, NULL))
		return NULL;
	for (const char *word = words; word < words + size; word += strlen(word) + 1) {
		bool plain = word[0] && !strpbrk(word, " \t\n\"'\\$&|;<>()*?[]{}~#`!");
		g_autofree char *quoted = plain ? g_strdup(word) : g_shell_quote(word);

		g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
	}
	return g_utf8_make_valid(line->str, -1);
}

int64_t gator_summary_duration(const struct gator_model *model, const struct gator_filter *filter)
{
	return MAX(MIN(model->end, filter->to) - MAX(model->start, filter->from), 0);
}

/* "2 x Cortex-A72, 4 x Cortex-A53", or "4 CPUs". */
static void add_cores(GString *text, const GPtrArray *cpus)
{
	for (size_t i = 0, count; i < cpus->len; i += count) {
		const char *name = ((const struct gator_cpu *)cpus->pdata[i])->name;

		for (count = 1; i + count < cpus->len; count++)
			if (((const struct gator_cpu *)cpus->pdata[i + count])->name != name)
				break;
		if (name && name[0])
			g_string_append_printf(text, ", %zu x %s", count, name);
		else
			g_string_append_printf(text, ", %zu CPU%s", count, count > 1 ? "s" : "");
	}
}

char *gator_summary_target(const struct gator_model *model)
{
	const char *uname = g_hash_table_lookup(model->attributes, "uname");
	g_auto(GStrv) system = g_strsplit(uname ?: "", " ", 4);
	bool has_release = g_strv_length(system) == 4;
	bool named = model->target[0] && strcmp(model->target, "unknown");
	GString *text = g_string_new(named ? model->target : has_release ? system[1] : "unknown");

	add_cores(text, model->cpus);
	if (has_release)
		g_string_append_printf(text, ", %s %s", system[0], system[2]);
	return g_string_free(text, FALSE);
}

static void print_command(const struct gator_model *model)
{
	g_autofree char *command = gator_summary_command(model);
	g_autofree char *status = gator_model_side_file(model, GATOR_APC_STATUS);
	g_autofree char *shown = NULL;
	bool failed = status && strcmp(g_strstrip(status), "exit 0");

	if (!command)
		return;
	shown = g_utf8_substring(command, 0, MIN(g_utf8_strlen(command, -1), COMMAND_SHOWN));
	gator_say("Command  %s%s%s%.20s", shown, strcmp(shown, command) ? "..." : "",
		  failed ? ", which ended with " : "", failed ? status : "");
}

static void print_sampling(const struct gator_model *model, const struct gator_usage *usage)
{
	const struct gator_metric *trigger = gator_model_metric(model, model->trigger_key);
	g_autoptr(GString) text =
		g_string_new(gator_count(usage->samples + usage->idle_samples).text);
	double achieved = gator_usage_rate(model, usage);

	if (model->trigger_key)
		g_string_append_printf(
			text, ", one for every %s %s: shares are of these events, not of time",
			gator_count(model->trigger_period).text,
			trigger ? trigger->label : "events");
	else if (model->rate)
		g_string_append_printf(text, " at %s Hz", gator_count(llround(model->rate)).text);
	if (achieved && fabs(achieved - model->rate) > RATE_TOLERANCE * model->rate)
		g_string_append_printf(text, " (%s Hz achieved)",
				       gator_count(llround(achieved)).text);
	if (model->kernel_excluded)
		g_string_append(text, ", in user code only");
	gator_say("Samples  %s", text->str);
}

static void print_time(const struct gator_model *model, const struct gator_usage *usage)
{
	double all = (double)usage->busy + usage->idle + usage->gaps;

	if (model->process_scope && usage->busy)
		gator_say("On CPU   %s", gator_duration(usage->busy).text);
	else if (usage->idle && !model->process_scope)
		gator_say("Idle     %s of the CPUs' time (%s samples), left out of the shares",
			  gator_percent(usage->idle, all).text,
			  gator_count(usage->idle_samples).text);
	else if (usage->idle_samples)
		gator_say("Idle     %s of the samples, left out of the shares",
			  gator_percent(usage->idle_samples, usage->idle_samples + usage->samples)
				  .text);
	if (usage->gaps)
		gator_say("Gaps     %s of CPU time spans lost records, and belongs to no thread",
			  gator_duration(usage->gaps).text);
}

void gator_summary_print(const struct gator_view *view, const struct gator_usage *usage)
{
	const struct gator_model *model = view->model;
	const struct gator_filter *filter = &view->filter;
	int64_t duration = gator_summary_duration(model, filter);
	g_autofree char *target = gator_summary_target(model);

	gator_say("Capture  %s: %s of %s, through %s", view->path, gator_duration(model->end).text,
		  model->process_scope ? "chosen processes" : "the whole system",
		  model->foreign		   ? "Arm's gatord and perf" :
		  !strcmp(model->source, "module") ? "the module" :
						     model->source);
	gator_say("Target   %s", target);
	print_command(model);
	if (duration != model->end || filter->processes || filter->threads || filter->cpus)
		gator_say("Filter   %s of the capture%s%s; it leaves %s of %s samples",
			  gator_duration(duration).text,
			  filter->processes || filter->threads ? ", some threads" : "",
			  filter->cpus ? ", some CPUs" : "",
			  gator_count(usage->samples + usage->idle_samples).text,
			  gator_count(gator_model_samples(model)).text);
	print_sampling(model, usage);
	print_time(model, usage);
}
