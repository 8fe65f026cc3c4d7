// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/perf/machine.h"

#include <stdio.h>
#include <unistd.h>

#include "daemon/arch.h"
#include "daemon/perf/files.h"
#include "daemon/perf/pmu.h"
#include "xml/documents.h"

void gator_perf_read_cpus(const char *state, cpu_set_t *cpus)
{
	char text[4096];

	if (gator_perf_read_text(text, sizeof(text), "/sys/devices/system/cpu/%s", state) <= 0)
		snprintf(text, sizeof(text), "0-%ld", sysconf(_SC_NPROCESSORS_CONF) - 1);
	gator_perf_parse_cpus(text, cpus);
}

size_t gator_perf_ring_size(const struct gator_perf_machine *machine, uint32_t rate)
{
	/* Above its watermark, the larger holds 100 ms of 20-frame stacks at 10 kHz. */
	bool large = (!rate || rate > 2500) && CPU_COUNT(&machine->present) <= 4;
	size_t size = large ? 512 * 1024 : 256 * 1024;

	return size > (size_t)getpagesize() ? size : (size_t)getpagesize();
}

static enum gator_perf_arch find_arch(const struct gator_arch *kernel)
{
	if (kernel->family == GATOR_PMU_GENERIC)
		return kernel->x86 ? GATOR_PERF_ARCH_X86 : GATOR_PERF_ARCH_OTHER;
	return kernel->wide ? GATOR_PERF_ARCH_ARM64 : GATOR_PERF_ARCH_ARM;
}

static void probe_access(struct gator_perf_machine *machine)
{
	struct perf_event_attr attr = gator_perf_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	int cpu = sched_getcpu();

	machine->paranoid = gator_perf_sysctl("perf_event_paranoid", 2);
	attr.sample_period = GATOR_NS_PER_MS;
	machine->kernel = !gator_perf_try(&attr, 0, cpu);
	attr.exclude_kernel = 1;
	machine->refusal = gator_perf_try(&attr, 0, cpu);
	machine->system_wide = !gator_perf_try(&attr, -1, cpu);

	attr.read_format = GATOR_PERF_FORMAT_LOST;
	machine->counts_lost = !gator_perf_try(&attr, 0, cpu);

	attr.read_format = PERF_FORMAT_GROUP;
	attr.sample_type |= PERF_SAMPLE_READ;
	attr.inherit = 1;
	machine->inherited_read = !gator_perf_try(&attr, 0, cpu);

	machine->tracepoints = !access(GATOR_PERF_DEVICES "/tracepoint", F_OK);
}

static void join_cluster(struct gator_perf_machine *machine, uint32_t cpu,
			 const struct gator_core_type *type)
{
	size_t i = 0;

	while (i < machine->cluster_count &&
	       strcmp(machine->clusters[i].type->prefix, type->prefix) != 0)
		i++;
	if (i == GATOR_CLUSTERS_MAX || cpu >= GATOR_CPUS_MAX)
		return;
	if (i == machine->cluster_count)
		machine->clusters[machine->cluster_count++].type = type;
	CPU_SET(cpu, &machine->clusters[i].cpus);
}

/* /proc/cpuinfo gives the fields of each online CPU's MIDR, on 32-bit and 64-bit kernels alike. */
static void identify_arm(struct gator_perf_machine *machine, const struct gator_pmus *pmus,
			 enum gator_pmu_family family)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	unsigned int cpu = 0, implementer = 0, part;
	char line[1024];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "processor : %u", &cpu) == 1 ||
		    sscanf(line, "CPU implementer : %x", &implementer) == 1)
			continue;
		if (sscanf(line, "CPU part : %x", &part) == 1)
			join_cluster(machine, cpu,
				     gator_pmus_find(pmus, implementer << 12 | part, family));
	}
	fclose(file);
}

/* An offline CPU is taken to be like an online one with the same PMU device. */
static const struct gator_core_type *type_of_sibling(const struct gator_perf_machine *machine,
						     uint32_t cpu)
{
	for (uint32_t other = 0; other < GATOR_CPUS_MAX; other++) {
		if (machine->pmu_types[other] != machine->pmu_types[cpu])
			continue;
		for (size_t i = 0; i < machine->cluster_count; i++)
			if (CPU_ISSET(other, &machine->clusters[i].cpus))
				return machine->clusters[i].type;
	}
	return NULL;
}

static void find_clusters(struct gator_perf_machine *machine, const struct gator_pmus *pmus,
			  enum gator_pmu_family family)
{
	cpu_set_t identified;

	if (family != GATOR_PMU_GENERIC)
		identify_arm(machine, pmus, family);

	CPU_ZERO(&identified);
	for (size_t i = 0; i < machine->cluster_count; i++)
		CPU_OR(&identified, &identified, &machine->clusters[i].cpus);
	for (uint32_t cpu = 0; cpu < GATOR_CPUS_MAX; cpu++) {
		const struct gator_core_type *type;

		if (!CPU_ISSET(cpu, &machine->present) || CPU_ISSET(cpu, &identified))
			continue;
		type = type_of_sibling(machine, cpu);
		if (!type || family == GATOR_PMU_GENERIC)
			type = gator_core_find(GATOR_CPUID_UNKNOWN, family);
		join_cluster(machine, cpu, type);
	}
}

void gator_perf_machine_probe(struct gator_perf_machine *machine, const struct gator_pmus *pmus)
{
	struct gator_arch kernel = gator_arch_of_kernel();

	memset(machine, 0, sizeof(*machine));
	machine->arch = find_arch(&kernel);
	machine->wide = kernel.wide;
	gator_perf_read_cpus("present", &machine->present);
	gator_perf_read_cpus("online", &machine->online);
	probe_access(machine);
	gator_perf_find_pmus(machine);
	find_clusters(machine, pmus, kernel.family);
	for (size_t i = 0; i < machine->cluster_count; i++)
		gator_perf_probe_pmu(machine, &machine->clusters[i]);
}
