// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#define RATE_MAX 1000000
#define PID_MAX 0x7fffffff
#define SECONDS_MAX 1000000000
#define MMAP_PAGES_MAX 65536

typedef int parse_fn(struct gator_settings *settings, void *field, const char *value,
		     struct gator_error *error);

static int find_word(const char *const *words, size_t count, const char *text)
{
	for (size_t i = 0; i < count; i++)
		if (!strcasecmp(words[i], text))
			return (int)i;
	return -1;
}

static int refuse(struct gator_error *error, const char *value, const char *expected)
{
	return gator_fail(error, -EINVAL, "'%.200s' is not %s", value, expected);
}

int gator_parse_boolean(const char *text, bool *value, struct gator_error *error)
{
	static const char *const words[] = { "no",   "yes", "n",  "y", "false",
					     "true", "off", "on", "0", "1" };
	int index = find_word(words, ARRAY_SIZE(words), text);

	if (index < 0)
		return refuse(error, text, "yes or no");
	*value = index % 2;
	return 0;
}

/* Returns the position after the digits, or NULL if there are none or they exceed @most. */
static const char *read_digits(const char *text, uint32_t most, uint32_t *value)
{
	uint64_t number = 0;

	if (!isdigit((unsigned char)*text))
		return NULL;
	for (; isdigit((unsigned char)*text); text++) {
		number = number * 10 + (*text - '0');
		if (number > most)
			return NULL;
	}
	*value = number;
	return text;
}

bool gator_parse_number(const char *text, uint32_t most, uint32_t *value)
{
	const char *end = read_digits(text, most, value);

	return end && !*end;
}

static int parse_flag(struct gator_settings *settings, void *field, const char *value,
		      struct gator_error *error)
{
	(void)settings;
	return gator_parse_boolean(value, field, error);
}

static int parse_rate(struct gator_settings *settings, void *field, const char *value,
		      struct gator_error *error)
{
	static const char *const words[] = { "none", "low", "normal", "high" };
	static const uint32_t rates[] = { 0, 101, GATOR_RATE_NORMAL, 10007 };
	int index = find_word(words, ARRAY_SIZE(words), value);

	if (index >= 0)
		settings->rate = rates[index];
	else if (!gator_parse_number(value, RATE_MAX, field))
		return refuse(error, value, "none, low, normal, high or a whole number of hertz");
	return 0;
}

static int parse_choice(const char *const words[3], uint32_t *field, const char *value,
			struct gator_error *error)
{
	int index = find_word(words, 3, value);

	if (index < 0)
		return gator_fail(error, -EINVAL, "'%.200s' is not %s, %s or %s", value, words[0],
				  words[1], words[2]);
	*field = index;
	return 0;
}

static int parse_trace(struct gator_settings *settings, void *field, const char *value,
		       struct gator_error *error)
{
	static const char *const words[] = { "no", "windows", "snapshot" };

	(void)settings;
	return parse_choice(words, field, value, error);
}

static int parse_unwind(struct gator_settings *settings, void *field, const char *value,
			struct gator_error *error)
{
	static const char *const words[] = { "fp", "tables", "auto" };

	(void)settings;
	return parse_choice(words, field, value, error);
}

static int parse_source(struct gator_settings *settings, void *field, const char *value,
			struct gator_error *error)
{
	static const char *const words[] = { "auto", "module", "perf" };

	(void)settings;
	return parse_choice(words, field, value, error);
}

static int parse_pages(struct gator_settings *settings, void *field, const char *value,
		       struct gator_error *error)
{
	if (!gator_parse_number(value, MMAP_PAGES_MAX, field) ||
	    __builtin_popcount(settings->mmap_pages) != 1)
		return refuse(error, value, "a power of two up to 65536");
	return 0;
}

/* Decimal seconds, whatever the locale, to nanoseconds. */
static int parse_seconds(struct gator_settings *settings, void *field, const char *value,
			 struct gator_error *error)
{
	uint32_t whole = 0;
	bool bare_fraction = value[0] == '.' && value[1];
	const char *rest = bare_fraction ? value : read_digits(value, SECONDS_MAX, &whole);
	uint64_t time = whole * GATOR_NS_PER_S;

	(void)settings;
	if (rest && *rest == '.')
		for (uint32_t unit = GATOR_NS_PER_S / 10; isdigit((unsigned char)*++rest);
		     unit /= 10)
			time += (uint64_t)unit * (*rest - '0');
	if (!rest || *rest)
		return refuse(error, value, "a number of seconds");
	*(uint64_t *)field = time;
	return 0;
}

