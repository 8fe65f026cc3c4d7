// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/perf/pmu.h"

#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "daemon/perf/files.h"
#include "daemon/perf/ring.h"

#define SLOTS_MAX 31
#define ARM11_INSTRUCTIONS 0x07
#define ARM_INSTRUCTIONS 0x08
#define OVERFLOW_PERIOD 200000
#define OVERFLOW_PATIENCE (CLOCKS_PER_SEC / 20)

/* The perf type of device @name if it is a CPU's own PMU, which lists `cpus`; otherwise 0. */
static uint32_t read_device(const char *name, cpu_set_t *cpus)
{
	char text[4096];

	if (gator_perf_read_text(text, sizeof(text), GATOR_PERF_DEVICES "/%s/cpus", name) <= 0)
		return 0;
	gator_perf_parse_cpus(text, cpus);
	gator_perf_read_text(text, sizeof(text), GATOR_PERF_DEVICES "/%s/type", name);
	return strtoul(text, NULL, 10);
}

void gator_perf_find_pmus(struct gator_perf_machine *machine)
{
	DIR *devices = opendir(GATOR_PERF_DEVICES);
	const struct dirent *device;

	if (!devices)
		return;
	while ((device = readdir(devices))) {
		cpu_set_t cpus;
		uint32_t type = read_device(device->d_name, &cpus);

		for (uint32_t cpu = 0; type && cpu < GATOR_CPUS_MAX; cpu++)
			if (CPU_ISSET(cpu, &cpus))
				machine->pmu_types[cpu] = type;
	}
	closedir(devices);
}

