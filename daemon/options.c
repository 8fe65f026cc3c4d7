// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/options.h"

#include <getopt.h>
#include <limits.h>
#include <strings.h>

#include "protocol/frame.h"
#include "protocol/wire.h"

/* The ports of Arm's annotate library, when built for TCP. */
#define ANNOTATE_PARENT_PORT 8082
#define ANNOTATE_DATA_PORT 8083

/* Flags with no letter. */
enum {
	FLAG_LONG = 256,
	FLAG_AFTER = FLAG_LONG,
	FLAG_ALLOW,
	FLAG_ALLOW_USER,
	FLAG_ANDROID_ACTIVITY,
	FLAG_APP_USER,
	FLAG_FORCE,
	FLAG_METRIC_MODE,
	FLAG_RING,
	FLAG_SMMU,
	FLAG_SOURCE,
	FLAG_STDIO,
	FLAG_TRIGGER,
	FLAG_UNWIND,
};

enum scope {
	ANYWHERE,
	SERVER_ONLY,
	LOCAL_ONLY,
	UNSUPPORTED,
	SCOPES,
};

#define NO_SETTING GATOR_SETTINGS

struct flag {
	int id;
	const char *name;
	const char *value; /* NULL if it takes none; in brackets if optional */
	enum scope scope;
	enum gator_setting setting;
	const char *help; /* for an unsupported flag, what it is about; NULL for an alias */
};

