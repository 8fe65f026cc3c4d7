// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Samples and switches: the two records that come by the thousand. */
#include "protocol/compact/model.h"

#define SAMPLE_WORDS (sizeof(struct gator_sample) / 8)
#define SWITCH_WORDS (sizeof(struct gator_switch) / 8)

static struct gator_thread_model *thread_of(struct gator_model *model, uint32_t tid)
{
	return &model->threads[tid % MODEL_THREADS];
}

static inline void run_thread(struct gator_model *model, struct gator_stream_model *stream,
			      uint32_t tid)
{
	stream->tid = tid;
	if (!tid)
		return;
	thread_of(model, stream->busy)->successor = tid;
	thread_of(model, tid)->tid = tid;
	stream->busy = tid;
}

static inline void put_thread(struct gator_model *model, struct gator_stream_model *stream,
			      unsigned int op, uint32_t tid)
{
	struct gator_columns *out = &model->columns;

	if (!tid) {
		op += NAMING_IDLE;
	} else if (thread_of(model, stream->busy)->successor == tid) {
		op += NAMING_SUCCESSOR;
	} else if (thread_of(model, tid)->tid == tid) {
		op += NAMING_RECENT;
		put_symbol(out, COLUMN_THREAD, tid % MODEL_THREADS);
	} else {
		op += NAMING_NEW;
		put_difference(out, COLUMN_FIELD, (uint64_t)tid - stream->busy);
	}
	put_symbol(out, COLUMN_OP, op);
	run_thread(model, stream, tid);
}

void gator_thread_get(struct gator_model *model, enum gator_naming naming)
{
	struct gator_stream_model *stream = gator_model_stream(model);
	uint32_t tid = 0;

	if (naming == NAMING_SUCCESSOR)
		tid = thread_of(model, stream->busy)->successor;
	else if (naming == NAMING_RECENT)
		tid = thread_of(model, get_symbol(&model->columns, COLUMN_THREAD))->tid;
	else if (naming == NAMING_NEW)
		tid = stream->busy + get_difference(&model->columns, COLUMN_FIELD);
	run_thread(model, stream, tid);
}

/* The interval since the last totals belongs to the thread that is running. */
static void put_totals(struct gator_columns *out, struct gator_stream_model *stream, uint64_t time,
		       const uint64_t *totals, size_t count)
{
	struct gator_meter *meter = &stream->meter;
	struct gator_rates *rates = &meter->rates[!stream->tid];
	uint64_t scale = gator_meter_advance(meter, rates, time);
	uint64_t lead = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t excess = totals[i] - gator_meter_expect(meter, rates, scale, i);
		uint64_t error = excess - gator_meter_correction(meter, i, lead);

		gator_meter_learn(meter, rates, i, totals[i], excess, lead);
		put_difference(out, COLUMN_EVEN_COUNTER + i % 2, error);
		lead = excess;
	}
}

static void get_totals(struct gator_columns *in, struct gator_stream_model *stream, uint64_t time,
		       uint64_t *totals, size_t count)
{
	struct gator_meter *meter = &stream->meter;
	struct gator_rates *rates = &meter->rates[!stream->tid];
	uint64_t scale = gator_meter_advance(meter, rates, time);
	uint64_t lead = 0;

	for (size_t i = 0; i < count; i++) {
		uint64_t excess = get_difference(in, COLUMN_EVEN_COUNTER + i % 2) +
				  gator_meter_correction(meter, i, lead);

		totals[i] = gator_meter_expect(meter, rates, scale, i) + excess;
		gator_meter_learn(meter, rates, i, totals[i], excess, lead);
		lead = excess;
	}
}

/* The period of the timer that took a sample, or 0 if a counter's overflow did. */
static uint64_t period_of(const struct gator_model *model, const struct gator_sample *sample)
{
	return sample->trigger ? 0 : model->period;
}

