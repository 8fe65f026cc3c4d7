// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A PMU named `replay` that behaves like cs_etm over a shared sink, or with branches=1 like
 * intel_bts. Each time that the last of its events stops, the next window of a file arrives.
 */
#include <linux/kernel_read_file.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/version.h>
#include <linux/vmalloc.h>

#define CPUS 8
#define RECORDED_ID(cpu) (0x10 + (cpu))
#define SINK_NUMBER 0x5eed

static char *trace;
module_param(trace, charp, 0);
/* Pairs of start and end. What lies between two windows is lost, as when a sink's RAM wraps. */
static unsigned int windows[8], window_count;
module_param_array(windows, uint, &window_count, 0);
/* For each CPU: the recording's options, which are not used, and three ID registers. */
static unsigned int recorded[4 * CPUS], recorded_count;
module_param_array(recorded, uint, &recorded_count, 0);
static bool etm3, branches, hw_id, sinkless;
module_param(etm3, bool, 0);
module_param(branches, bool, 0);
module_param(hw_id, bool, 0);
module_param(sinkless, bool, 0);
static unsigned int id_reads;
module_param(id_reads, uint, 0400);

struct area {
	u8 *bytes;
	size_t size;
	bool snapshot;
	bool announced;
};

static struct pmu pmu;
static struct kobject *units[CPUS];
static DEFINE_PER_CPU(struct perf_output_handle, handles);
static atomic_t running;
static unsigned int next_window;
static bool has_run;
static u8 *file;
static size_t file_size;

static int replay_init(struct perf_event *event)
{
	return event->attr.type == pmu.type ? 0 : -ENOENT;
}

static void *replay_setup_aux(struct perf_event *event, void **pages, int count, bool snapshot)
{
	struct page **list = kcalloc(count, sizeof(*list), GFP_KERNEL | __GFP_NOFAIL);
	struct area *area = sinkless ? NULL : kzalloc(sizeof(*area), GFP_KERNEL);

	for (int i = 0; i < count; i++)
		list[i] = virt_to_page(pages[i]);
	if (area) {
		area->bytes = vmap(list, count, VM_MAP, PAGE_KERNEL);
		area->size = (size_t)count * PAGE_SIZE;
		area->snapshot = snapshot;
	}
	kfree(list);
	return area;
}

static void replay_free_aux(void *area)
{
	vunmap(((struct area *)area)->bytes);
	kfree(area);
}

static void replay_start(struct perf_event *event, int flags)
{
	struct area *area = perf_aux_output_begin(this_cpu_ptr(&handles), event);

	event->hw.state = area ? 0 : PERF_HES_STOPPED;
	if (!area)
		return;
	atomic_inc(&running);
	has_run = true;
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
	if (hw_id && !area->announced)
		perf_report_aux_output_id(event, 1ULL << 56 | SINK_NUMBER << 8 |
							 RECORDED_ID(smp_processor_id()));
#endif
	area->announced = true;
}

static size_t put_window(struct perf_output_handle *handle, struct area *area)
{
	size_t start = windows[next_window];
	size_t end = min_t(size_t, windows[next_window + 1], file_size);
	bool wrapped = next_window && start != windows[next_window - 1];

	next_window += 2;
	for (size_t at = start; at < end; at++) {
		/* The kernel's barrier replaces the first frame. */
		bool barrier = wrapped && !branches && at < start + 16;

		area->bytes[(handle->head + at - start) % area->size] =
			barrier ? (at % 4 == 3 ? 0x7f : 0xff) : file[at];
	}
	if (wrapped && !area->snapshot)
		perf_aux_output_flag(handle, PERF_AUX_FLAG_TRUNCATED);
	/* In snapshot mode the head is a running total, which the driver moves. */
	if (area->snapshot)
		handle->head += end - start;
	return end - start;
}

static void replay_stop(struct perf_event *event, int flags)
{
	struct perf_output_handle *handle = this_cpu_ptr(&handles);
	bool gives;

	if (event->hw.state & PERF_HES_STOPPED)
		return;
	event->hw.state = PERF_HES_STOPPED;
	gives = atomic_dec_and_test(&running) && next_window < window_count;
	perf_aux_output_end(handle, gives ? put_window(handle, perf_get_aux(handle)) : 0);
}

