/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * How to capture. The flags of gator and gatord and the extended session all set these by name,
 * from text as a user types it. docs/protocol.md lists the names and their values.
 */
#ifndef GATOR_PROTOCOL_SETTINGS_H
#define GATOR_PROTOCOL_SETTINGS_H

#include <sys/types.h>

#include "protocol/buffer.h"
#include "protocol/error.h"

#define GATOR_PIDS_MAX 1024
#define GATOR_RATE_NORMAL 1009

enum gator_setting {
	GATOR_SETTING_RATE,
	GATOR_SETTING_CALL_STACKS,
	GATOR_SETTING_UNWIND,
	GATOR_SETTING_EXCLUDE_KERNEL,
	GATOR_SETTING_SOURCE,
	GATOR_SETTING_COUNTERS,
	GATOR_SETTING_MMAP_PAGES,
	GATOR_SETTING_DURATION,
	GATOR_SETTING_LIVE,
	GATOR_SETTING_SYSTEM_WIDE,
	GATOR_SETTING_STOP_ON_EXIT,
	GATOR_SETTING_PIDS,
	GATOR_SETTING_WAIT_PROCESS,
	GATOR_SETTING_ARGUMENT,
	GATOR_SETTING_FOLDER,
	GATOR_SETTING_USER,
	GATOR_SETTING_RING,
	GATOR_SETTING_TRIGGER,
	GATOR_SETTING_AFTER,
	GATOR_SETTING_TRACE,
	GATOR_SETTING_TRACE_SINK,
	GATOR_SETTING_TRACE_PMU,
	GATOR_SETTINGS,
};

/* The values of settings->source, in the order "auto", "module", "perf". */
enum gator_source_choice {
	GATOR_SOURCE_AUTO,
	GATOR_SOURCE_MODULE,
	GATOR_SOURCE_PERF,
};

/* The values of settings->unwind. */
enum gator_unwind {
	GATOR_UNWIND_FP,
	GATOR_UNWIND_TABLES, /* samples carry the user state of protocol/user_state.h */
	GATOR_UNWIND_AUTO,   /* in a plan: frame pointers, which the host is to check */
};

/* A zeroed one has nothing given. A field means something only if its setting was given. */
struct gator_settings {
	uint32_t given; /* a bit for each enum gator_setting */
	uint32_t rate;
	uint32_t unwind;
	uint32_t source;
	uint32_t trace; /* 0, 1, 2 for "no", "windows", "snapshot" */
	uint32_t mmap_pages;
	bool call_stacks;
	bool exclude_kernel;
	bool system_wide;
	bool stop_on_exit;
	uint64_t duration; /* nanoseconds, like the next three */
	uint64_t live;
	uint64_t ring;
	uint64_t after;
	char *counters; /* repeats are joined with commas */
	char *wait_process;
	char *folder;
	char *user;
	char *trigger;
	char *trace_sink;
	char *trace_pmu;
	pid_t *pids;
	size_t pid_count;
	char **argv; /* ends with NULL */
	size_t argc;
	/* "name=value" and a NUL for each call that succeeded: the body of the SETTINGS command. */
	struct gator_buffer text;
};

static inline bool gator_settings_has(const struct gator_settings *settings,
				      enum gator_setting setting)
{
	return settings->given & (1U << setting);
}

/* Whether they name a command, pids or a process to wait for. */
static inline bool gator_settings_name_process(const struct gator_settings *settings)
{
	return settings->argc || settings->pid_count || settings->wait_process;
}

/* Copies @value. Counters, pids and arguments add up; for the rest the last value holds. */
int gator_settings_set(struct gator_settings *settings, enum gator_setting setting,
		       const char *value, struct gator_error *error);
/* Sets each pair of a SETTINGS body. An unknown name is an error. */
int gator_settings_parse(struct gator_settings *settings, const void *text, size_t size,
			 struct gator_error *error);
/* Adds the settings of @fallback that @settings lacks. */
int gator_settings_inherit(struct gator_settings *settings, const struct gator_settings *fallback,
			   struct gator_error *error);
/* Refuses settings that contradict each other. */
int gator_settings_check(const struct gator_settings *settings, struct gator_error *error);
void gator_settings_clear(struct gator_settings *settings);

/* Reads yes, y, true, on, 1 or their opposites, in any letter case. */
int gator_parse_boolean(const char *text, bool *value, struct gator_error *error);
/* Reads a whole decimal number up to @most. Returns false if @text is anything else. */
bool gator_parse_number(const char *text, uint32_t most, uint32_t *value);

#endif
