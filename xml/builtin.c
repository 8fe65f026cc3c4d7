// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "xml/builtin.h"

#include <stdio.h>

#include "xml/pmu.h"

#define TEXT(title_, name_, description_) \
	.title = (title_), .name = (name_), .description = (description_)
#define CLUSTER(suffix, label_) \
	.counter = (suffix), .label = (label_), .per_cluster = true, .per_cpu = true
#define SOFTWARE(counter_, label_, arm_) \
	.counter = (counter_), .label = (label_), .arm = (arm_), .per_cpu = true, .samples = true
#define MEMORY(suffix) \
	.counter = "Linux_meminfo_" suffix, .units = "B", .class = GATOR_CLASS_ABSOLUTE

static const struct gator_builtin builtins[] = {
	{ CLUSTER("ccnt", "cycles"), .samples = true,
	  TEXT("Clock", "Cycles", "Ticks of the core's clock while it runs") },
	{ CLUSTER("freq", "frequency"), .class = GATOR_CLASS_ABSOLUTE, .units = "Hz",
	  TEXT("CPU frequency", "Frequency", "The core's clock rate; 0 while it is offline") },
	{ CLUSTER("irq", "irq"), TEXT("Interrupts", "Hardware", "Interrupts that the core took") },
	{ CLUSTER("softirq", "softirq"),
	  TEXT("Interrupts", "Soft", "Runs of the kernel's deferred interrupt work") },
	{ CLUSTER("switch", "context-switches"),
	  TEXT("Scheduler", "Switches", "Changes of the running thread") },
	{ CLUSTER("user", "user-activity"), .class = GATOR_CLASS_ACTIVITY,
	  TEXT("CPU activity", "User", "Share of time in applications") },
	{ CLUSTER("system", "system-activity"), .class = GATOR_CLASS_ACTIVITY,
	  TEXT("CPU activity", "System", "Share of time in the kernel") },
	{ "Linux_cpu_wait_contention", .class = GATOR_CLASS_ACTIVITY,
	  TEXT("CPU waiting", "Runnable", "Share of time in which a thread waited for a CPU") },
	{ "Linux_cpu_wait_io", .class = GATOR_CLASS_ACTIVITY,
	  TEXT("CPU waiting", "I/O", "Share of time in which a thread waited for I/O") },
	{ SOFTWARE(GATOR_PAGE_FAULTS, "page-faults", "PERF_COUNT_SW_PAGE_FAULTS"),
	  TEXT("Page faults", "All", "Accesses for which the kernel had to map a page") },
	{ SOFTWARE(GATOR_PAGE_FAULTS_MAJOR, "major-faults", "PERF_COUNT_SW_PAGE_FAULTS_MAJ"),
	  TEXT("Page faults", "Major", "Page faults that waited for storage") },
	{ SOFTWARE(GATOR_MIGRATIONS, "migrations", "PERF_COUNT_SW_CPU_MIGRATIONS"),
	  TEXT("Scheduler", "Migrations", "Moves of a thread to another CPU") },
	{ "Linux_power_cpu_idle", .class = GATOR_CLASS_ABSOLUTE, .per_cpu = true,
	  TEXT("Idle", "State", "0 while the CPU runs, else the number of its idle state plus 1") },
	{ "CoreSight_trace_id", .class = GATOR_CLASS_ABSOLUTE, .per_cpu = true,
	  TEXT("CoreSight", "Trace ID", "The ID under which the CPU's trace unit writes") },
	{ "Linux_block_rq_rd", .units = "B",
	  TEXT("Disk", "Read", "Bytes read from block devices") },
	{ "Linux_block_rq_wr", .units = "B",
	  TEXT("Disk", "Written", "Bytes written to block devices") },
	{ "Linux_net_rx", .units = "B",
	  TEXT("Network", "Received", "Bytes received on all interfaces, loopback included") },
	{ "Linux_net_tx", .units = "B",
	  TEXT("Network", "Sent", "Bytes sent on all interfaces, loopback included") },
	{ MEMORY("memused"), .proc = true,
	  TEXT("Memory", "Used", "All memory that is not free; for a process, its resident size") },
	{ MEMORY("memused2"), TEXT("Memory", "Used (system)", "All memory that is not free") },
	{ MEMORY("memfree"), TEXT("Memory", "Free", "Memory that nothing uses") },
	{ MEMORY("bufferram"), TEXT("Memory", "Buffers", "Memory that caches block devices") },
	{ MEMORY("cached"), TEXT("Memory", "Cached", "Memory that caches files") },
	{ MEMORY("slab"), TEXT("Memory", "Slab", "Memory that holds the kernel's own objects") },
	{ GATOR_MULTIPLEXED, .class = GATOR_CLASS_ABSOLUTE,
	  TEXT("Profiler", "Multiplexed", "The key of a counter whose counts are estimates") },
	{ "gator_samples_taken", .per_cpu = true,
	  TEXT("Profiler", "Samples due", "Samples kept, lost and missed") },
	{ "gator_lost_samples", .per_cpu = true,
	  TEXT("Profiler", "Lost samples", "Samples dropped for want of room") },
	{ "gator_missed_samples", .per_cpu = true,
	  TEXT("Profiler", "Missed samples", "Periods that passed without a sample") },
	{ "gator_lost_events", .per_cpu = true,
	  TEXT("Profiler", "Lost events", "Switches, names and annotations dropped") },
	{ GATOR_LOST_STACKS, .per_cpu = true,
	  TEXT("Profiler", "Lost stacks", "Samples kept without their copy of the stack") },
	{ "gator_unmapped_samples", .per_cpu = true,
	  TEXT("Profiler", "Unmapped samples", "Samples whose address lay in no known mapping") },
};

