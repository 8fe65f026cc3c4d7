// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The frames of protocol 680. Each reader takes one message, and stores it only if it is whole. */
#include "host/model/arm.h"
#include "host/model/store.h"
#include "protocol/frame.h"

struct frame {
	struct gator_store *store;
	struct gator_cursor in;
	int64_t core;
	struct gator_cpu *cpu; /* for the types with a core in their header */
	/* Block counter frames only. */
	int64_t time;
	uint32_t pid;
};

static int64_t number(struct frame *frame)
{
	return gator_cursor_packed(&frame->in);
}

static const char *attribute(const struct gator_model *model, const char *name)
{
	return g_hash_table_lookup(model->attributes, name);
}

static const char *key_attribute(const struct gator_model *model, const char *prefix, int32_t key)
{
	g_autofree char *name = g_strdup_printf("%s%d", prefix, key);

	return attribute(model, name);
}

static void define_key(struct gator_store *store, const char *attribute_name)
{
	struct gator_counter counter = { .event = GATOR_NO_EVENT };
	const char *event;
	guint64 key;

	if (!g_str_has_prefix(attribute_name, GATOR_ATTRIBUTE_KEY) ||
	    !g_ascii_string_to_unsigned(attribute_name + strlen(GATOR_ATTRIBUTE_KEY), 10,
					GATOR_BLOCK_CORE + 1, INT32_MAX, &key, NULL))
		return;
	g_strlcpy(counter.name, attribute(&store->model, attribute_name), sizeof(counter.name));
	event = key_attribute(&store->model, GATOR_ATTRIBUTE_EVENT, key);
	if (event)
		counter.event = g_ascii_strtoll(event, NULL, 16);
	gator_metrics_define(store, gator_metrics_get(store, key), &counter);
}

static void apply_attributes(struct gator_model *model)
{
	const char *trigger = attribute(model, GATOR_ATTRIBUTE_TRIGGER);
	const char *source = attribute(model, GATOR_ATTRIBUTE_SOURCE);
	const char *rate = attribute(model, GATOR_ATTRIBUTE_RATE);
	char *rest;

	model->foreign |= !source && attribute(model, "perf.is_system_wide");
	model->source = source ?: model->foreign ? "perf" : "module";
	model->process_scope = !g_strcmp0(attribute(model, GATOR_ATTRIBUTE_SCOPE), "process") ||
			       !g_strcmp0(attribute(model, "perf.is_system_wide"), "0");
	model->kernel_excluded = !g_strcmp0(attribute(model, GATOR_ATTRIBUTE_KERNEL), "excluded");
	/* Arm's module always gives it, and from its perf frames we take it where there is one. */
	model->checked_walks =
		!g_strcmp0(attribute(model, GATOR_ATTRIBUTE_UNWIND), GATOR_UNWIND_NAME_CHECKED);
	model->link_register = attribute(model, GATOR_ATTRIBUTE_LINK_REGISTER) || !source;
	if (rate) {
		double hertz = g_ascii_strtod(rate, NULL);

		model->rate = hertz >= 0.001 && hertz <= 1e9 ? hertz : 0;
	}
	if (trigger) {
		model->trigger_key = g_ascii_strtoll(trigger, &rest, 10);
		model->trigger_period = *rest == '/' ? g_ascii_strtoull(rest + 1, NULL, 10) : 0;
	}
}

static void read_summary(struct frame *frame)
{
	struct gator_store *store = frame->store;
	struct gator_model *model = &store->model;
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	struct gator_cursor peek;
	struct gator_span name;

	gator_cursor_string(&frame->in);
	model->wall_clock = number(frame);
	number(frame); /* the uptime */
	store->clock_base = number(frame);
	/* From protocol 910 a fourth clock follows, far too large to be the length of a name. */
	peek = frame->in;
	if ((uint64_t)gator_cursor_packed(&peek) > gator_cursor_left(&frame->in))
		frame->in = peek;

	while ((name = gator_cursor_string(&frame->in)).size) {
		char *key = (char *)gator_store_text(store, name);

		g_hash_table_insert(
			model->attributes, key,
			(char *)gator_store_text(store, gator_cursor_string(&frame->in)));
		g_ptr_array_add(names, key);
	}
	apply_attributes(model);
	for (size_t i = 0; i < names->len; i++)
		define_key(store, names->pdata[i]);
}

static void read_core_name(struct frame *frame)
{
	int64_t core = number(frame);
	uint32_t cpuid = number(frame);
	struct gator_span name = gator_cursor_string(&frame->in);
	struct gator_cpu *cpu = frame->in.bad ? NULL : gator_store_cpu(frame->store, core);

	if (!cpu) {
		gator_cursor_fail(&frame->in);
		return;
	}
	cpu->cpuid = cpuid;
	cpu->name = gator_store_text(frame->store, name);
}