static uint64_t predict_time(const struct gator_stream_model *stream, uint64_t period)
{
	return period ? gator_phase_predict(&stream->phase, period) :
			stream->overflow_time + stream->overflow_interval;
}

static inline void learn_time(struct gator_stream_model *stream, uint64_t period, uint64_t time)
{
	if (period) {
		gator_phase_learn(&stream->phase, period, time);
	} else {
		stream->overflow_interval = time - stream->overflow_time;
		stream->overflow_time = time;
	}
	stream->time = time;
}

static __attribute__((noinline)) void put_traits(struct gator_columns *out, uint32_t tid,
						 struct gator_traits *old,
						 struct gator_traits traits)
{
	put_symbol(out, COLUMN_OP, OP_TRAITS);
	put_difference(out, COLUMN_FIELD, (uint64_t)traits.pid - tid);
	put_difference(out, COLUMN_FIELD, (uint64_t)traits.weight - old->weight);
	put_number(out, COLUMN_FIELD, traits.trigger);
	put_number(out, COLUMN_FIELD, traits.flags);
	put_number(out, COLUMN_FIELD, traits.counters);
	put_number(out, COLUMN_FIELD, traits.abi);
	*old = traits;
}

void gator_traits_get(struct gator_model *model)
{
	uint32_t tid = gator_model_stream(model)->tid;
	struct gator_traits *traits = &thread_of(model, tid)->traits;
	struct gator_columns *in = &model->columns;

	traits->pid = tid + get_difference(in, COLUMN_FIELD);
	traits->weight += get_difference(in, COLUMN_FIELD);
	traits->trigger = get_below(in, COLUMN_FIELD, UINT16_MAX + 1);
	traits->flags = get_below(in, COLUMN_FIELD, UINT16_MAX + 1);
	traits->counters = get_below(in, COLUMN_FIELD, GATOR_CARRIED_MAX + 1);
	traits->abi = get_below(in, COLUMN_FIELD, UINT8_MAX + 1);
}

_Static_assert(offsetof(struct gator_sample, link) - offsetof(struct gator_sample, pid) ==
		       sizeof(struct gator_traits),
	       "traits are cut out of a sample");

union traits_words {
	struct gator_traits traits;
	uint64_t words[2];
};

static inline void follow_traits(struct gator_columns *out, const struct gator_sample *sample,
				 struct gator_traits *last)
{
	const union traits_words changing = { .traits = { .zero = { UINT8_MAX, UINT8_MAX },
							  .flags = GATOR_SAMPLE_CUT } };
	union traits_words now, old = { .traits = *last };

	memcpy(&now, (const char *)sample + offsetof(struct gator_sample, pid), sizeof(now));
	now.words[0] &= ~changing.words[0];
	now.words[1] &= ~changing.words[1];
	if (unlikely(now.words[0] != old.words[0] || now.words[1] != old.words[1]))
		put_traits(out, sample->head.tid, last, now.traits);
}

void gator_sample_put(struct gator_model *model, struct gator_stream_model *stream,
		      const struct gator_sample *sample)
{
	struct gator_thread_model *thread = thread_of(model, sample->head.tid);
	struct gator_columns *out = &model->columns;
	size_t used = (size_t)sample->counters + sample->kernel + sample->user;
	size_t state_words = sample->head.words - SAMPLE_WORDS - used;
	unsigned int form = gator_stack_form(sample);
	uint64_t period = period_of(model, sample);
	uint64_t time = sample->head.time;
	uint64_t error = time - predict_time(stream, period);

	learn_time(stream, period, time);
	if (unlikely(sample->head.tid != stream->tid))
		put_thread(model, stream, OP_THREAD, sample->head.tid);
	follow_traits(out, sample, &thread->traits);
	if (sample->flags & GATOR_SAMPLE_CUT)
		form |= SAMPLE_CUT;
	if (state_words)
		form |= SAMPLE_USER_STATE;
	put_symbol(out, COLUMN_OP, OP_SAMPLE + form);
	put_difference(out, COLUMN_SAMPLE_TIME, error);
	if (sample->counters)
		put_totals(out, stream, time, sample->data, sample->counters);
	gator_stacks_put(&model->stacks, out, form, thread->paths, sample);
	if (state_words) {
		put_number(out, COLUMN_NUMBER, state_words);
		put_bytes(out, COLUMN_BYTES, sample->data + used, state_words * 8);
	}
}

