// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/pipeline.h"

#include "protocol/compact.h"
#include "protocol/merge.h"
#include "protocol/translate.h"

static int queue_block(void *queue, const void *block, size_t size)
{
	return gator_link_send(queue, GATOR_RESPONSE_COMPACT, block, size);
}

/* The translator has made the frame a whole response. */
static int queue_frame(void *queue, const void *frame, size_t size)
{
	return gator_buffer_append(&((struct gator_link *)queue)->output, frame, size);
}

/* These two return their first stage, or NULL. */
static struct gator_sink *open_compact(struct gator_pipeline *pipeline, struct gator_link *queue)
{
	pipeline->encoder = gator_encoder_new(queue_block, queue);
	return pipeline->encoder ? gator_encoder_sink(pipeline->encoder) : NULL;
}

static struct gator_sink *open_plain(struct gator_pipeline *pipeline, struct gator_link *queue)
{
	struct gator_translator_options options = {
		.response = GATOR_RESPONSE_DATA,
		.write = queue_frame,
		.context = queue,
	};

	pipeline->translator = gator_translator_new(&options);
	if (pipeline->translator)
		pipeline->merge = gator_merge_new(gator_translator_sink(pipeline->translator),
						  GATOR_MERGE_LIMIT_AGENT);
	return pipeline->merge ? gator_merge_sink(pipeline->merge) : NULL;
}

int gator_pipeline_init(struct gator_pipeline *pipeline, bool compact, struct gator_link *queue,
			const struct gator_services *services)
{
	*pipeline = (struct gator_pipeline){ 0 };
	pipeline->sink = compact ? open_compact(pipeline, queue) : open_plain(pipeline, queue);
	if (!pipeline->sink)
		return -ENOMEM;
	for (size_t i = 0; i < services->count; i++) {
		struct gator_service *service = services->all[i];

		if (service->ops->precede)
			pipeline->sink = service->ops->precede(service, pipeline->sink);
	}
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
