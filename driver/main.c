// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/clusters.h"
#include "driver/coresight/coresight.h"
#include "driver/counters.h"
#include "driver/fs/control.h"
#include "driver/fs/gatorfs.h"
#include "driver/hotplug.h"
#include "driver/notices.h"
#include "driver/probes.h"

static void note_missing_options(void)
{
	if (!gator_probe_exists("sched_switch"))
		gator_notice("context switches: the kernel lacks CONFIG_TRACEPOINTS");
	if (hrtimer_resolution > 1)
		gator_notice("sample rate: without high-resolution timers it is %d Hz at most", HZ);
}

static int __init gator_init(void)
{
	int result;

	note_missing_options();
	result = gator_control_init();
	if (!result)
		result = gator_counters_init();
	if (!result)
		result = gator_coresight_init();
	if (!result)
		result = gator_clusters_init();
	if (result)
		goto free_files;
	result = gator_hotplug_init();
	if (result)
		goto uninit_clusters;
	result = gatorfs_register();
	if (result)
		goto uninit_hotplug;
	return 0;

uninit_hotplug:
	gator_hotplug_uninit();
uninit_clusters:
	gator_clusters_uninit();
free_files:
	gatorfs_free_nodes();
	gator_coresight_uninit();
	gator_counters_uninit();
	return result;
}

/* A mount or an open file holds the module, so no capture is left by now. */
static void __exit gator_exit(void)
{
	gatorfs_unregister();
	gator_probes_uninit();
	gator_hotplug_uninit();
	gator_clusters_uninit();
	gatorfs_free_nodes();
	gator_coresight_uninit();
	gator_counters_uninit();
}

module_init(gator_init);
module_exit(gator_exit);

MODULE_DESCRIPTION("Samples call stacks and counters for the gator profiler");
MODULE_LICENSE("Dual MIT/GPL");
