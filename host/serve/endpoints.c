// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * These run on the server's threads. Whatever touches a station goes to the main thread, and is
 * brief. Symbols and compression happen here, on a lent model, and so delay no other target.
 */
#include "host/serve/endpoints.h"

#include "host/export/export.h"
#include "host/serve/token.h"

#define DEFAULT_SECONDS 30
#define POLL_US (G_USEC_PER_SEC / 10)
/* These leave threads free for other targets and for /metrics. */
#define REQUESTS_OF_TARGET_MAX 4
#define WAITING_MAX (GATOR_ENDPOINT_THREADS / 2)

struct scrape {
	const struct gator_endpoints *endpoints;
	struct gator_exposition *exposition;
};

struct loan {
	struct gator_station *station;
	int64_t held;
	const struct gator_model *model;
};

static void expose_all(void *data)
{
	const struct scrape *scrape = data;

	for (size_t i = 0; i < scrape->endpoints->count; i++)
		gator_station_expose(scrape->endpoints->posts[i].station, scrape->exposition);
}

static void reply_metrics(const struct gator_endpoints *endpoints,
			  const struct gator_request *request)
{
	struct scrape scrape = { endpoints, gator_exposition_new() };
	g_autoptr(GString) text = NULL;

	gator_on_main_thread(expose_all, &scrape);
	text = gator_exposition_finish(scrape.exposition);
	gator_request_reply(request, GATOR_EXPOSITION_TYPE, "", text->str, text->len);
}

static void measure(void *data)
{
	struct loan *loan = data;

	loan->held = gator_station_held(loan->station);
}

static void borrow(void *data)
{
	struct loan *loan = data;

	loan->model = gator_station_lend(loan->station);
}

static void give_back(void *data)
{
	gator_station_take_back(((struct loan *)data)->station);
}

/* A capture that has only just begun is given time to reach @length. */
static void await_window(struct gator_endpoints *endpoints, struct loan *loan, int64_t length)
{
	int64_t deadline = g_get_monotonic_time() + length / 1000 + G_USEC_PER_SEC;
	bool may_wait = g_atomic_int_add(&endpoints->waiting, 1) < WAITING_MAX;

	while (may_wait && !g_atomic_int_get(&endpoints->stopping) &&
	       g_get_monotonic_time() < deadline) {
		gator_on_main_thread(measure, loan);
		if (loan->held < 0 || loan->held >= length)
			break;
		g_usleep(POLL_US);
	}
	g_atomic_int_add(&endpoints->waiting, -1);
}

static int write_profile(const struct gator_model *model, const char *sysroot, int64_t length,
			 FILE *out, struct gator_error *error)
{
	const char *sysroots[] = { sysroot, NULL };
	const struct gator_symbol_options options = { .sysroots = (char **)sysroots,
						      .lines = true };
	const struct gator_export job = {
		.model = model,
		.symbols = gator_symbols_new(model, &options),
		.filter = { .from = model->end - length, .to = model->end },
	};
	int result = gator_export_pprof(&job, out, error);

	gator_symbols_free(job.symbols);
	return result;
}

static int make_profile(const struct gator_endpoints *endpoints, struct gator_post *post,
			int64_t length, FILE *out, struct gator_error *error)
{
	struct loan loan = { .station = post->station };
	int result;

	g_mutex_lock(&post->loan);
	gator_on_main_thread(borrow, &loan);
	if (loan.model) {
		result = write_profile(loan.model, endpoints->options.sysroot, length, out, error);
		gator_on_main_thread(give_back, &loan);
	} else {
		result = gator_fail(error, -ENOTCONN, "%s is down", post->name);
	}
	g_mutex_unlock(&post->loan);
	return result;
}

static void send_profile(struct gator_endpoints *endpoints, struct gator_post *post, int64_t length,
			 const struct gator_request *request)
{
	struct gator_error error;
	char *body = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&body, &size);
	int result;

	if (!out)
		g_error("out of memory");
	await_window(endpoints, &(struct loan){ .station = post->station }, length);
	result = make_profile(endpoints, post, length, out, &error);
	if (fclose(out) && !result)
		result = gator_fail_errno(&error, "cannot hold the profile");
	if (result)
		gator_request_refuse(request, 503, "%s", error.text);
	else
		gator_request_reply(request, "application/octet-stream", "", body, size);
	free(body);
}

static struct gator_post *find_post(const struct gator_endpoints *endpoints, const char *name)
{
	if (!name)
		return endpoints->count == 1 ? endpoints->posts : NULL;
	for (size_t i = 0; i < endpoints->count; i++)
		if (g_str_equal(endpoints->posts[i].name, name))
			return &endpoints->posts[i];
	return NULL;
}

static void reply_profile(struct gator_endpoints *endpoints, const struct gator_request *request)
{
	const char *name = g_hash_table_lookup(request->query, "target");
	const char *text = g_hash_table_lookup(request->query, "seconds");
	struct gator_post *post = find_post(endpoints, name);
	unsigned int most = endpoints->options.window / GATOR_NS_PER_S;
	guint64 seconds = MIN(DEFAULT_SECONDS, most);

	if (!post) {
		gator_request_refuse(request, name ? 404 : 400,
				     "target= must name a target as /metrics does");
		return;
	}
	if (text && !g_ascii_string_to_unsigned(text, 10, 1, most, &seconds, NULL)) {
		gator_request_refuse(request, 400,
				     "seconds= must be a whole number from 1 to %u, the --window",
				     most);
		return;
	}
	if (g_atomic_int_add(&post->requests, 1) < REQUESTS_OF_TARGET_MAX)
		send_profile(endpoints, post, (int64_t)(seconds * GATOR_NS_PER_S), request);
	else
		gator_request_refuse(request, 429, "%d profiles of %s are under way",
				     REQUESTS_OF_TARGET_MAX, post->name);
	g_atomic_int_add(&post->requests, -1);
}

void gator_endpoints_handle(void *context, const struct gator_request *request)
{
	struct gator_endpoints *endpoints = context;

	if (!gator_token_authorizes(endpoints->token,
				    gator_request_header(request, "Authorization")))
		gator_request_refuse(request, 401, "send the header 'Authorization: Bearer TOKEN'");
	else if (g_str_equal(request->path, "/metrics"))
		reply_metrics(endpoints, request);
	else if (g_str_equal(request->path, "/debug/pprof/profile"))
		reply_profile(endpoints, request);
	else
		gator_request_refuse(
			request, 404,
			"there are /metrics and /debug/pprof/profile?target=T&seconds=N");
}
