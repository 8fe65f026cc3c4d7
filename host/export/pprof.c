// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The pprof format. Messages of one type that follow each other are read as one, so the profile is
 * written as many small ones and is never in memory as a whole.
 */
#include <math.h>
#include <zlib.h>

#include "host/cli.h"
#include "host/export/export.h"
#include "host/export/profile.pb-c.h"
#include "host/report/summary.h"

#define CHUNK 131072

/* The samples of one stack in one thread. */
struct group {
	const struct gator_identity *thread;
	const struct gator_identity *process;
	uint64_t stack;
	int64_t samples;
	int64_t amounts[];
};

struct writer {
	const struct gator_export *job;
	struct gator_columns columns;
	int64_t period; /* of the timer; 0 if samples do not stand for time */
	GArray *groups;
	struct gator_table groups_by_key;
	struct gator_table tasks; /* numbers for pairs of thread and process */

	GHashTable *strings;	      /* from raw text to its index */
	struct gator_table functions; /* ids, by function and file */
	struct gator_table mappings;  /* those written, by index */
	GArray *locations;	      /* for each site, whether it has been written */

	FILE *out;
	z_stream zlib;
	GByteArray *pending;
};

static void compress_pending(struct writer *writer, int flush)
{
	uint8_t chunk[CHUNK / 4];

	writer->zlib.next_in = writer->pending->data;
	writer->zlib.avail_in = writer->pending->len;
	do {
		writer->zlib.next_out = chunk;
		writer->zlib.avail_out = sizeof(chunk);
		deflate(&writer->zlib, flush);
		fwrite(chunk, 1, sizeof(chunk) - writer->zlib.avail_out, writer->out);
	} while (!writer->zlib.avail_out);
	g_byte_array_set_size(writer->pending, 0);
}

static void put(struct writer *writer, const Pprof__Profile *part)
{
	size_t before = writer->pending->len;

	g_byte_array_set_size(writer->pending, before + pprof__profile__get_packed_size(part));
	pprof__profile__pack(part, writer->pending->data + before);
	if (writer->pending->len >= CHUNK)
		compress_pending(writer, Z_NO_FLUSH);
}

/* @text must outlive the writer. pprof prints names as they are, so they are made safe here. */
static int64_t string(struct writer *writer, const char *text)
{
	Pprof__Profile part = PPROF__PROFILE__INIT;
	size_t next = g_hash_table_size(writer->strings);
	g_autofree char *safe = NULL;
	void *index;

	if (g_hash_table_lookup_extended(writer->strings, text, NULL, &index))
		return GPOINTER_TO_SIZE(index);
	g_hash_table_insert(writer->strings, (char *)text, GSIZE_TO_POINTER(next));
	safe = gator_safe_text(text);
	part.n_string_table = 1;
	part.string_table = &safe;
	put(writer, &part);
	return next;
}

static uint64_t mapping_id(struct writer *writer, const struct gator_library *library)
{
	Pprof__Profile part = PPROF__PROFILE__INIT;
	Pprof__Mapping mapping = PPROF__MAPPING__INIT, *list = &mapping;

	mapping.id = library->index + 1;
	if (gator_table_get(&writer->mappings, mapping.id))
		return mapping.id;
	gator_table_put(&writer->mappings, mapping.id, writer);
	mapping.filename = string(writer, library->path);
	mapping.build_id = string(writer, library->build_id);
	/* Or pprof would look for the files on the machine where it runs. */
	mapping.has_functions = mapping.has_filenames = true;
	mapping.has_line_numbers = mapping.has_inline_frames = true;
	part.n_mapping = 1;
	part.mapping = &list;
	put(writer, &part);
	return mapping.id;
}

