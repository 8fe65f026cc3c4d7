// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <fcntl.h>
#include <unistd.h>

#include "daemon/local.h"
#include "daemon/log.h"
#include "daemon/server.h"
#include "daemon/stdio.h"
#include "protocol/frame.h"
#include "protocol/io.h"
#include "xml/choose.h"

#define EXIT_USAGE 2
/* Ahead of the programs that it records, so that their rings do not overflow while it waits. */
#define PRIORITY (-10)

static int print(struct gator_target *target, struct gator_error *error)
{
	unsigned int wanted = target->options->print;
	struct gator_buffer text = { 0 };
	int result = gator_target_describe(target, target->options->settings.source, error);

	if (!result && (wanted & GATOR_PRINT_EVENTS))
		result = gator_target_document(target, GATOR_DOCUMENT_EVENTS, &text, error);
	if (!result && (wanted & GATOR_PRINT_COUNTERS))
		result = gator_target_diagnose(target, error) ?:
				 gator_target_document(target, GATOR_DOCUMENT_COUNTERS, &text,
						       error);
	if (!result && (wanted & GATOR_PRINT_DEFAULTS))
		result = gator_target_document(target, GATOR_DOCUMENT_DEFAULTS, &text, error);
	if (!result && (wanted & GATOR_PRINT_LIST) &&
	    gator_inventory_list(&target->inventory, &text))
		result = gator_no_memory(error);
	if (!result && gator_write_all(STDOUT_FILENO, text.data, text.end))
		result = gator_fail_errno(error, "cannot write to standard output");
	gator_buffer_clear(&text);
	return result;
}

static int run_mode(struct gator_target *target, bool *misused, struct gator_error *error)
{
	enum gator_mode mode = target->options->mode;
	struct gator_loop loop;
	int result;

	if (mode == GATOR_MODE_PRINT)
		return print(target, error);
	result = gator_loop_init(&loop, error);
	if (result)
		return result;
	/* Only root may, and only if nobody has chosen a priority for gatord. */
	if (target->origin.priority == 0)
		setpriority(PRIO_PROCESS, 0, PRIORITY);
	if (mode == GATOR_MODE_LOCAL)
		result = gator_local_run(target, &loop, misused, error);
	else if (mode == GATOR_MODE_STDIO)
		result = gator_stdio_run(target, &loop, error);
	else
		result = gator_server_run(target, &loop, error);
	gator_loop_uninit(&loop);
	return result;
}

static int run(const struct gator_options *options)
{
	struct gator_target target;
	struct gator_error error;
	bool misused = false;
	int result =
		gator_target_init(&target, options, &error) ?: run_mode(&target, &misused, &error);

	if (result && error.text[0])
		gator_log("%s", error.text);
	gator_target_uninit(&target);
	if (!result)
		return EXIT_SUCCESS;
	return misused ? EXIT_USAGE : EXIT_FAILURE;
}

/* Where a standard descriptor is closed, a capture's file could get its number, and our messages.
 */
static void fill_standard_descriptors(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDWR);
	while (fd >= 0 && fd <= STDERR_FILENO);
	gator_close(&fd);
}

int main(int argc, char **argv)
{
	struct gator_options options;
	struct gator_error error;
	int status = EXIT_SUCCESS;

	fill_standard_descriptors();
	if (gator_options_parse(&options, argc, argv, &error)) {
		gator_log("%s\nTry gatord --help.", error.text);
		status = EXIT_USAGE;
	} else if (options.mode == GATOR_MODE_HELP) {
		gator_options_help(stdout);
	} else if (options.mode == GATOR_MODE_VERSION) {
		printf("gatord %s (protocol %d)\n", GATOR_VERSION, GATOR_PROTOCOL_VERSION);
	} else {
		status = run(&options);
	}
	gator_settings_clear(&options.settings);
	return status;
}