static const struct flag flags[] = {
	{ 'p', "port", "N|uds", SERVER_ONLY, NO_SETTING, "where to listen (8080); 0 is any port" },
	{ FLAG_ALLOW, "allow", "ADDR[/BITS]", SERVER_ONLY, NO_SETTING, "serve these remote hosts" },
	{ FLAG_ALLOW_USER, "allow-user", "NAME", SERVER_ONLY, NO_SETTING, "serve this local user" },
	{ 'a', "allow-command", NULL, SERVER_ONLY, NO_SETTING, "let a host name a command to run" },
	{ FLAG_STDIO, "stdio", "[=FD]", ANYWHERE, NO_SETTING,
	  "serve one host on standard input and output" },
	{ 'o', "output", "DIR", ANYWHERE, NO_SETTING, "capture to DIR.apc, then exit" },
	{ FLAG_FORCE, "force", NULL, LOCAL_ONLY, NO_SETTING, "replace an existing capture" },
	{ 's', "session-xml", "FILE", LOCAL_ONLY, NO_SETTING, "session settings, with -o" },
	{ 'C', "counters", "LIST", LOCAL_ONLY, GATOR_SETTING_COUNTERS,
	  "counters or events, with -o; see -R counters" },
	{ 'c', "config-xml", "FILE", ANYWHERE, NO_SETTING,
	  "counter choice; a server writes it too" },
	{ 'e', "events-xml", "FILE", ANYWHERE, NO_SETTING, "replace the event catalogue" },
	{ 'E', "append-events-xml", "FILE", ANYWHERE, NO_SETTING, "add to the event catalogue" },
	{ 'P', "pmus-xml", "FILE", ANYWHERE, NO_SETTING, "add to the table of cores" },
	{ 'A', "app", "COMMAND...", ANYWHERE, NO_SETTING, "run and record the rest of the line" },
	{ 'w', "app-cwd", "DIR", ANYWHERE, GATOR_SETTING_FOLDER, "the command's working folder" },
	{ FLAG_APP_USER, "app-user", "NAME", ANYWHERE, GATOR_SETTING_USER,
	  "the command's user (whoever started gatord)" },
	{ 'i', "pid", "LIST", ANYWHERE, GATOR_SETTING_PIDS, "record these processes" },
	{ 'Q', "wait-process", "NAME", ANYWHERE, GATOR_SETTING_WAIT_PROCESS,
	  "wait for a process, then record it" },
	{ 'S', "system-wide", "Y/N", ANYWHERE, GATOR_SETTING_SYSTEM_WIDE,
	  "record everything (yes, unless -A, -i or -Q)" },
	{ 'x', "stop-on-exit", "Y/N", ANYWHERE, GATOR_SETTING_STOP_ON_EXIT,
	  "stop when the process ends (yes)" },
	{ 't', "max-duration", "SECONDS", ANYWHERE, GATOR_SETTING_DURATION,
	  "time limit (0: none)" },
	{ 'r', "sample-rate", "RATE", ANYWHERE, GATOR_SETTING_RATE,
	  "hertz, none, low, normal or high (normal)" },
	{ 'u', "call-stack-unwinding", "Y/N", ANYWHERE, GATOR_SETTING_CALL_STACKS,
	  "record call stacks (yes)" },
	{ FLAG_UNWIND, "unwind", "MODE", ANYWHERE, GATOR_SETTING_UNWIND,
	  "fp, tables or auto (the host's choice, or else fp)" },
	{ 'k', "exclude-kernel", "Y/N", ANYWHERE, GATOR_SETTING_EXCLUDE_KERNEL,
	  "leave the kernel out (no)" },
	{ FLAG_RING, "ring", "SECONDS", ANYWHERE, GATOR_SETTING_RING, "keep only the recent past" },
	{ FLAG_TRIGGER, "trigger", "TEXT", ANYWHERE, GATOR_SETTING_TRIGGER,
	  "save it at an annotation with this text" },
	{ FLAG_AFTER, "after", "SECONDS", ANYWHERE, GATOR_SETTING_AFTER,
	  "go on this long after the trigger (0)" },
	{ FLAG_SOURCE, "source", "SOURCE", ANYWHERE, GATOR_SETTING_SOURCE,
	  "auto, module or perf (auto)" },
	{ 'm', "module-path", "FILE", ANYWHERE, NO_SETTING, "load this gator.ko" },
	{ 'Z', "mmap-pages", "N", ANYWHERE, GATOR_SETTING_MMAP_PAGES, "pages in each CPU's ring" },
	{ 'D', "disable-kernel-annotations", NULL, ANYWHERE, NO_SETTING,
	  "no annotations from kernel code" },
	{ 'O', "disable-cpu-onlining", "Y/N", ANYWHERE, NO_SETTING,
	  "either way, no CPU is brought online" },
	{ 'f', "use-efficient-ftrace", "Y/N", ANYWHERE, NO_SETTING, "only yes" },
	{ 'I', "inherit", "Y/N", ANYWHERE, NO_SETTING, "only yes: children are recorded" },
	{ 'R', "print", "LIST", ANYWHERE, NO_SETTING,
	  "counters, counters.xml, events.xml, defaults.xml" },
	{ 'd', "debug", NULL, ANYWHERE, NO_SETTING, "log commands and setup warnings" },
	{ 'h', "help", NULL, ANYWHERE, NO_SETTING, "print this" },
	{ 'V', "version", NULL, ANYWHERE, NO_SETTING, "print the version" },
	{ 'v', "version", NULL, ANYWHERE, NO_SETTING, NULL },
	{ 'X', "spe", "[]", UNSUPPORTED, NO_SETTING, "the Statistical Profiling Extension" },
	{ 'F', "spe-sample-rate", "[]", UNSUPPORTED, NO_SETTING,
	  "the Statistical Profiling Extension" },
	{ 'g', "gpu-timeline", "[]", UNSUPPORTED, NO_SETTING, "GPUs" },
	{ 'l', "android-pkg", "[]", UNSUPPORTED, NO_SETTING, "Android packages" },
	{ FLAG_ANDROID_ACTIVITY, "android-activity", "[]", UNSUPPORTED, NO_SETTING,
	  "Android packages" },
	{ 'n', "activity-args", "[]", UNSUPPORTED, NO_SETTING, "Android packages" },
	{ 'N', "num-pmu-counters", "[]", UNSUPPORTED, NO_SETTING,
	  "overriding the number of PMU counters or the Android API level" },
	{ 'Y', "off-cpu-time", "[]", UNSUPPORTED, NO_SETTING, "off-CPU samples" },
	{ 'L', "capture-log", "[]", UNSUPPORTED, NO_SETTING, "a log in the capture" },
	{ 'T', "trace", "[]", UNSUPPORTED, NO_SETTING, "a trace log; see --debug" },
	{ 'J', "probe-report", "[]", UNSUPPORTED, NO_SETTING, "probe reports; see gator doctor" },
	{ 'M', "metric-group", "[]", UNSUPPORTED, NO_SETTING, "metric groups" },
	{ FLAG_METRIC_MODE, "metric-mode", "[]", UNSUPPORTED, NO_SETTING, "metric groups" },
	{ 'W', "workflow", "[]", UNSUPPORTED, NO_SETTING, "workflows" },
	{ FLAG_SMMU, "smmuv3-model", "[]", UNSUPPORTED, NO_SETTING, "SMMU counters" },
};