static uint64_t function_id(struct writer *writer, const struct gator_source_frame *frame)
{
	Pprof__Profile part = PPROF__PROFILE__INIT;
	Pprof__Function function = PPROF__FUNCTION__INIT, *list = &function;
	uint64_t key;

	function.filename = frame->file ? string(writer, frame->file) : 0;
	key = (uint64_t)function.filename << 32 | frame->function->index;
	function.id = GPOINTER_TO_SIZE(gator_table_get(&writer->functions, key));
	if (function.id)
		return function.id;
	function.id = writer->functions.count + 1;
	gator_table_put(&writer->functions, key, GSIZE_TO_POINTER(function.id));
	function.name = string(writer, frame->function->name);
	part.n_function = 1;
	part.function = &list;
	put(writer, &part);
	return function.id;
}

static void put_location(struct writer *writer, const struct gator_site *site)
{
	Pprof__Profile part = PPROF__PROFILE__INIT;
	Pprof__Location location = PPROF__LOCATION__INIT, *list = &location;
	g_autofree Pprof__Line *lines = g_new(Pprof__Line, site->count);
	g_autofree Pprof__Line **pointers = g_new(Pprof__Line *, site->count);

	for (size_t i = 0; i < site->count; i++) {
		pprof__line__init(&lines[i]);
		lines[i].function_id = function_id(writer, &site->frames[i]);
		lines[i].line = site->frames[i].line;
		pointers[i] = &lines[i];
	}
	location.id = site->index + 1;
	location.mapping_id = mapping_id(writer, site->frames[0].function->library);
	location.address = site->offset;
	location.n_line = site->count;
	location.line = pointers;
	part.n_location = 1;
	part.location = &list;
	put(writer, &part);
}

static uint64_t location_id(struct writer *writer, const struct gator_site *site)
{
	if (site->index >= writer->locations->len)
		g_array_set_size(writer->locations, site->index + 1);
	if (!writer->locations->data[site->index]) {
		writer->locations->data[site->index] = true;
		put_location(writer, site);
	}
	return site->index + 1;
}

static void put_group(struct writer *writer, const struct group *group, GPtrArray *sites)
{
	static const char *const keys[] = { "process", "thread", "pid", "tid" };
	Pprof__Profile part = PPROF__PROFILE__INIT;
	Pprof__Sample sample = PPROF__SAMPLE__INIT, *list = &sample;
	Pprof__Label labels[G_N_ELEMENTS(keys)], *pointers[G_N_ELEMENTS(keys)];
	int64_t values[2 + GATOR_COLUMNS_MAX] = { group->samples };
	uint64_t ids[GATOR_STACK_MAX];

	gator_symbols_sites(writer->job->symbols, group->stack, sites);
	for (size_t i = 0; i < sites->len; i++)
		ids[i] = location_id(writer, sites->pdata[i]);
	sample.n_value = 1;
	if (writer->period)
		values[sample.n_value++] = (uint64_t)group->samples * writer->period;
	for (size_t i = 0; i < writer->columns.count; i++)
		values[sample.n_value++] = group->amounts[i];
	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
		pprof__label__init(pointers[i] = &labels[i]);
		labels[i].key = string(writer, keys[i]);
	}
	labels[0].str = string(writer, group->process->name);
	labels[1].str = string(writer, group->thread->name);
	labels[2].num = group->thread->pid;
	labels[3].num = group->thread->tid;

	sample.value = values;
	sample.n_location_id = sites->len;
	sample.location_id = ids;
	sample.n_label = G_N_ELEMENTS(keys);
	sample.label = pointers;
	part.n_sample = 1;
	part.sample = &list;
	put(writer, &part);
}

static void put_type(struct writer *writer, const char *name, const char *unit)
{
	Pprof__Profile part = PPROF__PROFILE__INIT;
	Pprof__ValueType type = PPROF__VALUE_TYPE__INIT, *list = &type;

	type.type = string(writer, name);
	type.unit = string(writer, unit);
	part.n_sample_type = 1;
	part.sample_type = &list;
	put(writer, &part);
}

