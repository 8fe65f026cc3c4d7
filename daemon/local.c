// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/local.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/capture.h"
#include "daemon/fetch/local.h"
#include "daemon/log.h"
#include "daemon/summary.h"

enum document {
	CAPTURED,
	COUNTERS,
	EVENTS,
	SESSION,
	DOCUMENTS
};

struct run {
	struct gator_outlet outlet;
	struct gator_target *target;
	struct gator_session session;
	struct gator_configuration configuration;
	struct gator_job job;
	struct gator_capture capture;
	struct gator_apc *apc;
	struct gator_local *local;
};

static int read_session(struct run *run, const char *path, struct gator_error *error)
{
	struct gator_buffer text = { 0 };
	int result = gator_document_read(path, &text, error);

	if (!result) {
		result = gator_session_parse(&run->session, text.data, text.end, error);
		if (result)
			gator_fail(error, result, "%s: %s", path, error->text);
	}
	gator_buffer_clear(&text);
	return result;
}

static int prepare(struct run *run, bool *misused, struct gator_error *error)
{
	const struct gator_options *options = run->target->options;
	const struct gator_selection *configured = &run->configuration.selection;
	struct gator_wishes wishes = {
		.session = options->session ? &run->session : NULL,
		.configuration = &run->configuration,
	};
	int result = gator_apc_check(options->output, options->force, error);

	if (!result && options->session)
		result = read_session(run, options->session, error);
	if (!result && !options->settings.counters)
		result = gator_configuration_load(&run->configuration, options, error);
	if (!result)
		result = gator_target_describe(run->target, options->settings.source, error);
	if (result)
		return result;
	result = gator_job_prepare(&run->job, run->target, &wishes, error);
	*misused = result == -EINVAL;
	for (size_t i = 0; !result && i < configured->count; i++) {
		const char *name = configured->counters[i].name;
		const struct gator_offer *offer =
			gator_inventory_find(&run->target->inventory, name);

		if (!gator_selection_find(&run->job.selection, name))
			gator_log("leaving out the counter %s: %s", name,
				  offer && offer->absent ? offer->absent : "this target lacks it");
	}
	return result;
}

/* The session document of the capture as it really runs. */
static int build_session(const struct gator_job *job, struct gator_buffer *out)
{
	struct gator_session session = {
		.buffer_mib = job->one_shot >> 20,
		.rate = job->plan.rate,
		.duration = (job->settings.duration + GATOR_NS_PER_S - 1) / GATOR_NS_PER_S,
		.unwind = job->plan.depth,
		.exclude_kernel = job->plan.exclude_kernel,
		.stop_on_exit = job->stop_on_exit,
	};

	return gator_session_build(&session, out);
}

static int create_folder(struct run *run, struct gator_error *error)
{
	struct gator_target *target = run->target;
	struct gator_buffer texts[DOCUMENTS] = { 0 };
	int result =
		gator_summary_document(&run->job, target, &texts[CAPTURED], error) ?:
			gator_target_document(target, GATOR_DOCUMENT_COUNTERS, &texts[COUNTERS], error) ?:
			gator_target_document(target, GATOR_DOCUMENT_EVENTS, &texts[EVENTS], error);

	if (!result && build_session(&run->job, &texts[SESSION]))
		result = gator_no_memory(error);
	for (int i = 0; !result && i < DOCUMENTS; i++)
		if (gator_buffer_append(&texts[i], "", 1))
			result = gator_no_memory(error);
	if (!result) {
		struct gator_apc_options options = {
			.path = target->options->output,
			.force = target->options->force,
			.sync = true,
			.captured = gator_buffer_front(&texts[CAPTURED]),
			.counters = gator_buffer_front(&texts[COUNTERS]),
			.events = gator_buffer_front(&texts[EVENTS]),
			.session = gator_buffer_front(&texts[SESSION]),
			.command = run->job.settings.argv,
		};

		result = gator_apc_create(&options, &run->apc, error);
	}
	for (int i = 0; i < DOCUMENTS; i++)
		gator_buffer_clear(&texts[i]);
	return result;
}