static int parse_text(struct gator_settings *settings, void *field, const char *value,
		      struct gator_error *error)
{
	char **text = field;

	(void)settings;
	if (!*value)
		return gator_fail(error, -EINVAL, "the value is empty");
	free(*text);
	*text = strdup(value);
	return *text ? 0 : gator_no_memory(error);
}

static int parse_counters(struct gator_settings *settings, void *field, const char *value,
			  struct gator_error *error)
{
	char *joined;

	if (!settings->counters)
		return parse_text(settings, field, value, error);
	if (strlen(settings->counters) > UINT16_MAX)
		return gator_fail(error, -E2BIG, "the list is too long");
	if (asprintf(&joined, "%s,%s", settings->counters, value) < 0)
		return gator_no_memory(error);
	free(settings->counters);
	settings->counters = joined;
	return 0;
}

static int add_pid(struct gator_settings *settings, pid_t pid, struct gator_error *error)
{
	for (size_t i = 0; i < settings->pid_count; i++)
		if (settings->pids[i] == pid)
			return 0;
	if (settings->pid_count == GATOR_PIDS_MAX)
		return gator_fail(error, -E2BIG, "there are more than %d", GATOR_PIDS_MAX);
	if (!settings->pids)
		settings->pids = calloc(GATOR_PIDS_MAX, sizeof(pid_t));
	if (!settings->pids)
		return gator_no_memory(error);
	settings->pids[settings->pid_count++] = pid;
	return 0;
}

/* White space separates too, as in the output of pidof and pgrep. */
static int parse_pids(struct gator_settings *settings, void *field, const char *value,
		      struct gator_error *error)
{
	static const char separators[] = ", \t\r\n";
	const char *rest = value + strspn(value, separators);
	int result;

	(void)field;
	do {
		uint32_t pid;

		rest = read_digits(rest, PID_MAX, &pid);
		if (!rest || !pid)
			return refuse(error, value, "a list of process numbers");
		result = add_pid(settings, (pid_t)pid, error);
		rest += strspn(rest, separators);
	} while (!result && *rest);
	return result;
}

static int parse_argument(struct gator_settings *settings, void *field, const char *value,
			  struct gator_error *error)
{
	size_t count = settings->argc;

	(void)field;
	/* Room for twice as many and the NULL, at each power of two. */
	if (!(count & (count - 1))) {
		char **argv = reallocarray(settings->argv, 2 * count + 2, sizeof(*argv));

		if (!argv)
			return gator_no_memory(error);
		settings->argv = argv;
	}
	settings->argv[count] = strdup(value);
	if (!settings->argv[count])
		return gator_no_memory(error);
	settings->argv[++settings->argc] = NULL;
	return 0;
}

#define FIELD(member) offsetof(struct gator_settings, member)

static const struct {
	const char *name;
	parse_fn *parse;
	size_t offset;
} table[GATOR_SETTINGS] = {
	[GATOR_SETTING_RATE] = { "rate", parse_rate, FIELD(rate) },
	[GATOR_SETTING_CALL_STACKS] = { "call-stacks", parse_flag, FIELD(call_stacks) },
	[GATOR_SETTING_UNWIND] = { "unwind", parse_unwind, FIELD(unwind) },
	[GATOR_SETTING_EXCLUDE_KERNEL] = { "exclude-kernel", parse_flag, FIELD(exclude_kernel) },
	[GATOR_SETTING_SOURCE] = { "source", parse_source, FIELD(source) },
	[GATOR_SETTING_COUNTERS] = { "counters", parse_counters, FIELD(counters) },
	[GATOR_SETTING_MMAP_PAGES] = { "mmap-pages", parse_pages, FIELD(mmap_pages) },
	[GATOR_SETTING_DURATION] = { "duration", parse_seconds, FIELD(duration) },
	[GATOR_SETTING_LIVE] = { "live", parse_seconds, FIELD(live) },
	[GATOR_SETTING_SYSTEM_WIDE] = { "system-wide", parse_flag, FIELD(system_wide) },
	[GATOR_SETTING_STOP_ON_EXIT] = { "stop-on-exit", parse_flag, FIELD(stop_on_exit) },
	[GATOR_SETTING_PIDS] = { "pids", parse_pids, FIELD(pids) },
	[GATOR_SETTING_WAIT_PROCESS] = { "wait-process", parse_text, FIELD(wait_process) },
	[GATOR_SETTING_ARGUMENT] = { "argument", parse_argument, FIELD(argv) },
	[GATOR_SETTING_FOLDER] = { "folder", parse_text, FIELD(folder) },
	[GATOR_SETTING_USER] = { "user", parse_text, FIELD(user) },
	[GATOR_SETTING_RING] = { "ring", parse_seconds, FIELD(ring) },
	[GATOR_SETTING_TRIGGER] = { "trigger", parse_text, FIELD(trigger) },
	[GATOR_SETTING_AFTER] = { "after", parse_seconds, FIELD(after) },
	[GATOR_SETTING_TRACE] = { "trace", parse_trace, FIELD(trace) },
	[GATOR_SETTING_TRACE_SINK] = { "trace-sink", parse_text, FIELD(trace_sink) },
	[GATOR_SETTING_TRACE_PMU] = { "trace-pmu", parse_text, FIELD(trace_pmu) },
};

