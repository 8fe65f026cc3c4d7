// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/options.h"

#include <signal.h>

#include "host/cli.h"

static const struct flag {
	enum gator_setting setting;
	char letter;
	const char *name;
	const char *value;
	const char *help;
} flags[] = {
	{ GATOR_SETTING_DURATION, 't', "max-duration", "SECONDS", "Stop after this long" },
	{ GATOR_SETTING_RATE, 'r', "sample-rate", "RATE",
	  "Hertz, or none, low, normal (1009, the default) or high" },
	{ GATOR_SETTING_COUNTERS, 'C', "counters", "LIST",
	  "What to count; see 'gator list' (default: cycles,instructions)" },
	{ GATOR_SETTING_PIDS, 'i', "pid", "PIDS", "Record these processes and their children" },
	{ GATOR_SETTING_WAIT_PROCESS, 'Q', "wait-process", "NAME",
	  "Wait for this process to appear, and record it" },
	{ GATOR_SETTING_SYSTEM_WIDE, 'S', "system-wide", "yes|no",
	  "Record everything, even with a command or a process" },
	{ GATOR_SETTING_STOP_ON_EXIT, 'x', "stop-on-exit", "yes|no",
	  "Stop when the command or process ends (default: yes)" },
	{ GATOR_SETTING_FOLDER, 'w', "app-cwd", "DIR", "Run the command in this folder" },
	{ GATOR_SETTING_EXCLUDE_KERNEL, 'k', "exclude-kernel", "[yes|no]", "Leave the kernel out" },
	{ GATOR_SETTING_CALL_STACKS, 'u', "call-stack-unwinding", "yes|no",
	  "Record call stacks (default: yes)" },
	{ GATOR_SETTING_UNWIND, 0, "unwind", "MODE",
	  "Find callers by fp (frame pointers), tables, or auto (the default of record and live)" },
	{ GATOR_SETTING_SOURCE, 0, "source", "SOURCE",
	  "Sample through module, perf or auto (the default)" },
	{ GATOR_SETTING_MMAP_PAGES, 'Z', "mmap-pages", "N", "Pages in each CPU's ring" },
	{ GATOR_SETTING_RING, 0, "ring", "SECONDS",
	  "Keep only this much of the past, until a signal or the trigger" },
	{ GATOR_SETTING_TRIGGER, 0, "trigger", "TEXT", "With --ring: save at this annotation" },
	{ GATOR_SETTING_AFTER, 0, "after", "SECONDS", "With --ring: go on this long after it" },
	{ GATOR_SETTING_TRACE, 0, "trace", "[MODE]",
	  "Record instruction trace: windows (the default), or a snapshot of the end" },
	{ GATOR_SETTING_TRACE_SINK, 0, "trace-sink", "NAME",
	  "With --trace: the kernel's sink to use" },
	{ GATOR_SETTING_TRACE_PMU, 0, "trace-pmu", "NAME[/OPTIONS]",
	  "With --trace: the PMU to use, such as cs_etm/timestamp" },
};

struct values {
	char **flags[G_N_ELEMENTS(flags)];
	gboolean sudo;
};

static GArray *make_entries(const struct gator_syntax *syntax, struct values *values)
{
	GArray *entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
	const GOptionEntry sudo = { .long_name = "sudo",
				    .arg_data = &values->sudo,
				    .description = "Run the agent through 'sudo -n'" };

	for (const GOptionEntry *own = syntax->entries; own && own->long_name; own++)
		g_array_append_vals(entries, own, 1);
	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
		const GOptionEntry entry = {
			.long_name = flags[i].name,
			.short_name = flags[i].letter,
			.arg = G_OPTION_ARG_FILENAME_ARRAY,
			.arg_data = &values->flags[i],
			.description = flags[i].help,
			.arg_description = flags[i].value,
		};

		if (syntax->flags & (1U << flags[i].setting))
			g_array_append_val(entries, entry);
	}
	return g_array_append_val(entries, sudo);
}

static bool is_boolean(const char *word)
{
	struct gator_error ignored;
	bool value;

	return word && !gator_parse_boolean(word, &value, &ignored);
}

static bool has_joined_value(const char *word)
{
	for (size_t i = 0; word[0] == '-' && word[1] && word[2] && i < G_N_ELEMENTS(flags); i++)
		if (word[1] == flags[i].letter)
			return true;
	return false;
}

