// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A chunk's call tree, samples and runs. */
#include "host/web/parts.h"

/* Past this many samples, their counter amounts are rounded to five bits: see add_rounded(). */
#define EXACT_SAMPLES_MAX 200000
#define MANTISSA_BITS 4

/* How a run ended, beyond enum gator_switch_reason. */
enum {
	LEFT_UNKNOWN = GATOR_SWITCH_IO + 1,
	LEFT_GAP,
};

enum column {
	SAMPLE_STEPS,
	SAMPLE_NODES,
	SAMPLE_THREADS,
	SAMPLE_AMOUNTS,
	RUN_PAUSES = SAMPLE_AMOUNTS + GATOR_COLUMNS_MAX,
	RUN_LENGTHS,
	RUN_THREADS,
	RUN_LEFTS,
	COLUMNS,
};

struct writer {
	const struct gator_export *job;
	struct gator_columns counters;
	/* The time that each sample stands for, in a capture without switches; otherwise 0. */
	int64_t period;

	json_t *threads;
	json_t *functions;
	GString *tree;
	uint32_t nodes;
	/* These hold the chunk's numbers; threads and functions plus one, since none may be 0. */
	struct gator_table thread_numbers;   /* by the identities of thread and process */
	struct gator_table function_numbers; /* by index */
	struct gator_table process_nodes;    /* by name */
	struct gator_table call_nodes;	     /* by the process's node and the call */
	GArray *path;
	GArray *nameless;
	GArray *remainders; /* uint64_t for each function and counter; NULL if amounts are exact */

	/* The CPU under way. */
	GString *columns[COLUMNS];
	size_t samples;
	size_t runs;
	int64_t sample_time;
	int64_t run_end;
	int64_t codes[GATOR_COLUMNS_MAX];
};

static uint32_t lookup(const struct gator_table *table, uint64_t key)
{
	return GPOINTER_TO_UINT(gator_table_get(table, key));
}

static uint32_t remember(struct gator_table *table, uint64_t key, uint32_t number)
{
	gator_table_put(table, key, GUINT_TO_POINTER(number));
	return number;
}

/* Returns the new length. */
static uint32_t append(json_t *list, json_t *item)
{
	json_array_append_new(list, item);
	return json_array_size(list);
}

static uint32_t thread_number(struct writer *writer, const struct gator_identity *thread,
			      const struct gator_identity *process)
{
	uint64_t key = (uint64_t)thread->index << 32 | process->index;
	uint32_t number = lookup(&writer->thread_numbers, key);

	if (!number)
		number = remember(
			&writer->thread_numbers, key,
			append(writer->threads,
			       json_pack("[IIss]", (json_int_t)thread->tid, (json_int_t)thread->pid,
					 thread->name, process->name)));
	return number - 1;
}

static const char *kind_of(const struct gator_function *function)
{
	enum gator_image_kind kind = function->library->kind;

	if (function->unknown)
		return "unknown";
	if (kind == GATOR_IMAGE_KERNEL || kind == GATOR_IMAGE_MODULE)
		return "kernel";
	return function->inlined ? "inlined" : "user";
}

static uint32_t function_number(struct writer *writer, const struct gator_function *function)
{
	uint32_t number = lookup(&writer->function_numbers, function->index);

	if (!number)
		number = remember(&writer->function_numbers, function->index,
				  append(writer->functions,
					 json_pack("[sss]", function->name, function->library->name,
						   kind_of(function))));
	return number - 1;
}

static uint32_t add_node(struct writer *writer, uint32_t parent, uint32_t function)
{
	gator_column_add(writer->tree, ++writer->nodes - parent);
	gator_column_add(writer->tree, function);
	return writer->nodes;
}

static uint32_t process_node(struct writer *writer, const char *name)
{
	uint32_t node = lookup(&writer->process_nodes, (uintptr_t)name);
	uint32_t function;

	if (node)
		return node;
	function = append(writer->functions, json_pack("[sss]", name, "", "process")) - 1;
	return remember(&writer->process_nodes, (uintptr_t)name, add_node(writer, 0, function));
}

static void count_nameless(GArray *nameless, const struct gator_function *function)
{
	if (!function->unknown)
		return;
	if (nameless->len <= function->library->index)
		g_array_set_size(nameless, function->library->index + 1);
	g_array_index(nameless, uint64_t, function->library->index)++;
}

