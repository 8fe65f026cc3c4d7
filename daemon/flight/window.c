// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/flight/window.h"

#include "daemon/flight/baseline.h"
#include "daemon/flight/openings.h"
#include "protocol/table.h"
#include "protocol/tasks.h"
#include "xml/choose.h"

/* A record with the last value of a counter that is sent only when it changes. */
#define LEVEL_SIZE (sizeof(struct gator_values) + sizeof(struct gator_value))

struct gator_window {
	struct gator_sink sink;
	struct gator_sink *next;
	uint64_t start;
	bool open;
	struct gator_buffer preamble; /* BEGIN and the CORE records */
	struct gator_tasks *tasks;
	struct gator_baseline *cpus[GATOR_CPUS_MAX];
	struct gator_table absolute_keys;
	struct gator_table levels;
	struct gator_openings openings;
	uint64_t scratch[GATOR_RECORD_MAX / 8];
};

static int note_levels(struct gator_window *window, const struct gator_values *values)
{
	/* Processes come and go without limit; their values are sent again soon enough. */
	for (uint32_t i = 0; values->process <= 0 && i < values->count; i++) {
		uint64_t key = values->values[i].key << 16 | values->cpu;
		struct gator_values *level = gator_table_get(&window->levels, key);

		if (!gator_table_get(&window->absolute_keys, values->values[i].key))
			continue;
		if (!level) {
			level = malloc(LEVEL_SIZE);
			if (!level || gator_table_set(&window->levels, key, level)) {
				free(level);
				return -ENOMEM;
			}
		}
		*level = *values;
		level->count = 1;
		level->values[0] = values->values[i];
	}
	return 0;
}

static int forget(struct gator_window *window, uint32_t stream, const struct gator_record *record)
{
	struct gator_baseline **baseline;

	switch (record->type) {
	case GATOR_RECORD_BEGIN:
	case GATOR_RECORD_CORE:
		return gator_buffer_append(&window->preamble, record, gator_record_size(record));
	case GATOR_RECORD_THREAD:
	case GATOR_RECORD_EXIT:
	case GATOR_RECORD_MAPPING:
		return gator_tasks_apply(window->tasks, record);
	case GATOR_RECORD_VALUES:
		return note_levels(window, (const struct gator_values *)record);
	case GATOR_RECORD_EXTERNAL:
		return gator_openings_note(&window->openings, (const struct gator_bytes *)record);
	default:
		if (stream < GATOR_STREAM_CPU0)
			return 0;
		baseline = &window->cpus[stream - GATOR_STREAM_CPU0];
		if (!*baseline && !(*baseline = calloc(1, sizeof(**baseline))))
			return -ENOMEM;
		gator_baseline_note(*baseline, record);
		return 0;
	}
}

static int replay_preamble(struct gator_window *window)
{
	struct gator_buffer *preamble = &window->preamble;

	for (size_t at = 0; at < preamble->end;) {
		struct gator_record *record = (struct gator_record *)(preamble->data + at);
		struct gator_begin *begin = (struct gator_begin *)record;

		if (record->type == GATOR_RECORD_BEGIN) {
			begin->wall_clock += window->start - record->time;
			begin->uptime += window->start - record->time;
		}
		record->time = window->start;
		at += gator_record_size(record);
	}
	return window->next->push(window->next, GATOR_STREAM_CONTROL, preamble->data,
				  preamble->end);
}

static int open_window(struct gator_window *window)
{
	struct gator_sink *next = window->next;
	uint32_t cursor = 0;
	struct gator_values *level;
	int result;

	window->open = true;
	/* The capture is shorter than the window. */
	if (!window->preamble.end)
		return 0;
	result = replay_preamble(window) ?:
			 gator_tasks_replay(window->tasks, next, GATOR_STREAM_CONTROL,
					    window->start);
	for (uint32_t cpu = 0; !result && cpu < GATOR_CPUS_MAX; cpu++)
		if (window->cpus[cpu])
			result = gator_baseline_replay(window->cpus[cpu], next,
						       GATOR_STREAM_CPU0 + cpu, window->start);
	while (!result && (level = gator_table_next(&window->levels, &cursor))) {
		gator_record_init(&level->head, GATOR_RECORD_VALUES, LEVEL_SIZE, 0, window->start);
		result = gator_sink_put(next, GATOR_STREAM_SYSTEM, &level->head);
	}
	return result ?:
			gator_openings_replay(&window->openings, next, window->start,
					      (struct gator_bytes *)window->scratch);
}

static int hand_on(struct gator_window *window, uint32_t stream, const struct gator_record *record)
{
	struct gator_record *copy = memcpy(window->scratch, record, gator_record_size(record));

	if (copy->time < window->start)
		copy->time = window->start;
	if (stream >= GATOR_STREAM_CPU0 && window->cpus[stream - GATOR_STREAM_CPU0])
		gator_baseline_subtract(window->cpus[stream - GATOR_STREAM_CPU0], copy);
	if (copy->type == GATOR_RECORD_EXTERNAL &&
	    !gator_openings_trim(&window->openings, (struct gator_bytes *)copy))
		return 0;
	return gator_sink_put(window->next, stream, copy);
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_window *window = container_of(sink, struct gator_window, sink);
	const struct gator_record *record;

	gator_for_each_record(record, records, size) {
		int result =
			!window->open && record->time >= window->start ? open_window(window) : 0;

		if (!result)
			result = (window->open ? hand_on : forget)(window, stream, record);
		if (result)
			return result;
	}
	return 0;
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_window *window = container_of(sink, struct gator_window, sink);
	int result = !window->open && horizon == GATOR_HORIZON_END ? open_window(window) : 0;

	return result || !window->open ? result : window->next->advance(window->next, horizon);
}

void gator_window_start_at(struct gator_window *window, uint64_t time)
{
	window->start = time;
}

static int find_absolute_keys(struct gator_window *window, const struct gator_selection *selection,
			      const struct gator_inventory *inventory)
{
	for (size_t i = 0; i < selection->count; i++) {
		struct gator_counter *counter = &selection->counters[i];
		struct gator_event event;

		gator_counter_describe(counter, inventory, &event);
		if (counter->key && event.class == GATOR_CLASS_ABSOLUTE &&
		    gator_table_set(&window->absolute_keys, counter->key, counter))
			return -ENOMEM;
	}
	return 0;
}

struct gator_window *gator_window_new(const struct gator_selection *selection,
				      const struct gator_inventory *inventory,
				      struct gator_sink *next)
{
	struct gator_window *window = calloc(1, sizeof(*window));

	if (!window)
		return NULL;
	window->sink = (struct gator_sink){ .push = push, .advance = advance };
	window->next = next;
	window->start = UINT64_MAX;
	window->tasks = gator_tasks_new();
	if (window->tasks && !find_absolute_keys(window, selection, inventory))
		return window;
	gator_window_free(window);
	return NULL;
}

void gator_window_free(struct gator_window *window)
{
	uint32_t cursor = 0;
	struct gator_values *level;

	if (!window)
		return;
	while ((level = gator_table_next(&window->levels, &cursor)))
		free(level);
	gator_table_clear(&window->levels);
	gator_table_clear(&window->absolute_keys);
	for (uint32_t cpu = 0; cpu < GATOR_CPUS_MAX; cpu++)
		free(window->cpus[cpu]);
	gator_openings_clear(&window->openings);
	if (window->tasks)
		gator_tasks_free(window->tasks);
	gator_buffer_clear(&window->preamble);
	free(window);
}

struct gator_sink *gator_window_sink(struct gator_window *window)
{
	return &window->sink;
}
