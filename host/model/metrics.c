// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Counters and their series. */
#include <math.h>

#include "host/model/store.h"
#include "xml/choose.h"

struct metric {
	struct gator_metric public;
	struct gator_table series; /* by pid and CPU */
	bool defined;
};

static void series_free(void *data)
{
	struct gator_series *series = data;

	g_array_unref(series->points);
	g_free(series);
}

void gator_metric_free(void *data)
{
	struct metric *metric = data;

	gator_table_clear(&metric->series);
	g_ptr_array_unref(metric->public.series);
	g_free(metric);
}

static struct gator_metric *add_metric(struct gator_store *store, int32_t key)
{
	struct metric *own = g_new0(struct metric, 1);
	struct gator_metric *metric = &own->public;
	g_autofree char *name = g_strdup_printf("key_%d", key);

	metric->model = &store->model;
	metric->key = key;
	metric->name = metric->label = gator_store_string(store, name);
	metric->units = "";
	metric->event = GATOR_NO_EVENT;
	metric->scale = 1;
	metric->series = g_ptr_array_new_with_free_func(series_free);
	g_ptr_array_add(store->model.metrics, metric);
	gator_table_put(&store->metrics, (uint32_t)key, metric);
	return metric;
}

struct gator_metric *gator_metrics_get(struct gator_store *store, int32_t key)
{
	return gator_table_get(&store->metrics, (uint32_t)key) ?: add_metric(store, key);
}

struct gator_metric *gator_metrics_invent(struct gator_store *store)
{
	return add_metric(store, --store->last_own_key);
}

void gator_metrics_name(struct gator_store *store, struct gator_metric *metric, const char *name)
{
	const char *plain = gator_store_string(store, name);
	unsigned int users = GPOINTER_TO_UINT(g_hash_table_lookup(store->metric_names, plain)) + 1;
	g_autofree char *numbered = g_strdup_printf("%s #%u", plain, users);

	g_hash_table_insert(store->metric_names, (char *)plain, GUINT_TO_POINTER(users));
	metric->name = users > 1 ? gator_store_string(store, numbered) : plain;
}

static bool is_accounting(const char *name)
{
	for (size_t i = 0; i < GATOR_ACCOUNTS; i++)
		if (!strcmp(name, gator_account_names[i]))
			return true;
	return !strcmp(name, GATOR_LOST_STACKS);
}

void gator_metrics_define(struct gator_store *store, struct gator_metric *metric,
			  const struct gator_counter *counter)
{
	static const enum gator_value_kind kinds[] = {
		[GATOR_CLASS_DELTA] = GATOR_VALUE_DELTA,
		[GATOR_CLASS_INCIDENT] = GATOR_VALUE_INCIDENT,
		[GATOR_CLASS_ABSOLUTE] = GATOR_VALUE_LEVEL,
		[GATOR_CLASS_ACTIVITY] = GATOR_VALUE_STATE,
	};
	struct metric *own = container_of(metric, struct metric, public);
	char label[GATOR_NAME_SIZE];
	struct gator_event event;

	if (own->defined)
		return;
	own->defined = true;
	gator_counter_describe(counter, &store->inventory, &event);
	gator_metrics_name(store, metric, counter->name);
	metric->label =
		gator_store_string(store, gator_counter_label(counter, &store->inventory, label));
	metric->units = gator_store_string(store, event.units);
	metric->event = counter->event;
	metric->kind = kinds[event.class];
	metric->scale = isnormal(event.multiplier) ? event.multiplier : 1;
	metric->hardware = g_str_has_suffix(counter->name, "_ccnt") ||
			   (gator_slot_number(counter->name) >= 0 &&
			    !g_str_has_prefix(counter->name, GATOR_TRACEPOINT_SET));
	metric->accounting = is_accounting(counter->name);
	metric->hidden = event.derived || !strcmp(counter->name, GATOR_MULTIPLEXED);
	metric->per_cpu = event.per_cpu || metric->hardware || metric->accounting;
}

