// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/system/system.h"

#include <limits.h>
#include <stdio.h>

#include "daemon/system/probe.h"

#define INTERVAL_MS 100
/* Drains also come when other sources are busy; those that follow a poll this closely do nothing.
 */
#define LEAST_GAP (INTERVAL_MS * GATOR_NS_PER_MS * 3 / 4)
#define PROCESSES_MAX 64

struct system_source {
	struct gator_source source;
	char *root;
	struct gator_probe *probes;
	/* Of a capture. */
	uint32_t first_key;
	uint32_t end_key;
	struct gator_polled *files;
	struct gator_polled *online; /* NULL unless a frequency is polled */
	struct gator_gauge *gauges;
	size_t gauge_count;
	struct gator_buffer records; /* made, and not yet pushed */
	uint64_t round;
	uint64_t time; /* of the last poll */
	bool stopped;
	bool launching; /* the profiled process is still a copy of gatord */
};

static struct system_source *system_of(struct gator_source *source)
{
	return container_of(source, struct system_source, source);
}

static int describe(struct gator_source *source, struct gator_inventory *inventory,
		    struct gator_error *error)
{
	struct system_source *system = system_of(source);
	struct gator_probe *probes = NULL;
	int status = gator_probes_discover(system->root, inventory, &probes);

	/* The gauges of a running capture point to the old probes. */
	if (!status && !system->gauge_count) {
		gator_probes_free(&system->probes);
		system->probes = probes;
		return 0;
	}
	gator_probes_free(&probes);
	return status ? gator_fail(error, status, "out of memory listing system counters") : 0;
}

static const struct gator_probe *find_probe(const struct system_source *system, const char *name)
{
	const struct gator_probe *probe = system->probes;

	while (probe && strcasecmp(probe->name, name))
		probe = probe->next;
	return probe;
}

/* Its own keys are the ones that it hands out here, in one run. */
static int prepare(struct gator_source *source, struct gator_plan *plan, struct gator_error *error)
{
	struct system_source *system = system_of(source);
	uint32_t first = plan->next_key;

	(void)error;
	for (size_t i = 0; i < plan->selection->count; i++) {
		struct gator_counter *counter = &plan->selection->counters[i];

		if (counter->key || !find_probe(system, counter->name))
			continue;
		counter->key = plan->next_key;
		plan->next_key += 2;
	}
	if (plan->next_key != first) {
		system->first_key = first;
		system->end_key = plan->next_key;
	}
	return 0;
}

static bool owns(const struct system_source *system, uint32_t key)
{
	return key >= system->first_key && key < system->end_key && key % 2 == 0;
}

static int add_gauge(struct system_source *system, struct gator_gauge gauge, const char *path)
{
	struct gator_gauge *gauges =
		reallocarray(system->gauges, system->gauge_count + 1, sizeof(*gauges));
	char whole[2 * PATH_MAX];

	if (!gauges)
		return -ENOMEM;
	system->gauges = gauges;
	snprintf(whole, sizeof(whole), "%s%s", system->root, path);
	gauge.file = gator_polled_get(&system->files, whole);
	if (!gauge.file)
		return -ENOMEM;
	gauge.file->replaceable |= gauge.probe->from_user;
	gauge.root = system->root;
	gauges[system->gauge_count++] = gauge;
	return 0;
}

static int add_gauges(struct system_source *system, const struct gator_probe *probe, uint32_t key,
		      const struct gator_plan *plan)
{
	struct gator_gauge gauge = { .probe = probe, .read = probe->read, .key = key };
	size_t pids = probe->per_process && !plan->system_wide ? plan->pid_count : 0;
	char path[PATH_MAX];
	int status = 0;

	if (probe->mode == GATOR_PROBE_FREQUENCY) {
		snprintf(path, sizeof(path), "%s" GATOR_CPU_FOLDER "/online", system->root);
		system->online = gator_polled_get(&system->files, path);
	}
	for (uint32_t cpu = 0; probe->per_cpu && !status && cpu < GATOR_CPUS_MAX; cpu++) {
		if (!(probe->cpus[cpu / 64] >> (cpu % 64) & 1))
			continue;
		gauge.cpu = cpu;
		snprintf(path, sizeof(path), GATOR_CPU_FOLDER "/cpu%u/%s", cpu, probe->path);
		status = add_gauge(system, gauge, probe->in_cpu_folder ? path : probe->path);
	}
	if (probe->per_cpu)
		return status;

	gauge.process = probe->per_process ? -1 : 0;
	status = add_gauge(system, gauge, probe->path);
	gauge.read = gator_read_resident;
	for (size_t i = 0; !status && i < pids && i < PROCESSES_MAX; i++) {
		gauge.process = plan->pids[i];
		snprintf(path, sizeof(path), "/proc/%d/statm", gauge.process);
		status = add_gauge(system, gauge, path);
	}
	return status;
}

static int emit(struct system_source *system, const struct gator_gauge *gauge, uint64_t value)
{
	const size_t size = sizeof(struct gator_values) + sizeof(struct gator_value);
	struct gator_values *record = gator_buffer_reserve(&system->records, size);

	if (!record)
		return -ENOMEM;
	gator_record_init(&record->head, GATOR_RECORD_VALUES, size, 0, system->time);
	record->cpu = gauge->cpu;
	record->flags = gauge->probe->mode == GATOR_PROBE_FREQUENCY ? GATOR_VALUES_SPARSE : 0;
	record->count = 1;
	record->process = gauge->process;
	record->values[0] = (struct gator_value){ gauge->key, value };
	system->records.end += size;
	return 0;
}

