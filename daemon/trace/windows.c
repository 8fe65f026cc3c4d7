// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/trace/windows.h"

#include <fcntl.h>

#include "daemon/module/gatorfs.h"
#include "daemon/perf/files.h"
#include "daemon/perf/proc.h"

#define WINDOW_MS 100

void gator_trace_tell_module(uint32_t cpu, uint32_t id)
{
	struct gatorfs root = { .fd = AT_FDCWD };
	char path[64];

	snprintf(path, sizeof(path), GATORFS_PATH "/coresight/trace_id/%u", cpu);
	gatorfs_write(&root, path, id);
}

void gator_trace_release(struct gator_source *source)
{
	struct trace_source *trace = trace_of(source);

	while (trace->cpu_count)
		gator_aux_close(&trace->cpus[--trace->cpu_count]);
	free(trace->cpus);
	free(trace->reader.piece);
	free(trace->reader.scratch);
	trace->cpus = NULL;
	trace->reader = (struct gator_aux_reader){ 0 };
}

static int list_threads(const struct gator_plan *plan, struct gator_buffer *tids)
{
	const pid_t whole_cpu = -1;
	struct gator_buffer pids = { 0 };
	int result;

	if (plan->system_wide)
		return gator_buffer_append(tids, &whole_cpu, sizeof(whole_cpu));
	result = gator_perf_list_tree(plan->pids, plan->pid_count, &pids);
	for (size_t i = 0; !result && i < gator_perf_ints(&pids); i++)
		result = gator_perf_list_threads(gator_perf_int_at(&pids, i), tids);
	gator_buffer_clear(&pids);
	return result;
}

static int open_cpus(struct trace_source *trace, const struct gator_buffer *tids,
		     struct gator_error *error)
{
	char text[1024];
	cpu_set_t online;
	int result = 0;

	gator_perf_read_text(text, sizeof(text), "/sys/devices/system/cpu/online");
	gator_perf_parse_cpus(text, &online);
	trace->cpus = calloc(CPU_COUNT(&online) + 1, sizeof(*trace->cpus));
	if (!trace->cpus)
		return gator_no_memory(error);

	for (uint32_t cpu = 0; !result && cpu < GATOR_CPUS_MAX; cpu++) {
		struct gator_aux *aux = &trace->cpus[trace->cpu_count];

		if (!CPU_ISSET(cpu, &online) ||
		    !gator_trace_pmu_describe(&trace->pmu, &trace->attr, cpu, &aux->source))
			continue;
		trace->cpu_count++;
		aux->source.origin = GATOR_ORIGIN_NONE;
		aux->source.sink = (uint32_t)trace->attr.config2;
		aux->id_is_news = !trace->pmu.coresight;
		result = gator_aux_open(aux, &trace->attr, tids, trace->reader.snapshot, error);
	}
	if (!result && !trace->cpu_count)
		return gator_fail(error, -ENODEV, "%s has a trace unit for no CPU",
				  trace->pmu.name);
	return result;
}

static void run_all(const struct trace_source *trace, bool running)
{
	for (size_t i = 0; i < trace->cpu_count; i++)
		gator_aux_run(&trace->cpus[i], running);
}

int gator_trace_start(struct gator_source *source, const struct gator_plan *plan,
		      struct gator_error *error)
{
	struct trace_source *trace = trace_of(source);
	struct gator_buffer tids = { 0 };
	int result;

	source->interval_ms = trace->wanted ? WINDOW_MS : 0;
	if (!trace->wanted)
		return 0;
	trace->reader = (struct gator_aux_reader){
		.coresight = trace->pmu.coresight,
		.snapshot = plan->trace == GATOR_TRACE_SNAPSHOT,
		.piece = calloc(1, sizeof(struct gator_trace_data) + GATOR_TRACE_PIECE_MAX),
		.scratch = malloc(GATOR_PERF_RECORD_MAX),
	};
	if (!trace->reader.piece || !trace->reader.scratch || list_threads(plan, &tids))
		result = gator_no_memory(error);
	else
		result = open_cpus(trace, &tids, error);
	gator_buffer_clear(&tids);
	if (result) {
		gator_trace_release(source);
		return result;
	}
	trace->system_wide = plan->system_wide;
	trace->stopped = trace->finished = trace->asked_sysfs = false;
	trace->started = gator_now();
	trace->window_end = trace->started + WINDOW_MS * GATOR_NS_PER_MS / 2;
	run_all(trace, true);
	return 0;
}

/*
 * Kernels that send no HW_ID record have the ID in a register once a unit has run. When only some
 * processes are traced, a CPU may first run them late, so those are read at the end.
 */
