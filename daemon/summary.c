// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/summary.h"

#include <inttypes.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "daemon/log.h"
#include "protocol/frame.h"

#if defined(__arm__) || defined(__aarch64__)
#define BEGIN_FLAGS GATOR_BEGIN_LINK_REGISTER
#else
#define BEGIN_FLAGS 0
#endif

static const char *const unwind_names[] = {
	[GATOR_UNWIND_TABLES] = GATOR_UNWIND_NAME_TABLES,
	[GATOR_UNWIND_AUTO] = GATOR_UNWIND_NAME_CHECKED,
};

/* Finds the first line of @path that starts with @label, and copies its value. */
static bool read_value(const char *path, const char *label, char value[GATOR_NAME_SIZE])
{
	FILE *file = fopen(path, "re");
	char line[GATOR_NAME_SIZE];
	bool found = false;

	if (!file)
		return false;
	while (!found && fgets(line, sizeof(line), file))
		found = !strncmp(line, label, strlen(label));
	fclose(file);
	if (found) {
		const char *start = line + strlen(label);

		start += strspn(start, "\t :");
		snprintf(value, GATOR_NAME_SIZE, "%.*s", (int)strcspn(start, "\n"), start);
	}
	return found;
}

static void name_target(char name[GATOR_NAME_SIZE])
{
	if (!read_value("/proc/device-tree/model", "", name) &&
	    !read_value("/proc/cpuinfo", "Hardware", name))
		snprintf(name, GATOR_NAME_SIZE, "unknown");
}

/* The highest CPU number of a cluster plus one. */
static uint32_t cpu_limit(const struct gator_cluster *cluster)
{
	for (size_t word = ARRAY_SIZE(cluster->cpus); word; word--)
		if (cluster->cpus[word - 1])
			return 64 * word - __builtin_clzll(cluster->cpus[word - 1]);
	return 0;
}

int gator_summary_document(const struct gator_job *job, const struct gator_target *target,
			   struct gator_buffer *out, struct gator_error *error)
{
	const struct gator_inventory *inventory = &target->inventory;
	bool local = target->options->mode == GATOR_MODE_LOCAL;
	struct gator_captured captured = {
		.unwind = job->plan.depth,
		.created = local ? (uint64_t)time(NULL) : 0,
		.rate = job->plan.rate,
		.cpuid = GATOR_CPUID_UNKNOWN,
		.live = !local && !job->one_shot,
		.local = local,
		.selection = job->selection,
	};

	name_target(captured.target);
	for (size_t i = 0; i < inventory->cluster_count; i++) {
		const struct gator_cluster *cluster = &inventory->clusters[i];

		if (cpu_limit(cluster) > captured.cores)
			captured.cores = cpu_limit(cluster);
		if (captured.cpuid == GATOR_CPUID_UNKNOWN ||
		    (cluster->cpuid != GATOR_CPUID_UNKNOWN && cluster->cpuid > captured.cpuid))
			captured.cpuid = cluster->cpuid;
	}
	return gator_captured_build(&captured, out) ? gator_no_memory(error) : 0;
}

static int add_counters(struct gator_begin *begin, size_t room,
			const struct gator_selection *selection)
{
	bool triggered = false;
	int result = 0;

	for (size_t i = 0; !result && i < GATOR_ACCOUNTS; i++)
		result = gator_begin_add_key(begin, room, GATOR_ACCOUNT_KEY(i),
					     gator_account_names[i], GATOR_NO_EVENT);
	for (size_t i = 0; !result && i < selection->count; i++) {
		const struct gator_counter *counter = &selection->counters[i];
		char trigger[48];

		if (!counter->key)
			continue;
		result = gator_begin_add_key(begin, room, counter->key, counter->name,
					     counter->event);
		if (result || !counter->count || triggered)
			continue;
		snprintf(trigger, sizeof(trigger), "%u/%" PRIu64, counter->key, counter->count);
		result = gator_begin_add(begin, room, GATOR_ATTRIBUTE_TRIGGER, trigger);
		triggered = true;
	}
	return result;
}

