// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/model/arm.h"
#include "host/model/store.h"
#include "protocol/build_id.h"

#define TIME_MAX (INT64_MAX / 4)

/* Ticks, turns and points are handled alike, as items that start with a time. */
G_STATIC_ASSERT(sizeof(struct gator_tick) == sizeof(struct gator_point));
G_STATIC_ASSERT(sizeof(struct gator_turn) == sizeof(struct gator_point));

static int64_t item_time(const void *items, size_t index)
{
	return *(const int64_t *)((const char *)items + index * sizeof(struct gator_point));
}

void gator_table_put(struct gator_table *table, uint64_t key, void *value)
{
	if (gator_table_set(table, key, value))
		g_error("out of memory");
}

uint32_t gator_intern(struct gator_table *table, GArray *items, uint64_t key, const void *item)
{
	uint32_t found = GPOINTER_TO_UINT(gator_table_get(table, key));

	if (found)
		return found - 1;
	if (item)
		g_array_append_vals(items, item, 1);
	else
		g_array_set_size(items, items->len + 1);
	gator_table_put(table, key, GUINT_TO_POINTER(items->len));
	return items->len - 1;
}

char *gator_build_id_text(const void *bytes, size_t size)
{
	struct gator_build_id id = { .size = MIN(size, GATOR_BUILD_ID_MAX) };
	char text[GATOR_BUILD_ID_TEXT];

	memcpy(id.bytes, bytes, id.size);
	gator_build_id_format(&id, text);
	return g_strdup(text);
}

const char *gator_store_text(struct gator_store *store, struct gator_span text)
{
	g_autofree char *valid = g_utf8_make_valid(text.size ? text.data : "", text.size);

	return g_string_chunk_insert_const(store->strings, valid);
}

const char *gator_store_string(struct gator_store *store, const char *text)
{
	return gator_store_text(store, (struct gator_span){ text, strlen(text) });
}

int64_t gator_store_time(struct gator_store *store, int64_t time)
{
	time = CLAMP(time, 0, TIME_MAX);
	store->model.end = MAX(store->model.end, time);
	return time;
}

static void cpu_free(void *data)
{
	struct gator_cpu *cpu = data;

	g_array_unref(cpu->ticks);
	g_array_unref(cpu->turns);
	g_array_unref(cpu->idle);
	g_free(cpu);
}

struct gator_cpu *gator_store_cpu(struct gator_store *store, int64_t number)
{
	GPtrArray *cpus = store->model.cpus;

	if (number < 0 || number >= GATOR_CPUS_MAX)
		return NULL;
	while (cpus->len <= number) {
		struct gator_cpu *cpu = g_new0(struct gator_cpu, 1);

		cpu->cpuid = GATOR_CPUID_UNKNOWN;
		cpu->ticks = g_array_new(FALSE, FALSE, sizeof(struct gator_tick));
		cpu->turns = g_array_new(FALSE, FALSE, sizeof(struct gator_turn));
		cpu->idle = g_array_new(FALSE, FALSE, sizeof(struct gator_point));
		g_ptr_array_add(cpus, cpu);
	}
	return cpus->pdata[number];
}

void gator_store_append(struct gator_store *store, GArray *timeline, const void *item)
{
	if (timeline->len && item_time(item, 0) < item_time(timeline->data, timeline->len - 1))
		g_hash_table_add(store->unsorted, timeline);
	g_array_append_vals(timeline, item, 1);
}

