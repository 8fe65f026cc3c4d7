// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/trace/summary.h"

#include <inttypes.h>

#include "host/cli.h"

struct heat {
	char *function; /* NULL if the range lies in none that is known */
	uint64_t runs;
	uint64_t instructions;
	const struct gator_trace_range *hottest;
};

static json_t *text(const char *raw)
{
	g_autofree char *valid = raw ? g_utf8_make_valid(raw, -1) : NULL;

	return valid ? json_string(valid) : json_null();
}

static json_t *count(uint64_t value, bool known)
{
	return known ? json_integer((json_int_t)value) : json_null();
}

G_GNUC_PRINTF(2, 3) static void warn(json_t *warnings, const char *format, ...)
{
	g_autofree char *sentence = NULL;
	va_list arguments;

	va_start(arguments, format);
	sentence = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	json_array_append_new(warnings, text(sentence));
}

static void warn_of_buffer(json_t *warnings, const struct gator_trace_buffer *buffer)
{
	uint64_t wraps = 0, truncations = 0, lost = 0;

	for (size_t i = 0; i < buffer->marks->len; i++) {
		const struct gator_trace_mark *mark =
			&g_array_index(buffer->marks, struct gator_trace_mark, i);

		wraps += !!(mark->flags & GATOR_TRACE_WRAPPED);
		truncations += !!(mark->flags & GATOR_TRACE_TRUNCATED);
		lost += mark->lost;
	}
	if (!buffer->data->len)
		warn(warnings, "the trace of %s is empty", buffer->name);
	if (wraps)
		warn(warnings,
		     "the buffer of %s wrapped in %" PRIu64
		     " of its windows, losing an unknown amount",
		     buffer->name, wraps);
	if (truncations)
		warn(warnings, "the trace of %s was truncated in %" PRIu64 " of its windows",
		     buffer->name, truncations);
	if (lost)
		warn(warnings, "%" PRIu64 " bytes from %s were dropped", lost, buffer->name);
	if (buffer->format == GATOR_FORMAT_FRAMES && buffer->data->len % GATOR_TRACE_FRAME_SIZE)
		warn(warnings, "the trace of %s ends inside a frame", buffer->name);
	if (buffer->faults)
		warn(warnings, "the trace of %s could not be decoded in %" PRIu64 " places",
		     buffer->name, buffer->faults);
}

json_t *gator_trace_warnings(const struct gator_trace *trace)
{
	json_t *warnings = json_array();

	if (trace->simulated)
		warn(warnings, "this trace is simulated: it comes from a model, not from hardware");
	if (trace->cut)
		warn(warnings, "the capture's trace was cut short");
	if (!trace->buffers->len)
		warn(warnings, "there is no sink, and so no trace");
	for (size_t i = 0; i < trace->buffers->len; i++)
		warn_of_buffer(warnings, trace->buffers->pdata[i]);
	for (size_t i = 0; i < trace->units->len; i++) {
		const struct gator_trace_unit *unit = trace->units->pdata[i];

		if (!unit->buffer && trace->buffers->len)
			warn(warnings, "ID 0x%02x has no sink", unit->source.id);
		if (unit->no_image)
			warn(warnings,
			     "missing image: ID 0x%02x reached %" PRIu64
			     " addresses without code, first 0x%" PRIx64
			     "; --image and --sysroot supply it",
			     unit->source.id, unit->no_image, unit->first_missing);
	}
	return warnings;
}

