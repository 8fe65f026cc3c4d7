// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/report/view.h"

#include <fcntl.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/cli.h"
#include "host/unwind/kept.h"
#include "protocol/apc.h"

#define OUTPUT_BUFFER 262144

bool gator_time_parse(const char *option, const char *text, int64_t *ns)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = { { "", 1e9 },   { "s", 1e9 }, { "ms", 1e6 },
		      { "us", 1e3 }, { "ns", 1 },  { "min", 60e9 } };
	char *unit;
	double value = g_ascii_strtod(text, &unit);

	for (size_t i = 0; unit != text && i < G_N_ELEMENTS(units); i++) {
		if (!g_ascii_strcasecmp(unit + strspn(unit, " "), units[i].name) && value >= 0 &&
		    value * units[i].ns < 1e18) {
			*ns = llround(value * units[i].ns);
			return true;
		}
	}
	gator_usage("%s takes a time such as 1.5, 2s or 100ms, not '%s'", option, text);
	return false;
}

static bool parse_cpus(const char *text, bool *cpus)
{
	g_auto(GStrv) items = g_strsplit(text, ",", -1);

	for (char **item = items; *item; item++) {
		char *dash = strchr(g_strstrip(*item), '-');
		guint64 first, last;

		if (dash)
			*dash = '\0';
		if (!g_ascii_string_to_unsigned(*item, 10, 0, GATOR_CPUS_MAX - 1, &first, NULL) ||
		    !g_ascii_string_to_unsigned(dash ? dash + 1 : *item, 10, first,
						GATOR_CPUS_MAX - 1, &last, NULL))
			return false;
		memset(cpus + first, true, last + 1 - first);
	}
	return items[0];
}

/* A name may hold a comma, so each value counts both as it stands and as a list. */
static char **split_lists(char **values)
{
	g_autoptr(GStrvBuilder) all = g_strv_builder_new();

	for (char **value = values; value && *value; value++) {
		g_auto(GStrv) items = g_strsplit(*value, ",", -1);

		g_strv_builder_add(all, *value);
		for (char **item = items; *item; item++)
			g_strv_builder_add(all, g_strstrip(*item));
	}
	return values ? g_strv_builder_end(all) : NULL;
}

static int check_symbol_options(const struct gator_symbol_options *options)
{
	for (char **root = options->sysroots; root && *root; root++)
		if (!g_file_test(*root, G_FILE_TEST_IS_DIR))
			return gator_failure("--sysroot %s is not a folder", *root);
	if (options->kallsyms && !g_file_test(options->kallsyms, G_FILE_TEST_IS_REGULAR))
		return gator_failure("--kallsyms %s is not a file", options->kallsyms);
	return GATOR_EXIT_DONE;
}

int gator_view_parse(struct gator_view_options *options, int *argc, char ***argv,
		     const char *summary, const GOptionEntry *entries)
{
	g_autoptr(GArray) all = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
	g_autofree char *from = NULL, *to = NULL, *cpus = NULL;
	g_auto(GStrv) processes = NULL, threads = NULL;
	struct gator_filter *filter = &options->filter;
	gboolean no_inline = FALSE;
	const GOptionEntry shared[] = {
		{ "from", 0, 0, G_OPTION_ARG_FILENAME, &from,
		  "Leave out what came before TIME, in seconds or with a unit", "TIME" },
		{ "to", 0, 0, G_OPTION_ARG_FILENAME, &to, "Leave out what came after TIME",
		  "TIME" },
		{ "process", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &processes,
		  "Only these processes, by name or id", "LIST" },
		{ "thread", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &threads,
		  "Only these threads, by name or id", "LIST" },
		{ "cpu", 0, 0, G_OPTION_ARG_FILENAME, &cpus, "Only these CPUs, as in 0,2-3",
		  "LIST" },
		{ "sysroot", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->symbols.sysroots,
		  "Look for the target's files under DIR; may be repeated", "DIR" },
		{ "kallsyms", 0, 0, G_OPTION_ARG_FILENAME, &options->symbols.kallsyms,
		  "A copy of /proc/kallsyms, for a capture that has no kernel symbols", "FILE" },
		{ "no-inline", 0, 0, G_OPTION_ARG_NONE, &no_inline,
		  "Count inlined code as part of the function that holds it", NULL },
	};

	for (; entries->long_name; entries++)
		g_array_append_vals(all, entries, 1);
	g_array_append_vals(all, shared, G_N_ELEMENTS(shared));
	*filter = GATOR_FILTER_ALL;
	if (!gator_cli_parse(argc, argv, "CAPTURE", summary, (GOptionEntry *)all->data) ||
	    (from && !gator_time_parse("--from", from, &filter->from)) ||
	    (to && !gator_time_parse("--to", to, &filter->to)))
		return GATOR_EXIT_USAGE;
	if (*argc != 2)
		return gator_usage("name one capture: an .apc folder or a data file");
	if (filter->from >= filter->to)
		return gator_usage("--to must be later than --from");
	if (cpus && !parse_cpus(cpus, options->cpus))
		return gator_usage("--cpu takes a list such as 0,2-3, not '%s'", cpus);
	filter->cpus = cpus ? options->cpus : NULL;
	filter->processes = split_lists(processes);
	filter->threads = split_lists(threads);
	options->symbols.no_inline = no_inline;
	return check_symbol_options(&options->symbols);
}