int gator_settings_set(struct gator_settings *settings, enum gator_setting setting,
		       const char *value, struct gator_error *error)
{
	const char *name = table[setting].name;
	size_t size = strlen(name) + strlen(value) + sizeof("=");
	char *pair = gator_buffer_reserve(&settings->text, size);
	int result;

	if (!pair)
		return gator_no_memory(error);
	result = table[setting].parse(settings, (char *)settings + table[setting].offset, value,
				      error);
	if (result)
		return gator_fail(error, result, "%s: %s", name, error->text);
	snprintf(pair, size, "%s=%s", name, value);
	settings->text.end += size;
	settings->given |= 1U << setting;
	return 0;
}

/* Sets the pairs of @text, but for the settings with a bit in @skip. */
static int set_pairs(struct gator_settings *settings, const char *text, size_t size, uint32_t skip,
		     struct gator_error *error)
{
	if (size && text[size - 1])
		return gator_fail(error, -EINVAL, "the last setting does not end with a NUL");
	for (size_t at = 0; at < size; at += strlen(text + at) + 1) {
		const char *pair = text + at;
		size_t length = strcspn(pair, "=");
		unsigned int setting = 0;
		int result;

		while (setting < GATOR_SETTINGS && (strlen(table[setting].name) != length ||
						    memcmp(table[setting].name, pair, length) != 0))
			setting++;
		if (setting == GATOR_SETTINGS || !pair[length])
			return refuse(error, pair, "a setting that this gatord knows");
		if (skip & (1U << setting))
			continue;
		result = gator_settings_set(settings, setting, pair + length + 1, error);
		if (result)
			return result;
	}
	return 0;
}

int gator_settings_parse(struct gator_settings *settings, const void *text, size_t size,
			 struct gator_error *error)
{
	return set_pairs(settings, text, size, 0, error);
}

int gator_settings_inherit(struct gator_settings *settings, const struct gator_settings *fallback,
			   struct gator_error *error)
{
	return set_pairs(settings, (const char *)fallback->text.data, fallback->text.end,
			 settings->given, error);
}

int gator_settings_check(const struct gator_settings *settings, struct gator_error *error)
{
	const char *fault = NULL;

	if (settings->argc && settings->wait_process)
		fault = "a capture cannot both run a command and wait for a process";
	else if (gator_settings_has(settings, GATOR_SETTING_SYSTEM_WIDE) &&
		 !settings->system_wide && !gator_settings_name_process(settings))
		fault = "a capture that is not system-wide needs a command, pids or a process name";
	else if (gator_settings_has(settings, GATOR_SETTING_RING) && !settings->ring)
		fault = "--ring needs a time above 0";
	else if (!settings->ring && (settings->trigger || settings->after))
		fault = "--trigger and --after need --ring";
	return fault ? gator_fail(error, -EINVAL, "%s", fault) : 0;
}

void gator_settings_clear(struct gator_settings *settings)
{
	for (size_t i = 0; i < settings->argc; i++)
		free(settings->argv[i]);
	free(settings->argv);
	free(settings->pids);
	free(settings->counters);
	free(settings->wait_process);
	free(settings->folder);
	free(settings->user);
	free(settings->trigger);
	free(settings->trace_sink);
	free(settings->trace_pmu);
	gator_buffer_clear(&settings->text);
	*settings = (struct gator_settings){ 0 };
}