/* Writes "-p, --port" or "--allow". */
static const char *spell(const struct flag *flag, char text[64])
{
	if (flag->id < FLAG_LONG)
		snprintf(text, 64, "-%c, --%s", flag->id, flag->name);
	else
		snprintf(text, 64, "--%s", flag->name);
	return text;
}

void gator_options_help(FILE *out)
{
	fputs("Usage: gatord [OPTION...]                 serve hosts\n"
	      "       gatord -o DIR [OPTION...] [-A COMMAND...]   capture to a folder\n\n",
	      out);
	for (const struct flag *flag = flags; flag < flags + ARRAY_SIZE(flags); flag++) {
		const char *value = flag->value ?: "";
		char name[64], usage[96];

		if (flag->scope == UNSUPPORTED || !flag->help)
			continue;
		snprintf(usage, sizeof(usage), "%s%s%s%s", flag->id < FLAG_LONG ? "" : "    ",
			 spell(flag, name), value[0] == '[' ? "" : " ", value);
		fprintf(out, "  %-33s %s\n", usage, flag->help);
	}
	fprintf(out, "\nIt speaks protocol %d " GATOR_EXTENSIONS_PHRASE "%d.\n",
		GATOR_PROTOCOL_VERSION, GATOR_EXTENSIONS_VERSION);
}

static int parse_port(struct gator_options *options, const char *value, struct gator_error *error)
{
	options->uds = !strcasecmp(value, "uds");
	if (options->uds)
		return 0;
	if (!gator_parse_number(value, UINT16_MAX, &options->port))
		return gator_fail(error, -EINVAL, "'%s' is not a port number or uds", value);
	if (options->port == ANNOTATE_PARENT_PORT || options->port == ANNOTATE_DATA_PORT)
		return gator_fail(error, -EINVAL, "port %s is reserved for annotations", value);
	return 0;
}

static int parse_print(struct gator_options *options, const char *list, struct gator_error *error)
{
	static const struct {
		const char *name;
		enum gator_print bit;
	} items[] = {
		{ "events.xml", GATOR_PRINT_EVENTS },	   { "counters.xml", GATOR_PRINT_COUNTERS },
		{ "defaults.xml", GATOR_PRINT_DEFAULTS },  { "counters", GATOR_PRINT_LIST },
		{ "detailed-counters", GATOR_PRINT_LIST },
	};

	do {
		size_t length = strcspn(list, ","), i = 0;

		while (i < ARRAY_SIZE(items) && (strlen(items[i].name) != length ||
						 strncasecmp(items[i].name, list, length) != 0))
			i++;
		if (i == ARRAY_SIZE(items))
			return gator_fail(error, -EINVAL,
					  "'%.*s' is not supported; choose from counters, "
					  "counters.xml, events.xml and defaults.xml",
					  (int)length, list);
		options->print |= items[i].bit;
		list += length;
	} while (*list++);
	return 0;
}