/* Copies the words up to "--", mending forms that GOption lacks: -r1000, a bare -k or --trace. */
static char **spell_out(char **argv, char ***command)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();

	for (; *argv && !g_str_equal(*argv, "--"); argv++) {
		bool is_k = g_str_equal(*argv, "-k") || g_str_equal(*argv, "--exclude-kernel");

		if (has_joined_value(*argv))
			g_strv_builder_add_many(words, (char[]){ '-', (*argv)[1], '\0' }, *argv + 2,
						NULL);
		else
			g_strv_builder_add(words, *argv);
		if (is_k && !is_boolean(argv[1]))
			g_strv_builder_add(words, "yes");
		if (g_str_equal(*argv, "--trace") && g_strcmp0(argv[1], "windows") &&
		    g_strcmp0(argv[1], "snapshot"))
			g_strv_builder_add(words, "windows");
	}
	*command = *argv ? argv + 1 : NULL;
	return g_strv_builder_end(words);
}

static int apply(const struct values *values, char *const *command, struct gator_settings *settings,
		 struct gator_error *error)
{
	int result = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
		for (char **value = values->flags[i]; value && *value && !result; value++)
			result = gator_settings_set(settings, flags[i].setting, *value, error);
	for (; command && *command && !result; command++)
		result = gator_settings_set(settings, GATOR_SETTING_ARGUMENT, *command, error);
	return result ? result : gator_settings_check(settings, error);
}

static int take_operands(char **operands, char *const *command, const struct gator_syntax *syntax,
			 bool sudo, struct gator_target *target, struct gator_error *error)
{
	bool runs = syntax->flags & GATOR_FLAG(ARGUMENT);
	int result;

	if (command && !runs)
		return gator_fail(error, -EINVAL, "no command can be run here");
	if (command && !*command)
		return gator_fail(error, -EINVAL, "no command follows '--'");
	result = gator_target_parse(target, operands[0], sudo, error);
	if (!result && operands[0] && operands[1])
		result = gator_fail(error, -EINVAL, "'%s' is one operand too many", operands[1]);
	if (result && runs && !command && !sudo)
		gator_fail(error, result, "%s\nA command goes after '--', as in: %s -- ./app",
			   error->text, g_get_prgname());
	return result;
}

static int take_targets(char **operands, char *const *command, bool sudo,
			struct gator_targets *targets, struct gator_error *error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	int result = 0;

	if (command)
		return gator_fail(error, -EINVAL, "no command can be run here");
	if (!operands[0])
		return gator_fail(error, -EINVAL, "name at least one target");
	targets->names = g_strdupv(operands);
	targets->list = g_new0(struct gator_target, g_strv_length(operands));
	for (size_t i = 0; operands[i] && !result; i++) {
		result = gator_target_parse(&targets->list[i], operands[i], sudo, error);
		if (!result && !g_hash_table_add(seen, operands[i]))
			result = gator_fail(error, -EINVAL, "'%s' is named twice", operands[i]);
	}
	return result;
}

static void do_nothing(int signal)
{
	(void)signal;
}

/* One of @target and @targets is NULL. */
static bool parse(char **argv, const struct gator_syntax *syntax, struct gator_target *target,
		  struct gator_targets *targets, struct gator_settings *settings)
{
	struct values values = { 0 };
	g_autoptr(GArray) entries = make_entries(syntax, &values);
	char **command;
	g_auto(GStrv) words = spell_out(argv, &command);
	/* GOption drops what it has parsed from the list, without freeing it. */
	g_autofree char **rest = g_memdup2(words, (g_strv_length(words) + 1) * sizeof(*words));
	struct gator_error error;
	int argc = (int)g_strv_length(words);
	bool valid;

	valid = gator_cli_parse(&argc, &rest, syntax->operands, syntax->summary,
				(const GOptionEntry *)entries->data);
	if (valid &&
	    ((target ? take_operands(rest + 1, command, syntax, values.sudo, target, &error) :
		       take_targets(rest + 1, command, values.sudo, targets, &error)) ||
	     apply(&values, command, settings, &error))) {
		gator_usage("%s", error.text);
		valid = false;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
		g_strfreev(values.flags[i]);
	/* Unlike SIG_IGN, a handler does not pass to a launched command. */
	signal(SIGPIPE, do_nothing);
	signal(SIGXFSZ, do_nothing);
	return valid;
}

bool gator_options_parse(char **argv, const struct gator_syntax *syntax,
			 struct gator_target *target, struct gator_settings *settings)
{
	return parse(argv, syntax, target, NULL, settings);
}

bool gator_options_parse_many(char **argv, const struct gator_syntax *syntax,
			      struct gator_targets *targets, struct gator_settings *settings)
{
	return parse(argv, syntax, NULL, targets, settings);
}
