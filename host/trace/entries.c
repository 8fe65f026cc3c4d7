// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A capture's side file `trace`. */
#include "host/trace/trace.h"

#define UNITS_MAX (4 * GATOR_CPUS_MAX)

/* With @create, NULL means that there are too many. */
static struct gator_trace_buffer *find_buffer(struct gator_trace *trace, uint32_t sink, int cpu,
					      enum gator_trace_format format, bool create)
{
	struct gator_trace_buffer *buffer;

	for (size_t i = 0; i < trace->buffers->len; i++) {
		buffer = trace->buffers->pdata[i];
		if (buffer->cpu == cpu && (cpu != GATOR_NO_CPU || buffer->sink == sink))
			return buffer;
	}
	if (!create || trace->buffers->len == UNITS_MAX)
		return NULL;
	buffer = gator_trace_add_buffer(
		trace, cpu == GATOR_NO_CPU ? g_strdup("default") : g_strdup_printf("cpu%d", cpu),
		format);
	buffer->sink = sink;
	buffer->cpu = cpu;
	return buffer;
}

static bool add_data(struct gator_trace *trace, const struct gator_trace_data *data)
{
	struct gator_trace_mark mark = { .time = data->head.time,
					 .flags = data->flags,
					 .lost = data->lost };
	struct gator_trace_buffer *buffer;

	if (data->size > gator_record_size(&data->head) - sizeof(*data) ||
	    data->format > GATOR_FORMAT_BRANCHES)
		return false;
	if (!data->size && !data->flags && !data->lost)
		return true;
	buffer = find_buffer(trace, data->sink,
			     data->format == GATOR_FORMAT_FRAMES ? GATOR_NO_CPU : data->cpu,
			     data->format, true);
	if (!buffer || buffer->data->len > G_MAXINT32)
		return false;
	mark.offset = buffer->data->len;
	g_array_append_val(buffer->marks, mark);
	g_byte_array_append(buffer->data, data->bytes, data->size);
	return true;
}

/* A CPU that comes online again is announced again. */
static bool add_source(struct gator_trace *trace, const struct gator_trace_source *source)
{
	struct gator_trace_unit *unit;

	if (source->cpu >= GATOR_CPUS_MAX || source->id >= GATOR_TRACE_IDS ||
	    source->protocol > GATOR_TRACE_OTHER || source->origin > GATOR_ORIGIN_NONE)
		return false;
	for (size_t i = 0; i < trace->units->len; i++) {
		unit = trace->units->pdata[i];
		if (unit->cpu == (int)source->cpu && unit->source.sink == source->sink &&
		    unit->source.id == source->id)
			return true;
	}
	unit = gator_trace_add_unit(trace, g_strdup_printf("ETM_%u", trace->units->len));
	unit->cpu = (int)source->cpu;
	unit->source = *source;
	unit->source.sink_name[sizeof(source->sink_name) - 1] = '\0';
	trace->simulated |= source->simulated;
	return trace->units->len <= UNITS_MAX;
}

static bool add_code(struct gator_trace *trace, const struct gator_trace_code *code)
{
	struct gator_trace_region region = {
		.start = code->start,
		.size = code->end - code->start,
		.cpu = GATOR_NO_CPU,
		.pid = code->pid,
		.time = code->head.time,
		.cookie = code->cookie,
		.offset = code->offset,
	};

	g_array_append_val(trace->regions, region);
	return code->start < code->end;
}

/* Entries of other types are from a later release, and are passed over. */
static bool add_entry(struct gator_trace *trace, const struct gator_record *entry)
{
	size_t size = gator_record_size(entry);
	const void *body = entry;

	switch (entry->type) {
	case GATOR_ENTRY_SOURCE:
		return size >= sizeof(struct gator_trace_source) && add_source(trace, body);
	case GATOR_ENTRY_DATA:
		return size >= sizeof(struct gator_trace_data) && add_data(trace, body);
	case GATOR_ENTRY_CODE:
		return size >= sizeof(struct gator_trace_code) && add_code(trace, body);
	default:
		return size >= sizeof(*entry);
	}
}

static void connect_unit(struct gator_trace *trace, struct gator_trace_unit *unit)
{
	const struct gator_trace_source *source = &unit->source;
	bool branches = source->protocol == GATOR_TRACE_BTS;
	/* A unit whose ID was only read may have been described without a sink. */
	bool has_sink = source->origin != GATOR_ORIGIN_REGISTER || source->sink;

	unit->buffer = find_buffer(trace, source->sink, unit->cpu, GATOR_FORMAT_BRANCHES, branches);
	if (unit->buffer)
		return;
	unit->buffer =
		find_buffer(trace, source->sink, GATOR_NO_CPU, GATOR_FORMAT_FRAMES, has_sink);
	if (unit->buffer && source->sink_name[0]) {
		g_free(unit->buffer->name);
		unit->buffer->name = g_strdup(source->sink_name);
	}
}

int gator_trace_read_entries(struct gator_trace *trace, GBytes *file, struct gator_error *error)
{
	size_t size, at = 0;
	const uint8_t *bytes = g_bytes_get_data(file, &size);

	while (size - at >= sizeof(struct gator_record)) {
		const struct gator_record *entry = (const void *)(bytes + at);

		if (gator_record_size(entry) > size - at)
			break;
		if (!add_entry(trace, entry))
			return gator_fail(
				error, -EBADMSG,
				"the capture's trace is damaged or too large, at byte %zu", at);
		at += gator_record_size(entry);
	}
	trace->cut = at != size;
	for (size_t i = 0; i < trace->units->len; i++)
		connect_unit(trace, trace->units->pdata[i]);
	return 0;
}