/* Adds the nodes that the sample's stack lacks, below its process. */
static uint32_t sample_node(struct writer *writer, const struct gator_hit *hit)
{
	uint32_t call = gator_symbols_call(writer->job->symbols, hit->stack);
	const struct gator_call *calls = (void *)gator_symbols_calls(writer->job->symbols)->data;
	uint64_t root = process_node(writer, hit->process->name);
	GArray *path = writer->path;
	uint32_t node = 0;

	count_nameless(writer->nameless, calls[call].function);
	for (; call; call = calls[call].caller) {
		node = lookup(&writer->call_nodes, root << 32 | call);
		if (node)
			break;
		g_array_append_val(path, call);
	}
	for (node = node ?: root; path->len; path->len--) {
		call = g_array_index(path, uint32_t, path->len - 1);
		node = add_node(writer, node, function_number(writer, calls[call].function));
		remember(&writer->call_nodes, root << 32 | call, node);
	}
	return node;
}

static void add_run(void *context, const struct gator_run *run)
{
	struct writer *writer = context;
	bool known = run->left >= 0 && run->left < LEFT_UNKNOWN;

	if (!run->thread->tid && !run->gap)
		return;
	gator_column_add(writer->columns[RUN_PAUSES], run->start - writer->run_end);
	gator_column_add(writer->columns[RUN_LENGTHS], run->end - run->start);
	gator_column_add(writer->columns[RUN_THREADS],
			 thread_number(writer, run->thread, run->process));
	gator_column_add(writer->columns[RUN_LEFTS], run->gap ? LEFT_GAP :
						     known    ? run->left :
								LEFT_UNKNOWN);
	writer->run_end = run->end;
	writer->runs++;
}

/* Takes the thread to have run since the sample before, unless the timer was due in between. */
static void guess_run(struct writer *writer, const struct gator_hit *hit)
{
	bool joined = hit->time - writer->run_end < writer->period + writer->period / 2;
	const struct gator_run run = {
		.start = joined ? writer->run_end : hit->time - writer->period,
		.end = hit->time,
		.left = -1,
		.thread = hit->thread,
		.process = hit->process,
	};

	add_run(writer, &run);
}

/*
 * Writes each amount as a small floating-point code, less the code before it. What is cut off goes
 * to the function's next sample, so its sum over any range is out by less than a sixteenth of one
 * sample's amount. This halves a long capture's page.
 */
static void add_rounded(struct writer *writer, const struct gator_hit *hit)
{
	struct gator_symbols *symbols = writer->job->symbols;
	uint32_t call = hit->thread->tid ? gator_symbols_call(symbols, hit->stack) : 0;
	const struct gator_call *calls = (void *)gator_symbols_calls(symbols)->data;
	size_t count = writer->counters.count;
	size_t first;

	while (call && calls[call].function->inlined)
		call = calls[call].caller;
	first = (call ? calls[call].function->index + 1 : 0) * count;
	if (writer->remainders->len < first + count)
		g_array_set_size(writer->remainders, first + count);
	for (size_t i = 0; i < count; i++) {
		uint64_t *rest = gator_array_at(writer->remainders, uint64_t, first + i);
		uint64_t amount = *rest + MAX(hit->amounts[i], 0);
		int shift = MAX(63 - __builtin_clzll(amount | 1) - MANTISSA_BITS, 0);
		int64_t code = (shift << MANTISSA_BITS) + (int64_t)(amount >> shift);

		*rest = amount - (amount >> shift << shift);
		gator_column_add(writer->columns[SAMPLE_AMOUNTS + i], code - writer->codes[i]);
		writer->codes[i] = code;
	}
}

static void add_sample(void *context, const struct gator_hit *hit)
{
	struct writer *writer = context;
	int64_t time = hit->time / 1000;

	gator_column_add(writer->columns[SAMPLE_STEPS], time - writer->sample_time);
	gator_column_add(writer->columns[SAMPLE_NODES],
			 hit->thread->tid ? sample_node(writer, hit) : 0);
	gator_column_add(writer->columns[SAMPLE_THREADS],
			 thread_number(writer, hit->thread, hit->process));
	if (writer->remainders)
		add_rounded(writer, hit);
	else
		for (size_t i = 0; i < writer->counters.count; i++)
			gator_column_add(writer->columns[SAMPLE_AMOUNTS + i], hit->amounts[i]);
	if (writer->period)
		guess_run(writer, hit);
	writer->sample_time = time;
	writer->samples++;
}

