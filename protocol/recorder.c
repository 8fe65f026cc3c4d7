// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/recorder.h"

#include "protocol/merge.h"
#include "protocol/trace_file.h"

struct gator_recorder {
	struct gator_sink sink;
	struct gator_apc *apc;
	struct gator_merge *merge;
	struct gator_trace_file trace;
	struct gator_translator *translator;
	struct gator_collector *collector;
	void (*see)(void *context, const void *frame, size_t size);
	void *see_context;
	bool see_only;
};

static int write_frame(void *context, const void *data, size_t size)
{
	struct gator_recorder *recorder = context;

	if (recorder->see)
		recorder->see(recorder->see_context, (const char *)data + sizeof(uint32_t),
			      size - sizeof(uint32_t));
	return recorder->see_only ? 0 : gator_apc_write(recorder->apc, data, size);
}

static int note_sampled(void *context, const struct gator_file *file, uint32_t pid)
{
	(void)pid;
	return gator_collector_add(((struct gator_recorder *)context)->collector, file);
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_recorder *recorder = container_of(sink, struct gator_recorder, sink);
	struct gator_sink *next = gator_merge_sink(recorder->merge);

	return next->push(next, stream, records, size);
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_recorder *recorder = container_of(sink, struct gator_recorder, sink);
	struct gator_sink *next = gator_merge_sink(recorder->merge);
	int result = next->advance(next, horizon);
	struct gator_error repeated_by_explain;

	return result ? result : gator_apc_flush(recorder->apc, &repeated_by_explain);
}

struct gator_recorder *gator_recorder_new(const struct gator_collector_options *options,
					  size_t merge_limit)
{
	struct gator_recorder *recorder = gator_alloc(sizeof(*recorder));
	struct gator_translator_options translation = {
		.extended = true,
		.name_mapped = options->name_mapped,
		.touch_mapped = options->all_mapped,
		.write = write_frame,
		.sampled = note_sampled,
		.context = recorder,
	};

	if (!recorder)
		return NULL;
	recorder->sink = (struct gator_sink){ .push = push, .advance = advance };
	recorder->apc = options->apc;
	recorder->collector = gator_collector_new(options);
	if (recorder->collector)
		recorder->translator = gator_translator_new(&translation);
	if (recorder->translator)
		recorder->merge = gator_merge_new(
			gator_trace_file_init(&recorder->trace, recorder->translator, options->apc),
			merge_limit);
	if (!recorder->merge) {
		gator_recorder_free(recorder);
		return NULL;
	}
	return recorder;
}

void gator_recorder_free(struct gator_recorder *recorder)
{
	if (!recorder)
		return;
	if (recorder->merge)
		gator_merge_free(recorder->merge);
	if (recorder->translator)
		gator_translator_free(recorder->translator);
	gator_trace_file_uninit(&recorder->trace);
	gator_collector_free(recorder->collector);
	free(recorder);
}

void gator_recorder_show(struct gator_recorder *recorder,
			 void (*see)(void *context, const void *frame, size_t size), void *context,
			 bool only)
{
	recorder->see = see;
	recorder->see_context = context;
	recorder->see_only = only;
}

struct gator_sink *gator_recorder_sink(struct gator_recorder *recorder)
{
	return &recorder->sink;
}

int gator_recorder_explain(struct gator_recorder *recorder, int result, struct gator_error *error)
{
	if (!gator_apc_flush(recorder->apc, error))
		gator_fail(error, result, "cannot record: %s", strerror(-result));
	return result;
}

struct gator_collector *gator_recorder_collector(const struct gator_recorder *recorder)
{
	return recorder->collector;
}

const struct gator_progress *gator_recorder_progress(const struct gator_recorder *recorder)
{
	return gator_translator_progress(recorder->translator);
}
