// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Reads an OpenCSD snapshot folder: INI files beside raw binaries. */
#include "host/trace/registers.h"
#include "host/trace/trace.h"

#define INI_SIZE_MAX (1U << 20)
#define DEVICES_MAX 4096
#define DUMPS_MAX 65536

struct reading {
	struct gator_trace *trace;
	const char *folder;
	struct gator_error *error;
	GKeyFile *metadata;
	GHashTable *files; /* from name to GBytes */
	unsigned int cores;
	uint64_t data_size;
};

bool gator_trace_is_snapshot(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "snapshot.ini", NULL);

	return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* Returns what @reading owns. Every core of a snapshot names the same dumps. */
static GBytes *map(struct reading *reading, const char *name)
{
	g_autofree char *path = g_build_filename(reading->folder, name, NULL);
	GBytes *file = g_hash_table_lookup(reading->files, name);

	if (!file && (file = gator_trace_map_file(path, reading->error)))
		g_hash_table_insert(reading->files, g_strdup(name), file);
	return file;
}

/* GLib's key files know neither comments after a semicolon, nor a byte order mark. */
static GKeyFile *load_ini(struct reading *reading, const char *name)
{
	g_autoptr(GRegex) noise = g_regex_new("\\A\\xef\\xbb\\xbf|[ \\t\\r]*(;.*)?$",
					      G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GKeyFile) ini = g_key_file_new();
	g_autoptr(GError) failure = NULL;
	g_autofree char *raw = NULL, *text = NULL;
	GBytes *file = map(reading, name);
	size_t size = file ? g_bytes_get_size(file) : 0;

	if (!file)
		return NULL;
	if (!size || size > INI_SIZE_MAX) {
		gator_fail(reading->error, -EINVAL, "%s/%s is empty or larger than 1 MiB",
			   reading->folder, name);
		return NULL;
	}
	raw = g_strndup(g_bytes_get_data(file, NULL), size);
	text = g_regex_replace_literal(noise, raw, -1, 0, "", 0, &failure);
	if (text && g_key_file_load_from_data(ini, text, -1, G_KEY_FILE_NONE, &failure))
		return g_steal_pointer(&ini);
	gator_fail(reading->error, -EINVAL, "%s/%s: %s", reading->folder, name, failure->message);
	return NULL;
}

/* Returns a value for g_free(), or NULL with the error set. */
static char *need(struct reading *reading, GKeyFile *ini, const char *file, const char *section,
		  const char *key)
{
	char *value = g_key_file_get_value(ini, section, key, NULL);

	if (!value)
		gator_fail(reading->error, -EINVAL, "%s/%s: [%s] lacks %s", reading->folder, file,
			   section, key);
	return value;
}

/* Leaves *value as it is if the key is absent. */
static int read_number(struct reading *reading, GKeyFile *ini, const char *file,
		       const char *section, const char *key, uint64_t *value)
{
	g_autofree char *text = g_key_file_get_value(ini, section, key, NULL);
	bool hex = text && !g_ascii_strncasecmp(text, "0x", 2);

	if (!text || g_ascii_string_to_unsigned(text + (hex ? 2 : 0), hex ? 16 : 10, 0, G_MAXUINT64,
						value, NULL))
		return 0;
	return gator_fail(reading->error, -EINVAL, "%s/%s: %s is '%s', which is no number",
			  reading->folder, file, key, text);
}

/* A register's key is its name, perhaps with details in brackets. Returns 1 if it is there. */
static int read_register(struct reading *reading, GKeyFile *ini, const char *file, const char *name,
			 uint64_t *value)
{
	g_auto(GStrv) keys = g_key_file_get_keys(ini, "regs", NULL, NULL);
	size_t length = strlen(name);

	for (char **key = keys; key && *key; key++)
		if (strcspn(*key, "( ") == length && !g_ascii_strncasecmp(*key, name, length))
			return read_number(reading, ini, file, "regs", *key, value) ?: 1;
	return 0;
}

