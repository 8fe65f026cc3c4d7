// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Writing to this module's parameters makes things happen on the writer's CPU. */
#include <linux/cpu_pm.h>
#include <linux/random.h>

#include "driver/gator_annotate_kernel.h"
#include "driver/pmu/pmuv3_registers.h"

#define CYCLE_COUNTER (1U << 31)

bool rig_two_clusters;
module_param_named(two_clusters, rig_two_clusters, bool, 0);

/* The core loses its PMU's state, as in a deep idle state. */
static int power_down(const char *text, const struct kernel_param *parameter)
{
	unsigned long flags;

	local_irq_save(flags);
	if (!cpu_pm_enter()) {
		pmu_write(PMCR, 0);
		pmu_write(PMCNTENCLR, ~0U);
		pmu_write(PMCCNTR, get_random_u32());
		pmu_write(PMSELR, 0);
		isb();
		pmu_write(PMXEVTYPER, 0);
		pmu_write(PMXEVCNTR, get_random_u32());
		cpu_pm_exit();
	}
	local_irq_restore(flags);
	return 0;
}

/* Some other software starts (1) or stops (0) the cycle counter. */
static int squat(const char *text, const struct kernel_param *parameter)
{
	bool running = text[0] == '1';

	pmu_write(PMCR, running);
	if (running)
		pmu_write(PMCNTENSET, CYCLE_COUNTER);
	else
		pmu_write(PMCNTENCLR, CYCLE_COUNTER);
	return 0;
}

static int show_registers(char *text, const struct kernel_param *parameter)
{
	return sprintf(text, "%lx %lx %lx\n", pmu_read(PMCR), pmu_read(PMCNTENSET),
		       pmu_read(PMINTENSET));
}

static int annotate(const char *text, const struct kernel_param *parameter)
{
	gator_annotate_name_group(2, "group");
	gator_annotate_name_channel(1, 2, "channel");
	gator_annotate_channel_color(1, GATOR_ANNOTATE_RGB(1, 2, 3), "text");
	gator_annotate_channel_end(1);
	gator_annotate_marker_str("mark");
	gator_annotate_visual("PNG", 3, "caption");
	return 0;
}

static const struct kernel_param_ops power_down_ops = { .set = power_down };
static const struct kernel_param_ops squat_ops = { .set = squat, .get = show_registers };
static const struct kernel_param_ops annotate_ops = { .set = annotate };

module_param_cb(power_down, &power_down_ops, NULL, 0200);
module_param_cb(squat, &squat_ops, NULL, 0600);
module_param_cb(annotate, &annotate_ops, NULL, 0200);
