// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/recording.h"

#include <glib-unix.h>
#include <inttypes.h>
#include <sys/wait.h>

#include "host/cli.h"
#include "host/client/progress.h"
#include "protocol/recorder.h"

#define PROGRESS_MS 250
/* One key press can arrive twice, as when `timeout` signals its child and then the group. */
#define SAME_SIGNAL_US (G_USEC_PER_SEC / 2)
#define MISSED_SHOWN 5

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2 };

struct recording {
	const struct gator_target *target;
	const struct gator_settings *settings;
	struct gator_client *client;
	struct gator_saver saver;
	struct gator_progress_line line;
	int64_t start_time;  /* 0 until the start */
	int64_t signal_time; /* of the last signal that counted */
	int64_t end_time;    /* 0 until the capture has ended */
	unsigned int missed;
	bool command_ended;
	uint8_t command_end[GATOR_EXIT_FIELDS];
	bool closed;
	int result;
	struct gator_error error;
};

static void on_notice(void *context, const char *text)
{
	struct recording *recording = context;

	gator_progress_hide(&recording->line);
	gator_notice("%s", text);
}

static void on_missed(void *context, const char *path, const char *reason)
{
	struct recording *recording = context;
	g_autofree char *safe_path = gator_safe_text(path);

	if (recording->missed++ >= MISSED_SHOWN)
		return;
	gator_progress_hide(&recording->line);
	gator_notice("no symbols saved for %s: %s", safe_path, reason);
}

static void announce(const struct recording *recording)
{
	const struct gator_settings *settings = recording->settings;
	const char *where = recording->target->name;

	if (settings->wait_process)
		return; /* the agent says that it waits */
	if (settings->ring)
		gator_notice("keeping the last %g s on %s; Ctrl-C%s saves them",
			     (double)settings->ring / GATOR_NS_PER_S, where,
			     settings->trigger ? " or the trigger" : "");
	else if (settings->duration)
		gator_notice("recording on %s for %g s", where,
			     (double)settings->duration / GATOR_NS_PER_S);
	else if (settings->argc)
		gator_notice("recording %s on %s", settings->argv[0], where);
	else
		gator_notice("recording on %s; Ctrl-C stops", where);
}

static int on_ready(void *context, struct gator_error *error)
{
	struct recording *recording = context;

	(void)error;
	announce(recording);
	recording->start_time = g_get_monotonic_time();
	gator_client_start(recording->client);
	return 0;
}

static int on_frame(void *context, const void *frame, uint32_t size, struct gator_error *error)
{
	return gator_saver_take_frame(&((struct recording *)context)->saver, frame, size, error);
}

static void close_if_done(struct recording *recording)
{
	if (recording->end_time && !gator_saver_busy(&recording->saver))
		gator_client_close(recording->client);
}

static int on_side(void *context, uint8_t type, const uint8_t *payload, size_t size,
		   struct gator_error *error)
{
	struct recording *recording = context;
	int result = 0;

	if (type == GATOR_SIDE_FETCH) {
		result = gator_saver_take_reply(&recording->saver, payload, size, error);
		if (!result)
			close_if_done(recording);
	} else if (type == GATOR_SIDE_REFUSED) {
		result = gator_fail(error, -EPROTO, "the gatord on %s does not serve symbols",
				    recording->target->name);
	} else if (!recording->settings->argc) {
		/* Only a command that the user named may write to the terminal. */
	} else if (type == GATOR_SIDE_STDOUT || type == GATOR_SIDE_STDERR) {
		gator_progress_pass(&recording->line,
				    type == GATOR_SIDE_STDOUT ? STDOUT_FILENO : STDERR_FILENO,
				    payload, size);
	} else if (type == GATOR_SIDE_EXIT && size >= GATOR_EXIT_FIELDS) {
		memcpy(recording->command_end, payload, GATOR_EXIT_FIELDS);
		recording->command_ended = true;
	}
	return result;
}

static int on_ended(void *context, struct gator_error *error)
{
	struct recording *recording = context;
	int result = gator_saver_take_end(&recording->saver, error);

	recording->end_time = g_get_monotonic_time();
	if (!result)
		close_if_done(recording);
	return result;
}

static void on_closed(void *context, int result, const struct gator_error *error)
{
	struct recording *recording = context;
	const struct gator_error *sink_error = &recording->saver.sink_error;
	struct gator_error flush_error;

	recording->closed = true;
	recording->result = result;
	recording->error = sink_error->text[0] ? *sink_error : *error;
	if (!sink_error->text[0] && gator_saver_flush(&recording->saver, &flush_error) && !result)
		recording->result = gator_fail(&recording->error, -EIO, "%s", flush_error.text);
}

/* The first signal stops the capture. Another gives up waiting, for its end or for symbols. */
static gboolean on_signal(void *data)
{
	struct recording *recording = data;
	int64_t now = g_get_monotonic_time();

	/* A local agent sees Ctrl-C too, and may have ended the capture before we get here. */
	if (now - MAX(recording->signal_time, recording->end_time) < SAME_SIGNAL_US)
		return G_SOURCE_CONTINUE;
	if (recording->signal_time || recording->end_time)
		gator_client_close(recording->client);
	else
		gator_client_stop(recording->client);
	recording->signal_time = now;
	return G_SOURCE_CONTINUE;
}