static void take_summary(struct frame *frame)
{
	int64_t code = number(frame);

	if (code == GATOR_CODE_SUMMARY && !frame->store->summarised) {
		frame->store->summarised = true;
		read_summary(frame);
	} else if (code == GATOR_CODE_CORE_NAME) {
		read_core_name(frame);
	} else {
		gator_cursor_fail(&frame->in);
	}
}

static void take_backtrace(struct frame *frame)
{
	struct gator_store *store = frame->store;
	struct gator_tick tick = { .time = number(frame) };
	int32_t program = number(frame);
	uint32_t pid = number(frame);

	tick.tid = number(frame);
	tick.stack = gator_stacks_read(store, pid, &frame->in);
	if (frame->in.bad)
		return;
	tick.time = gator_store_time(store, tick.time);
	gator_threads_seen(store, tick.time, pid, tick.tid, program);
	gator_store_append(store, frame->cpu->ticks, &tick);
	frame->cpu->samples++;
}

static void take_name(struct frame *frame)
{
	struct gator_store *store = frame->store;
	int64_t code = number(frame);
	int64_t time = code == GATOR_CODE_THREAD_NAME ? number(frame) : 0;
	int32_t id = number(frame);
	struct gator_span name = gator_cursor_string(&frame->in);

	if (frame->in.bad)
		return;
	if (code == GATOR_CODE_COOKIE_NAME)
		gator_stacks_name(store, id, name);
	else if (code == GATOR_CODE_THREAD_NAME)
		gator_threads_name(store, gator_store_time(store, time), id, name);
	else
		gator_cursor_fail(&frame->in);
}

static void add_value(struct frame *frame, int32_t key, int64_t core, int64_t time, int64_t value)
{
	struct gator_store *store = frame->store;

	/* Key -1 carries readings for synchronising clocks. */
	if (frame->in.bad || key <= GATOR_BLOCK_CORE)
		return;
	if (!gator_metrics_add(store, gator_metrics_get(store, key), core, frame->pid,
			       gator_store_time(store, time), value))
		gator_cursor_fail(&frame->in);
}

static void take_counter(struct frame *frame)
{
	int64_t time = number(frame);
	int64_t core = number(frame);
	int32_t key = number(frame);

	add_value(frame, key, core, time, number(frame));
}

static void take_block_counter(struct frame *frame)
{
	int32_t key = number(frame);
	int64_t value = number(frame);

	if (key == GATOR_BLOCK_TIME) {
		frame->time = gator_store_time(frame->store, value);
		frame->pid = 0;
	} else if (key == GATOR_BLOCK_PROCESS) {
		frame->pid = MAX((int32_t)value, 0);
	} else if (key == GATOR_BLOCK_CORE) {
		frame->core = value;
	} else {
		add_value(frame, key, frame->core, frame->time, value);
	}
}

static void take_annotate(struct frame *frame)
{
	struct gator_span bytes;
	uint32_t tid;
	int64_t time;

	number(frame); /* the core */
	tid = number(frame);
	time = number(frame);
	bytes = gator_cursor_string(&frame->in);
	if (!frame->in.bad)
		gator_notes_gatorfs(frame->store, tid, gator_store_time(frame->store, time), bytes);
}

static void take_sched(struct frame *frame)
{
	struct gator_store *store = frame->store;
	int64_t code = number(frame);
	struct gator_turn turn = { .time = number(frame) };

	turn.tid = number(frame);
	if (code == GATOR_CODE_SCHED_SWITCH)
		turn.reason = number(frame);
	else if (code != GATOR_CODE_SCHED_EXIT)
		gator_cursor_fail(&frame->in);
	if (frame->in.bad)
		return;
	turn.time = gator_store_time(store, turn.time);
	if (code == GATOR_CODE_SCHED_EXIT) {
		gator_threads_exit(store, turn.time, turn.tid);
		return;
	}
	if (turn.reason > GATOR_SWITCH_IO)
		turn.reason = GATOR_SWITCH_SLEEP;
	gator_threads_mention(store, turn.tid);
	gator_store_append(store, frame->cpu->turns, &turn);
	frame->cpu->switches++;
}

static void take_idle(struct frame *frame)
{
	struct gator_point point = { .value = number(frame) };
	int64_t time = number(frame);
	struct gator_cpu *cpu = gator_store_cpu(frame->store, number(frame));

	if (!cpu || frame->in.bad) {
		gator_cursor_fail(&frame->in);
		return;
	}
	point.time = gator_store_time(frame->store, time);
	gator_store_append(frame->store, cpu->idle, &point);
}

static void take_external(struct frame *frame)
{
	int32_t id = number(frame);

	if (id >= 0) {
		gator_notes_external(frame->store, id,
				     gator_cursor_bytes(&frame->in, gator_cursor_left(&frame->in)));
		return;
	}
	id = number(frame);
	if (!frame->in.bad)
		gator_notes_close(frame->store, id);
}

