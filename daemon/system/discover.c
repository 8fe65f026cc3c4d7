// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Finds the counters that a system has. Sensors are not read, since that can take milliseconds. */
#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/system/probe.h"

#define IDLE_STATES_MAX 16
#define SECTOR_SIZE 512
#define WORD_SIZE 48

struct discovery {
	const char *root;
	struct gator_inventory *inventory;
	struct gator_probe **probes;
	int status;
};

static const struct {
	const char *name;
	const char *path;
	struct gator_probe probe;
} system_wide[] = {
#define MEMORY(suffix, ...)                                     \
	{                                                       \
		"Linux_meminfo_" suffix, "/proc/meminfo",       \
		{                                               \
			.read = gator_read_meminfo, __VA_ARGS__ \
		}                                               \
	}
#define BYTES(reader, column_, scale_)                                             \
	{                                                                          \
		.read = (reader), .mode = GATOR_PROBE_AMOUNT, .column = (column_), \
		.scale = (scale_)                                                  \
	}
	MEMORY("memused", .per_process = true),
	MEMORY("memused2", .field = NULL),
	MEMORY("memfree", .field = "MemFree:"),
	MEMORY("bufferram", .field = "Buffers:"),
	MEMORY("cached", .field = "Cached:"),
	MEMORY("slab", .field = "Slab:"),
	{ "Linux_block_rq_rd", "/proc/diskstats", BYTES(gator_read_disks, 2, SECTOR_SIZE) },
	{ "Linux_block_rq_wr", "/proc/diskstats", BYTES(gator_read_disks, 6, SECTOR_SIZE) },
	{ "Linux_net_rx", "/proc/net/dev", BYTES(gator_read_network, 0, 1) },
	{ "Linux_net_tx", "/proc/net/dev", BYTES(gator_read_network, 8, 1) },
	{ "Linux_cpu_wait_contention", "", { 0 } },
	{ "Linux_cpu_wait_io", "", { 0 } },
};

/* By the kernel's Documentation/hwmon/sysfs-interface.rst. */
static const struct sensor_type {
	const char *stem;
	const char *title;
	const char *units;
	double multiplier;
	enum gator_class class;
} sensor_types[] = {
	{ "temp", "Temperature", "°C", 1e-3, GATOR_CLASS_ABSOLUTE },
	{ "in", "Voltage", "V", 1e-3, GATOR_CLASS_ABSOLUTE },
	{ "curr", "Current", "A", 1e-3, GATOR_CLASS_ABSOLUTE },
	{ "power", "Power", "W", 1e-6, GATOR_CLASS_ABSOLUTE },
	{ "energy", "Energy", "J", 1e-6, GATOR_CLASS_DELTA },
	{ "fan", "Fan", "RPM", 1, GATOR_CLASS_ABSOLUTE },
	{ "freq", "Frequency", "Hz", 1, GATOR_CLASS_ABSOLUTE },
	{ "humidity", "Humidity", "%", 1e-3, GATOR_CLASS_ABSOLUTE },
};

/* Fills a path or a name. One that is cut short names no file. */
__attribute__((format(printf, 3, 4))) static const char *compose(char *out, size_t size,
								 const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(out, size, format, arguments);
	va_end(arguments);
	return out;
}

#define COMPOSE(array, ...) compose(array, sizeof(array), __VA_ARGS__)

static bool readable(const struct discovery *discovery, const char *path)
{
	char whole[PATH_MAX];

	return !eaccess(COMPOSE(whole, "%s%s", discovery->root, path), R_OK);
}

/* Reads the first line of FOLDER/NAME. If there is none, @out stays as it is. */
static void read_word(const struct discovery *discovery, const char *folder, const char *name,
		      char out[WORD_SIZE])
{
	char path[PATH_MAX];
	char line[WORD_SIZE];
	FILE *file = fopen(COMPOSE(path, "%s%s/%s", discovery->root, folder, name), "re");

	if (!file)
		return;
	if (fgets(line, sizeof(line), file) && *line != '\n')
		compose(out, WORD_SIZE, "%.*s", (int)strcspn(line, "\n"), line);
	fclose(file);
}

static struct gator_probe *add_probe(struct discovery *discovery, const char *name,
				     const char *path, const struct gator_probe *model)
{
	struct gator_probe *probe = malloc(sizeof(*probe));
	char *copy = strdup(path);

	if (!probe || !copy) {
		free(probe);
		free(copy);
		discovery->status = -ENOMEM;
		return NULL;
	}
	*probe = *model;
	COMPOSE(probe->name, "%s", name);
	probe->path = copy;
	probe->next = *discovery->probes;
	*discovery->probes = probe;
	return probe;
}

