// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/serve/metrics.h"

#include <math.h>

#include "host/model/select.h"

/* A target can name any number of counters, and each costs the scraper too. */
#define SERIES_MAX 16384
#define LABEL_CHARACTERS_MAX 200

enum family {
	UP,
	CAPTURES,
	SAMPLES,
	LOST_SAMPLES,
	LOST_RECORDS,
	BUSY,
	EVENTS,
	LEVEL,
	ESTIMATED,
	FAMILIES,
};

static const struct {
	const char *name;
	bool counter;
	const char *help;
} families[] = {
	[UP] = { "gator_target_up", false, "Whether the target is sending a capture." },
	[CAPTURES] = { "gator_captures_total", true, "Captures that have been started." },
	[SAMPLES] = { "gator_samples_total", true, "Samples that have arrived." },
	[LOST_SAMPLES] = { "gator_lost_samples_total", true, "Samples that were due, and lost." },
	[LOST_RECORDS] = { "gator_lost_records_total", true,
			   "Switches, names and annotations that were lost." },
	[BUSY] = { "gator_cpu_busy_seconds_total", true, "Time in which a profiled thread ran." },
	[EVENTS] = { "gator_events_total", true, "PMU and system counters that add up." },
	[LEVEL] = { "gator_level", false, "System counters that have a present value." },
	[ESTIMATED] = { "gator_estimated", false,
			"Marks a counter that was multiplexed, and is scaled up." },
};

struct gator_exposition {
	GString *lines[FAMILIES];
};

struct series {
	enum family family;
	char *labels;
	double carried; /* from earlier captures */
	double value;	/* from this one; NAN for a gauge that has none */
};

struct gator_ledger {
	char *target; /* the label, with its value */
	GPtrArray *series;
	GHashTable *by_labels[FAMILIES];
	GArray *busy; /* int64_t for each CPU, in this capture */
	int64_t followed;
};

struct gator_exposition *gator_exposition_new(void)
{
	struct gator_exposition *exposition = g_new(struct gator_exposition, 1);

	for (size_t i = 0; i < FAMILIES; i++)
		exposition->lines[i] = g_string_new(NULL);
	return exposition;
}

GString *gator_exposition_finish(struct gator_exposition *exposition)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < FAMILIES; i++) {
		const char *name = families[i].name;

		if (exposition->lines[i]->len)
			g_string_append_printf(text, "# HELP %s %s\n# TYPE %s %s\n%s", name,
					       families[i].help, name,
					       families[i].counter ? "counter" : "gauge",
					       exposition->lines[i]->str);
		g_string_free(exposition->lines[i], TRUE);
	}
	g_free(exposition);
	return text;
}

/* Appends NAME="VALUE", with a comma before all but the first. An empty value is no label. */
static void add_label(GString *labels, const char *name, const char *value)
{
	g_autofree char *valid = g_utf8_make_valid(value, -1);
	const char *end = g_utf8_offset_to_pointer(
		valid, MIN(g_utf8_strlen(valid, -1), LABEL_CHARACTERS_MAX));

	if (!*valid)
		return;
	g_string_append_printf(labels, "%s%s=\"", labels->len ? "," : "", name);
	for (const char *at = valid; at < end; at++) {
		if (*at == '"' || *at == '\\' || *at == '\n')
			g_string_append_c(labels, '\\');
		g_string_append_c(labels, *at == '\n' ? 'n' : g_ascii_iscntrl(*at) ? '?' : *at);
	}
	g_string_append_c(labels, '"');
}

static void series_free(void *data)
{
	g_free(((struct series *)data)->labels);
	g_free(data);
}

/* Sets this capture's value. @cpu is -1 for none, and @more is further labels or empty. */
static void put(struct gator_ledger *ledger, enum family family, int cpu, const char *more,
		double value)
{
	g_autoptr(GString) labels = g_string_new(ledger->target);
	struct series *series;

	if (cpu >= 0)
		g_string_append_printf(labels, ",cpu=\"%d\"", cpu);
	if (*more)
		g_string_append_printf(labels, ",%s", more);
	series = g_hash_table_lookup(ledger->by_labels[family], labels->str);
	if (!series) {
		if (ledger->series->len >= SERIES_MAX)
			return;
		series = g_new0(struct series, 1);
		series->family = family;
		series->labels = g_strdup(labels->str);
		g_ptr_array_add(ledger->series, series);
		g_hash_table_insert(ledger->by_labels[family], series->labels, series);
	}
	series->value = value;
}

struct gator_ledger *gator_ledger_new(const char *target)
{
	struct gator_ledger *ledger = g_new0(struct gator_ledger, 1);
	GString *label = g_string_new(NULL);

