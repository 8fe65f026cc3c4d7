// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* gator live: records as `gator record` does, and serves the page and its chunks meanwhile. */
#include <inttypes.h>

#include "host/cli.h"
#include "host/client/record.h"
#include "host/commands.h"
#include "host/serve/feed.h"
#include "host/serve/history.h"
#include "host/serve/http.h"
#include "host/serve/token.h"
#include "host/web/chunk.h"
#include "host/web/page.h"

#define SECOND ((int64_t)GATOR_NS_PER_S)
#define HISTORY_TIME (300 * SECOND)
#define HISTORY_BYTES (16U << 20)
#define CHUNK_TIME_MIN (SECOND / 20)
#define COUNTER_RESOLUTION (SECOND / 100)
/* A chunk cannot be named again, so it waits this long for files that are on their way. */
#define FETCH_WAIT (2 * SECOND)
/* Arm's gatord sends each CPU's frames in their own time. */
#define UNORDERED_LAG (SECOND / 2)
/* The model keeps this much that has been sent, for annotations that come late. */
#define MODEL_TIME (3 * SECOND)
/* Symbols remember every process that they have met, so they are made again now and then. */
#define SYMBOLS_TIME (300 * SECOND)
#define THREADS 8

static const char summary[] =
	"Records as 'gator record' does, and shows the capture in a browser while it runs.\n"
	"The address that it prints works only on this machine.\n\n" GATOR_TARGET_HELP;

struct live {
	/* The server's threads use these, and change none. */
	char *token;
	struct gator_history *history;

	char *port;
	struct gator_http *http;
	struct gator_feed feed;
	struct gator_symbols *symbols;
	int64_t symbols_time;
	int64_t fetch_time; /* when files began to be on their way, or -1 */
	int64_t sent;	    /* the end of the last chunk */
};

static void send_chunk(struct live *live, int64_t to)
{
	/* Inlined functions need DWARF, which can take seconds to read. */
	const struct gator_symbol_options options = { .no_inline = true };
	struct gator_export job = {
		.model = live->feed.model,
		.filter = { .from = live->sent, .to = to },
		.interval = COUNTER_RESOLUTION,
	};

	gator_model_settle(live->feed.model);
	if (to - live->symbols_time > SYMBOLS_TIME)
		g_clear_pointer(&live->symbols, gator_symbols_free);
	if (!live->symbols) {
		live->symbols = gator_symbols_new(job.model, &options);
		live->symbols_time = to;
	}
	job.symbols = live->symbols;
	gator_history_add(live->history, gator_chunk_make(&job, true), to);
	live->sent = to;
	gator_feed_trim(&live->feed, to - MODEL_TIME, MODEL_TIME);
}

static void on_advance(struct gator_feed *feed)
{
	struct live *live = container_of(feed, struct live, feed);
	int64_t to = feed->model->end - (feed->ordered ? 0 : UNORDERED_LAG);

	if (feed->fetching && live->fetch_time < 0)
		live->fetch_time = MAX(to, 0);
	if (feed->fetching && to - live->fetch_time < FETCH_WAIT)
		return;
	if (!feed->fetching && live->fetch_time >= 0) {
		g_clear_pointer(&live->symbols, gator_symbols_free);
		live->fetch_time = -1;
	}
	if (to - live->sent >= CHUNK_TIME_MIN)
		send_chunk(live, to);
}

/* A page from elsewhere can have its own name resolve to loopback, but cannot hide that name. */
static bool is_own_host(const struct gator_request *request)
{
	const char *host = gator_request_header(request, "Host") ?: "";
	g_autofree char *numeric = g_strdup_printf(GATOR_HTTP_LOOPBACK ":%u", request->port);
	g_autofree char *named = g_strdup_printf("localhost:%u", request->port);

	return g_str_equal(host, numeric) || !g_ascii_strcasecmp(host, named);
}

static void reply_chunks(const struct live *live, const struct gator_request *request)
{
	const char *wanted = g_hash_table_lookup(request->query, "next") ?: "0";
	uint64_t next = g_ascii_strtoull(wanted, NULL, 10);
	g_autoptr(GByteArray) body = g_byte_array_new();
	const char *state = gator_history_read(live->history, &next, body);
	g_autofree char *headers =
		g_strdup_printf("Gator-Next: %" PRIu64 "\r\nGator-State: %s\r\n", next, state);

	gator_request_reply(request, "application/octet-stream", headers, body->data, body->len);
	gator_history_delivered(live->history, state);
}

static void handle(void *context, const struct gator_request *request)
{
	const struct live *live = context;

	if (!is_own_host(request))
		gator_request_refuse(request, 403, "the Host header names another server");
	else if (!gator_token_matches(live->token, g_hash_table_lookup(request->query, "token")))
		gator_request_refuse(request, 403, "use the whole address that gator live printed");
	else if (g_str_equal(request->path, "/"))
		gator_request_reply(request, "text/html; charset=utf-8", "", gator_page,
				    gator_page_size);
	else if (g_str_equal(request->path, "/chunks"))
		reply_chunks(live, request);
	else
		gator_request_refuse(request, 404, "there is no such page");
}

static int prepare(void *context, struct gator_settings *settings)
{
	struct live *live = context;
	const struct gator_http_options options = { live->port ?: "0", THREADS, handle, live };
	struct gator_error error;

	if (!g_ascii_string_to_unsigned(options.address, 10, 0, G_MAXUINT16, NULL, NULL))
		return gator_usage("--port takes a number up to 65535, not '%s'", live->port);
	if (settings->ring)
		return gator_usage("with --ring nothing arrives until the end; use 'gator record'");
	if (gator_feed_choose_counters(settings, &error) || gator_token_new(&live->token, &error) ||
	    gator_http_start(&options, &live->http, &error))
		return gator_failure("%s", error.text);
	gator_notice("open this address in a browser:");
	printf("%s/?token=%s\n", gator_http_origin(live->http), live->token);
	fflush(stdout);
	return GATOR_EXIT_DONE;
}

int gator_live_main(int argc, char **argv)
{
	struct live live = {
		.history = gator_history_new(HISTORY_TIME, HISTORY_BYTES),
		.fetch_time = -1,
	};
	const GOptionEntry entries[] = {
		{ "port", 0, 0, G_OPTION_ARG_FILENAME, &live.port,
		  "Serve the page on this port (default: a free one)", "PORT" },
		G_OPTION_ENTRY_NULL,
	};
	const struct gator_record_extension extension = { summary, entries, &live.feed.observer,
							  prepare, &live };
	int status;

	(void)argc;
	gator_feed_tune_heap();
	gator_feed_init(&live.feed, on_advance);
	status = gator_record_extended(argv, &extension);
	if (live.feed.model)
		send_chunk(&live, live.feed.model->end + 1);
	gator_history_end(live.history, status == GATOR_EXIT_DONE ? "ended" : "lost");

	g_clear_pointer(&live.http, gator_http_stop);
	gator_symbols_free(live.symbols);
	gator_feed_clear(&live.feed);
	gator_history_free(live.history);
	g_free(live.token);
	g_free(live.port);
	return status;
}