static json_t *list_sources(const struct gator_trace *trace)
{
	static const char *const origins[] = { "programmed", "register", "hw_id", "sysfs", NULL };
	json_t *sources = json_array();

	for (size_t i = 0; i < trace->units->len; i++) {
		const struct gator_trace_unit *unit = trace->units->pdata[i];
		bool branches = unit->source.protocol == GATOR_TRACE_BTS;

		if (unit->cpu == GATOR_NO_CPU && !unit->bytes)
			continue;
		json_array_append_new(
			sources,
			json_pack("{sososososososssoso}", "id", count(unit->source.id, !branches),
				  "cpu", count(unit->cpu, unit->cpu != GATOR_NO_CPU), "bytes",
				  count(unit->bytes, true), "ranges", count(unit->ranges, true),
				  "instructions", count(unit->instructions, !branches), "no_image",
				  count(unit->no_image, true), "protocol",
				  gator_trace_protocol_name(unit->source.protocol), "sink",
				  text(unit->buffer ? unit->buffer->name : NULL), "origin",
				  text(origins[unit->source.origin])));
	}
	return sources;
}

static const char *cause_of(const struct gator_trace_mark *mark)
{
	if (mark->flags & GATOR_TRACE_WRAPPED)
		return "wrapped";
	if (mark->flags & GATOR_TRACE_TRUNCATED)
		return "truncated";
	return mark->lost ? "dropped" : "gap";
}

static json_t *list_breaks(const struct gator_trace *trace)
{
	json_t *breaks = json_array();

	for (size_t i = 0; i < trace->buffers->len; i++) {
		const struct gator_trace_buffer *buffer = trace->buffers->pdata[i];

		for (size_t j = 0; j < buffer->marks->len; j++) {
			const struct gator_trace_mark *mark =
				&g_array_index(buffer->marks, struct gator_trace_mark, j);

			if (mark->flags || mark->lost)
				json_array_append_new(
					breaks,
					json_pack("{sososossso}", "sink", text(buffer->name),
						  "offset", count(mark->offset, true), "time_ns",
						  count(mark->time, mark->time), "cause",
						  cause_of(mark), "lost_bytes",
						  count(mark->lost, true)));
		}
	}
	return breaks;
}

/* Instructions decide, then runs, and then the address, so that the order is always the same. */
static int compare(uint64_t instructions[2], uint64_t runs[2], uint64_t starts[2])
{
	if (instructions[0] != instructions[1])
		return instructions[0] > instructions[1] ? -1 : 1;
	if (runs[0] != runs[1])
		return runs[0] > runs[1] ? -1 : 1;
	return (starts[0] > starts[1]) - (starts[0] < starts[1]);
}

static int compare_ranges(const void *one, const void *other)
{
	const struct gator_trace_range *a = one, *b = other;

	return compare((uint64_t[]){ a->instructions, b->instructions },
		       (uint64_t[]){ a->runs, b->runs }, (uint64_t[]){ a->start, b->start });
}

static int compare_heats(const void *one, const void *other)
{
	const struct heat *a = one, *b = other;

	return compare((uint64_t[]){ a->instructions, b->instructions },
		       (uint64_t[]){ a->runs, b->runs },
		       (uint64_t[]){ a->hottest->start, b->hottest->start });
}

/* One for each function, and one for each range that lies in none. */
static GArray *gather_heats(struct gator_code *code, GHashTable *ranges)
{
	g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GList) hottest_first = g_list_sort(g_hash_table_get_keys(ranges), compare_ranges);
	GArray *heats = g_array_new(FALSE, FALSE, sizeof(struct heat));

	for (const GList *item = hottest_first; item; item = item->next) {
		const struct gator_trace_range *range = item->data;
		struct heat fresh = { gator_code_function(code, &range->context, range->start),
				      .hottest = range };
		size_t place =
			fresh.function ?
				GPOINTER_TO_SIZE(g_hash_table_lookup(places, fresh.function)) :
				0;

		if (place) {
			g_free(fresh.function);
		} else {
			place = g_array_append_val(heats, fresh)->len;
			if (fresh.function)
				g_hash_table_insert(places, fresh.function,
						    GSIZE_TO_POINTER(place));
		}
		g_array_index(heats, struct heat, place - 1).runs += range->runs;
		g_array_index(heats, struct heat, place - 1).instructions += range->instructions;
	}
	g_array_sort(heats, compare_heats);
	return heats;
}