static int copy_image(struct gator_apc *apc, const char *path, struct gator_error *error)
{
	static const char *const reserved[] = {
		GATOR_APC_COMPLETE,	GATOR_APC_STATUS, GATOR_APC_COMMAND, GATOR_APC_IMAGES,
		GATOR_APC_SYMBOLS,	GATOR_APC_JIT,	  GATOR_APC_DATA,    GATOR_APC_IMAGE_INDEX,
		GATOR_APC_KERNEL_INDEX, GATOR_APC_TRACE,  GATOR_APC_STACKS,  GATOR_APC_DRAFT,
	};
	const char *name = basename(path);
	bool taken = !faccessat(gator_apc_folder(apc), name, F_OK, 0);
	int fd, result;

	for (size_t i = 0; i < ARRAY_SIZE(reserved); i++)
		taken |= !strcmp(name, reserved[i]);
	if (taken)
		return gator_fail(error, -EEXIST, "cannot copy the image %s: its name is taken",
				  path);
	fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return gator_fail_errno(error, "cannot open the image %s", path);
	result = gator_apc_copy(apc, name, fd, error);
	close(fd);
	return result;
}

static int commit(struct gator_outlet *outlet, struct gator_error *error)
{
	return gator_apc_commit(container_of(outlet, struct run, outlet)->apc, error);
}

static void notice(struct gator_outlet *outlet, const char *text)
{
	(void)outlet;
	gator_log("%s", text);
}

static bool one_shot_full(const struct run *run)
{
	return run->job.one_shot && gator_apc_data_size(run->apc) >= run->job.one_shot;
}

static int capture(struct run *run, struct gator_loop *loop, struct gator_error *error)
{
	struct gator_capture *capture = &run->capture;
	int result = 0;

	run->outlet = (struct gator_outlet){
		.sink = gator_local_sink(run->local),
		.started = commit,
		.notice = notice,
		.launch = { .origin = &run->target->origin, .foreground = true },
	};
	/* A command shares standard output, so the line must come before it starts. */
	if (run->job.settings.argc)
		gator_log_ready();
	gator_capture_start(capture, run->target, &run->job, &run->outlet);
	if (!run->job.settings.argc && !capture->result)
		gator_log_ready();
	while (!result && capture->state != GATOR_CAPTURE_DONE) {
		gator_loop_begin(loop);
		gator_capture_watch(capture, loop);
		result = gator_loop_wait(loop, error);
		gator_capture_step(capture, loop);
		if (gator_loop_triggered(loop))
			gator_capture_trigger(capture);
		else if (loop->signal || one_shot_full(run))
			gator_capture_stop(capture);
	}
	gator_capture_uninit(capture);
	return result;
}

static int finish(struct run *run, struct gator_error *error)
{
	const struct gator_launch *launch = &run->capture.launch;
	int result = 0;

	if (launch->exited && !launch->stopped) {
		if (WIFSIGNALED(launch->status))
			gator_log("the command was ended by signal %d", WTERMSIG(launch->status));
		else if (WEXITSTATUS(launch->status))
			gator_log("the command exited with status %d", WEXITSTATUS(launch->status));
		result = gator_apc_set_status(run->apc, launch->status, error);
	}
	return result ?: gator_local_finish(run->local) ?: gator_apc_complete(run->apc, error);
}

static int record(struct run *run, struct gator_loop *loop, struct gator_error *error)
{
	int result = create_folder(run, error);

	for (size_t i = 0; !result && i < run->session.image_count; i++)
		result = copy_image(run->apc, run->session.images[i], error);
	if (result)
		return result;
	run->local = gator_local_new(run->apc, error);
	if (!run->local)
		return gator_no_memory(error);
	/* The sink explains its own failures there, and better than the capture can. */
	error->text[0] = '\0';
	result = capture(run, loop, error) ?: run->capture.result;
	if (result && !error->text[0])
		*error = run->capture.error;
	if (!result)
		result = finish(run, error);
	if (!result)
		gator_log("wrote %s", gator_apc_path(run->apc));
	else if (run->capture.began)
		gator_fail(error, result, "%s; %s is incomplete", error->text,
			   gator_apc_path(run->apc));
	return result;
}

int gator_local_run(struct gator_target *target, struct gator_loop *loop, bool *misused,
		    struct gator_error *error)
{
	struct run run = { .target = target };
	int result = prepare(&run, misused, error) ?: record(&run, loop, error);

	gator_local_free(run.local);
	gator_apc_close(run.apc);
	gator_job_clear(&run.job);
	gator_selection_clear(&run.configuration.selection);
	gator_session_clear(&run.session);
	return result;
}
