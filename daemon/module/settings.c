// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/module/settings.h"

#include <inttypes.h>

#include "protocol/gatorfs.h"

#define STAND_IN_RATE 1009
#define PATH_SIZE (GATOR_NAME_SIZE + 32)

struct change {
	char path[PATH_SIZE];
	int64_t old;
};

struct application {
	const struct gatorfs *fs;
	const struct gator_plan *plan;
	struct gator_buffer *changes;
	struct gator_error *error;
};

static const char *counter_file(char *path, const char *counter, const char *file)
{
	snprintf(path, PATH_SIZE, "events/%.*s/%s", GATOR_NAME_SIZE, counter, file);
	return path;
}

static bool has_file(const struct gatorfs *fs, const char *counter, const char *file,
		     int64_t *value)
{
	char path[PATH_SIZE];

	return !strchr(counter, '/') && !gatorfs_read(fs, counter_file(path, counter, file), value);
}

/* Without high-resolution timers, the clock's resolution is a jiffy. */
static uint32_t highest_rate(void)
{
	struct timespec resolution = { 0, 1 };
	uint32_t rate;

	clock_getres(CLOCK_MONOTONIC, &resolution);
	rate = GATOR_NS_PER_S / resolution.tv_nsec;
	return rate < GATOR_TICK_MAX ? rate : GATOR_TICK_MAX;
}

int gatorfs_prepare(const struct gatorfs *fs, struct gator_plan *plan, struct gator_error *error)
{
	struct gator_selection *selection = plan->selection;
	const struct gator_counter *deaf = NULL;
	bool triggered = false;

	for (size_t i = 0; i < selection->count; i++) {
		struct gator_counter *counter = &selection->counters[i];
		int64_t key, count;

		if (!has_file(fs, counter->name, "key", &key))
			continue;
		counter->key = key;
		triggered |= counter->count != 0;
		if (counter->count > UINT32_MAX)
			return gator_fail(error, -ERANGE,
					  "%s: the period %" PRIu64 " is above %" PRIu32,
					  counter->name, counter->count, UINT32_MAX);
		if (counter->count && !has_file(fs, counter->name, "count", &count))
			deaf = counter;
	}

	if (deaf) {
		snprintf(plan->notice, sizeof(plan->notice),
			 "%s has no overflow interrupt, so the timer takes the samples; "
			 "weight them by this counter with gator report --sort",
			 deaf->name);
		for (size_t i = 0; i < selection->count; i++)
			selection->counters[i].count = 0;
		plan->rate = plan->rate ? plan->rate : STAND_IN_RATE;
	} else if (triggered) {
		plan->rate = 0;
	}
	plan->module_traces = plan->trace;
	if (plan->rate > highest_rate())
		plan->rate = highest_rate();
	return 0;
}

/* A file that does not exist needs no change. */
static int change(const struct application *application, const char *path, int64_t value)
{
	struct change note = { .old = 0 };
	int result = gatorfs_read(application->fs, path, &note.old);

	if (result == -ENOENT || (!result && note.old == value))
		return 0;
	snprintf(note.path, sizeof(note.path), "%s", path);
	if (!result)
		result = gator_buffer_append(application->changes, &note, sizeof(note));
	if (!result)
		result = gatorfs_write(application->fs, path, value);
	if (!result)
		return 0;
	return gator_fail(application->error, result,
			  "cannot set " GATORFS_PATH "/%s to %" PRId64 ": %s", path, value,
			  strerror(-result));
}

static int apply_counter(void *context, const char *name)
{
	const struct application *application = context;
	const struct gator_counter *counter =
		gator_selection_find(application->plan->selection, name);
	char path[PATH_SIZE];
	int result;

	if (!counter || !(counter->key & 1)) {
		bool is_account = false;

		for (size_t i = 0; i < GATOR_ACCOUNTS; i++)
			is_account |= !strcmp(name, gator_account_names[i]);
		return change(application, counter_file(path, name, "enabled"), is_account);
	}

	result = change(application, counter_file(path, name, "enabled"), 1);
	if (!result)
		result = change(application, counter_file(path, name, "count"),
				(int64_t)counter->count);
	if (result)
		return result;
	result = change(application, counter_file(path, name, "event"), counter->event);
	if (result == -EINVAL)
		gator_fail(application->error, result, "%s: this core has no event 0x%" PRIx64,
			   name, counter->event);
	return result;
}

int gatorfs_apply(const struct gatorfs *fs, const struct gator_plan *plan,
		  struct gator_buffer *changes, struct gator_error *error)
{
	struct application application = { fs, plan, changes, error };
	int result = change(&application, "tick", plan->rate);

	if (!result)
		result = change(&application, "backtrace_depth", plan->depth);
	if (result)
		return result;
	gator_fail(error, 0, "cannot list " GATORFS_PATH "/events");
	return gatorfs_list(fs, "events", apply_counter, &application);
}

void gatorfs_restore(const struct gatorfs *fs, struct gator_buffer *changes)
{
	const struct change *notes = (const struct change *)changes->data;

	for (size_t i = gator_buffer_size(changes) / sizeof(*notes); i--;)
		gatorfs_write(fs, notes[i].path, notes[i].old);
	gator_buffer_clear(changes);
}
