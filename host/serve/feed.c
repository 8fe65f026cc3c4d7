// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/serve/feed.h"

#include <malloc.h>

#define OWN_MAPPING_MIN (256 << 10)
/* A target whose time stands still would otherwise fill the memory. */
#define UNTRIMMED_MAX (256U << 20)

static struct gator_feed *feed_of(struct gator_observer *observer)
{
	return container_of(observer, struct gator_feed, observer);
}

static int describe(struct gator_model *model, enum gator_document kind, const char *text,
		    struct gator_error *error)
{
	return text ? gator_model_describe(model, kind, text, strlen(text), error) : 0;
}

static int begin(struct gator_observer *observer, const struct gator_description *description,
		 const char *folder, struct gator_error *error)
{
	struct gator_feed *feed = feed_of(observer);
	struct gator_model *model = gator_model_new();

	/* That the capture is still running is no fault here. */
	model->complete = true;
	model->folder = g_strdup(folder);
	feed->model = model;
	feed->ordered = description->ours;
	feed->heard = g_get_monotonic_time();
	return describe(model, GATOR_DOCUMENT_COUNTERS, description->counters, error)	  ?:
		       describe(model, GATOR_DOCUMENT_EVENTS, description->events, error) ?:
		       describe(model, GATOR_DOCUMENT_CAPTURED, description->captured, error);
}

static void take_frame(struct gator_observer *observer, const void *frame, size_t size)
{
	struct gator_feed *feed = feed_of(observer);

	if (feed->result)
		return;
	feed->untrimmed += size;
	if (feed->untrimmed > UNTRIMMED_MAX) {
		feed->result = gator_fail(&feed->error, -EFBIG,
					  "the target sent more than %u MiB within one window",
					  UNTRIMMED_MAX >> 20);
	} else if (feed->backlog) {
		g_byte_array_append(feed->backlog, (const uint8_t *)&size, sizeof(size));
		g_byte_array_append(feed->backlog, frame, size);
	} else {
		feed->result = gator_model_feed(feed->model, frame, size, &feed->error);
	}
}

static int advance(struct gator_observer *observer, int64_t time, bool fetching,
		   struct gator_error *error)
{
	struct gator_feed *feed = feed_of(observer);

	if (feed->result)
		return gator_fail(error, feed->result, "%s", feed->error.text);
	feed->heard = g_get_monotonic_time();
	feed->fetching = fetching;
	if (feed->backlog)
		return 0;
	/* Time passes on an idle target too. The limit is the one that the model keeps to. */
	feed->model->end = CLAMP(time, feed->model->end, INT64_MAX / 4);
	feed->advanced(feed);
	return 0;
}

void gator_feed_tune_heap(void)
{
	/* Unless fixed, this rises, and large blocks that come and go leave holes in the heap. */
	mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_MIN);
}

void gator_feed_init(struct gator_feed *feed, void (*advanced)(struct gator_feed *feed))
{
	*feed = (struct gator_feed){
		.observer = { .begin = begin, .frame = take_frame, .advance = advance },
		.advanced = advanced,
	};
}

void gator_feed_clear(struct gator_feed *feed)
{
	g_clear_pointer(&feed->model, gator_model_free);
}

void gator_feed_trim(struct gator_feed *feed, int64_t time, int64_t slack)
{
	if (time - feed->model->start < slack)
		return;
	gator_model_drop(feed->model, time);
	feed->untrimmed = 0;
}

void gator_feed_lend(struct gator_feed *feed)
{
	gator_model_settle(feed->model);
	feed->backlog = g_byte_array_new();
}

void gator_feed_take_back(struct gator_feed *feed)
{
	g_autoptr(GByteArray) backlog = g_steal_pointer(&feed->backlog);
	size_t size;

	for (size_t at = 0; at < backlog->len && !feed->result; at += sizeof(size) + size) {
		memcpy(&size, backlog->data + at, sizeof(size));
		feed->result = gator_model_feed(feed->model, backlog->data + at + sizeof(size),
						size, &feed->error);
	}
}

int gator_feed_choose_counters(struct gator_settings *settings, struct gator_error *error)
{
	if (gator_settings_has(settings, GATOR_SETTING_COUNTERS))
		return 0;
	return gator_settings_set(settings, GATOR_SETTING_COUNTERS, "default,system", error);
}