/* Every series starts with a value: a level, or the 0 that fixes a delta's first interval. */
static int report(struct system_source *system, struct gator_gauge *gauge, uint64_t reading)
{
	enum gator_probe_mode mode = gauge->probe->mode;
	uint64_t delta = gauge->started && reading > gauge->last ? reading - gauge->last : 0;
	bool changed = !gauge->started || reading != gauge->last;
	bool quiet = gauge->quiet;
	bool first = !gauge->started;

	gauge->started = true;
	gauge->last = reading;
	gauge->quiet = !delta;
	if (mode == GATOR_PROBE_LEVEL || mode == GATOR_PROBE_FREQUENCY)
		return changed ? emit(system, gauge, reading) : 0;
	if (mode == GATOR_PROBE_RATE)
		return delta || !quiet ? emit(system, gauge, delta) : 0;
	if ((delta || first) && emit(system, gauge, 0))
		return -ENOMEM;
	return delta ? emit(system, gauge, delta) : 0;
}

/* @list is such as "0-3,6". */
static bool is_listed(const char *list, uint32_t cpu)
{
	for (char *at = (char *)list; *at >= '0' && *at <= '9'; at += *at == ',') {
		unsigned long first = strtoul(at, &at, 10);
		unsigned long last = *at == '-' ? strtoul(at + 1, &at, 10) : first;

		if (cpu >= first && cpu <= last)
			return true;
	}
	return false;
}

static bool take_reading(struct system_source *system, struct gator_gauge *gauge, uint64_t *reading)
{
	const char *text;

	if (gauge->process > 0 && system->launching)
		return false;
	if (gauge->probe->mode == GATOR_PROBE_FREQUENCY && system->online) {
		text = gator_polled_read(system->online, system->round);
		*reading = 0;
		if (text && !is_listed(text, gauge->cpu))
			return true;
	}
	text = gator_polled_read(gauge->file, system->round);
	return text && gauge->read(gauge, text, reading);
}

/* A file that cannot be read gives no value this time; a total loses nothing by that. */
static int poll_all(struct system_source *system, struct gator_error *error)
{
	system->round++;
	system->time = gator_now();
	for (size_t i = 0; i < system->gauge_count; i++) {
		struct gator_gauge *gauge = &system->gauges[i];
		uint64_t reading;

		if (take_reading(system, gauge, &reading) && report(system, gauge, reading))
			return gator_fail(error, -ENOMEM, "out of memory polling system counters");
	}
	return 0;
}

static void release(struct gator_source *source)
{
	struct system_source *system = system_of(source);

	for (size_t i = 0; i < system->gauge_count; i++)
		free(system->gauges[i].devices);
	free(system->gauges);
	system->gauges = NULL;
	system->gauge_count = 0;
	system->online = NULL;
	gator_polled_free_all(&system->files);
	gator_buffer_clear(&system->records);
	system->end_key = 0;
}

static int check_descriptors(const struct system_source *system, struct gator_error *error)
{
	for (const struct gator_polled *file = system->files; file; file = file->next)
		if (file->status == -EMFILE || file->status == -ENFILE)
			return gator_fail(error, file->status, "cannot open %s: %s", file->path,
					  strerror(-file->status));
	return 0;
}

static int start(struct gator_source *source, const struct gator_plan *plan,
		 struct gator_error *error)
{
	struct system_source *system = system_of(source);
	int status = 0;

	for (size_t i = 0; !status && i < plan->selection->count; i++) {
		const struct gator_counter *counter = &plan->selection->counters[i];
		const struct gator_probe *probe = find_probe(system, counter->name);

		if (probe && probe->read && owns(system, counter->key) &&
		    add_gauges(system, probe, counter->key, plan))
			status = gator_fail(error, -ENOMEM, "out of memory setting up %s",
					    counter->name);
	}
	system->stopped = false;
	system->launching = plan->launched;
	if (!status)
		status = poll_all(system, error);
	if (!status)
		status = check_descriptors(system, error);
	system->launching = false;
	source->interval_ms = system->gauge_count ? INTERVAL_MS : 0;
	if (status)
		release(source);
	return status;
}

static int drain(struct gator_source *source, struct gator_sink *sink, uint64_t *horizon,
		 struct gator_error *error)
{
	struct system_source *system = system_of(source);
	struct gator_buffer *records = &system->records;
	int status = 0;

	(void)horizon;
	if (!system->gauge_count)
		return 0;
	if (system->stopped || gator_now() - system->time >= LEAST_GAP)
		status = poll_all(system, error);
	if (status || !gator_buffer_size(records))
		return status;
	status = sink->push(sink, GATOR_STREAM_SYSTEM, gator_buffer_front(records),
			    gator_buffer_size(records));
	gator_buffer_consume(records, gator_buffer_size(records));
	return status ? gator_fail(error, status, "cannot store system counters: %s",
				   strerror(-status)) :
			0;
}

static void stop(struct gator_source *source)
{
	system_of(source)->stopped = true;
}

static void destroy(struct gator_source *source)
{
	struct system_source *system = system_of(source);

	release(source);
	gator_probes_free(&system->probes);
	free(system->root);
	free(system);
}

static const struct gator_source_ops ops = {
	.name = "system",
	.describe = describe,
	.prepare = prepare,
	.start = start,
	.drain = drain,
	.stop = stop,
	.release = release,
	.destroy = destroy,
};

struct gator_source *gator_system_new(const char *root)
{
	struct system_source *system = calloc(1, sizeof(*system));

	if (!system)
		return NULL;
	system->source = (struct gator_source){ .ops = &ops, .fd = -1 };
	system->root = strdup(root);
	if (system->root)
		return &system->source;
	free(system);
	return NULL;
}
