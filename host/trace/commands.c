// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* gator trace, and gator export --format opencsd */
#include "host/trace/commands.h"

#include "host/cli.h"
#include "host/commands.h"
#include "host/trace/summary.h"
#include "protocol/apc.h"

struct decoded {
	struct gator_model *model; /* NULL for a snapshot */
	struct gator_trace *trace;
	struct gator_code *code;
	GHashTable *ranges;
};

static int read_capture(struct decoded *decoded, const char *path, struct gator_error *error)
{
	g_autofree char *side_file = NULL;
	g_autoptr(GBytes) entries = NULL;
	int result = gator_model_open(path, &decoded->model, error);

	if (result)
		return result;
	side_file = g_build_filename(decoded->model->folder ?: path, GATOR_APC_TRACE, NULL);
	if (!g_file_test(side_file, G_FILE_TEST_EXISTS))
		return gator_fail(error, -ENOENT, "%s has no trace: record with --trace", path);
	entries = gator_trace_map_file(side_file, error);
	return entries ? gator_trace_read_entries(decoded->trace, entries, error) : -EIO;
}

/* close_decoded() follows, whatever the result. */
static int open_decoded(struct decoded *decoded, const char *path,
			const struct gator_symbol_options *options, char **images,
			struct gator_error *error)
{
	int result;

	decoded->trace = gator_trace_new();
	result = gator_trace_is_snapshot(path) ?
			 gator_trace_read_snapshot(decoded->trace, path, error) :
			 read_capture(decoded, path, error);
	if (result)
		return result;
	decoded->code = gator_code_new(decoded->trace, decoded->model, options);
	for (char **image = images; !result && image && *image; image++)
		result = gator_code_add_image(decoded->code, *image, error);
	if (result)
		return result;
	gator_trace_count(decoded->trace);
	decoded->ranges = gator_trace_decode(decoded->trace, decoded->code, error);
	return decoded->ranges ? 0 : -EINVAL;
}

static void close_decoded(struct decoded *decoded)
{
	g_clear_pointer(&decoded->ranges, g_hash_table_unref);
	g_clear_pointer(&decoded->code, gator_code_free);
	g_clear_pointer(&decoded->model, gator_model_free);
	gator_trace_free(decoded->trace);
}

static int write_snapshot(const struct gator_trace *trace, const char *folder,
			  struct gator_error *error)
{
	json_auto_t *warnings = gator_trace_warnings(trace);
	const json_t *warning;
	size_t index;

	for (size_t i = 0; i < trace->buffers->len; i++)
		if (((struct gator_trace_buffer *)trace->buffers->pdata[i])->format ==
		    GATOR_FORMAT_BRANCHES)
			return gator_fail(error, -EINVAL, "OpenCSD does not read branch records");
	json_array_foreach(warnings, index, warning)
		gator_notice("%s", json_string_value(warning));
	return gator_trace_write_snapshot(trace, folder, error);
}

int gator_trace_export(const char *path, const struct gator_symbol_options *options, char **images,
		       const char *folder)
{
	struct decoded decoded = { 0 };
	struct gator_error error;
	int result = open_decoded(&decoded, path, options, images, &error) ?:
			     write_snapshot(decoded.trace, folder, &error);

	close_decoded(&decoded);
	return result ? gator_failure("%s", error.text) : GATOR_EXIT_DONE;
}

static void show(const struct decoded *decoded, bool as_json, size_t limit)
{
	json_auto_t *summary =
		gator_trace_summary(decoded->trace, decoded->code, decoded->ranges, limit);

	if (as_json) {
		json_dumpf(summary, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
		putchar('\n');
	} else {
		gator_trace_print(summary, limit);
	}
}

int gator_trace_main(int argc, char **argv)
{
	g_auto(GStrv) sysroots = NULL, images = NULL;
	gboolean as_json = FALSE;
	int limit = 20;
	const GOptionEntry entries[] = {
		{ "json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Write JSON", NULL },
		{ "limit", 'n', 0, G_OPTION_ARG_INT, &limit, "Rows in each list (20); 0 for all",
		  "N" },
		{ "sysroot", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &sysroots,
		  "Look for the target's files here", "DIR" },
		GATOR_TRACE_IMAGE_OPTION(&images),
		{ 0 },
	};
	struct decoded decoded = { 0 };
	struct gator_error error;
	int result;

	if (!gator_cli_parse(&argc, &argv, "CAPTURE|SNAPSHOT_DIR",
			     "Decodes instruction trace into the ranges of code that ran.",
			     entries))
		return GATOR_EXIT_USAGE;
	if (argc != 2)
		return gator_usage("name one capture or snapshot folder");
	if (limit < 0)
		return gator_usage("--limit cannot be negative");
	result = open_decoded(&decoded, argv[1],
			      &(struct gator_symbol_options){ .sysroots = sysroots }, images,
			      &error);
	if (!result)
		show(&decoded, as_json, limit);
	close_decoded(&decoded);
	return result ? gator_failure("%s", error.text) : GATOR_EXIT_DONE;
}
