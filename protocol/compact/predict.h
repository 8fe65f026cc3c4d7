/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Predictions of sample times and counter totals. All arithmetic is modulo 2^64, so that any
 * value can be coded, however badly it was predicted.
 */
#ifndef GATOR_PROTOCOL_COMPACT_PREDICT_H
#define GATOR_PROTOCOL_COMPACT_PREDICT_H

#include "protocol/compact/columns.h"
#include "protocol/record.h"

/*
 * Timer samples come a varying delay after evenly spaced ticks. Measured from the tick, a time
 * holds that noise once; measured from the last sample it would hold it twice.
 */
struct gator_phase {
	uint64_t tick;	 /* estimated, of the last sample */
	uint64_t error;	 /* of the last prediction */
	uint64_t paused; /* time spent in thread 0 since the last sample */
	bool pauses; /* the timer stands still in that time, as one that follows a process does */
};

/* Errors beyond this are late samples or moved ticks, and say nothing about drift. */
#define PHASE_JITTER 1024

static inline uint64_t gator_phase_predict(const struct gator_phase *phase, uint64_t period)
{
	return phase->tick + period + (phase->pauses ? phase->paused : 0);
}

static inline void gator_phase_learn(struct gator_phase *phase, uint64_t period, uint64_t time)
{
	uint64_t error = time - (phase->tick + period);
	uint64_t size = distance(error);
	bool moved = false;

	if (unlikely(phase->paused)) {
		moved = phase->pauses = distance(error - phase->paused) < size;
		phase->paused = 0;
	}
	phase->tick += period;
	if (likely(size < PHASE_JITTER))
		phase->tick += (int64_t)error / 32;
	else if (moved || size > period / 2 || distance(error - phase->error) < size / 2)
		phase->tick = time;
	phase->error = error;
}

/* Counters advance at a recent rate, which differs between idle and busy intervals. */
struct gator_rates {
	uint64_t time; /* like the counts, a sum over past intervals in which old ones fade */
	uint64_t counts[GATOR_CARRIED_MAX];
};

struct gator_meter {
	uint64_t time; /* of the totals */
	uint64_t totals[GATOR_CARRIED_MAX];
	struct gator_rates rates[2];
	bool follows[GATOR_CARRIED_MAX]; /* last time, it erred much as the counter before it did */
};

#define RATE_SHIFT 24

static inline uint64_t fade(uint64_t sum)
{
	return sum - sum / 4;
}

/* Starts an interval that ends at @time. Returns the scale for gator_meter_expect(). */
static inline uint64_t gator_meter_advance(struct gator_meter *meter, struct gator_rates *rates,
					   uint64_t time)
{
	uint64_t interval = time - meter->time;
	uint64_t scale = rates->time ? (interval << RATE_SHIFT) / rates->time : 0;

	/* The first totals come after no known interval. */
	rates->time = meter->time ? fade(rates->time) + interval : 0;
	meter->time = time;
	return scale;
}

static inline uint64_t gator_meter_expect(const struct gator_meter *meter,
					  const struct gator_rates *rates, uint64_t scale,
					  size_t counter)
{
	return meter->totals[counter] + (rates->counts[counter] * scale >> RATE_SHIFT);
}

/* What to add to the expected total, given by how much the counter before beat its own. */
static inline uint64_t gator_meter_correction(const struct gator_meter *meter, size_t counter,
					      uint64_t lead)
{
	return meter->follows[counter] ? lead : 0;
}

/* @excess is the total less the expected one, and @lead the same for the counter before. */
static inline void gator_meter_learn(struct gator_meter *meter, struct gator_rates *rates,
				     size_t counter, uint64_t total, uint64_t excess, uint64_t lead)
{
	rates->counts[counter] =
		rates->time ? fade(rates->counts[counter]) + total - meter->totals[counter] : 0;
	meter->totals[counter] = total;
	meter->follows[counter] = distance(excess - lead) <= distance(excess) / 4;
}

#endif