static void add_unreadable(struct discovery *discovery, const char *name, const char *path,
			   int code)
{
	char reason[PATH_MAX];

	gator_inventory_add_absent(discovery->inventory, name,
				   COMPOSE(reason, "cannot read %s: %s", path, strerror(code)));
}

/* Adds a counter of the built-in catalogue. An empty @path is a derived counter's. */
static void add_known(struct discovery *discovery, const char *name, const char *path,
		      const struct gator_probe *model)
{
	if (*path && !model->in_cpu_folder && !readable(discovery, path))
		add_unreadable(discovery, name, path, errno);
	else if (add_probe(discovery, name, path, model))
		gator_inventory_add(discovery->inventory, "%s", name);
}

/* The first CPU of @cluster whose folder has @path, or -1. */
static int first_cpu_with(const struct discovery *discovery, const struct gator_cluster *cluster,
			  const char *path)
{
	char whole[PATH_MAX];

	for (int cpu = 0; cpu < GATOR_CPUS_MAX; cpu++)
		if (gator_cluster_has_cpu(cluster, cpu) &&
		    readable(discovery, COMPOSE(whole, GATOR_CPU_FOLDER "/cpu%d/%s", cpu, path)))
			return cpu;
	return -1;
}

static void discover_cluster(struct discovery *discovery, const struct gator_cluster *cluster)
{
	static const char frequency[] = "cpufreq/scaling_cur_freq";
	struct gator_probe model = { .per_cpu = true };
	char name[GATOR_NAME_SIZE];

	memcpy(model.cpus, cluster->cpus, sizeof(model.cpus));
	add_known(discovery, COMPOSE(name, "%s_user", cluster->prefix), "", &model);
	add_known(discovery, COMPOSE(name, "%s_system", cluster->prefix), "", &model);

	model.read = gator_read_interrupts;
	model.mode = GATOR_PROBE_RATE;
	add_known(discovery, COMPOSE(name, "%s_irq", cluster->prefix), "/proc/interrupts", &model);
	add_known(discovery, COMPOSE(name, "%s_softirq", cluster->prefix), "/proc/softirqs",
		  &model);

	model.read = gator_read_number;
	model.mode = GATOR_PROBE_FREQUENCY;
	model.scale = 1000;
	model.in_cpu_folder = true;
	COMPOSE(name, "%s_freq", cluster->prefix);
	if (first_cpu_with(discovery, cluster, frequency) >= 0)
		add_known(discovery, name, frequency, &model);
	else
		gator_inventory_add_absent(discovery->inventory, name,
					   "no cpufreq driver runs for these CPUs");
}

/* Returns whether any CPU has the idle state. */
static bool discover_idle_state(struct discovery *discovery, int state)
{
	const struct gator_inventory *inventory = discovery->inventory;
	struct gator_probe model = {
		.read = gator_read_number,
		.mode = GATOR_PROBE_RATE,
		.scale = 1,
		.per_cpu = true,
		.in_cpu_folder = true,
	};
	char label[WORD_SIZE] = "";
	char name[GATOR_NAME_SIZE];
	char folder[PATH_MAX];
	char path[WORD_SIZE];
	char text[GATOR_NAME_SIZE];

	COMPOSE(path, "cpuidle/state%d/time", state);
	for (size_t i = 0; i < inventory->cluster_count; i++) {
		int cpu = first_cpu_with(discovery, &inventory->clusters[i], path);

		if (cpu < 0)
			continue;
		for (size_t word = 0; word < ARRAY_SIZE(model.cpus); word++)
			model.cpus[word] |= inventory->clusters[i].cpus[word];
		if (*label)
			continue;
		COMPOSE(label, "State %d", state);
		COMPOSE(folder, GATOR_CPU_FOLDER "/cpu%d/cpuidle/state%d", cpu, state);
		read_word(discovery, folder, "name", label);
	}
	if (!*label ||
	    !add_probe(discovery, COMPOSE(name, "Linux_cpuidle_state%d", state), path, &model))
		return false;
	gator_inventory_add_event(
		discovery->inventory,
		&(struct gator_event){
			.category = "Idle states",
			.counter = name,
			.event = GATOR_NO_EVENT,
			.title = "Idle time",
			.name = label,
			.description = COMPOSE(
				text, "Time in the idle state %s, added as the CPU wakes", label),
			.units = "s",
			.multiplier = 1e-6,
			.per_cpu = true,
		});
	return true;
}