static uint64_t series_key(uint32_t cpu, uint32_t pid)
{
	return (uint64_t)pid << 32 | cpu;
}

bool gator_metrics_add(struct gator_store *store, struct gator_metric *metric, int64_t cpu,
		       uint32_t pid, int64_t time, int64_t value)
{
	struct metric *own = container_of(metric, struct metric, public);
	struct gator_point point = { .time = time, .value = value };
	struct gator_series *series;

	if (cpu < 0 || cpu >= GATOR_CPUS_MAX)
		return false;
	series = gator_table_get(&own->series, series_key(cpu, pid));
	if (!series) {
		series = g_new0(struct gator_series, 1);
		series->cpu = cpu;
		series->pid = pid;
		series->points = g_array_new(FALSE, FALSE, sizeof(point));
		g_ptr_array_add(metric->series, series);
		gator_table_put(&own->series, series_key(cpu, pid), series);
	}
	gator_accumulate(&series->sum, value);
	gator_store_append(store, series->points, &point);
	return true;
}

void gator_metrics_drop(struct gator_metric *metric, int64_t time)
{
	struct metric *own = container_of(metric, struct metric, public);

	for (size_t i = metric->series->len; i--;) {
		const struct gator_series *series = metric->series->pdata[i];

		if (series->pid && gator_series_last(series)->time < time) {
			gator_table_remove(&own->series, series_key(series->cpu, series->pid));
			g_ptr_array_remove_index_fast(metric->series, i);
		}
	}
}

const struct gator_metric *gator_model_named(const struct gator_model *model, const char *name)
{
	for (size_t i = 0; i < model->metrics->len; i++) {
		const struct gator_metric *metric = model->metrics->pdata[i];

		if (!strcmp(metric->name, name))
			return metric;
	}
	return NULL;
}

/* The values of GATOR_MULTIPLEXED are the keys of the counters that were scaled. */
void gator_metrics_settle(struct gator_store *store)
{
	const struct gator_metric *keys = gator_model_named(&store->model, GATOR_MULTIPLEXED);

	for (size_t i = 0; keys && i < keys->series->len; i++) {
		const GArray *points = ((struct gator_series *)keys->series->pdata[i])->points;

		for (size_t j = 0; j < points->len; j++) {
			struct gator_metric *metric =
				gator_table_get(&store->metrics,
						g_array_index(points, struct gator_point, j).value);

			if (metric)
				metric->estimated = true;
		}
	}
}

const struct gator_metric *gator_model_metric(const struct gator_model *model, int32_t key)
{
	return gator_table_get(&gator_store_of(model)->metrics, (uint32_t)key);
}

const struct gator_series *gator_metric_series(const struct gator_metric *metric, uint32_t cpu)
{
	return gator_table_get(&container_of(metric, struct metric, public)->series,
			       series_key(cpu, 0));
}

int64_t gator_metric_total(const struct gator_metric *metric, int cpu)
{
	bool found = false;
	int64_t total = 0;

	for (size_t i = 0; i < metric->series->len; i++) {
		const struct gator_series *series = metric->series->pdata[i];

		if (series->pid || (cpu >= 0 && series->cpu != (uint32_t)cpu))
			continue;
		if (gator_metric_adds_up(metric))
			gator_accumulate(&total, series->sum);
		else if (!found || gator_series_last(series)->value > total)
			total = gator_series_last(series)->value;
		found = true;
	}
	return total;
}

const struct gator_metric *gator_model_accounting(const struct gator_model *model,
						  enum gator_key key)
{
	return gator_model_named(model, gator_account_name(key));
}

uint64_t gator_model_account(const struct gator_model *model, enum gator_key key, int cpu)
{
	const struct gator_metric *metric = gator_model_accounting(model, key);

	return metric ? MAX(gator_metric_total(metric, cpu), 0) : 0;
}
