// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/record.h"

#include "host/cli.h"
#include "host/client/options.h"
#include "host/client/recording.h"
#include "host/commands.h"
#include "protocol/apc.h"

static const char summary[] =
	"Records a command, some processes, or else the whole target, until that ends, the time\n"
	"is up, or Ctrl-C. Without -o it goes on to show the report.\n\n" GATOR_TARGET_HELP;

struct choices {
	char *output;
	char *sysroot;
	gboolean force;
	gboolean no_symbols;
	gboolean keep_stacks;
};

static char *unused_name(void)
{
	char *name = g_strdup("capture" GATOR_APC_SUFFIX);

	for (unsigned int number = 2; g_file_test(name, G_FILE_TEST_EXISTS); number++) {
		g_free(name);
		name = g_strdup_printf("capture-%u" GATOR_APC_SUFFIX, number);
	}
	return name;
}

static int show_report(const char *path, const char *sysroot)
{
	const char *words[] = { "report", path, "--sysroot", sysroot, NULL };

	if (!sysroot)
		words[2] = NULL;
	return gator_report_main(sysroot ? 4 : 2, (char **)words);
}

static void say_how_to_report(const char *path)
{
	bool plain = !path[strspn(path, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./")];
	g_autofree char *quoted = g_shell_quote(path);

	gator_notice("to see it: gator report %s", plain ? path : quoted);
}

static int record(const struct gator_target *target, struct gator_settings *settings,
		  const struct choices *choices, const struct gator_record_extension *extension)
{
	g_autofree char *name = choices->output ? g_strdup(choices->output) : unused_name();
	const struct gator_saver_options saving = {
		.path = name,
		.force = choices->force && choices->output,
		.no_symbols = choices->no_symbols,
		.keep_stacks = choices->keep_stacks,
		.sysroot = choices->sysroot,
		.command = settings->argv,
		.observer = extension->observer,
	};
	g_autofree char *path = NULL;
	struct gator_error error;
	int status;

	if (choices->sysroot && !g_file_test(choices->sysroot, G_FILE_TEST_IS_DIR))
		return gator_failure("--sysroot: %s is not a folder", choices->sysroot);
	if (gator_apc_check(saving.path, saving.force, &error))
		return gator_failure("%s%s", error.text,
				     choices->output ? "" : "; name another place with -o");
	if (!gator_settings_has(settings, GATOR_SETTING_UNWIND) &&
	    gator_settings_set(settings, GATOR_SETTING_UNWIND, "auto", &error))
		return gator_failure("%s", error.text);
	status = extension->prepare ? extension->prepare(extension->context, settings) : 0;
	if (status == GATOR_EXIT_DONE)
		status = gator_recording_run(target, settings, &saving, &path);
	if (status != GATOR_EXIT_DONE)
		return status;
	if (!choices->output && !extension->observer)
		return show_report(path, choices->sysroot);
	say_how_to_report(path);
	return GATOR_EXIT_DONE;
}

int gator_record_extended(char **argv, const struct gator_record_extension *extension)
{
	struct choices choices = { 0 };
	const GOptionEntry own[] = {
		{ "output", 'o', 0, G_OPTION_ARG_FILENAME, &choices.output,
		  "Where to save (default: capture.apc, capture-2.apc...)", "X.apc" },
		{ "force", 0, 0, G_OPTION_ARG_NONE, &choices.force,
		  "Replace the capture that -o names", NULL },
		{ "sysroot", 0, 0, G_OPTION_ARG_FILENAME, &choices.sysroot,
		  "Take the target's files from here rather than fetch them", "DIR" },
		{ "no-symbols", 0, 0, G_OPTION_ARG_NONE, &choices.no_symbols,
		  "Save build IDs, but no images or kernel symbols", NULL },
		{ "keep-stacks", 0, 0, G_OPTION_ARG_NONE, &choices.keep_stacks,
		  "Keep what was unwound by tables, so that a report's --sysroot can do better",
		  NULL },
		G_OPTION_ENTRY_NULL,
	};
	g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
	struct gator_syntax syntax = { "[TARGET] [-- COMMAND...]", extension->summary,
				       GATOR_FLAGS_ALL, NULL };
	struct gator_settings settings = { 0 };
	struct gator_target target;
	int status = GATOR_EXIT_USAGE;

	for (const GOptionEntry *more = extension->entries; more && more->long_name; more++)
		g_array_append_vals(entries, more, 1);
	syntax.entries = (void *)g_array_append_vals(entries, own, G_N_ELEMENTS(own))->data;
	if (gator_options_parse(argv, &syntax, &target, &settings))
		status = record(&target, &settings, &choices, extension);
	gator_settings_clear(&settings);
	g_free(choices.output);
	g_free(choices.sysroot);
	return status;
}

int gator_record_main(int argc, char **argv)
{
	(void)argc;
	return gator_record_extended(argv, &(struct gator_record_extension){ .summary = summary });
}