static int add_attributes(struct gator_begin *begin, size_t room, const struct gator_plan *plan,
			  const char *source)
{
	struct utsname names;
	char system[sizeof(names) + sizeof("GNU/Linux")], page_size[24], rate[16];
	const char *const pairs[][2] = {
		{ "uname", system },
		{ "PAGESIZE", page_size },
		{ "nosync", "" },
		{ GATOR_ATTRIBUTE_SOURCE, source },
		{ GATOR_ATTRIBUTE_RATE, rate },
		{ GATOR_ATTRIBUTE_SCOPE, plan->system_wide ? "system" : "process" },
		{ GATOR_ATTRIBUTE_KERNEL, plan->exclude_kernel ? "excluded" : NULL },
		{ GATOR_ATTRIBUTE_UNWIND, unwind_names[plan->unwind] },
		{ GATOR_ATTRIBUTE_LINK_REGISTER,
		  begin->flags & GATOR_BEGIN_LINK_REGISTER ? "" : NULL },
	};
	int result = 0;

	uname(&names);
	snprintf(system, sizeof(system), "%s %s %s %s %s GNU/Linux", names.sysname, names.nodename,
		 names.release, names.version, names.machine);
	snprintf(page_size, sizeof(page_size), "%d", getpagesize());
	snprintf(rate, sizeof(rate), "%u", plan->rate);
	for (size_t i = 0; !result && i < ARRAY_SIZE(pairs); i++)
		if (pairs[i][1])
			result = gator_begin_add(begin, room, pairs[i][0], pairs[i][1]);
	return result ?: add_counters(begin, room, plan->selection);
}

/* What @clock read at the time @base. */
static uint64_t clock_at(clockid_t clock, uint64_t base)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * GATOR_NS_PER_S + (uint64_t)now.tv_nsec - (gator_now() - base);
}

static int push_begin(const struct gator_plan *plan, const char *source, uint64_t base,
		      struct gator_sink *sink)
{
	struct gator_begin *begin = calloc(1, GATOR_RECORD_MAX);
	int result;

	if (!begin)
		return -ENOMEM;
	gator_record_init(&begin->head, GATOR_RECORD_BEGIN, sizeof(*begin) + 1, 0, base);
	begin->wall_clock = clock_at(CLOCK_REALTIME, base);
	begin->uptime = clock_at(CLOCK_BOOTTIME, base);
	begin->flags = plan->stack_top ? GATOR_BEGIN_LINK_REGISTER : BEGIN_FLAGS;
	if (plan->unwind == GATOR_UNWIND_TABLES)
		begin->flags = GATOR_BEGIN_USER_STATE;
	begin->flags |= GATOR_BEGIN_CHANGES;
	begin->period = plan->rate ? (GATOR_NS_PER_S + plan->rate / 2) / plan->rate : 0;
	result = add_attributes(begin, GATOR_RECORD_MAX, plan, source) ?:
			 gator_sink_put(sink, GATOR_STREAM_CONTROL, &begin->head);
	free(begin);
	return result;
}

static int push_core(const struct gator_cluster *cluster, uint32_t cpu, uint64_t base,
		     struct gator_sink *sink)
{
	union {
		struct gator_core core;
		char room[sizeof(struct gator_core) + sizeof(cluster->name)];
	} record = { .room = { 0 } };
	size_t length = strlen(cluster->name);

	gator_record_init(&record.core.head, GATOR_RECORD_CORE, sizeof(record.core) + length + 1, 0,
			  base);
	record.core.cpu = cpu;
	record.core.cpuid = cluster->cpuid;
	memcpy(record.core.name, cluster->name, length);
	return gator_sink_put(sink, GATOR_STREAM_CONTROL, &record.core.head);
}

int gator_summary_push(const struct gator_job *job, const struct gator_target *target,
		       uint64_t base, struct gator_sink *sink)
{
	const struct gator_inventory *inventory = &target->inventory;
	int result =
		push_begin(&job->plan, target->sources[GATOR_SLOT_SAMPLER]->ops->name, base, sink);

	for (size_t i = 0; i < inventory->cluster_count; i++) {
		const struct gator_cluster *cluster = &inventory->clusters[i];

		for (uint32_t cpu = 0; !result && cpu < cpu_limit(cluster); cpu++)
			if (gator_cluster_has_cpu(cluster, cpu))
				result = push_core(cluster, cpu, base, sink);
	}
	return result;
}
