// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/job.h"

#include <unistd.h>

#include "daemon/log.h"
#include "xml/choose.h"

static int set_text(struct gator_settings *settings, enum gator_setting setting, const char *text,
		    struct gator_error *error)
{
	return text ? gator_settings_set(settings, setting, text, error) : 0;
}

static int from_session(struct gator_settings *settings, const struct gator_session *session,
			struct gator_error *error)
{
	char rate[16], duration[16], live[16];
	const struct {
		enum gator_setting setting;
		const char *value;
	} pairs[] = {
		{ GATOR_SETTING_RATE, rate },
		{ GATOR_SETTING_DURATION, duration },
		{ GATOR_SETTING_LIVE, live },
		{ GATOR_SETTING_CALL_STACKS, session->unwind ? "yes" : "no" },
		{ GATOR_SETTING_EXCLUDE_KERNEL, session->exclude_kernel ? "yes" : "no" },
	}, command[] = {
		{ GATOR_SETTING_ARGUMENT, "/bin/sh" },
		{ GATOR_SETTING_ARGUMENT, "-c" },
		{ GATOR_SETTING_ARGUMENT, session->command },
		{ GATOR_SETTING_FOLDER, session->working_dir },
		{ GATOR_SETTING_USER, session->user },
		{ GATOR_SETTING_STOP_ON_EXIT, session->stop_on_exit ? "yes" : "no" },
	};
	int result = 0;

	snprintf(rate, sizeof(rate), "%u", session->rate);
	snprintf(duration, sizeof(duration), "%u", session->duration);
	snprintf(live, sizeof(live), "%u.%03u", session->live_rate / 1000,
		 session->live_rate % 1000);
	for (size_t i = 0; !result && i < ARRAY_SIZE(pairs); i++)
		result = set_text(settings, pairs[i].setting, pairs[i].value, error);
	for (size_t i = 0; session->command && !result && i < ARRAY_SIZE(command); i++)
		result = set_text(settings, command[i].setting, command[i].value, error);
	return result;
}

static int check_command(const struct gator_settings *asked, const struct gator_options *options,
			 struct gator_error *error)
{
	/* A folder or a user would change what the command of --app does. */
	bool steers = asked->argc || (options->settings.argc && (asked->folder || asked->user));

	if (!steers || options->allow_command || options->mode == GATOR_MODE_LOCAL)
		return 0;
	return gator_fail(error, -EPERM,
			  "this gatord runs no command for a host: start it with --allow-command, "
			  "or reach it through ssh://");
}

int gator_wishes_resolve(const struct gator_wishes *wishes, const struct gator_options *options,
			 struct gator_settings *settings, struct gator_error *error)
{
	struct gator_settings asked = { 0 }, session = { 0 };
	int result = 0;

	if (wishes->settings)
		result = gator_settings_inherit(&asked, wishes->settings, error);
	if (!result && wishes->session)
		result = from_session(&session, wishes->session, error) ?:
				 gator_settings_inherit(&asked, &session, error);
	if (!result)
		result = check_command(&asked, options, error)				     ?:
				 gator_settings_inherit(settings, &options->settings, error) ?:
				 gator_settings_inherit(settings, &asked, error);
	gator_settings_clear(&session);
	gator_settings_clear(&asked);
	return result;
}

static int select_counters(struct gator_job *job, const struct gator_inventory *inventory,
			   const struct gator_configuration *configuration,
			   struct gator_error *error)
{
	int result = 0;

	if (job->settings.counters)
		result = gator_choose(&job->selection, inventory, job->settings.counters, error);
	else if (configuration->given ?
			 gator_selection_copy(&job->selection, &configuration->selection) :
			 gator_choose_defaults(&job->selection, inventory))
		result = gator_no_memory(error);
	return result ?: gator_selection_bind(&job->selection, inventory, error);
}

static void make_plan(struct gator_job *job, const struct gator_options *options)
{
	const struct gator_settings *settings = &job->settings;
	bool process = gator_settings_name_process(settings);
	bool stacks =
		settings->call_stacks || !gator_settings_has(settings, GATOR_SETTING_CALL_STACKS);

	job->stand_in = getpid();
	job->stop_on_exit = process && (settings->stop_on_exit ||
					!gator_settings_has(settings, GATOR_SETTING_STOP_ON_EXIT));
	job->plan = (struct gator_plan){
		.rate = gator_settings_has(settings, GATOR_SETTING_RATE) ? settings->rate :
									   GATOR_RATE_NORMAL,
		.depth = stacks ? GATOR_DEPTH_MAX - 1 : 0,
		.ring_pages = settings->mmap_pages,
		.exclude_kernel = settings->exclude_kernel,
		.kernel_annotations = options->kernel_annotations,
		.trace = settings->trace,
		.trace_sink = settings->trace_sink,
		.trace_pmu = settings->trace_pmu,
		.system_wide = settings->system_wide || !process,
		.pids = &job->stand_in,
		.pid_count = process,
		.launched = settings->argc,
		.selection = &job->selection,
		.next_key = GATOR_KEY_DAEMON,
	};
}

int gator_job_prepare(struct gator_job *job, struct gator_target *target,
		      const struct gator_wishes *wishes, struct gator_error *error)
{
	int result;

	gator_job_clear(job);
	result = gator_wishes_resolve(wishes, target->options, &job->settings, error) ?:
			 gator_settings_check(&job->settings, error)		      ?:
			 gator_target_describe(target, job->settings.source, error)   ?:
			 select_counters(job, &target->inventory, wishes->configuration, error);
	if (result)
		return result;
	make_plan(job, target->options);
	job->unwind_notice = gator_unwind_choose(&job->plan, &job->settings, wishes->audience);
	if (wishes->session && !job->settings.ring)
		job->one_shot = (size_t)wishes->session->buffer_mib << 20;
	for (int slot = 0; !result && slot < GATOR_SOURCE_SLOTS; slot++)
		result = target->sources[slot]->ops->prepare(target->sources[slot], &job->plan,
							     error);
	job->prepared = !result;
	return result;
}

void gator_job_clear(struct gator_job *job)
{
	gator_settings_clear(&job->settings);
	gator_selection_clear(&job->selection);
	*job = (struct gator_job){ 0 };
}