/* Returns "1234 samples in 1.2 s" or the like, for g_free(). */
static char *describe_amount(const struct recording *recording)
{
	const struct gator_saver *saver = &recording->saver;
	int64_t until = recording->end_time ? recording->end_time : g_get_monotonic_time();
	const struct gator_progress *progress;
	g_autofree char *lost = NULL;

	if (!saver->recorder)
		return g_strdup_printf("%.1f MB in %.1f s", (double)saver->frame_bytes / 1e6,
				       (double)(until - recording->start_time) / G_USEC_PER_SEC);
	progress = gator_recorder_progress(saver->recorder);
	if (progress->lost)
		lost = g_strdup_printf(" (%" PRIu64 " more were lost)", progress->lost);
	return g_strdup_printf("%" PRIu64 " sample%s in %.1f s%s", progress->samples,
			       progress->samples == 1 ? "" : "s",
			       (double)progress->time / GATOR_NS_PER_S, lost ? lost : "");
}

static gboolean show_progress(void *data)
{
	struct recording *recording = data;
	g_autofree char *amount = NULL;
	g_autofree char *text = NULL;

	if (!recording->saver.apc)
		return G_SOURCE_CONTINUE;
	amount = describe_amount(recording);
	if (recording->end_time)
		text = g_strdup_printf("Fetching symbols: %.1f MB (Ctrl-C skips the rest)",
				       (double)recording->saver.fetched_bytes / 1e6);
	else
		text = g_strdup_printf("%s: %s", recording->signal_time ? "Stopping" : "Recording",
				       amount);
	gator_progress_show(&recording->line, text);
	return G_SOURCE_CONTINUE;
}

/* Returns the ids of the main loop's sources for signals and the progress line. */
static GArray *add_sources(struct recording *recording)
{
	GArray *sources = g_array_new(FALSE, FALSE, sizeof(guint));
	guint source;

	for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
		struct sigaction before;

		/* nohup means it, whereas a shell ignores SIGINT for any job in the background. */
		sigaction(stop_signals[i], NULL, &before);
		if (stop_signals[i] == SIGHUP && before.sa_handler == SIG_IGN)
			continue;
		source = g_unix_signal_add(stop_signals[i], on_signal, recording);
		g_array_append_val(sources, source);
	}
	if (recording->line.enabled) {
		source = g_timeout_add(PROGRESS_MS, show_progress, recording);
		g_array_append_val(sources, source);
	}
	return sources;
}

/* Says how the launched command ended, and notes that in the capture. */
static int report_command(struct recording *recording, struct gator_error *error)
{
	const char *name = recording->settings->argv[0];
	int status = recording->command_end[GATOR_EXIT_STATUS];
	int signal = recording->command_end[GATOR_EXIT_SIGNAL] & 0x7f;

	if (recording->command_end[GATOR_EXIT_STOPPED])
		gator_notice("%s was still running, and was ended with the capture", name);
	else if (signal)
		gator_notice("%s was killed by signal %d (%s)", name, signal, g_strsignal(signal));
	else
		gator_notice("%s exited with status %d", name, status);
	if (!recording->saver.apc)
		return 0;
	return gator_apc_set_status(recording->saver.apc, W_EXITCODE(status, signal), error);
}

static int conclude(struct recording *recording)
{
	struct gator_saver *saver = &recording->saver;
	g_autofree char *amount = describe_amount(recording);
	struct gator_error *error = &recording->error;
	struct gator_error status_error;
	int result = recording->result;

	if (recording->missed > MISSED_SHOWN)
		gator_notice("no symbols saved for %u more files",
			     recording->missed - MISSED_SHOWN);
	if (recording->command_ended && report_command(recording, &status_error) && !result)
		result = gator_fail(error, -EIO, "%s", status_error.text);
	if (!result && !saver->apc)
		return gator_failure("stopped before anything was recorded");
	if (!result && !recording->end_time)
		result = gator_fail(error, -EINTR, "stopped without waiting for the target");
	if (!result)
		result = gator_saver_complete(saver, error);
	if (result == -EINVAL && !saver->apc)
		return gator_usage("%s", error->text);
	if (result)
		gator_failure("%s", error->text);
	if (result && saver->apc)
		gator_notice("%s is incomplete, but what had arrived is saved",
			     gator_apc_path(saver->apc));
	else if (!result)
		gator_notice("saved %s: %s%s", gator_apc_path(saver->apc), amount,
			     gator_saver_busy(saver) ? ", without some symbols" : "");
	return result ? GATOR_EXIT_FAILED : GATOR_EXIT_DONE;
}

int gator_recording_run(const struct gator_target *target, const struct gator_settings *settings,
			const struct gator_saver_options *saving, char **path)
{
	static const struct gator_client_events events = {
		.ready = on_ready,
		.frame = on_frame,
		.side = on_side,
		.ended = on_ended,
		.notice = on_notice,
		.closed = on_closed,
	};
	struct recording recording = { .target = target, .settings = settings };
	const struct gator_client_options options = { target, settings, &recording.saver.sink,
						      &events, &recording };
	struct gator_saver_options own_saving = *saving;
	/* A command on this machine has the terminal to itself. */
	bool shares_terminal =
		settings->argc && target->route == GATOR_ROUTE_LOCAL && !target->sudo;
	g_autoptr(GArray) sources = NULL;
	int status;

	own_saving.missed = on_missed;
	own_saving.context = &recording;
	gator_saver_init(&recording.saver, &own_saving);
	recording.line.enabled = gator_progress_possible() && !shares_terminal;
	sources = add_sources(&recording);
	recording.client = gator_client_open(&options);
	gator_saver_attach(&recording.saver, recording.client);
	while (!recording.closed)
		g_main_context_iteration(NULL, TRUE);
	gator_progress_hide(&recording.line);

	/* The handlers stay until the folder is closed, so that a late signal spoils nothing. */
	status = conclude(&recording);
	if (status == GATOR_EXIT_DONE)
		*path = g_strdup(gator_apc_path(recording.saver.apc));
	gator_saver_uninit(&recording.saver);
	gator_client_free(recording.client);
	for (guint i = 0; i < sources->len; i++)
		g_source_remove(g_array_index(sources, guint, i));
	return status;
}