void gator_view_options_clear(struct gator_view_options *options)
{
	g_strfreev(options->symbols.sysroots);
	g_free(options->symbols.kallsyms);
	g_strfreev(options->filter.processes);
	g_strfreev(options->filter.threads);
}

int gator_view_open(struct gator_view *view, const char *path,
		    const struct gator_view_options *options)
{
	struct gator_error error;

	*view = (struct gator_view){ .path = path, .filter = options->filter };
	if (gator_model_open(path, &view->model, &error))
		return gator_failure("%s", error.text);
	if (gator_kept_unwind(&view->model, &options->symbols, &error)) {
		gator_view_close(view);
		return gator_failure("%s", error.text);
	}
	view->symbols = gator_symbols_new(view->model, &options->symbols);
	return GATOR_EXIT_DONE;
}

void gator_view_close(struct gator_view *view)
{
	g_clear_pointer(&view->symbols, gator_symbols_free);
	g_clear_pointer(&view->model, gator_model_free);
}

static bool is_capture_data(const struct gator_view *view, const struct stat *file)
{
	const char *folder = view->model->folder;
	g_autofree char *data =
		folder ? g_build_filename(folder, GATOR_APC_DATA, NULL) : g_strdup(view->path);
	struct stat input;

	return !stat(data, &input) && input.st_dev == file->st_dev && input.st_ino == file->st_ino;
}

/* Opens a device or a pipe as it is. For a file, opens one beside it and sets @draft and @final. */
static int open_output(const struct gator_view *view, const char *path, char **draft, char **final,
		       struct gator_error *error)
{
	struct stat status;
	bool exists = !stat(path, &status);
	int fd;

	if (exists && is_capture_data(view, &status))
		return gator_fail(error, -EEXIST, "%s is the capture's own data", path);
	if (exists && (!S_ISREG(status.st_mode) || g_str_has_prefix(path, "/dev/std"))) {
		fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
	} else {
		*final = realpath(path, NULL) ?: strdup(path);
		*draft = g_strconcat(*final, ".XXXXXX", NULL);
		fd = g_mkstemp_full(*draft, O_WRONLY | O_CLOEXEC, 0600);
	}
	return fd < 0 ? gator_fail_errno(error, "cannot write %s", path) : fd;
}

int gator_view_write(const struct gator_view *view, const char *path,
		     int (*write)(const void *context, FILE *out, struct gator_error *error),
		     const void *context)
{
	g_autofree char *draft = NULL, *final = NULL, *buffer = g_malloc(OUTPUT_BUFFER);
	bool named = path && strcmp(path, "-");
	struct gator_error error;
	int status = named ? open_output(view, path, &draft, &final, &error) : dup(STDOUT_FILENO);
	FILE *out = status < 0 ? NULL : fdopen(status, "w");

	if (!out)
		return gator_failure("%s",
				     status < 0 && named ? error.text : "cannot open the output");
	setvbuf(out, buffer, _IOFBF, OUTPUT_BUFFER);
	status = write(context, out, &error);
	if ((ferror(out) | fclose(out) || (!status && draft && rename(draft, final))) && !status)
		status = gator_fail_errno(&error, "cannot write %s",
					  named ? path : "to standard output");
	if (status && draft)
		unlink(draft);
	return status ? gator_failure("%s", error.text) : GATOR_EXIT_DONE;
}
