// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Writes an OpenCSD snapshot folder. Every name in it is of our own making. */
#include <sys/stat.h>

#include "host/trace/registers.h"
#include "host/trace/trace.h"

struct writing {
	const struct gator_trace *trace;
	const char *folder;
	struct gator_error *error;
	int result;
};

G_GNUC_PRINTF(4, 5)
static void write_file(struct writing *writing, const void *data, size_t size, const char *format,
		       ...)
{
	g_autofree char *name = NULL, *path = NULL;
	g_autoptr(GError) failure = NULL;
	va_list arguments;

	va_start(arguments, format);
	name = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	path = g_build_filename(writing->folder, name, NULL);
	if (!writing->result && !g_file_set_contents_full(path, data ?: "", (gssize)size,
							  G_FILE_SET_CONTENTS_NONE, 0600, &failure))
		writing->result = gator_fail(writing->error, -EIO, "%s", failure->message);
}

static bool overlaps_any(const GPtrArray *regions, const struct gator_trace_region *region)
{
	for (size_t i = 0; i < regions->len; i++) {
		const struct gator_trace_region *other = regions->pdata[i];

		if (other->start - region->start < region->size ||
		    region->start - other->start < other->size)
			return true;
	}
	return false;
}

/* A snapshot has one address space, so of regions that overlap only the latest is kept. */
static GString *write_dumps(struct writing *writing)
{
	g_autoptr(GPtrArray) kept = g_ptr_array_new();
	GString *sections = g_string_new("");

	for (size_t i = writing->trace->regions->len; i--;) {
		struct gator_trace_region *region =
			&g_array_index(writing->trace->regions, struct gator_trace_region, i);
		size_t size;
		const uint8_t *bytes;

		if (!region->used || overlaps_any(kept, region))
			continue;
		bytes = g_bytes_get_data(region->file, &size);
		size = MIN(region->size, size - region->offset);
		write_file(writing, bytes + region->offset, size, "code_%u.bin", kept->len);
		g_string_append_printf(sections,
				       "\n[dump%u]\nfile=code_%u.bin\naddress=0x%" G_GINT64_MODIFIER
				       "X\nlength=0x%zX\n",
				       kept->len, kept->len, region->start, size);
		g_ptr_array_add(kept, region);
	}
	return sections;
}

static void write_unit(struct writing *writing, const struct gator_trace_unit *unit, size_t index,
		       const char *dumps)
{
	const struct gator_trace_source *source = &unit->source;
	const char *architecture = source->protocol == GATOR_TRACE_ETM4 ? "v8" : "v7";
	g_autoptr(GString) text = g_string_new("");

	g_string_printf(text, "[device]\nname=ETM_%zu\nclass=trace_source\ntype=%s\n\n[regs]\n",
			index, gator_trace_protocol_name(source->protocol));
	for (const struct gator_register_name *entry = gator_register_names(source->protocol);
	     entry->name; entry++)
		g_string_append_printf(text, "%s(0x%03X)=0x%08X\n", entry->name, entry->offset / 4,
				       entry->place == GATOR_REGISTER_ID ?
					       source->id :
					       source->registers[entry->place]);
	write_file(writing, text->str, text->len, "source_%zu.ini", index);

	/* The name ends with the CPU's number. */
	g_string_printf(text, "[device]\nname=core%zu_cpu_%d\nclass=core\n", index,
			MAX(unit->cpu, 0));
	if (source->protocol == GATOR_TRACE_ETE)
		g_string_append(text, "type=ARM-AA64\n");
	else
		g_string_append_printf(text, "type=ARM%s-%c\n", architecture, unit->profile);
	g_string_append_printf(text, "\n[regs]\n%s", dumps);
	write_file(writing, text->str, text->len, "core_%zu.ini", index);
}

static void write_buffers(struct writing *writing, GString *metadata)
{
	const GPtrArray *buffers = writing->trace->buffers;

	g_string_append(metadata, "[trace_buffers]\nbuffers=");
	for (size_t i = 0; i < buffers->len; i++)
		g_string_append_printf(metadata, "%sbuffer%zu", i ? "," : "", i);
	for (size_t i = 0; i < buffers->len; i++) {
		const struct gator_trace_buffer *buffer = buffers->pdata[i];

		write_file(writing, buffer->data->data, buffer->data->len, "trace_%zu.bin", i);
		g_string_append_printf(
			metadata, "\n\n[buffer%zu]\nname=SINK_%zu\nfile=trace_%zu.bin\nformat=%s",
			i, i, i, buffer->format == GATOR_FORMAT_RAW ? "source_data" : "coresight");
	}
}

int gator_trace_write_snapshot(const struct gator_trace *trace, const char *folder,
			       struct gator_error *error)
{
	struct writing writing = { trace, folder, error, 0 };
	g_autoptr(GString) snapshot = g_string_new("[snapshot]\nversion=1.0\n\n[device_list]\n");
	g_autoptr(GString) metadata = g_string_new(""), cores = g_string_new(""), dumps = NULL;

	if (mkdir(folder, 0700))
		return gator_fail_errno(error, "cannot make the folder %s", folder);
	dumps = write_dumps(&writing);
	write_buffers(&writing, metadata);
	g_string_append(metadata, "\n\n[source_buffers]\n");

	for (size_t i = 0; i < trace->units->len; i++) {
		const struct gator_trace_unit *unit = trace->units->pdata[i];
		unsigned int buffer;

		if (!gator_register_names(unit->source.protocol)->name ||
		    !g_ptr_array_find(trace->buffers, unit->buffer, &buffer))
			continue;
		write_unit(&writing, unit, i, dumps->str);
		g_string_append_printf(snapshot, "core%zu=core_%zu.ini\nsource%zu=source_%zu.ini\n",
				       i, i, i, i);
		g_string_append_printf(metadata, "ETM_%zu=SINK_%u\n", i, buffer);
		g_string_append_printf(cores, "core%zu_cpu_%d=ETM_%zu\n", i, MAX(unit->cpu, 0), i);
	}
	g_string_append_printf(metadata, "\n[core_trace_sources]\n%s", cores->str);
	g_string_append(snapshot, "\n[trace]\nmetadata=trace.ini\n");
	write_file(&writing, metadata->str, metadata->len, "trace.ini");
	write_file(&writing, snapshot->str, snapshot->len, "snapshot.ini");
	return writing.result;
}
