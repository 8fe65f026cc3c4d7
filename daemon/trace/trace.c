// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Chooses the route that trace takes: the kernel's drivers, or gator.ko. */
#include "daemon/trace/trace.h"

#include <fcntl.h>
#include <unistd.h>

#include "daemon/module/gatorfs.h"
#include "daemon/perf/files.h"
#include "daemon/trace/windows.h"

#define NO_UNIT "the kernel has no cs_etm PMU, and no trace unit is described to gator.ko"

static bool module_has_units(void)
{
	char text[8];

	return gator_perf_read_text(text, sizeof(text), GATORFS_PATH "/coresight/units") > 0;
}

struct gator_finding gator_trace_finding(void)
{
	struct perf_event_attr attr = { 0 };
	struct gator_trace_pmu pmu;
	struct gator_error error;

	if (!gator_trace_pmu_find(&pmu, NULL))
		return module_has_units() ?
			       gator_finding(
				       "trace", GATOR_VERDICT_OK, "",
				       "gator.ko drives the CoreSight units that are described") :
			       gator_finding(
				       "trace", GATOR_VERDICT_MISSING,
				       "only --trace needs it. On a board with CoreSight, load the "
				       "kernel's drivers, or describe the units as "
				       "docs/coresight.md says",
				       NO_UNIT);
	if (gator_trace_pmu_configure(&pmu, NULL, &attr, &error))
		return gator_finding("trace", GATOR_VERDICT_MISSING,
				     "build the kernel with CONFIG_CORESIGHT_LINK_AND_SINK_TMC or "
				     "CONFIG_CORESIGHT_SINK_ETBV10",
				     "%.400s", error.text);
	return gator_finding("trace", GATOR_VERDICT_OK, "", "the kernel has the %s PMU", pmu.name);
}

static int trace_describe(struct gator_source *source, struct gator_inventory *inventory,
			  struct gator_error *error)
{
	struct gator_trace_pmu pmu;

	(void)source;
	(void)error;
	if (!gator_trace_pmu_find(&pmu, NULL) || !pmu.coresight) {
		gator_inventory_add_absent(inventory, GATOR_TRACE_COUNTER, NO_UNIT);
		return 0;
	}
	/* The module offers the counter once it has been told of a unit. */
	if (!gator_inventory_has(inventory, GATOR_TRACE_COUNTER))
		gator_trace_tell_module(0, 0);
	gator_inventory_add(inventory, GATOR_TRACE_COUNTER);
	return 0;
}

/* A trace always comes with its IDs. They go through the module when that is sampling. */
static int claim_counter(struct trace_source *trace, struct gator_plan *plan, bool module)
{
	struct gatorfs root = { .fd = AT_FDCWD };
	struct gator_counter *counter = gator_selection_find(plan->selection, GATOR_TRACE_COUNTER);
	int64_t key = 0;

	if (!counter && plan->trace && (!trace->wanted || trace->pmu.coresight)) {
		counter = gator_selection_add(plan->selection, GATOR_TRACE_COUNTER, GATOR_NO_EVENT);
		if (!counter)
			return -ENOMEM;
	}
	if (counter && !counter->key && module) {
		if (trace->wanted)
			gator_trace_tell_module(0, 0);
		gatorfs_read(&root, GATORFS_PATH "/events/" GATOR_TRACE_COUNTER "/key", &key);
		counter->key = key;
	}
	if (counter && !counter->key && trace->wanted) {
		counter->key = plan->next_key;
		plan->next_key += 2;
	}
	trace->key = counter ? counter->key : 0;
	return 0;
}

static int trace_prepare(struct gator_source *source, struct gator_plan *plan,
			 struct gator_error *error)
{
	struct trace_source *trace = trace_of(source);
	bool module = plan->module_traces;
	int result;

	if (!plan->trace && (plan->trace_pmu || plan->trace_sink))
		return gator_fail(error, -EINVAL, "--trace-pmu and --trace-sink need --trace");
	trace->wanted = plan->trace && gator_trace_pmu_find(&trace->pmu, plan->trace_pmu);
	if (trace->wanted) {
		plan->module_traces = false;
		trace->attr = gator_perf_attr(0, 0);
		trace->attr.sample_period = 1;
		trace->attr.exclude_kernel = plan->exclude_kernel;
		trace->attr.inherit = !plan->system_wide;
		result = gator_trace_pmu_configure(&trace->pmu, plan->trace_sink, &trace->attr,
						   error);
		if (result)
			return result;
	} else if (plan->trace_pmu) {
		return gator_fail(error, -ENODEV, "the kernel has no PMU '%s'", plan->trace_pmu);
	} else if (plan->trace && !(module && module_has_units())) {
		return gator_fail(error, -ENODEV, "cannot trace: " NO_UNIT);
	} else if (plan->trace_sink) {
		return gator_fail(
			error, -EINVAL,
			"--trace-sink is for the kernel's drivers; gator.ko uses the sinks "
			"that its units are described with");
	}
	return claim_counter(trace, plan, module) ? gator_no_memory(error) : 0;
}

static void trace_destroy(struct gator_source *source)
{
	free(trace_of(source));
}

static const struct gator_source_ops trace_ops = {
	.name = "trace",
	.describe = trace_describe,
	.prepare = trace_prepare,
	.start = gator_trace_start,
	.drain = gator_trace_drain,
	.discard = gator_trace_discard,
	.stop = gator_trace_stop,
	.release = gator_trace_release,
	.destroy = trace_destroy,
};

struct gator_source *gator_trace_source_new(void)
{
	struct trace_source *trace = calloc(1, sizeof(*trace));

	if (!trace)
		return NULL;
	trace->source.ops = &trace_ops;
	trace->source.fd = -1;
	return &trace->source;
}