const struct gator_builtin *gator_builtin_at(size_t index)
{
	return index < ARRAY_SIZE(builtins) ? &builtins[index] : NULL;
}

const char *gator_counter_cluster(const struct gator_inventory *inventory, const char *name,
				  struct gator_cluster *cluster)
{
	const char *suffix = strrchr(name, '_');
	const struct gator_cluster *found;
	char prefix[GATOR_NAME_SIZE];

	if (!suffix)
		return NULL;
	found = inventory ? gator_inventory_cluster_of(inventory, name, NULL) : NULL;
	if (found) {
		*cluster = *found;
		return suffix + 1;
	}
	snprintf(prefix, sizeof(prefix), "%.*s", (int)(suffix - name), name);
	return gator_cluster_from_prefix(cluster, prefix) ? suffix + 1 : NULL;
}

const struct gator_builtin *gator_builtin_find(const struct gator_inventory *inventory,
					       const char *name)
{
	struct gator_cluster cluster;
	const char *suffix = gator_counter_cluster(inventory, name, &cluster);

	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++) {
		const struct gator_builtin *builtin = &builtins[i];

		if (builtin->per_cluster != !!suffix)
			continue;
		if (!strcasecmp(builtin->counter, suffix ? suffix : name) ||
		    (builtin->arm && !strcasecmp(builtin->arm, name)))
			return builtin;
	}
	return NULL;
}

void gator_builtin_describe(const struct gator_builtin *builtin, struct gator_event *event)
{
	bool activity = builtin->class == GATOR_CLASS_ACTIVITY;
	bool cycles = !strcmp(builtin->counter, "ccnt");

	*event = (struct gator_event){
		.category = "Linux",
		.event = GATOR_NO_EVENT,
		.title = builtin->title,
		.name = builtin->name,
		.mnemonic = cycles ? "CPU_CYCLES" : NULL,
		.description = builtin->description,
		.units = builtin->units,
		.display = cycles ? "hertz" : NULL,
		.multiplier = activity ? 0.0001 : 1,
		.class = builtin->class,
		.per_cpu = builtin->per_cpu,
		.proc = builtin->proc,
		.derived = activity,
	};
	gator_event_complete(event);
}

bool gator_is_account(const char *name)
{
	for (size_t i = 0; i < GATOR_ACCOUNTS; i++)
		if (!strcasecmp(name, gator_account_names[i]))
			return true;
	return false;
}
