// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* gator serve */
#include <glib-unix.h>
#include <sys/resource.h>

#include "host/cli.h"
#include "host/client/options.h"
#include "host/client/store.h"
#include "host/commands.h"
#include "host/serve/endpoints.h"
#include "host/serve/feed.h"
#include "host/serve/token.h"

#define DEFAULT_ADDRESS "9464"
#define DEFAULT_WINDOW "30"
#define WINDOW_MAX 600
/* Those that suit a capture without an end. */
#define FLAGS                                                                                    \
	(GATOR_FLAG(RATE) | GATOR_FLAG(COUNTERS) | GATOR_FLAG(PIDS) | GATOR_FLAG(WAIT_PROCESS) | \
	 GATOR_FLAG(EXCLUDE_KERNEL) | GATOR_FLAG(CALL_STACKS) | GATOR_FLAG(UNWIND) |             \
	 GATOR_FLAG(SOURCE) | GATOR_FLAG(MMAP_PAGES))

static const char summary[] =
	"Keeps a capture running on each target, and serves /metrics for Prometheus and\n"
	"/debug/pprof/profile?target=TARGET&seconds=N for pprof. Requests need the bearer "
	"token.\n\n"
	"TARGET is HOST[:PORT], where gatord listens, or ssh://[USER@]HOST[:PORT].";

struct serve {
	char *address;
	char *token_file;
	char *window;
	char *sysroot;
	struct gator_settings settings;
	struct gator_targets targets;
	struct gator_endpoints endpoints;
};

static gboolean on_signal(void *endpoints)
{
	g_atomic_int_set(&((struct gator_endpoints *)endpoints)->stopping, true);
	return G_SOURCE_CONTINUE;
}

static int check_options(struct serve *serve)
{
	struct gator_error error;
	guint64 seconds;

	if (!g_ascii_string_to_unsigned(serve->window ?: DEFAULT_WINDOW, 10, 1, WINDOW_MAX,
					&seconds, NULL))
		return gator_usage("--window takes 1 to %d seconds, not '%s'", WINDOW_MAX,
				   serve->window);
	if (serve->sysroot && !g_file_test(serve->sysroot, G_FILE_TEST_IS_DIR))
		return gator_failure("--sysroot: %s is not a folder", serve->sysroot);
	serve->endpoints.options =
		(struct gator_station_options){ &serve->settings, serve->sysroot,
						(int64_t)(seconds * GATOR_NS_PER_S) };
	if (!serve->token_file)
		serve->token_file =
			g_build_filename(g_get_user_config_dir(), "gator", "token", NULL);
	if (gator_feed_choose_counters(&serve->settings, &error) ||
	    gator_token_load(serve->token_file, &serve->endpoints.token, &error))
		return gator_failure("%s", error.text);
	return GATOR_EXIT_DONE;
}

/* Each target takes several descriptors, and the usual limit is 1,024. */
static void allow_more_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

/* No request is answered before the main loop runs, except to refuse it. */
static void open_posts(struct serve *serve)
{
	struct gator_endpoints *endpoints = &serve->endpoints;

	endpoints->count = g_strv_length(serve->targets.names);
	endpoints->posts = g_new0(struct gator_post, endpoints->count);
	gator_store_sweep();
	for (size_t i = 0; i < endpoints->count; i++) {
		struct gator_post *post = &endpoints->posts[i];

		post->name = serve->targets.names[i];
		post->station =
			gator_station_new(post->name, &serve->targets.list[i], &endpoints->options);
		g_mutex_init(&post->loan);
	}
}

static void close_posts(struct gator_endpoints *endpoints)
{
	for (size_t i = 0; i < endpoints->count; i++)
		gator_station_close(endpoints->posts[i].station);
	for (size_t i = 0; i < endpoints->count; i++) {
		while (!gator_station_idle(endpoints->posts[i].station))
			g_main_context_iteration(NULL, TRUE);
		gator_station_free(endpoints->posts[i].station);
		g_mutex_clear(&endpoints->posts[i].loan);
	}
	g_free(endpoints->posts);
}

static int run(struct serve *serve)
{
	struct gator_endpoints *endpoints = &serve->endpoints;
	const struct gator_http_options options = { serve->address ?: DEFAULT_ADDRESS,
						    GATOR_ENDPOINT_THREADS, gator_endpoints_handle,
						    endpoints };
	guint interrupt = g_unix_signal_add(SIGINT, on_signal, endpoints);
	guint terminate = g_unix_signal_add(SIGTERM, on_signal, endpoints);
	struct gator_error error;
	struct gator_http *http;
	int result;

	allow_more_files();
	open_posts(serve);
	result = gator_http_start(&options, &http, &error);
	if (!result) {
		gator_notice("serving %s/metrics; the bearer token is in %s",
			     gator_http_origin(http), serve->token_file);
		while (!g_atomic_int_get(&endpoints->stopping))
			g_main_context_iteration(NULL, TRUE);
		gator_http_stop(http);
	}
	close_posts(endpoints);
	g_source_remove(terminate);
	g_source_remove(interrupt);
	if (result)
		return (result == -EINVAL ? gator_usage : gator_failure)("%s", error.text);
	return GATOR_EXIT_DONE;
}

int gator_serve_main(int argc, char **argv)
{
	struct serve serve = { 0 };
	const GOptionEntry entries[] = {
		{ "listen", 0, 0, G_OPTION_ARG_FILENAME, &serve.address,
		  "Where to serve (default: " GATOR_HTTP_LOOPBACK ":" DEFAULT_ADDRESS ")",
		  "[ADDRESS:]PORT" },
		{ "token-file", 0, 0, G_OPTION_ARG_FILENAME, &serve.token_file,
		  "The bearer token; made if missing (default: ~/.config/gator/token)", "FILE" },
		{ "window", 0, 0, G_OPTION_ARG_FILENAME, &serve.window,
		  "The longest profile to hold (default: " DEFAULT_WINDOW ")", "SECONDS" },
		{ "sysroot", 0, 0, G_OPTION_ARG_FILENAME, &serve.sysroot,
		  "Take the targets' files from here rather than fetch them", "DIR" },
		G_OPTION_ENTRY_NULL,
	};
	const struct gator_syntax syntax = { "TARGET...", summary, FLAGS, entries };
	int status = GATOR_EXIT_USAGE;

	(void)argc;
	gator_feed_tune_heap();
	if (gator_options_parse_many(argv, &syntax, &serve.targets, &serve.settings))
		status = check_options(&serve) ?: run(&serve);
	gator_settings_clear(&serve.settings);
	g_strfreev(serve.targets.names);
	g_free(serve.targets.list);
	g_free(serve.endpoints.token);
	g_free(serve.address);
	g_free(serve.token_file);
	g_free(serve.window);
	g_free(serve.sysroot);
	return status;
}