static int replay_add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED;
	if (flags & PERF_EF_START)
		replay_start(event, 0);
	return 0;
}

static void replay_read(struct perf_event *event)
{
}

static ssize_t show_register(struct kobject *unit, struct kobj_attribute *attribute, char *text)
{
	static const char *const names[2][3] = { { "trcidr0", "trcidr1", "trcidr2" },
						 { "etmidr", "etmccer", "" } };
	int index = match_string(names[etm3], 3, attribute->attr.name);
	unsigned int cpu = kobject_name(unit)[3] - '0';

	if (index >= 0)
		return sysfs_emit(text, "0x%x\n", recorded[4 * cpu + 1 + index]);
	id_reads++;
	return sysfs_emit(text, "0x%x\n", has_run ? RECORDED_ID(cpu) : 0x7f);
}

#define REGISTER(name) (&(struct kobj_attribute)__ATTR(name, 0444, show_register, NULL).attr)
#define GROUP(folder, ...)                          \
	(&(struct attribute_group){ .name = folder, \
				    .attrs = (struct attribute *[]){ __VA_ARGS__, NULL } })

static const struct attribute_group *etm4_groups[] = {
	GROUP("trcidr", REGISTER(trcidr0), REGISTER(trcidr1), REGISTER(trcidr2)),
	GROUP("mgmt", REGISTER(trctraceid)),
	NULL,
};

static const struct attribute_group *etm3_groups[] = {
	GROUP("mgmt", REGISTER(etmidr), REGISTER(etmccer), REGISTER(etmtraceidr)),
	NULL,
};

PMU_FORMAT_ATTR(cycacc, "config:12");
PMU_FORMAT_ATTR(contextid, "config:14");
PMU_FORMAT_ATTR(timestamp, "config:28");
PMU_FORMAT_ATTR(sinkid, "config2:0-31");
PMU_FORMAT_ATTR(tmc_etf0, __stringify(SINK_NUMBER));

static const struct attribute_group *pmu_groups[] = {
	GROUP("format", &format_attr_cycacc.attr, &format_attr_contextid.attr,
	      &format_attr_timestamp.attr, &format_attr_sinkid.attr),
	GROUP("sinks", &format_attr_tmc_etf0.attr),
	NULL,
};

static int __init replay_load(void)
{
	ssize_t size = kernel_read_file_from_path(trace, 0, (void **)&file, INT_MAX, &file_size,
						  READING_FIRMWARE);
	int result;

	if (size < 0)
		return size;
	pmu = (struct pmu){
		.module = THIS_MODULE,
		.capabilities = PERF_PMU_CAP_EXCLUSIVE | PERF_PMU_CAP_ITRACE,
		.task_ctx_nr = perf_sw_context,
		.attr_groups = branches ? NULL : pmu_groups,
		.event_init = replay_init,
		.setup_aux = replay_setup_aux,
		.free_aux = replay_free_aux,
		.add = replay_add,
		.del = replay_stop,
		.start = replay_start,
		.stop = replay_stop,
		.read = replay_read,
	};
	result = perf_pmu_register(&pmu, "replay", -1);
	for (unsigned int cpu = 0; !result && cpu < recorded_count / 4; cpu++) {
		char name[16];

		snprintf(name, sizeof(name), "cpu%u", cpu);
		units[cpu] = kobject_create_and_add(name, &pmu.dev->kobj);
		WARN_ON(sysfs_create_groups(units[cpu], etm3 ? etm3_groups : etm4_groups));
	}
	return result;
}

static void __exit replay_unload(void)
{
	for (int cpu = 0; cpu < CPUS; cpu++)
		kobject_put(units[cpu]);
	perf_pmu_unregister(&pmu);
	vfree(file);
}

module_init(replay_load);
module_exit(replay_unload);

MODULE_DESCRIPTION("Replays a trace through an AUX ring, for gator's tests");
MODULE_LICENSE("Dual MIT/GPL");