static void take_proc(struct frame *frame)
{
	struct gator_store *store = frame->store;
	int64_t code = number(frame);
	uint32_t pid, tid;
	const char *name;

	if (code != GATOR_CODE_PROC_THREAD || store->model.foreign) {
		gator_arm_attribute(gator_arm_of(store), code, &frame->in);
		return;
	}
	pid = number(frame);
	tid = number(frame);
	gator_cursor_cstring(&frame->in); /* the program's path */
	name = gator_cursor_cstring(&frame->in);
	/* It has no time, so any name that has one is better. */
	if (frame->in.bad || gator_threads_named(store, tid))
		return;
	gator_threads_link(store, 0, pid, tid, GATOR_COOKIE_UNKNOWN);
	gator_threads_name(store, 0, tid, (struct gator_span){ name, strlen(name) });
}

static void take_perf_data(struct frame *frame)
{
	gator_arm_block(gator_arm_of(frame->store), &frame->in);
}

static void take_activity(struct frame *frame)
{
	static const uint8_t sizes[] = { [GATOR_CODE_ACTIVITY_LINK] = 3,
					 [GATOR_CODE_ACTIVITY_SWITCH] = 5,
					 [GATOR_CODE_ACTIVITY_EXIT] = 1 };
	struct gator_store *store = frame->store;
	uint64_t code = number(frame);
	int64_t time = number(frame);
	int64_t field[5] = { 0 };

	if (code >= G_N_ELEMENTS(sizes) || !sizes[code]) {
		gator_cursor_fail(&frame->in);
		return;
	}
	for (size_t i = 0; i < sizes[code]; i++)
		field[i] = number(frame);
	if (frame->in.bad)
		return;
	time = gator_store_time(store, time);
	if (code == GATOR_CODE_ACTIVITY_LINK) /* cookie, pid, tid */
		gator_threads_link(store, time, field[1], field[2], field[0]);
	else if (code == GATOR_CODE_ACTIVITY_SWITCH) /* core, key, activity, tid, reason */
		add_value(frame, field[1], field[0], time, field[2]);
	else
		gator_threads_exit(store, time, field[0]);
}

static const struct {
	void (*take)(struct frame *frame);
	bool has_core;
} types[] = {
	[GATOR_FRAME_SUMMARY] = { take_summary, false },
	[GATOR_FRAME_BACKTRACE] = { take_backtrace, true },
	[GATOR_FRAME_NAME] = { take_name, true },
	[GATOR_FRAME_COUNTER] = { take_counter, false },
	[GATOR_FRAME_BLOCK_COUNTER] = { take_block_counter, true },
	[GATOR_FRAME_ANNOTATE] = { take_annotate, false },
	[GATOR_FRAME_SCHED] = { take_sched, true },
	[GATOR_FRAME_IDLE] = { take_idle, false },
	[GATOR_FRAME_EXTERNAL] = { take_external, false },
	[GATOR_FRAME_PROC] = { take_proc, true },
	[GATOR_FRAME_PERF_DATA] = { take_perf_data, false },
	[GATOR_FRAME_ACTIVITY] = { take_activity, false },
};

void gator_store_frame(struct gator_store *store, const void *data, size_t size)
{
	struct frame frame = { .store = store, .in = gator_cursor_over(data, size) };
	uint64_t type = number(&frame);

	if (type >= G_N_ELEMENTS(types) || !types[type].take)
		return;
	if (types[type].has_core) {
		frame.core = number(&frame);
		frame.cpu = gator_store_cpu(store, frame.core);
		if (!frame.cpu)
			gator_cursor_fail(&frame.in);
	}
	while (gator_cursor_left(&frame.in))
		types[type].take(&frame);
	store->model.damaged_frames += frame.in.bad;
}

static bool opens_capture(const void *frame, size_t size)
{
	struct gator_cursor in = gator_cursor_over(frame, size);
	int64_t type = gator_cursor_packed(&in);
	int64_t code = gator_cursor_packed(&in);
	struct gator_span check = gator_cursor_string(&in);

	return type == GATOR_FRAME_SUMMARY && code == GATOR_CODE_SUMMARY &&
	       check.size == strlen(GATOR_SUMMARY_CHECK) &&
	       !memcmp(check.data, GATOR_SUMMARY_CHECK, check.size);
}

int gator_model_feed(struct gator_model *model, const void *frame, size_t size,
		     struct gator_error *error)
{
	struct gator_store *store = gator_store_of(model);

	if (!store->summarised && !opens_capture(frame, size))
		return gator_fail(error, -EPROTO,
				  "not capture data: it does not start with a Summary frame");
	gator_store_frame(store, frame, size);
	return 0;
}
