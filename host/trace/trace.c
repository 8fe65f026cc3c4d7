// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/trace/trace.h"

#include <unistd.h>

#include "host/model/model.h"

static void free_buffer(void *data)
{
	struct gator_trace_buffer *buffer = data;

	g_free(buffer->name);
	g_byte_array_unref(buffer->data);
	g_array_unref(buffer->marks);
	g_free(buffer);
}

static void free_unit(void *unit)
{
	g_free(((struct gator_trace_unit *)unit)->name);
	g_free(unit);
}

static void clear_region(void *region)
{
	g_bytes_unref(((struct gator_trace_region *)region)->file);
}

struct gator_trace *gator_trace_new(void)
{
	struct gator_trace *trace = g_new0(struct gator_trace, 1);

	trace->buffers = g_ptr_array_new_with_free_func(free_buffer);
	trace->units = g_ptr_array_new_with_free_func(free_unit);
	trace->regions = g_array_new(FALSE, FALSE, sizeof(struct gator_trace_region));
	g_array_set_clear_func(trace->regions, clear_region);
	return trace;
}

void gator_trace_free(struct gator_trace *trace)
{
	g_ptr_array_unref(trace->buffers);
	g_ptr_array_unref(trace->units);
	g_array_unref(trace->regions);
	g_free(trace);
}

struct gator_trace_buffer *gator_trace_add_buffer(struct gator_trace *trace, char *name,
						  enum gator_trace_format format)
{
	struct gator_trace_buffer *buffer = g_new0(struct gator_trace_buffer, 1);

	buffer->name = name;
	buffer->format = format;
	buffer->cpu = GATOR_NO_CPU;
	buffer->data = g_byte_array_new();
	buffer->marks = g_array_new(FALSE, FALSE, sizeof(struct gator_trace_mark));
	g_ptr_array_add(trace->buffers, buffer);
	return buffer;
}

struct gator_trace_unit *gator_trace_add_unit(struct gator_trace *trace, char *name)
{
	struct gator_trace_unit *unit = g_new0(struct gator_trace_unit, 1);

	unit->name = name;
	unit->cpu = GATOR_NO_CPU;
	unit->profile = 'A';
	unit->source.protocol = GATOR_TRACE_OTHER;
	unit->source.origin = GATOR_ORIGIN_NONE;
	g_ptr_array_add(trace->units, unit);
	return unit;
}

GBytes *gator_trace_map_file(const char *path, struct gator_error *error)
{
	g_autoptr(GMappedFile) file = NULL;
	g_autoptr(GError) failure = NULL;
	int fd = gator_open_regular(path);

	if (fd < 0) {
		gator_fail_errno(error, "cannot read %s", path);
		return NULL;
	}
	file = g_mapped_file_new_from_fd(fd, FALSE, &failure);
	close(fd);
	if (file)
		return g_mapped_file_get_bytes(file);
	gator_fail(error, -EIO, "cannot read %s: %s", path, failure->message);
	return NULL;
}

const char *gator_trace_protocol_name(enum gator_trace_protocol protocol)
{
	static const char *const names[] = { "ETM4", "ETE", "ETM3.5", "PTM1.1", "BTS", "other" };

	return names[MIN(protocol, GATOR_TRACE_OTHER)];
}