static bool has_probe_like(const struct discovery *discovery, const char *stem)
{
	size_t length = strlen(stem);

	for (const struct gator_probe *probe = *discovery->probes; probe; probe = probe->next)
		if (!strncasecmp(probe->name, stem, length) &&
		    (!probe->name[length] || probe->name[length] == '_'))
			return true;
	return false;
}

/* Makes "KIND_DEVICE" of safe characters, with a number after it if that is taken. */
static void make_stem(const struct discovery *discovery, const char *kind, const char *device,
		      char stem[GATOR_NAME_SIZE])
{
	size_t length = strlen(compose(stem, GATOR_NAME_SIZE, "%s_%s", kind, device));

	for (char *at = stem; *at; at++)
		if (!isalnum((unsigned char)*at))
			*at = '_';
	for (int number = 2; has_probe_like(discovery, stem); number++)
		compose(stem + length, GATOR_NAME_SIZE - length, "_%d", number);
}

static void add_sensor(struct discovery *discovery, const struct sensor_type *type,
		       const char *name, const char *label, const char *path)
{
	struct gator_probe model = {
		.read = gator_read_number,
		.mode = type->class == GATOR_CLASS_DELTA ? GATOR_PROBE_RATE : GATOR_PROBE_LEVEL,
		.scale = 1,
	};
	char description[2 * GATOR_NAME_SIZE];

	if (!readable(discovery, path)) {
		add_unreadable(discovery, name, path, errno);
		return;
	}
	if (!add_probe(discovery, name, path, &model))
		return;
	gator_inventory_add_event(
		discovery->inventory,
		&(struct gator_event){
			.category = "Sensors",
			.counter = name,
			.event = GATOR_NO_EVENT,
			.title = type->title,
			.name = label,
			.description = COMPOSE(description, "%s: %s", type->title, label),
			.units = type->units,
			.multiplier = type->multiplier,
			.class = type->class,
		});
}

/* Calls @visit for each entry of @folder, in the order of their numbers. */
static void visit_folder(struct discovery *discovery, const char *folder,
			 void (*visit)(struct discovery *discovery, const char *folder,
				       const char *entry, const void *context),
			 const void *context)
{
	struct dirent **entries;
	char path[PATH_MAX];
	int count = scandir(COMPOSE(path, "%s%s", discovery->root, folder), &entries, NULL,
			    versionsort);

	for (int i = 0; i < count; i++) {
		if (*entries[i]->d_name != '.')
			visit(discovery, folder, entries[i]->d_name, context);
		free(entries[i]);
	}
	if (count >= 0)
		free(entries);
}

struct chip {
	char name[WORD_SIZE];
	char stem[GATOR_NAME_SIZE];
};

/* Takes a file such as "temp1_input". Some chips have only an average of their power. */
static void visit_channel(struct discovery *discovery, const char *folder, const char *entry,
			  const void *context)
{
	const struct chip *chip = context;
	size_t letters = strcspn(entry, "0123456789_");
	const char *ending = strchrnul(entry, '_');
	char channel[WORD_SIZE];
	char label[WORD_SIZE];
	char name[GATOR_NAME_SIZE];
	char text[GATOR_NAME_SIZE];
	char path[PATH_MAX];

	COMPOSE(channel, "%.*s", (int)(ending - entry), entry);
	if (strcmp(ending, "_input") &&
	    (strcmp(ending, "_average") || strncmp(entry, "power", 5) ||
	     readable(discovery, COMPOSE(path, "%s/%s_input", folder, channel))))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(sensor_types); i++) {
		const struct sensor_type *type = &sensor_types[i];

		if (strlen(type->stem) != letters || strncmp(entry, type->stem, letters))
			continue;
		COMPOSE(label, "%s", channel);
		read_word(discovery, folder, COMPOSE(text, "%s_label", channel), label);
		add_sensor(discovery, type, COMPOSE(name, "%s_%s", chip->stem, channel),
			   COMPOSE(text, "%s %s", chip->name, label),
			   COMPOSE(path, "%s/%s", folder, entry));
	}
}

static void visit_chip(struct discovery *discovery, const char *folder, const char *entry,
		       const void *context)
{
	char path[PATH_MAX];
	struct chip chip;

	(void)context;
	COMPOSE(chip.name, "%s", entry);
	read_word(discovery, COMPOSE(path, "%s/%s", folder, entry), "name", chip.name);
	make_stem(discovery, "hwmon", chip.name, chip.stem);
	visit_folder(discovery, path, visit_channel, &chip);
}