static void ask_sysfs(struct trace_source *trace)
{
	bool has_run = trace->stopped && trace->reader.snapshot;

	for (size_t i = 0; i < trace->cpu_count; i++) {
		if (trace->cpus[i].source.origin == GATOR_ORIGIN_HW_ID)
			return;
		has_run |= trace->cpus[i].has_run;
	}
	if (!trace->pmu.coresight || trace->asked_sysfs || !has_run ||
	    !(trace->system_wide || trace->stopped))
		return;
	trace->asked_sysfs = true;
	for (size_t i = 0; i < trace->cpu_count; i++) {
		struct gator_aux *aux = &trace->cpus[i];

		aux->source.id = gator_trace_pmu_read_id(&trace->pmu, &aux->source);
		aux->id_is_news = gator_trace_id_valid(aux->source.id);
		aux->source.origin = GATOR_ORIGIN_SYSFS;
	}
}

static int announce(const struct trace_source *trace, struct gator_aux *aux,
		    struct gator_sink *sink, uint64_t time)
{
	struct gator_trace_source *source = &aux->source;
	uint64_t room[(sizeof(struct gator_values) + sizeof(struct gator_value)) / 8] = { 0 };
	struct gator_values *values = (struct gator_values *)room;
	bool module_sends = (trace->key & 1) && !trace->stopped;
	int result;

	aux->id_is_news = false;
	gator_trace_pmu_name_sink(&trace->pmu, source->sink, source->sink_name,
				  sizeof(source->sink_name));
	gator_record_init(&source->head, GATOR_RECORD_TRACE_SOURCE, sizeof(*source), 0, time);
	result = gator_sink_put(sink, GATOR_STREAM_TRACE, &source->head);
	if (module_sends)
		gator_trace_tell_module(source->cpu, source->id);
	if (result || !trace->key || module_sends)
		return result;

	gator_record_init(&values->head, GATOR_RECORD_VALUES, sizeof(room), 0, time);
	values->cpu = source->cpu;
	values->flags = GATOR_VALUES_SPARSE;
	values->count = 1;
	values->values[0] = (struct gator_value){ trace->key, source->id };
	return gator_sink_put(sink, GATOR_STREAM_TRACE, &values->head);
}

/* Ends a window. Enabling the events again is also the recovery after a truncation. */
static int collect(struct trace_source *trace, struct gator_sink *sink, uint64_t now)
{
	bool cycles = !trace->stopped && !trace->reader.snapshot;
	int result = 0;

	if (cycles)
		run_all(trace, false);
	for (size_t i = 0; !result && i < trace->cpu_count; i++)
		result = gator_aux_read(&trace->cpus[i], &trace->reader, sink, now);
	if (cycles)
		run_all(trace, true);
	/* Half a window early, so that a drain at the live interval always ends one. */
	trace->window_end = now + WINDOW_MS * GATOR_NS_PER_MS / 2;

	ask_sysfs(trace);
	for (size_t i = 0; sink && !result && i < trace->cpu_count; i++) {
		if (trace->cpus[i].id_is_news)
			result = announce(trace, &trace->cpus[i], sink, now);
		if (!result && trace->stopped)
			result = gator_aux_finish(&trace->cpus[i], &trace->reader, sink, now);
	}
	return result;
}

int gator_trace_drain(struct gator_source *source, struct gator_sink *sink, uint64_t *horizon,
		      struct gator_error *error)
{
	struct trace_source *trace = trace_of(source);
	struct gator_trace_data first = { .size = 0 };
	uint64_t now = trace->wanted ? gator_now() : 0;
	int result = 0;

	(void)horizon;
	if (!trace->wanted || trace->finished)
		return 0;
	if (trace->started) {
		gator_record_init(&first.head, GATOR_RECORD_TRACE_DATA, sizeof(first), 0,
				  trace->started);
		result = gator_sink_put(sink, GATOR_STREAM_TRACE, &first.head);
		trace->started = 0;
	}
	if (!result && (trace->stopped || now >= trace->window_end))
		result = collect(trace, sink, now);
	trace->finished = trace->stopped;
	if (result == -EPROTONOSUPPORT)
		return gator_fail(error, result,
				  "the kernel gives trace IDs in a form that is too new");
	return result ? gator_fail(error, result, "cannot pass on trace: %s", strerror(-result)) :
			0;
}

/* While the host is behind, trace gives way to samples. */
void gator_trace_discard(struct gator_source *source)
{
	struct trace_source *trace = trace_of(source);
	uint64_t now = gator_now();

	if (trace->wanted && now >= trace->window_end)
		collect(trace, NULL, now);
}

void gator_trace_stop(struct gator_source *source)
{
	trace_of(source)->stopped = true;
	run_all(trace_of(source), false);
}
