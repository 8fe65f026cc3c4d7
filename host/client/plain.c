// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/plain.h"

#include <glib.h>

#include "xml/choose.h"
#include "xml/documents.h"

#define LIVE_MS 100
/* The first version known to read exclude_kernel_events in a session. */
#define EXCLUDE_KERNEL_VERSION 950

int gator_plain_check(const struct gator_settings *settings, uint32_t version,
		      struct gator_error *error)
{
	const char *flag = NULL;

	if (settings->pid_count)
		flag = "--pid";
	else if (settings->wait_process)
		flag = "--wait-process";
	else if (settings->ring)
		flag = "--ring";
	else if (settings->source != GATOR_SOURCE_AUTO)
		flag = "--source";
	else if (settings->unwind == GATOR_UNWIND_TABLES)
		flag = "--unwind tables";
	else if (settings->mmap_pages)
		flag = "--mmap-pages";
	else if (gator_settings_has(settings, GATOR_SETTING_SYSTEM_WIDE))
		flag = "--system-wide";
	else if (settings->exclude_kernel && version < EXCLUDE_KERNEL_VERSION)
		flag = "--exclude-kernel";
	if (!flag)
		return 0;
	return gator_fail(error, -EOPNOTSUPP,
			  "this gatord (protocol %u) is Arm's or of another version, and takes no "
			  "%s from a host; "
			  "use ssh://, or set it in that gatord's own flags",
			  version, flag);
}

static char *quote_command(char *const *argv)
{
	GString *command = g_string_new(NULL);

	for (; *argv; argv++) {
		g_autofree char *word = g_shell_quote(*argv);

		g_string_append_printf(command, "%s%s", command->len ? " " : "", word);
	}
	return g_string_free(command, FALSE);
}

int gator_plain_session(const struct gator_settings *settings, struct gator_buffer *out,
			struct gator_error *error)
{
	g_autofree char *command = settings->argc ? quote_command(settings->argv) : NULL;
	struct gator_session session = {
		.rate = gator_settings_has(settings, GATOR_SETTING_RATE) ? settings->rate :
									   GATOR_RATE_NORMAL,
		.duration = (settings->duration + GATOR_NS_PER_S - 1) / GATOR_NS_PER_S,
		.live_rate = settings->live ? settings->live / GATOR_NS_PER_MS : LIVE_MS,
		.unwind = settings->call_stacks ||
			  !gator_settings_has(settings, GATOR_SETTING_CALL_STACKS),
		.exclude_kernel = settings->exclude_kernel,
		.stop_on_exit = gator_settings_has(settings, GATOR_SETTING_STOP_ON_EXIT) ?
					settings->stop_on_exit :
					settings->argc > 0,
		.command = command,
		.working_dir = settings->folder,
		.user = settings->user,
	};

	return gator_session_build(&session, out) ? gator_no_memory(error) : 0;
}

int gator_plain_configuration(const struct gator_settings *settings,
			      const struct gator_inventory *inventory, struct gator_buffer *out,
			      struct gator_error *error)
{
	struct gator_selection selection = { 0 };
	int result = 0;

	if (settings->counters)
		result = gator_choose(&selection, inventory, settings->counters, error);
	else if (gator_choose_defaults(&selection, inventory))
		result = gator_no_memory(error);
	if (!result && gator_configuration_build(&selection, out))
		result = gator_no_memory(error);
	gator_selection_clear(&selection);
	return result;
}