static json_t *list_hottest(struct gator_code *code, GHashTable *ranges, size_t limit)
{
	g_autoptr(GArray) heats = gather_heats(code, ranges);
	json_t *hottest = json_array();

	for (size_t i = 0; i < heats->len; i++) {
		const struct heat *heat = &g_array_index(heats, struct heat, i);

		if (!limit || i < limit)
			json_array_append_new(
				hottest,
				json_pack("{sosososo}", "function", text(heat->function),
					  "instructions",
					  count(heat->instructions, heat->instructions), "ranges",
					  count(heat->runs, true), "hottest_range",
					  json_sprintf("0x%" PRIx64 "-0x%" PRIx64,
						       heat->hottest->start, heat->hottest->end)));
		g_free(heat->function);
	}
	return hottest;
}

json_t *gator_trace_summary(const struct gator_trace *trace, struct gator_code *code,
			    GHashTable *ranges, size_t limit)
{
	return json_pack("{sbsosososo}", "simulated", trace->simulated, "warnings",
			 gator_trace_warnings(trace), "sources", list_sources(trace), "hottest",
			 list_hottest(code, ranges, limit), "breaks", list_breaks(trace));
}

struct column {
	const char *key; /* NULL ends a list */
	const char *title;
	int width; /* negative to align left */
};

static void print_cell(const struct column *column, const json_t *value)
{
	g_autofree char *cell = NULL;

	if (json_is_string(value))
		cell = gator_safe_text(json_string_value(value));
	else if (json_is_integer(value))
		cell = g_strdup_printf(g_str_equal(column->key, "id") ? "0x%02llx" : "%lld",
				       json_integer_value(value));
	printf("  %*s", column->width, cell ?: "-");
}

static void print_table(const char *title, const json_t *rows, const struct column *columns,
			size_t limit)
{
	size_t shown = limit ? MIN(limit, json_array_size(rows)) : json_array_size(rows);

	if (!shown)
		return;
	printf("%s\n", title);
	for (const struct column *column = columns; column->key; column++)
		printf("  %*s", column->width, column->title);
	for (size_t i = 0; i < shown; i++) {
		putchar('\n');
		for (const struct column *column = columns; column->key; column++)
			print_cell(column, json_object_get(json_array_get(rows, i), column->key));
	}
	if (shown < json_array_size(rows))
		printf("\n  and %zu more (-n 0 shows all)", json_array_size(rows) - shown);
	printf("\n\n");
}

void gator_trace_print(const json_t *summary, size_t limit)
{
	static const struct column sources[] = {
		{ "id", "ID", 4 },	       { "cpu", "CPU", 3 },
		{ "protocol", "Kind", -6 },    { "bytes", "Bytes", 10 },
		{ "ranges", "Ranges", 10 },    { "instructions", "Instructions", 12 },
		{ "origin", "ID from", -10 },  { "sink", "Sink", 0 },
		{ 0 },
	}, hottest[] = {
		{ "instructions", "Instructions", 12 },	   { "ranges", "Ranges", 10 },
		{ "hottest_range", "Hottest range", -37 }, { "function", "Function", 0 },
		{ 0 },
	}, breaks[] = {
		{ "offset", "At byte", 10 }, { "cause", "Cause", -9 }, { "lost_bytes", "Known loss", 10 },
		{ "sink", "Sink", 0 },	     { 0 },
	};
	const json_t *warning;
	size_t index;

	json_array_foreach(json_object_get(summary, "warnings"), index, warning) {
		g_autofree char *safe = gator_safe_text(json_string_value(warning));

		printf("Warning: %s\n", safe);
	}
	if (index)
		putchar('\n');
	print_table("Sources", json_object_get(summary, "sources"), sources, 0);
	print_table("Hottest code", json_object_get(summary, "hottest"), hottest, 0);
	print_table("Breaks", json_object_get(summary, "breaks"), breaks, limit);
}