	add_label(label, "target", target);
	ledger->target = g_string_free(label, FALSE);
	ledger->series = g_ptr_array_new_with_free_func(series_free);
	ledger->busy = g_array_new(FALSE, TRUE, sizeof(int64_t));
	for (size_t i = 0; i < FAMILIES; i++)
		ledger->by_labels[i] = g_hash_table_new(g_str_hash, g_str_equal);
	put(ledger, UP, -1, "", 0);
	put(ledger, CAPTURES, -1, "", 0);
	return ledger;
}

void gator_ledger_free(struct gator_ledger *ledger)
{
	for (size_t i = 0; i < FAMILIES; i++)
		g_hash_table_unref(ledger->by_labels[i]);
	g_array_unref(ledger->busy);
	g_ptr_array_unref(ledger->series);
	g_free(ledger->target);
	g_free(ledger);
}

static void add_run(void *busy, const struct gator_run *run)
{
	if (run->thread->tid)
		g_array_index((GArray *)busy, int64_t, run->cpu) += run->end - run->start;
}

void gator_ledger_follow(struct gator_ledger *ledger, const struct gator_model *model)
{
	const struct gator_filter filter = { .from = ledger->followed, .to = model->end };

	g_array_set_size(ledger->busy, model->cpus->len);
	gator_each_run(model, &filter, NULL, add_run, ledger->busy);
	ledger->followed = model->end;
}

static void read_metric(struct gator_ledger *ledger, const struct gator_metric *metric)
{
	g_autoptr(GString) labels = g_string_new(NULL);

	add_label(labels, "counter", metric->label);
	add_label(labels, "name", metric->name);
	if (metric->estimated)
		put(ledger, ESTIMATED, -1, labels->str, 1);
	add_label(labels, "units", metric->hardware ? "" : metric->units);
	if (!metric->per_cpu && metric->series->len) {
		put(ledger, gator_metric_adds_up(metric) ? EVENTS : LEVEL, -1, labels->str,
		    (double)gator_metric_total(metric, -1) * metric->scale);
		return;
	}
	for (size_t i = 0; i < metric->series->len; i++) {
		const struct gator_series *series = metric->series->pdata[i];
		int cpu = (int)series->cpu;

		if (!series->pid)
			put(ledger, gator_metric_adds_up(metric) ? EVENTS : LEVEL, cpu, labels->str,
			    (double)gator_metric_total(metric, cpu) * metric->scale);
	}
}

static bool is_of_system(const struct gator_metric *metric)
{
	for (size_t i = 0; i < metric->series->len; i++)
		if (!((const struct gator_series *)metric->series->pdata[i])->pid)
			return !metric->accounting;
	return false;
}

static void read_model(struct gator_ledger *ledger, const struct gator_model *model)
{
	put(ledger, CAPTURES, -1, "", 1);
	for (int cpu = 0; cpu < (int)model->cpus->len; cpu++) {
		const struct gator_cpu *core = model->cpus->pdata[cpu];

		put(ledger, SAMPLES, cpu, "", (double)core->samples);
		put(ledger, LOST_SAMPLES, cpu, "cause=\"buffer_full\"",
		    (double)gator_model_account(model, GATOR_KEY_LOST, cpu));
		put(ledger, LOST_SAMPLES, cpu, "cause=\"missed\"",
		    (double)gator_model_account(model, GATOR_KEY_MISSED, cpu));
		put(ledger, LOST_RECORDS, cpu, "",
		    (double)gator_model_account(model, GATOR_KEY_LOST_EVENTS, cpu));
		if (core->switches && cpu < (int)ledger->busy->len)
			put(ledger, BUSY, cpu, "",
			    (double)g_array_index(ledger->busy, int64_t, cpu) / GATOR_NS_PER_S);
	}
	for (size_t i = 0; i < model->metrics->len; i++)
		if (is_of_system(model->metrics->pdata[i]))
			read_metric(ledger, model->metrics->pdata[i]);
}

void gator_ledger_carry(struct gator_ledger *ledger, const struct gator_model *model)
{
	gator_ledger_follow(ledger, model);
	read_model(ledger, model);
	for (size_t i = 0; i < ledger->series->len; i++) {
		struct series *series = ledger->series->pdata[i];
		bool counter = families[series->family].counter;

		series->carried += counter ? series->value : 0;
		series->value = counter ? 0 : NAN;
	}
	g_array_set_size(ledger->busy, 0);
	ledger->followed = 0;
}

void gator_ledger_expose(struct gator_ledger *ledger, const struct gator_model *model, bool up,
			 struct gator_exposition *exposition)
{
	put(ledger, UP, -1, "", up);
	if (model)
		read_model(ledger, model);
	for (size_t i = 0; i < ledger->series->len; i++) {
		const struct series *series = ledger->series->pdata[i];

		if (isnan(series->value) || (series->family == LEVEL && !up))
			continue;
		g_string_append_printf(exposition->lines[series->family], "%s{%s} %.16g\n",
				       families[series->family].name, series->labels,
				       series->carried + series->value);
	}
}