static int parse_stdio(struct gator_options *options, const char *value, struct gator_error *error)
{
	uint32_t fd;

	options->mode = GATOR_MODE_STDIO;
	if (!value)
		return 0;
	if (!gator_parse_number(value, INT_MAX, &fd) || fd < 3)
		return gator_fail(error, -EINVAL, "'%s' is not a descriptor above 2", value);
	options->link_fd = (int)fd;
	return 0;
}

static int add_path(struct gator_paths *paths, const char *path, struct gator_error *error)
{
	if (paths->count == GATOR_OPTION_FILES_MAX)
		return gator_fail(error, -E2BIG, "at most %d can be given", GATOR_OPTION_FILES_MAX);
	paths->paths[paths->count++] = path;
	return 0;
}

static int require_yes(const char *value, const char *reason, struct gator_error *error)
{
	bool yes;

	return gator_parse_boolean(value, &yes, error) ?:
		       (yes ? 0 : gator_fail(error, -EINVAL, "'no' is not supported: %s", reason));
}

/* Takes a flag that is not a setting. */
static int take_flag(struct gator_options *options, int id, const char *value,
		     struct gator_error *error)
{
	bool either;

	switch (id) {
	case 'p':
		return parse_port(options, value, error);
	case FLAG_ALLOW:
		return gator_access_allow(&options->access, value, error);
	case FLAG_ALLOW_USER:
		return gator_access_allow_user(&options->access, value, error);
	case FLAG_STDIO:
		return parse_stdio(options, value, error);
	case 'E':
		return add_path(&options->more_events, value, error);
	case 'P':
		return add_path(&options->pmus, value, error);
	case 'A':
		return gator_settings_set(&options->settings, GATOR_SETTING_ARGUMENT, value, error);
	case 'R':
		return parse_print(options, value, error);
	case 'O':
		return gator_parse_boolean(value, &either, error);
	case 'f':
		return require_yes(value, "gatord does not read ftrace's text", error);
	case 'I':
		if (!strcasecmp(value, "poll") || !strcasecmp(value, "experimental"))
			return 0;
		return require_yes(value, "children are always recorded", error);
	case 'o':
		options->output = value;
		return *value ? 0 : gator_fail(error, -EINVAL, "the name is empty");
	case 's':
		options->session = value;
		break;
	case 'c':
		options->configuration = value;
		break;
	case 'e':
		options->events = value;
		break;
	case 'm':
		options->module = value;
		break;
	case 'a':
		options->allow_command = true;
		break;
	case FLAG_FORCE:
		options->force = true;
		break;
	case 'D':
		options->kernel_annotations = false;
		break;
	case 'd':
		options->debug = true;
		break;
	default:
		options->mode = id == 'h' ? GATOR_MODE_HELP : GATOR_MODE_VERSION;
	}
	return 0;
}

static int apply(struct gator_options *options, const struct flag *flag, const char *value,
		 struct gator_error *error)
{
	char name[64];
	int result;

	if (flag->scope == UNSUPPORTED)
		result = gator_fail(error, -EINVAL, "not supported: this gatord does without %s",
				    flag->help);
	else if (flag->setting != NO_SETTING)
		result = gator_settings_set(&options->settings, flag->setting, value, error);
	else
		result = take_flag(options, flag->id, value, error);
	return result ? gator_fail(error, result, "%s: %s", spell(flag, name), error->text) : 0;
}

static const struct flag *find_flag(int id)
{
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++)
		if (flags[i].id == id)
			return &flags[i];
	return NULL;
}

