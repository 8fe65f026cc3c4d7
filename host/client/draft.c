// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/draft.h"

#include <glib.h>

#include "protocol/buffer.h"
#include "protocol/merge.h"
#include "protocol/translate.h"
#include "protocol/user_state.h"

struct gator_draft {
	struct gator_sink sink;
	struct gator_apc *apc;
	struct gator_merge *merge;
	struct gator_translator *translator;
	struct gator_buffer frames; /* since the last settling */
	uint64_t start;		    /* the size of the data file when it last had everything */
	bool saved;		    /* there is a draft file */
	uint64_t sample[GATOR_RECORD_MAX / 8];
};

static int hold_frame(void *frames, const void *data, size_t size)
{
	return gator_buffer_append(frames, data, size);
}

static const struct gator_record *without_state(struct gator_draft *draft,
						const struct gator_sample *packed)
{
	size_t size = gator_user_state_offset(packed);
	struct gator_sample *sample = memcpy(draft->sample, packed, size);

	sample->head.words = size / 8;
	sample->flags |= GATOR_SAMPLE_CUT;
	sample->link = 0;
	return &sample->head;
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_draft *draft = container_of(sink, struct gator_draft, sink);
	const struct gator_record *record;

	gator_for_each_record(record, records, size) {
		int result = gator_sink_put(gator_merge_sink(draft->merge), stream,
					    gator_has_user_state(record) ?
						    without_state(draft, (const void *)record) :
						    record);

		if (result)
			return result;
	}
	return 0;
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_sink *next =
		gator_merge_sink(container_of(sink, struct gator_draft, sink)->merge);

	return next->advance(next, horizon);
}

struct gator_draft *gator_draft_new(struct gator_apc *apc)
{
	struct gator_draft *draft = g_new0(struct gator_draft, 1);

	draft->sink = (struct gator_sink){ push, advance };
	draft->apc = apc;
	draft->translator = gator_translator_new(&(struct gator_translator_options){
		.extended = true,
		.name_mapped = true,
		.write = hold_frame,
		.context = &draft->frames,
	});
	if (draft->translator)
		draft->merge = gator_merge_new(gator_translator_sink(draft->translator),
					       GATOR_MERGE_LIMIT_HOST);
	if (!draft->merge)
		g_error("out of memory");
	return draft;
}

void gator_draft_free(struct gator_draft *draft)
{
	if (!draft)
		return;
	gator_merge_free(draft->merge);
	gator_translator_free(draft->translator);
	gator_buffer_clear(&draft->frames);
	g_free(draft);
}

struct gator_sink *gator_draft_sink(struct gator_draft *draft)
{
	return &draft->sink;
}

static int append(struct gator_draft *draft, const void *data, size_t size)
{
	struct gator_error given_by_the_code;

	draft->saved = true;
	return gator_apc_append(draft->apc, GATOR_APC_DRAFT, data, size, &given_by_the_code);
}

int gator_draft_settle(struct gator_draft *draft, bool behind)
{
	size_t size = gator_buffer_size(&draft->frames);
	int result = 0;

	if (!behind) {
		gator_apc_remove(draft->apc, GATOR_APC_DRAFT);
		draft->saved = false;
		draft->start = gator_apc_data_size(draft->apc);
	} else if (size) {
		if (!draft->saved)
			result = append(draft, &draft->start, sizeof(draft->start));
		result = result ?: append(draft, gator_buffer_front(&draft->frames), size);
	}
	gator_buffer_consume(&draft->frames, size);
	return result;
}