static enum gator_trace_protocol protocol_of(const char *type)
{
	static const struct {
		const char *prefix;
		enum gator_trace_protocol protocol;
	} types[] = {
		{ "ETM4", GATOR_TRACE_ETM4 }, { "ETE", GATOR_TRACE_ETE },
		{ "ETM3", GATOR_TRACE_ETM3 }, { "PTM", GATOR_TRACE_PTM },
		{ "PFT", GATOR_TRACE_PTM },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
		if (!g_ascii_strncasecmp(type, types[i].prefix, strlen(types[i].prefix)))
			return types[i].protocol;
	return GATOR_TRACE_OTHER;
}

static int read_registers(struct reading *reading, GKeyFile *ini, const char *file,
			  struct gator_trace_source *source)
{
	static const char *const system_controls[] = { "STMTCSR", "ITM_CTRL", "ITMTCR" };
	uint64_t value = 0;
	int found;

	for (const struct gator_register_name *entry = gator_register_names(source->protocol);
	     entry->name; entry++) {
		value = 0;
		found = read_register(reading, ini, file, entry->name, &value);
		if (found < 0)
			return found;
		if (!found && entry->needed)
			return gator_fail(reading->error, -EINVAL, "%s/%s: [regs] lacks %s",
					  reading->folder, file, entry->name);
		if (entry->place == GATOR_REGISTER_ID)
			source->id = value % GATOR_TRACE_IDS;
		else
			source->registers[entry->place] = value;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(system_controls); i++)
		if (read_register(reading, ini, file, system_controls[i], &value) > 0)
			source->id = (value >> 16) % GATOR_TRACE_IDS;
	return 0;
}

static int read_source(struct reading *reading, GKeyFile *ini, const char *file, const char *name,
		       const char *type)
{
	struct gator_trace_unit *unit = gator_trace_add_unit(reading->trace, g_strdup(name));
	g_autofree char *buffers =
		g_key_file_get_value(reading->metadata, "source_buffers", name, NULL);
	GPtrArray *all = reading->trace->buffers;

	/* Of several buffers, the first counts. With only one there is no need to say. */
	if (buffers)
		buffers[strcspn(buffers, ", ")] = '\0';
	for (size_t i = 0; i < all->len; i++) {
		struct gator_trace_buffer *buffer = all->pdata[i];

		if (buffers ? g_str_equal(buffers, buffer->name) :
			      !g_key_file_has_group(reading->metadata, "source_buffers") &&
				      all->len == 1)
			unit->buffer = buffer;
	}
	unit->source.protocol = protocol_of(type);
	unit->source.origin = GATOR_ORIGIN_REGISTER;
	return read_registers(reading, ini, file, &unit->source);
}

static int read_dump(struct reading *reading, GKeyFile *ini, const char *file, const char *section,
		     int cpu)
{
	struct gator_trace_region region = { .cpu = cpu, .size = G_MAXUINT64 };
	g_autofree char *name = need(reading, ini, file, section, "file");
	g_autofree char *address = need(reading, ini, file, section, "address");
	GBytes *bytes;
	int result;

	if (!name || !address)
		return -EINVAL;
	result = read_number(reading, ini, file, section, "address", &region.start)	  ?:
			 read_number(reading, ini, file, section, "length", &region.size) ?:
			 read_number(reading, ini, file, section, "offset", &region.offset);
	if (result)
		return result;
	if (reading->trace->regions->len == DUMPS_MAX)
		return gator_fail(reading->error, -E2BIG, "%s has more than %d dumps",
				  reading->folder, DUMPS_MAX);
	/* A dump that is not there shows as a missing image when the trace needs it. */
	bytes = map(reading, name);
	if (!bytes || region.offset >= g_bytes_get_size(bytes))
		return 0;
	region.size = MIN(region.size, g_bytes_get_size(bytes) - region.offset);
	region.file = g_bytes_ref(bytes);
	g_array_append_val(reading->trace->regions, region);
	return 0;
}

/* A core's number is the one that ends its name, or else its place in the list. */
static int read_core(struct reading *reading, GKeyFile *ini, const char *file, const char *name,
		     const char *type)
{
	g_autofree char *source =
		g_key_file_get_value(reading->metadata, "core_trace_sources", name, NULL);
	g_auto(GStrv) sections = g_key_file_get_groups(ini, NULL);
	const char *digits = name + strlen(name);
	const char *dash = strchr(type, '-');
	uint64_t cpu = reading->cores++;
	int result = 0;

	while (digits > name && g_ascii_isdigit(digits[-1]))
		digits--;
	if (*digits && strlen(digits) < 5)
		cpu = g_ascii_strtoull(digits, NULL, 10);
	for (size_t i = 0; source && i < reading->trace->units->len; i++) {
		struct gator_trace_unit *unit = reading->trace->units->pdata[i];

		if (!g_str_equal(unit->name, source))
			continue;
		unit->cpu = (int)cpu;
		if (dash && (dash[1] == 'R' || dash[1] == 'M'))
			unit->profile = dash[1];
	}
	for (char **section = sections; !result && *section; section++)
		if (g_str_has_prefix(*section, "dump"))
			result = read_dump(reading, ini, file, *section, (int)cpu);
	return result;
}

static int read_device(struct reading *reading, const char *file, bool cores)
{
	g_autoptr(GKeyFile) ini = load_ini(reading, file);
	g_autofree char *name = ini ? need(reading, ini, file, "device", "name") : NULL;
	g_autofree char *class = name ? need(reading, ini, file, "device", "class") : NULL;
	g_autofree char *type = class ? g_key_file_get_value(ini, "device", "type", NULL) : NULL;

	if (!class)
		return -EINVAL;
	if (cores && g_str_equal(class, "core"))
		return read_core(reading, ini, file, name, type ?: "");
	if (!cores && g_str_equal(class, "trace_source"))
		return read_source(reading, ini, file, name, type ?: "");
	return 0;
}

static int read_devices(struct reading *reading, GKeyFile *snapshot, bool cores)
{
	gsize count = 0;
	g_auto(GStrv) keys = g_key_file_get_keys(snapshot, "device_list", &count, NULL);
	int result = 0;

	if (count > DEVICES_MAX)
		return gator_fail(reading->error, -E2BIG, "%s has more than %d devices",
				  reading->folder, DEVICES_MAX);
	for (size_t i = 0; !result && i < count; i++) {
		g_autofree char *file =
			g_key_file_get_value(snapshot, "device_list", keys[i], NULL);

		result = read_device(reading, file, cores);
	}
	return result;
}

static int read_buffer(struct reading *reading, const char *file, const char *section)
{
	g_autofree char *name = need(reading, reading->metadata, file, section, "name");
	g_autofree char *data = need(reading, reading->metadata, file, section, "file");
	g_autofree char *format = g_key_file_get_value(reading->metadata, section, "format", NULL);
	bool raw = !g_strcmp0(format, "source_data");
	GBytes *bytes = name && data ? map(reading, data) : NULL;
	struct gator_trace_buffer *buffer;

	if (!bytes)
		return -EINVAL;
	if (format && !raw && !g_str_equal(format, "coresight"))
		return gator_fail(reading->error, -EINVAL,
				  "%s/%s: the format '%s' is neither coresight nor source_data",
				  reading->folder, file, format);
	reading->data_size += g_bytes_get_size(bytes);
	if (reading->data_size > G_MAXINT32 || reading->trace->buffers->len == DEVICES_MAX)
		return gator_fail(reading->error, -E2BIG,
				  "%s holds more than 2 GiB of trace, or %d buffers",
				  reading->folder, DEVICES_MAX);
	buffer = gator_trace_add_buffer(reading->trace, g_steal_pointer(&name),
					raw ? GATOR_FORMAT_RAW : GATOR_FORMAT_FRAMES);
	g_byte_array_append(buffer->data, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
	return 0;
}

static int read_buffers(struct reading *reading, const char *file)
{
	g_autofree char *list =
		g_key_file_get_value(reading->metadata, "trace_buffers", "buffers", NULL);
	g_auto(GStrv) sections = g_strsplit_set(list ?: "", ", ", -1);
	int result = 0;

	for (char **section = sections; !result && *section; section++)
		if (**section)
			result = read_buffer(reading, file, *section);
	return result;
}

int gator_trace_read_snapshot(struct gator_trace *trace, const char *folder,
			      struct gator_error *error)
{
	g_autoptr(GHashTable) files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
							    (GDestroyNotify)g_bytes_unref);
	struct reading reading = {
		.trace = trace, .folder = folder, .error = error, .files = files
	};
	g_autoptr(GKeyFile) snapshot = load_ini(&reading, "snapshot.ini");
	g_autofree char *name =
		snapshot ? need(&reading, snapshot, "snapshot.ini", "trace", "metadata") : NULL;
	g_autoptr(GKeyFile) metadata = name ? load_ini(&reading, name) : NULL;

	if (!metadata)
		return -EINVAL;
	reading.metadata = metadata;
	return read_buffers(&reading, name)		       ?:
		       read_devices(&reading, snapshot, false) ?:
		       read_devices(&reading, snapshot, true);
}