static json_t *write_cpu(struct writer *writer, uint32_t number, GString *body)
{
	const struct gator_model *model = writer->job->model;
	const struct gator_cpu *cpu = model->cpus->pdata[number];
	struct gator_filter filter = writer->job->filter;
	bool only[GATOR_CPUS_MAX] = { false };

	only[number] = true;
	filter.cpus = only;
	writer->samples = writer->runs = 0;
	writer->sample_time = writer->run_end = 0;
	memset(writer->codes, 0, sizeof(writer->codes));
	gator_each_sample(model, &filter, &writer->counters, add_sample, writer);
	gator_each_run(model, &filter, NULL, add_run, writer);
	for (size_t i = 0; i < COLUMNS; i++)
		gator_column_move(body, writer->columns[i]);
	return json_pack("{si ss sI sI}", "cpu", number, "core", cpu->name ?: "", "samples",
			 (json_int_t)writer->samples, "runs", (json_int_t)writer->runs);
}

static int64_t guessing_period(const struct gator_model *model)
{
	for (size_t i = 0; i < model->cpus->len; i++)
		if (((const struct gator_cpu *)model->cpus->pdata[i])->switches)
			return 0;
	if (model->trigger_key || model->rate < 1 || !gator_model_samples(model))
		return 0;
	return (int64_t)(GATOR_NS_PER_S / model->rate);
}

static size_t count_samples(const struct gator_export *job)
{
	size_t samples = 0;

	for (size_t i = 0; i < job->model->cpus->len; i++) {
		const GArray *ticks = ((const struct gator_cpu *)job->model->cpus->pdata[i])->ticks;

		samples += gator_timeline_find(ticks, job->filter.to) -
			   gator_timeline_find(ticks, job->filter.from);
	}
	return samples;
}

static json_t *list_counters(const struct gator_columns *counters)
{
	json_t *list = json_array();

	for (size_t i = 0; i < counters->count; i++) {
		const struct gator_metric *metric = counters->first[i];

		append(list, json_pack("{ss ss sf}", "label", metric->label, "units",
				       gator_part_units(metric), "scale", metric->scale));
	}
	return list;
}

GArray *gator_part_samples(const struct gator_export *job, json_t *head, GString *body)
{
	g_autoptr(GArray) path = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autoptr(GArray) remainders = g_array_new(FALSE, TRUE, sizeof(uint64_t));
	g_autoptr(GString) tree = g_string_new(NULL);
	struct writer writer = {
		.job = job,
		.period = guessing_period(job->model),
		.threads = json_array(),
		.functions = json_array(),
		.tree = tree,
		.path = path,
		.remainders = count_samples(job) > EXACT_SAMPLES_MAX ? remainders : NULL,
		.nameless = g_array_new(FALSE, TRUE, sizeof(uint64_t)),
	};
	gssize start = (gssize)body->len;
	json_t *cpus = json_array();

	gator_columns_find(job->model, &writer.counters);
	for (size_t i = 0; i < COLUMNS; i++)
		writer.columns[i] = g_string_new(NULL);
	for (uint32_t cpu = 0; cpu < job->model->cpus->len; cpu++)
		if (gator_filter_has_cpu(&job->filter, cpu))
			append(cpus, write_cpu(&writer, cpu, body));
	g_string_insert_len(body, start, tree->str, (gssize)tree->len);
	json_object_update_new(head, json_pack("{sb so so so so sI sb}", "rounded",
					       writer.remainders != NULL, "cpus", cpus, "threads",
					       writer.threads, "functions", writer.functions,
					       "columns", list_counters(&writer.counters), "nodes",
					       (json_int_t)writer.nodes, "runsEstimated",
					       writer.period != 0));

	for (size_t i = 0; i < COLUMNS; i++)
		g_string_free(writer.columns[i], TRUE);
	gator_table_clear(&writer.thread_numbers);
	gator_table_clear(&writer.function_numbers);
	gator_table_clear(&writer.process_nodes);
	gator_table_clear(&writer.call_nodes);
	return writer.nameless;
}
