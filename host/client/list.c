// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include <stdio.h>

#include "host/cli.h"
#include "host/client/options.h"
#include "host/client/query.h"
#include "host/commands.h"
#include "xml/choose.h"

static int list(const struct gator_target *target, const struct gator_settings *settings)
{
	struct gator_answer answer = { 0 };
	struct gator_buffer text = { 0 };
	struct gator_error error;
	int result = gator_query(target, settings, false, &answer, &error);

	if (!result &&
	    (gator_inventory_list(&answer.inventory, &text) || gator_buffer_append(&text, "", 1)))
		result = gator_no_memory(&error);
	if (!result) {
		g_autofree char *safe = gator_safe_lines(gator_buffer_front(&text));

		fputs(safe, stdout);
	}
	gator_buffer_clear(&text);
	gator_answer_clear(&answer);
	return result ? gator_failure("%s", error.text) : GATOR_EXIT_DONE;
}

int gator_list_main(int argc, char **argv)
{
	static const struct gator_syntax syntax = {
		.operands = "[TARGET]",
		.summary = "Lists the counters that a target has, by the names that -C "
			   "takes.\n\n" GATOR_TARGET_HELP,
		.flags = GATOR_FLAG(SOURCE),
	};
	struct gator_settings settings = { 0 };
	struct gator_target target;
	int status = GATOR_EXIT_USAGE;

	(void)argc;
	if (gator_options_parse(argv, &syntax, &target, &settings))
		status = list(&target, &settings);
	gator_settings_clear(&settings);
	return status;
}
