// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "tests/fuzz/host_side.h"

#include <unistd.h>

#include "host/model/select.h"
#include "protocol/frame.h"
#include "protocol/frame_reader.h"
#include "tests/unit/record_mill.h"

#define MERGE_LIMIT 4096

static int keep_frame(void *context, const void *data, size_t size)
{
	assert(size <= GATOR_FRAME_MAX);
	fuzz_add(context, data, size);
	return 0;
}

void fuzz_pipeline_init(struct fuzz_pipeline *pipeline)
{
	pipeline->frames = g_byte_array_new();
	pipeline->translator = gator_translator_new(&(struct gator_translator_options){
		.extended = true, .write = keep_frame, .context = pipeline->frames });
	pipeline->merge = gator_merge_new(gator_translator_sink(pipeline->translator), MERGE_LIMIT);
	pipeline->sink = gator_merge_sink(pipeline->merge);
}

void fuzz_pipeline_uninit(struct fuzz_pipeline *pipeline)
{
	gator_merge_free(pipeline->merge);
	gator_translator_free(pipeline->translator);
	g_byte_array_unref(pipeline->frames);
}

void fuzz_push_capture(struct gator_sink *sink, uint64_t seed)
{
	g_autofree struct mill *mill = g_new0(struct mill, 1);

	mill->seed = seed;
	mill->functions = 20;
	mill->threads = 3;
	gator_sink_put(sink, GATOR_STREAM_CONTROL, mill_typed(mill, GATOR_RECORD_BEGIN));
	for (unsigned int round = 0; round < 2; round++) {
		mill->time += MILL_PERIOD;
		for (unsigned int type = GATOR_RECORD_TYPES; type > GATOR_RECORD_BEGIN; type--)
			gator_sink_put(sink, GATOR_STREAM_CPU0, mill_typed(mill, type));
	}
	sink->advance(sink, mill->time + MILL_PERIOD);
}

static int feed_model(void *model, const void *frame, size_t size, struct gator_error *error)
{
	/* In a copy of the exact size, reading past the frame's end is caught. */
	g_autofree void *copy = g_memdup2(frame, size);

	return gator_model_feed(model, copy ?: frame, size, error);
}

static void check_hit(void *context, const struct gator_hit *hit)
{
	const struct gator_model *model = context;
	uint32_t index = hit->stack;

	assert(g_utf8_validate(hit->thread->name, -1, NULL));
	assert(g_utf8_validate(hit->process->name, -1, NULL));
	while (index) {
		const struct gator_entry *entry;

		assert(index < model->entries->len);
		entry = gator_array_at(model->entries, struct gator_entry, index);
		assert(entry->image < model->images->len && entry->caller < index);
		index = entry->caller;
	}
}

static void check_run(void *context G_GNUC_UNUSED, const struct gator_run *run)
{
	assert(run->start <= run->end && run->thread && run->process);
}

static void walk_model(struct gator_model *model)
{
	struct gator_columns columns;
	double bins[4];

	gator_columns_find(model, &columns);
	gator_each_sample(model, &GATOR_FILTER_ALL, &columns, check_hit, model);
	gator_each_run(model, &GATOR_FILTER_ALL, &columns, check_run, NULL);
	for (size_t i = 0; i < model->metrics->len; i++) {
		const struct gator_metric *metric = model->metrics->pdata[i];

		assert(g_utf8_validate(metric->label, -1, NULL));
		gator_metric_total(metric, -1);
		for (size_t j = 0; j < metric->series->len; j++)
			gator_series_bin(metric, metric->series->pdata[j], 0, model->end / 8 + 1,
					 ARRAY_SIZE(bins), bins);
	}
	for (size_t i = 0; i < model->notes->len; i++)
		assert(g_utf8_validate(((struct gator_note *)model->notes->pdata[i])->text, -1,
				       NULL));
}

void fuzz_read_capture(const char *captured, const uint8_t *data, size_t size)
{
	struct gator_model *model = gator_model_new();
	int fd = fuzz_open(data, size);
	struct gator_error error;

	if (captured && gator_model_describe(model, GATOR_DOCUMENT_CAPTURED, captured,
					     strlen(captured), &error))
		g_error("%s", error.text);
	if (gator_frames_read(fd, feed_model, model, &error) >= 0) {
		gator_model_settle(model);
		walk_model(model);
		gator_model_drop(model, model->end / 2);
		walk_model(model);
	}
	close(fd);
	gator_model_free(model);
}