static void describe_to_getopt(char *letters, struct option *names)
{
	letters = stpcpy(letters, "+:");
	for (const struct flag *flag = flags; flag < flags + ARRAY_SIZE(flags); flag++) {
		int colons = !flag->value ? 0 : flag->value[0] == '[' ? 2 : 1;

		_Static_assert(required_argument == 1 && optional_argument == 2, "as many colons");
		*names++ = (struct option){ flag->name, colons, NULL, flag->id };
		if (flag->id < FLAG_LONG)
			letters += sprintf(letters, "%c%.*s", flag->id, colons, "::");
	}
	*names = (struct option){ 0 };
}

static int refuse_flag(int id, const char *word, struct gator_error *error)
{
	const struct flag *flag = find_flag(optopt);
	char name[64];

	if (flag)
		return gator_fail(error, -EINVAL, "%s %s", spell(flag, name),
				  id == ':' ? "needs a value" : "takes no value");
	if (optopt)
		return gator_fail(error, -EINVAL, "unknown option -%c", optopt);
	return gator_fail(error, -EINVAL, "unknown option %s", word);
}

/* @seen has a flag that was given of each scope, or NULL. */
static int check(struct gator_options *options, const struct flag *const seen[SCOPES],
		 struct gator_error *error)
{
	const struct gator_settings *settings = &options->settings;
	const char *fault = NULL;
	char name[64];

	if (options->output && options->mode == GATOR_MODE_STDIO)
		fault = "-o and --stdio cannot be used together";
	else if (options->allow_command && settings->argc)
		fault = "--allow-command and --app cannot be used together";
	else if (settings->wait_process && settings->argc)
		fault = "--wait-process and --app cannot be used together";
	else if (options->uds && options->access.network_count)
		fault = "--allow needs a TCP port, not uds";
	else if (options->module && settings->source == GATOR_SOURCE_PERF)
		fault = "-m and --source perf cannot be used together";
	if (fault)
		return gator_fail(error, -EINVAL, "%s", fault);

	if (options->print) {
		options->mode = GATOR_MODE_PRINT;
		return 0;
	}
	if (options->output)
		options->mode = GATOR_MODE_LOCAL;
	if (seen[SERVER_ONLY] && options->mode != GATOR_MODE_SERVER)
		return gator_fail(error, -EINVAL, "%s is for a server: not with -o or --stdio",
				  spell(seen[SERVER_ONLY], name));
	if (seen[LOCAL_ONLY] && options->mode != GATOR_MODE_LOCAL)
		return gator_fail(error, -EINVAL, "%s is for a local capture: it needs -o",
				  spell(seen[LOCAL_ONLY], name));
	if (options->mode == GATOR_MODE_STDIO)
		options->allow_command = true;
	/* Where a command may still come, the capture checks the settings. */
	if (options->allow_command || options->session)
		return 0;
	return gator_settings_check(settings, error);
}

int gator_options_parse(struct gator_options *options, int argc, char **argv,
			struct gator_error *error)
{
	struct option names[ARRAY_SIZE(flags) + 1];
	char letters[3 * ARRAY_SIZE(flags) + 3];
	const struct flag *seen[SCOPES] = { 0 };
	int id = 0, result = 0;

	*options = (struct gator_options){ .port = GATOR_PORT,
					   .link_fd = -1,
					   .kernel_annotations = true };
	describe_to_getopt(letters, names);
	optind = 0;
	while (id != 'A' && (id = getopt_long(argc, argv, letters, names, NULL)) != -1) {
		const struct flag *flag = find_flag(id);

		if (!flag)
			return refuse_flag(id, argv[optind - 1], error);
		result = apply(options, flag, optarg, error);
		if (result || options->mode >= GATOR_MODE_HELP)
			return result;
		seen[flag->scope] = flag;
	}
	if (id != 'A' && optind < argc && strcmp(argv[optind - 1], "--") != 0)
		return gator_fail(error, -EINVAL, "unexpected '%s'; a command goes after --app",
				  argv[optind]);
	while (!result && optind < argc)
		result = take_flag(options, 'A', argv[optind++], error);
	return result ?: check(options, seen, error);
}