static void visit_zone(struct discovery *discovery, const char *folder, const char *entry,
		       const void *context)
{
	char name[GATOR_NAME_SIZE];
	char type[WORD_SIZE];
	char path[PATH_MAX];

	(void)context;
	if (strncmp(entry, "thermal_zone", strlen("thermal_zone")))
		return;
	COMPOSE(type, "%s", entry + strlen("thermal_"));
	read_word(discovery, COMPOSE(path, "%s/%s", folder, entry), "type", type);
	make_stem(discovery, "thermal", type, name);
	add_sensor(discovery, &sensor_types[0], name, type,
		   COMPOSE(path, "%s/%s/temp", folder, entry));
}

/* With an anchor, ^ and $ match at each line; without one, a pattern may span lines. */
static bool compile_regex(struct discovery *discovery, struct gator_probe *probe,
			  const char *pattern)
{
	bool anchored = *pattern == '^' || pattern[strlen(pattern) - 1] == '$';
	int code = regcomp(&probe->regex, pattern, REG_EXTENDED | (anchored ? REG_NEWLINE : 0));
	char reason[2 * GATOR_NAME_SIZE];
	char cause[GATOR_NAME_SIZE];

	probe->has_regex = !code;
	if (!code)
		return true;
	regerror(code, &probe->regex, cause, sizeof(cause));
	gator_inventory_add_absent(discovery->inventory, probe->name,
				   COMPOSE(reason, "its regex is wrong: %s", cause));
	return false;
}

/* The file is tried once, so that a mistake in the events file shows before a capture. */
static void discover_file(struct discovery *discovery, const struct gator_event *event)
{
	bool level = event->class == GATOR_CLASS_ABSOLUTE || event->class == GATOR_CLASS_ACTIVITY;
	struct gator_probe model = {
		.read = *event->regex ? gator_read_regex : gator_read_number,
		.mode = level ? GATOR_PROBE_LEVEL : GATOR_PROBE_RATE,
		.scale = 1,
		.from_user = true,
	};
	struct gator_probe *probe = add_probe(discovery, event->counter, event->path, &model);
	struct gator_polled *file = NULL;
	char path[PATH_MAX];
	uint64_t reading;
	const char *text;

	if (!probe || (*event->regex && !compile_regex(discovery, probe, event->regex)))
		return;
	if (!gator_polled_get(&file, COMPOSE(path, "%s%s", discovery->root, event->path))) {
		discovery->status = -ENOMEM;
		return;
	}
	text = gator_polled_read(file, 1);
	if (text)
		gator_inventory_add(discovery->inventory, "%s", event->counter);
	else
		add_unreadable(discovery, event->counter, event->path, -file->status);
	if (text && !probe->read(&(struct gator_gauge){ .probe = probe }, text, &reading))
		gator_inventory_warn(discovery->inventory, event->counter,
				     "It has no value while %s %s.", event->path,
				     *event->regex ? "has no number where its regex looks" :
						     "does not start with a number");
	gator_polled_free_all(&file);
}

static void discover_files(struct discovery *discovery)
{
	const struct gator_catalogue *catalogue = &discovery->inventory->catalogue;

	for (size_t i = 0; i < catalogue->count; i++) {
		const struct gator_event *event = &catalogue->events[i];

		if (*event->path &&
		    gator_catalogue_find(catalogue, event->counter, GATOR_NO_EVENT) == event)
			discover_file(discovery, event);
	}
}

int gator_probes_discover(const char *root, struct gator_inventory *inventory,
			  struct gator_probe **probes)
{
	struct discovery discovery = { .root = root, .inventory = inventory, .probes = probes };
	int states = 0;

	for (size_t i = 0; i < inventory->cluster_count; i++)
		discover_cluster(&discovery, &inventory->clusters[i]);
	for (size_t i = 0; i < ARRAY_SIZE(system_wide); i++)
		add_known(&discovery, system_wide[i].name, system_wide[i].path,
			  &system_wide[i].probe);
	while (states < IDLE_STATES_MAX && discover_idle_state(&discovery, states))
		states++;
	if (!states)
		gator_inventory_add_absent(inventory, "Linux_cpuidle_state0",
					   "no cpuidle driver runs");
	visit_folder(&discovery, "/sys/class/hwmon", visit_chip, NULL);
	visit_folder(&discovery, "/sys/class/thermal", visit_zone, NULL);
	discover_files(&discovery);
	return discovery.status;
}

void gator_probes_free(struct gator_probe **probes)
{
	while (*probes) {
		struct gator_probe *probe = *probes;

		*probes = probe->next;
		if (probe->has_regex)
			regfree(&probe->regex);
		free(probe->path);
		free(probe);
	}
}