static void put_header(struct writer *writer, const GPtrArray *faults)
{
	const struct gator_model *model = writer->job->model;
	const struct gator_filter *filter = &writer->job->filter;
	const struct gator_metric *trigger = gator_model_metric(model, model->trigger_key);
	g_autofree int64_t *comments = g_new(int64_t, faults->len + 1);
	Pprof__ValueType period = PPROF__VALUE_TYPE__INIT;
	Pprof__Profile part = PPROF__PROFILE__INIT;

	string(writer, "");
	put_type(writer, "samples", "count");
	if (writer->period)
		put_type(writer, "cpu", "nanoseconds");
	for (size_t i = 0; i < writer->columns.count; i++)
		put_type(writer, writer->columns.first[i]->label, "count");
	for (size_t i = 0; i < faults->len; i++)
		comments[part.n_comment++] = string(writer, faults->pdata[i]);
	if (writer->columns.count)
		comments[part.n_comment++] = string(
			writer,
			"Counter values are estimates, from the interval before each sample.");
	part.comment = comments;
	period.type = string(writer, trigger ? trigger->label : "cpu");
	period.unit = string(writer, trigger ? "count" : "nanoseconds");
	part.period_type = &period;
	part.period = trigger ? (int64_t)model->trigger_period : writer->period;
	part.default_sample_type = string(writer, "samples");
	part.duration_nanos = gator_summary_duration(model, filter);
	part.time_nanos = model->wall_clock;
	if (model->wall_clock)
		gator_accumulate(&part.time_nanos, MAX(filter->from, model->start));
	put(writer, &part);
}

static struct group *group_at(const struct writer *writer, size_t index)
{
	return (void *)(writer->groups->data + index * g_array_get_element_size(writer->groups));
}

static void add_sample(void *context, const struct gator_hit *hit)
{
	struct writer *writer = context;
	uint64_t pair = (uint64_t)hit->thread->index << 32 | hit->process->index;
	uint64_t task = GPOINTER_TO_SIZE(gator_table_get(&writer->tasks, pair));
	struct group *group;

	if (!task) {
		task = writer->tasks.count + 1;
		gator_table_put(&writer->tasks, pair, GSIZE_TO_POINTER(task));
	}
	group = group_at(writer, gator_intern(&writer->groups_by_key, writer->groups,
					      task << 32 | hit->stack, NULL));
	group->thread = hit->thread;
	group->process = hit->process;
	group->stack = hit->stack;
	group->samples++;
	for (size_t i = 0; i < writer->columns.count; i++)
		gator_accumulate(&group->amounts[i], hit->amounts[i]);
}

int gator_export_pprof(const struct gator_export *job, FILE *out, struct gator_error *error)
{
	const struct gator_model *model = job->model;
	g_autoptr(GPtrArray) faults = gator_summary_faults(model);
	g_autoptr(GPtrArray) sites = g_ptr_array_new();
	struct writer writer = { .job = job, .out = out };

	/* 16 more window bits ask for the gzip wrapper. */
	if (deflateInit2(&writer.zlib, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		return gator_fail(error, -ENOMEM, "cannot start compressing: out of memory");
	gator_columns_find(model, &writer.columns);
	writer.period = model->rate && !model->trigger_key ? llround(1e9 / model->rate) : 0;
	writer.groups = g_array_new(FALSE, TRUE,
				    sizeof(struct group) + writer.columns.count * sizeof(int64_t));
	writer.strings = g_hash_table_new(g_str_hash, g_str_equal);
	writer.locations = g_array_new(FALSE, TRUE, sizeof(bool));
	writer.pending = g_byte_array_sized_new(2 * CHUNK);

	gator_each_sample(model, &job->filter, &writer.columns, add_sample, &writer);
	gator_table_clear(&writer.groups_by_key);
	put_header(&writer, faults);
	for (size_t i = 0; i < writer.groups->len; i++)
		put_group(&writer, group_at(&writer, i), sites);
	compress_pending(&writer, Z_FINISH);

	deflateEnd(&writer.zlib);
	g_byte_array_unref(writer.pending);
	g_array_unref(writer.locations);
	gator_table_clear(&writer.mappings);
	gator_table_clear(&writer.functions);
	gator_table_clear(&writer.tasks);
	g_hash_table_unref(writer.strings);
	g_array_unref(writer.groups);
	return 0;
}
