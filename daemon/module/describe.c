// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/module/describe.h"
#include "daemon/arch.h"

#include "xml/pmu.h"

struct survey {
	const struct gatorfs *fs;
	struct gator_inventory *inventory;
	enum gator_pmu_family family;
};

static int read_cpu_file(const struct survey *survey, const char *cpu, const char *name,
			 int64_t *value)
{
	char path[300];

	snprintf(path, sizeof(path), "cpu/%s/%s", cpu, name);
	return gatorfs_read(survey->fs, path, value);
}

static int add_cpu(void *context, const char *cpu)
{
	const struct survey *survey = context;
	struct gator_cluster *cluster;
	int64_t cpuid, lacks[2];
	int result = read_cpu_file(survey, cpu, "cpuid", &cpuid);

	if (!result)
		result = read_cpu_file(survey, cpu, "lacks0", &lacks[0]);
	if (!result)
		result = read_cpu_file(survey, cpu, "lacks1", &lacks[1]);
	if (result)
		return result;

	cluster = gator_inventory_add_cpu(survey->inventory, gator_core_find(cpuid, survey->family),
					  strtoul(cpu, NULL, 10));
	if (!cluster)
		return -E2BIG;
	/* An ARMv7 PMU does not list its events, so the module knows only of some that it lacks. */
	for (int event = 0; cluster->family == GATOR_PMU_ARMV7 && event < 64; event++)
		if (!gator_pmu_counts(cluster, event))
			lacks[0] |= (int64_t)(1ULL << event);
	if (cluster->family == GATOR_PMU_ARMV7)
		lacks[1] = -1;
	cluster->slots = 0;
	cluster->events_known = true;
	cluster->events[0] = ~(uint64_t)lacks[0];
	cluster->events[1] = ~(uint64_t)lacks[1];
	return 0;
}

static int add_counter(void *context, const char *name)
{
	struct gator_inventory *inventory = ((const struct survey *)context)->inventory;
	const struct gator_cluster *cluster = gator_inventory_cluster_of(inventory, name, NULL);

	for (size_t i = 0; i < GATOR_ACCOUNTS; i++)
		if (!strcmp(name, gator_account_names[i]))
			return 0;
	gator_inventory_add(inventory, "%s", name);
	if (cluster && gator_slot_number(name) >= 0)
		inventory->clusters[cluster - inventory->clusters].slots++;
	return 0;
}

/* Each line is "ability: cause", and an ability may be a counter or a set of slots. */
static void add_notices(const struct survey *survey)
{
	char text[4096];
	char *rest = text;
	char *line;

	gatorfs_read_text(survey->fs, "notices", text, sizeof(text));
	while ((line = strsep(&rest, "\n"))) {
		char *cause = strstr(line, ": ");

		if (!cause)
			continue;
		*cause = '\0';
		cause += 2;
		if (gator_inventory_cluster_of(survey->inventory, line, NULL))
			gator_inventory_add_absent(survey->inventory, line, cause);
		gator_inventory_warn(survey->inventory, line, "%s", cause);
	}
}

int gatorfs_describe(const struct gatorfs *fs, struct gator_inventory *inventory,
		     struct gator_error *error)
{
	struct survey survey = { fs, inventory, gator_arch_of_kernel().family };
	int result = gatorfs_list(fs, "cpu", add_cpu, &survey);

	if (!result)
		result = gatorfs_list(fs, "events", add_counter, &survey);
	if (result)
		return gator_fail(error, result, "cannot list the counters in " GATORFS_PATH ": %s",
				  strerror(-result));
	add_notices(&survey);
	return 0;
}
