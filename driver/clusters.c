// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/clusters.h"

#include <linux/cpuhotplug.h>
#include <linux/perf_event.h>

#include "driver/counters.h"
#include "driver/fs/gatorfs.h"
#include "driver/notices.h"
#include "driver/pmu/midr.h"

/* Arm's gatord has room for no more. */
#define CLUSTERS_MAX 4

struct identity {
	const struct gator_cluster *cluster;
	s64 cpuid;
	s64 cluster_number;
};

/* Written only by the hotplug callback, of which one runs at a time. */
static struct gator_cluster clusters[CLUSTERS_MAX];
static s64 cluster_numbers[CLUSTERS_MAX];
static unsigned int cluster_count;
static DEFINE_PER_CPU(struct identity, identities);

static struct gatorfs_node *clusters_folder;
static struct gatorfs_node *cpus_folder;
static int hotplug_state;

const struct gator_cluster *gator_cluster_of(unsigned int cpu)
{
	return READ_ONCE(per_cpu(identities, cpu).cluster);
}

u32 gator_cpuid_of(unsigned int cpu)
{
	return per_cpu(identities, cpu).cpuid;
}

/* The PMU to expect of a core that is not in the table. */
static enum gator_pmu_family native_family(void)
{
	if (IS_ENABLED(CONFIG_ARM64))
		return GATOR_PMU_ARMV8;
	if (IS_ENABLED(CONFIG_CPU_V7) && !IS_ENABLED(CONFIG_CPU_V6) && !IS_ENABLED(CONFIG_CPU_V6K))
		return GATOR_PMU_ARMV7;
	return GATOR_PMU_GENERIC;
}

static void identify_pmu(struct gator_cluster *cluster)
{
	if (cluster->type->family == GATOR_PMU_GENERIC) {
		cluster->slots = cluster->type->slots;
		cluster->has_filters = true;
		cluster->event_max = PERF_COUNT_HW_MAX - 1;
	} else if (IS_ENABLED(CONFIG_ARM) && cluster->type->family == GATOR_PMU_ARM11) {
		gator_arm11_identify(cluster);
	} else if (IS_ENABLED(CONFIG_ARM) || IS_ENABLED(CONFIG_ARM64)) {
		gator_pmuv3_identify(cluster);
	}
}

/* Runs on a CPU of the cluster. Returns NULL if there are too many. */
static struct gator_cluster *find_or_add(const struct gator_core_type *type, int *result)
{
	struct gator_cluster *cluster;

	for (cluster = clusters; cluster < clusters + cluster_count; cluster++)
		if (!strcmp(cluster->type->prefix, type->prefix))
			return cluster;
	if (cluster_count == CLUSTERS_MAX) {
		gator_notice("%s_ccnt: there are more than %d kinds of core", type->prefix,
			     CLUSTERS_MAX);
		return NULL;
	}

	cluster->type = type;
	cluster->number = cluster_count++;
	cluster_numbers[cluster->number] = cluster->number;
	identify_pmu(cluster);
	gator_pmu_test(cluster);
	*result = gator_counters_add_cluster(cluster);
	if (!*result)
		*result = gatorfs_add_number(clusters_folder, type->prefix,
					     &cluster_numbers[cluster->number], NULL);
	return cluster;
}

static int add_cpu_files(unsigned int cpu, struct identity *identity, struct gator_cluster *cluster)
{
	struct gatorfs_node *folder = gatorfs_add_folder(cpus_folder, "%u", cpu);
	int result = gatorfs_add_number(folder, "cpuid", &identity->cpuid, NULL);

	if (!result)
		result = gatorfs_add_number(folder, "cluster", &identity->cluster_number, NULL);
	if (!result)
		result = gatorfs_add_number(folder, "lacks0", (s64 *)&cluster->lacks[0], NULL);
	if (!result)
		result = gatorfs_add_number(folder, "lacks1", (s64 *)&cluster->lacks[1], NULL);
	return result;
}

/* A failure costs counters, and is no reason to keep the CPU from coming online. */
static int identify_cpu(unsigned int cpu)
{
	struct identity *identity = per_cpu_ptr(&identities, cpu);
	struct gator_cluster *cluster;
	int result = 0;

	if (identity->cluster)
		return 0;
	identity->cpuid = gator_read_cpuid();
	cluster = find_or_add(gator_core_find(identity->cpuid, native_family()), &result);
	if (!cluster)
		return 0;
	identity->cluster_number = cluster->number;
	WRITE_ONCE(identity->cluster, cluster);
	if (result || add_cpu_files(cpu, identity, cluster))
		gator_notice("counters: no memory for the files of CPU %u", cpu);
	return 0;
}

int gator_clusters_init(void)
{
	clusters_folder = gatorfs_add_folder(gatorfs_root(), "clusters");
	cpus_folder = gatorfs_add_folder(gatorfs_root(), "cpu");
	if (!clusters_folder || !cpus_folder)
		return -ENOMEM;
	hotplug_state =
		cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "gator:identify", identify_cpu, NULL);
	return min(hotplug_state, 0);
}

void gator_clusters_uninit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}
