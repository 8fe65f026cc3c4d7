// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/pipeline.h"

#include "protocol/compact.h"
#include "protocol/merge.h"
#include "protocol/translate.h"

#define MERGE_LIMIT (8U << 20)

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_pipeline *pipeline = container_of(sink, struct gator_pipeline, sink);
	int result = 0;

	for (size_t i = 0; !result && i < pipeline->services->count; i++) {
		struct gator_sink *tap = pipeline->services->all[i]->tap;

		result = tap ? tap->push(tap, stream, records, size) : 0;
	}
	return result ?: pipeline->next->push(pipeline->next, stream, records, size);
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_pipeline *pipeline = container_of(sink, struct gator_pipeline, sink);
	int result = 0;

	for (size_t i = 0; !result && i < pipeline->services->count; i++) {
		struct gator_sink *tap = pipeline->services->all[i]->tap;

		result = tap ? tap->advance(tap, horizon) : 0;
	}
	return result ?: pipeline->next->advance(pipeline->next, horizon);
}

static int queue_block(void *queue, const void *block, size_t size)
{
	return gator_link_send(queue, GATOR_RESPONSE_COMPACT, block, size);
}

/* The translator has made the frame a whole response. */
static int queue_frame(void *queue, const void *frame, size_t size)
{
	return gator_buffer_append(&((struct gator_link *)queue)->output, frame, size);
}

int gator_pipeline_init(struct gator_pipeline *pipeline, bool compact, struct gator_link *queue,
			const struct gator_services *services)
{
	struct gator_translator_options options = {
		.response = GATOR_RESPONSE_DATA,
		.write = queue_frame,
		.context = queue,
	};

	*pipeline = (struct gator_pipeline){
		.sink = { .push = push, .advance = advance },
		.services = services,
	};
	if (compact) {
		pipeline->encoder = gator_encoder_new(queue_block, queue);
		if (!pipeline->encoder)
			return -ENOMEM;
		pipeline->next = gator_encoder_sink(pipeline->encoder);
		return 0;
	}
	pipeline->translator = gator_translator_new(&options);
	if (pipeline->translator)
		pipeline->merge =
			gator_merge_new(gator_translator_sink(pipeline->translator), MERGE_LIMIT);
	if (!pipeline->merge)
		return -ENOMEM;
	pipeline->next = gator_merge_sink(pipeline->merge);
	return 0;
}

void gator_pipeline_uninit(struct gator_pipeline *pipeline)
{
	gator_encoder_free(pipeline->encoder);
	if (pipeline->merge)
		gator_merge_free(pipeline->merge);
	if (pipeline->translator)
		gator_translator_free(pipeline->translator);
	*pipeline = (struct gator_pipeline){ 0 };
}