void gator_sample_get(struct gator_model *model, unsigned int form, struct gator_sample *sample)
{
	struct gator_stream_model *stream = gator_model_stream(model);
	struct gator_thread_model *thread = thread_of(model, stream->tid);
	struct gator_columns *in = &model->columns;
	size_t state_words = 0;
	uint64_t period;
	uint64_t time;
	size_t used;

	sample->pid = thread->traits.pid;
	sample->weight = thread->traits.weight;
	sample->trigger = thread->traits.trigger;
	sample->flags = thread->traits.flags | (form & SAMPLE_CUT ? GATOR_SAMPLE_CUT : 0);
	sample->counters = thread->traits.counters;
	sample->abi = thread->traits.abi;

	period = period_of(model, sample);
	time = predict_time(stream, period) + get_difference(in, COLUMN_SAMPLE_TIME);
	learn_time(stream, period, time);
	if (sample->counters)
		get_totals(in, stream, time, sample->data, sample->counters);
	gator_stacks_get(&model->stacks, in, form, thread->paths, sample);

	used = (size_t)sample->counters + sample->kernel + sample->user;
	if (form & SAMPLE_USER_STATE) {
		state_words = get_below(in, COLUMN_NUMBER,
					GATOR_RECORD_MAX / 8 - SAMPLE_WORDS - used + 1);
		get_bytes(in, COLUMN_BYTES, sample->data + used, state_words * 8);
	}
	gator_record_init(&sample->head, GATOR_RECORD_SAMPLE,
			  (SAMPLE_WORDS + used + state_words) * 8, stream->tid, time);
}

/* Moves the stream on to the time of a switch. */
static inline void pass_time(struct gator_stream_model *stream, uint64_t time)
{
	if (!stream->tid)
		stream->phase.paused += time - stream->switch_time;
	stream->time = stream->switch_time = time;
}

void gator_switch_put(struct gator_model *model, struct gator_stream_model *stream,
		      const struct gator_switch *change)
{
	struct gator_columns *out = &model->columns;
	uint64_t time = change->head.time;

	if (unlikely(change->head.words != SWITCH_WORDS + change->counters)) {
		gator_plain_put(model, &change->head);
		return;
	}
	if (unlikely(change->counters != stream->carried)) {
		stream->carried = change->counters;
		put_symbol(out, COLUMN_OP, OP_CARRIED);
		put_number(out, COLUMN_FIELD, stream->carried);
	}
	put_number(out, COLUMN_EVENT_TIME, time - stream->time);
	pass_time(stream, time);
	if (change->counters)
		put_totals(out, stream, time, change->totals, change->counters);
	put_thread(model, stream, OP_SWITCH + NAMINGS * change->reason, change->head.tid);
}

void gator_switch_get(struct gator_model *model, unsigned int form, struct gator_switch *change)
{
	struct gator_stream_model *stream = gator_model_stream(model);

	pass_time(stream, stream->time + get_number(&model->columns, COLUMN_EVENT_TIME));
	if (stream->carried)
		get_totals(&model->columns, stream, stream->time, change->totals, stream->carried);
	gator_thread_get(model, form % NAMINGS);
	change->reason = form / NAMINGS;
	change->counters = stream->carried;
	gator_record_init(&change->head, GATOR_RECORD_SWITCH, (SWITCH_WORDS + stream->carried) * 8,
			  stream->tid, stream->time);
}