struct perf_event_attr gator_perf_pmu_attr(const struct gator_perf_machine *machine,
					   const struct gator_perf_cluster *cluster, uint32_t cpu,
					   uint64_t event)
{
	uint32_t device = machine->pmu_types[cpu];
	bool cycles = event == GATOR_PERF_CYCLES;
	struct perf_event_attr attr;

	/* Arm's drivers pass a generic event on to the PMU that has the event's CPU. */
	if (cluster->type->family == GATOR_PMU_GENERIC)
		attr = gator_perf_attr(PERF_TYPE_HARDWARE,
				       (uint64_t)device << 32 | (cycles ? 0 : event));
	else if (cycles)
		attr = gator_perf_attr(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	else
		attr = gator_perf_attr(device ? device : PERF_TYPE_RAW, event);
	attr.exclude_kernel = !machine->kernel;
	return attr;
}

static struct perf_event_attr test_attr(const struct gator_perf_machine *machine,
					const struct gator_perf_cluster *cluster, uint64_t event)
{
	return gator_perf_pmu_attr(machine, cluster, cluster->test_cpu, event);
}

static uint64_t instructions_event(const struct gator_perf_cluster *cluster)
{
	if (cluster->type->family == GATOR_PMU_GENERIC)
		return PERF_COUNT_HW_INSTRUCTIONS;
	return cluster->type->family == GATOR_PMU_ARM11 ? ARM11_INSTRUCTIONS : ARM_INSTRUCTIONS;
}

static void spin(void)
{
	for (volatile int i = 0; i < 2000; i++)
		continue;
}

/*
 * Returns 1 if @event moves, 0 if it stands still, or why it does not open. A dead counter may
 * stand at any value. One that does not get to run, because we are on another CPU or others hold
 * the PMU, has the benefit of the doubt.
 */
static int moves(const struct gator_perf_machine *machine, const struct gator_perf_cluster *cluster,
		 uint64_t event)
{
	struct perf_event_attr attr = test_attr(machine, cluster, event);
	struct gator_perf_reading before = { 0 }, after = { 0 };
	int fd;

	attr.disabled = 0;
	attr.pinned = 1;
	attr.read_format = GATOR_PERF_FORMAT_TIMES;
	fd = gator_perf_open(&attr, 0, cluster->test_cpu, -1);
	if (fd < 0)
		return fd;
	gator_perf_read(fd, attr.read_format, 0, &before);
	spin();
	gator_perf_read(fd, attr.read_format, 0, &after);
	close(fd);
	return after.value != before.value || !after.running;
}

/* The kernel refuses a group that could never fit. The leader takes the cycle counter. */
static uint32_t count_slots(const struct gator_perf_machine *machine,
			    const struct gator_perf_cluster *cluster)
{
	/* Elsewhere than on Arm, instructions may have a counter of their own. */
	uint64_t filler = cluster->type->family == GATOR_PMU_GENERIC ?
				  PERF_COUNT_HW_BRANCH_INSTRUCTIONS :
				  instructions_event(cluster);
	struct perf_event_attr attr = test_attr(machine, cluster, GATOR_PERF_CYCLES);
	int fds[1 + SLOTS_MAX];
	uint32_t count = 0;

	attr.pinned = 1;
	while (count < ARRAY_SIZE(fds)) {
		fds[count] = gator_perf_open(&attr, 0, cluster->test_cpu, count ? fds[0] : -1);
		if (fds[count] < 0 && count == 1 && filler != GATOR_PERF_CYCLES) {
			/* Further cycle events take slots as well. */
			filler = GATOR_PERF_CYCLES;
		} else if (fds[count] < 0) {
			break;
		} else {
			count++;
		}
		attr = test_attr(machine, cluster, filler);
		attr.disabled = 0;
	}
	for (uint32_t i = count; i > 0; i--)
		close(fds[i - 1]);
	return count ? count - 1 : 0;
}

static void read_event_files(struct gator_perf_cluster *cluster, const char *device)
{
	const struct dirent *entry;
	char path[PATH_MAX];
	DIR *events;

	snprintf(path, sizeof(path), GATOR_PERF_DEVICES "/%s/events", device);
	events = opendir(path);
	if (!events)
		return;
	while ((entry = readdir(events))) {
		unsigned int event;
		char text[64];

		if (entry->d_name[0] != '.' &&
		    gator_perf_read_text(text, sizeof(text), "%s/%s", path, entry->d_name) > 0 &&
		    sscanf(text, "event=%x", &event) == 1)
			gator_cluster_add_event(&cluster->implemented, event);
	}
	closedir(events);
}

static void find_arm_events(struct gator_perf_cluster *cluster)
{
	DIR *devices = opendir(GATOR_PERF_DEVICES);
	const struct dirent *device;
	cpu_set_t cpus;

	if (!devices)
		return;
	while ((device = readdir(devices)))
		if (read_device(device->d_name, &cpus) && CPU_ISSET(cluster->test_cpu, &cpus))
			read_event_files(cluster, device->d_name);
	closedir(devices);
}

static void find_events(const struct gator_perf_machine *machine,
			struct gator_perf_cluster *cluster)
{
	if (cluster->type->family != GATOR_PMU_GENERIC) {
		find_arm_events(cluster);
	} else {
		for (uint32_t event = 0; event < PERF_COUNT_HW_MAX; event++) {
			struct perf_event_attr attr = test_attr(machine, cluster, event);

			if (!gator_perf_try(&attr, 0, cluster->test_cpu))
				gator_cluster_add_event(&cluster->implemented, event);
		}
	}
	if (cluster->dead_instructions)
		cluster->implemented.events[0] &= ~(1ULL << instructions_event(cluster));
}

static enum gator_perf_pmu_state self_test(const struct gator_perf_machine *machine,
					   struct gator_perf_cluster *cluster)
{
	int cycles = moves(machine, cluster, GATOR_PERF_CYCLES);
	int instructions;

	if (cycles == -ENOENT || cycles == -ENODEV)
		return GATOR_PERF_PMU_NO_DRIVER;
	if (cycles == -EOPNOTSUPP && !machine->kernel)
		return GATOR_PERF_PMU_NO_FILTER;
	if (cycles < 0) {
		cluster->refusal = cycles;
		return GATOR_PERF_PMU_REFUSED;
	}
	instructions = moves(machine, cluster, instructions_event(cluster));
	cluster->cycles = cycles;
	cluster->dead_instructions = !instructions;
	return cycles || instructions > 0 ? GATOR_PERF_PMU_WORKS : GATOR_PERF_PMU_DEAD;
}

static uint32_t choose_test_cpu(const struct gator_perf_machine *machine,
				const struct gator_perf_cluster *cluster)
{
	int here = sched_getcpu();
	cpu_set_t allowed = machine->online;
	uint32_t choice = 0;

	if (here >= 0 && CPU_ISSET(here, &cluster->cpus))
		return here;
	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (uint32_t cpu = 0; cpu < GATOR_CPUS_MAX; cpu++) {
		if (!CPU_ISSET(cpu, &cluster->cpus))
			continue;
		choice = cpu;
		if (CPU_ISSET(cpu, &allowed))
			break;
	}
	return choice;
}

void gator_perf_probe_pmu(const struct gator_perf_machine *machine,
			  struct gator_perf_cluster *cluster)
{
	struct perf_event_attr attr;
	cpu_set_t home;
	bool visiting;

	cluster->test_cpu = choose_test_cpu(machine, cluster);
	visiting = !gator_perf_visit(cluster->test_cpu, &home);
	cluster->state = self_test(machine, cluster);
	if (visiting)
		gator_perf_leave(&home);
	if (cluster->state != GATOR_PERF_PMU_WORKS)
		return;

	cluster->slots = count_slots(machine, cluster);
	find_events(machine, cluster);
	attr = test_attr(machine, cluster, GATOR_PERF_CYCLES);
	attr.sample_period = OVERFLOW_PERIOD;
	cluster->interrupt = !gator_perf_try(&attr, 0, cluster->test_cpu);
}

static bool sample_arrives(const struct perf_event_attr *attr, struct gator_perf_ring *ring)
{
	int fd = gator_perf_open(attr, 0, ring->cpu, -1);
	clock_t start = clock();

	if (fd < 0)
		return false;
	if (!gator_perf_ring_attach(ring, fd) && !ioctl(fd, PERF_EVENT_IOC_ENABLE, 0)) {
		while (!ring->head && clock() - start < OVERFLOW_PATIENCE) {
			for (int i = 0; i < 20; i++)
				spin();
			gator_perf_ring_begin(ring);
		}
	}
	close(fd);
	return ring->head != 0;
}

bool gator_perf_overflow_works(const struct gator_perf_machine *machine,
			       const struct gator_perf_cluster *cluster)
{
	uint64_t event = cluster->cycles ? GATOR_PERF_CYCLES : instructions_event(cluster);
	struct perf_event_attr attr = test_attr(machine, cluster, event);
	struct gator_perf_ring ring;
	bool works = cluster->interrupt;
	cpu_set_t home;

	/* Where the trial cannot be made, the kernel's word stands. */
	if (!works || gator_perf_visit(cluster->test_cpu, &home))
		return works;
	attr.sample_period = OVERFLOW_PERIOD;
	attr.pinned = 1;
	if (!gator_perf_ring_open(&ring, cluster->test_cpu, getpagesize(), 0)) {
		works = sample_arrives(&attr, &ring);
		gator_perf_ring_close(&ring);
	}
	gator_perf_leave(&home);
	return works;
}