size_t gator_timeline_find(const GArray *items, int64_t time)
{
	size_t low = 0, high = items->len;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (item_time(items->data, middle) < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct gator_model *gator_model_new(void)
{
	struct gator_store *store = g_new0(struct gator_store, 1);
	struct gator_model *model = &store->model;

	model->source = "unknown";
	model->target = "";
	model->attributes = g_hash_table_new(g_str_hash, g_str_equal);
	model->build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	model->kernel_symbols = g_string_new(NULL);
	model->cpus = g_ptr_array_new_with_free_func(cpu_free);
	model->metrics = g_ptr_array_new_with_free_func(gator_metric_free);
	model->threads = g_ptr_array_new();
	model->notes = g_ptr_array_new_with_free_func(gator_note_free);
	model->images = g_array_new(FALSE, FALSE, sizeof(struct gator_image));
	model->entries = g_array_new(FALSE, TRUE, sizeof(struct gator_entry));
	store->strings = g_string_chunk_new(4096);
	store->unsorted = g_hash_table_new(NULL, NULL);
	store->metric_names = g_hash_table_new(NULL, NULL);
	store->stacks = gator_stacks_new(model);
	store->threads = gator_threads_new();
	store->notes = gator_notes_new();
	gator_threads_settle(store);
	return model;
}

void gator_model_free(struct gator_model *model)
{
	struct gator_store *store = gator_store_of(model);

	if (!model)
		return;
	gator_arm_free(store->arm);
	gator_notes_free(store->notes);
	gator_threads_free(store->threads);
	gator_stacks_free(store->stacks);
	gator_table_clear(&store->metrics);
	gator_inventory_clear(&store->inventory);
	g_hash_table_unref(store->metric_names);
	g_hash_table_unref(store->unsorted);
	g_string_chunk_free(store->strings);
	g_array_unref(model->entries);
	g_array_unref(model->images);
	g_ptr_array_unref(model->notes);
	g_ptr_array_unref(model->threads);
	g_ptr_array_unref(model->metrics);
	g_ptr_array_unref(model->cpus);
	g_string_free(model->kernel_symbols, TRUE);
	g_hash_table_unref(model->build_ids);
	g_hash_table_unref(model->attributes);
	g_free(model->folder);
	g_free(store);
}

static int compare_items(const void *a, const void *b)
{
	return GATOR_COMPARE(item_time(a, 0), item_time(b, 0));
}

static gboolean sort_timeline(void *timeline, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *data)
{
	g_array_sort(timeline, compare_items);
	return TRUE;
}

void gator_model_settle(struct gator_model *model)
{
	struct gator_store *store = gator_store_of(model);

	if (store->arm)
		gator_arm_settle(store->arm);
	g_hash_table_foreach_remove(store->unsorted, sort_timeline, NULL);
	gator_threads_settle(store);
	gator_metrics_settle(store);
	gator_notes_settle(store);
}

/* Removes the items before @time, but for the last @keep of them. */
static void trim(GArray *timeline, int64_t time, size_t keep)
{
	size_t old = gator_timeline_find(timeline, time);

	if (old > keep)
		g_array_remove_range(timeline, 0, old - keep);
}

void gator_model_drop(struct gator_model *model, int64_t time)
{
	struct gator_store *store = gator_store_of(model);

	gator_model_settle(model);
	if (time <= model->start)
		return;
	model->start = MIN(time, model->end);
	for (size_t i = 0; i < model->cpus->len; i++) {
		struct gator_cpu *cpu = model->cpus->pdata[i];

		trim(cpu->ticks, time, 0);
		trim(cpu->turns, time, 1);
		trim(cpu->idle, time, 1);
	}
	for (size_t i = 0; i < model->metrics->len; i++) {
		struct gator_metric *metric = model->metrics->pdata[i];

		gator_metrics_drop(metric, time);
		for (size_t j = 0; j < metric->series->len; j++)
			trim(((struct gator_series *)metric->series->pdata[j])->points, time, 1);
	}
	gator_stacks_collect(store);
	gator_threads_drop(store, time);
	gator_notes_drop(store, time);
}

uint64_t gator_model_samples(const struct gator_model *model)
{
	uint64_t samples = 0;

	for (size_t i = 0; i < model->cpus->len; i++)
		samples += ((const struct gator_cpu *)model->cpus->pdata[i])->samples;
	return samples;
}
