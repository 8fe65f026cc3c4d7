// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * sources -> trigger -> encoder -> queue of blocks -> decoder -> merge -> window -> next
 *
 * One decoder reads every block in turn: an old one when it is evicted, so that the window can note
 * what outlasts it, and the rest when they are saved.
 */
#include "daemon/flight/flight.h"

#include <stdio.h>

#include "daemon/flight/trigger.h"
#include "daemon/flight/window.h"
#include "daemon/source.h"
#include "protocol/compact.h"
#include "protocol/merge.h"

#define QUEUE_LIMIT (32U << 20)

struct block {
	struct block *next;
	uint64_t time; /* of its writing, so no record in it is later */
	size_t size;
	uint8_t bytes[];
};

struct gator_flight {
	struct gator_sink sink;
	const struct gator_settings *settings;
	struct gator_trigger trigger;
	struct gator_encoder *encoder;
	struct gator_decoder *decoder;
	struct gator_merge *merge;
	struct gator_window *window;
	struct block *oldest;
	struct block **end;
	size_t queued;
	uint64_t triggered; /* or 0 */
	uint64_t deadline;
	uint64_t evicted; /* the time of the last block to go */
	bool cut_short;	  /* by QUEUE_LIMIT */
};

static int queue_block(void *context, const void *bytes, size_t size)
{
	struct gator_flight *flight = context;
	struct block *block = malloc(sizeof(*block) + size);

	if (!block)
		return -ENOMEM;
	*block = (struct block){ .time = gator_now(), .size = size };
	memcpy(block->bytes, bytes, size);
	*flight->end = block;
	flight->end = &block->next;
	flight->queued += sizeof(*block) + size;
	return 0;
}

static int decode_oldest(struct gator_flight *flight, struct gator_error *error)
{
	struct block *block = flight->oldest;
	int result = gator_decoder_feed(flight->decoder, block->bytes, block->size, error);

	flight->oldest = block->next;
	if (!flight->oldest)
		flight->end = &flight->oldest;
	flight->queued -= sizeof(*block) + block->size;
	free(block);
	return result;
}

/* Where the window would start if it were saved at @now. */
static uint64_t window_start(const struct gator_flight *flight, uint64_t now)
{
	uint64_t anchor = flight->triggered ?: now;

	return anchor > flight->settings->ring ? anchor - flight->settings->ring : 0;
}

static int evict(struct gator_flight *flight, uint64_t now)
{
	uint64_t start = window_start(flight, now);
	struct gator_error error;
	int result = 0;

	/* What surrounds the trigger is worth more than what comes long after it. */
	if (flight->triggered && flight->queued > QUEUE_LIMIT) {
		flight->deadline = now;
		flight->cut_short = true;
		return 0;
	}
	while (!result && flight->oldest &&
	       (flight->oldest->time < start || flight->queued > QUEUE_LIMIT)) {
		flight->evicted = flight->oldest->time;
		result = decode_oldest(flight, &error);
	}
	return result;
}

void gator_flight_trigger(struct gator_flight *flight, uint64_t time)
{
	if (flight->triggered)
		return;
	flight->triggered = time;
	flight->deadline = time + flight->settings->after;
}

uint64_t gator_flight_deadline(const struct gator_flight *flight)
{
	return flight->deadline;
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_flight *flight = container_of(sink, struct gator_flight, sink);
	struct gator_sink *encoder = gator_encoder_sink(flight->encoder);

	if (flight->trigger.text && !flight->triggered) {
		int result = gator_trigger_scan(&flight->trigger, records, size);

		if (result)
			return result;
		if (flight->trigger.time)
			gator_flight_trigger(flight, flight->trigger.time);
	}
	return encoder->push(encoder, stream, records, size);
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_flight *flight = container_of(sink, struct gator_flight, sink);
	struct gator_sink *encoder = gator_encoder_sink(flight->encoder);
	int result = encoder->advance(encoder, horizon);
	uint64_t now = gator_now(), start = window_start(flight, now);

	if (horizon != GATOR_HORIZON_END)
		return result ?: evict(flight, now);
	/* A trigger is noticed a little after it happened, when some of its past may have gone. */
	flight->cut_short |= flight->evicted > start + GATOR_NS_PER_S;
	gator_window_start_at(flight->window, flight->evicted < start ? start : flight->evicted);
	return result;
}

int gator_flight_save(struct gator_flight *flight, char notice[GATOR_FLIGHT_NOTICE_SIZE],
		      struct gator_error *error)
{
	notice[0] = '\0';
	if (flight->cut_short)
		snprintf(notice, GATOR_FLIGHT_NOTICE_SIZE,
			 "the flight recording is shorter than asked: it filled its %u MiB",
			 QUEUE_LIMIT >> 20);
	flight->cut_short = false;
	return decode_oldest(flight, error) ?: flight->oldest != NULL;
}

struct gator_flight *gator_flight_new(const struct gator_settings *settings,
				      const struct gator_selection *selection,
				      const struct gator_inventory *inventory,
				      struct gator_sink *next)
{
	struct gator_flight *flight = calloc(1, sizeof(*flight));

	if (!flight)
		return NULL;
	flight->sink = (struct gator_sink){ .push = push, .advance = advance };
	flight->settings = settings;
	flight->trigger.text = settings->trigger;
	flight->end = &flight->oldest;
	flight->encoder = gator_encoder_new(queue_block, flight);
	flight->window = gator_window_new(selection, inventory, next);
	if (flight->window)
		flight->merge =
			gator_merge_new(gator_window_sink(flight->window), GATOR_MERGE_LIMIT_AGENT);
	if (flight->merge)
		flight->decoder = gator_decoder_new(gator_merge_sink(flight->merge));
	if (flight->encoder && flight->decoder)
		return flight;
	gator_flight_free(flight);
	return NULL;
}

void gator_flight_free(struct gator_flight *flight)
{
	if (!flight)
		return;
	while (flight->oldest) {
		struct block *block = flight->oldest;

		flight->oldest = block->next;
		free(block);
	}
	gator_trigger_clear(&flight->trigger);
	gator_encoder_free(flight->encoder);
	gator_decoder_free(flight->decoder);
	if (flight->merge)
		gator_merge_free(flight->merge);
	gator_window_free(flight->window);
	free(flight);
}

struct gator_sink *gator_flight_sink(struct gator_flight *flight)
{
	return &flight->sink;
}
