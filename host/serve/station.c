// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/serve/station.h"

#include "host/cli.h"
#include "host/client/saver.h"
#include "host/serve/feed.h"

#define RETRY_MS_MIN 250
#define RETRY_MS_MAX 30000
/* A capture that has lasted this long resets the back-off. */
#define STEADY (10 * (int64_t)GATOR_NS_PER_S)
#define UPKEEP ((int64_t)GATOR_NS_PER_S)
#define SILENCE_US (5 * (int64_t)G_USEC_PER_SEC)

struct gator_station {
	const char *name;
	struct gator_target target;
	const struct gator_station_options *options;
	struct gator_ledger *ledger;
	unsigned int retry_ms;
	guint retry_timer;
	bool closing;
	char *complaint; /* the last failure that was printed */

	/* The session. It outlasts its link for as long as its model is lent. */
	struct gator_client *client;
	struct gator_client_options client_options;
	struct gator_saver saver;
	struct gator_feed feed;
	bool closed;
	bool lent;
	bool announced;
	int64_t upkeep_time;
};

static gboolean connect_again(void *data);

static void on_advance(struct gator_feed *feed)
{
	struct gator_station *station = container_of(feed, struct gator_station, feed);
	int64_t window = station->options->window;
	int64_t end = feed->model->end;

	if (!station->announced) {
		gator_notice("%s is up", station->name);
		g_clear_pointer(&station->complaint, g_free);
		station->announced = true;
	}
	if (end - station->upkeep_time < UPKEEP)
		return;
	station->upkeep_time = end;
	gator_model_settle(feed->model);
	gator_ledger_follow(station->ledger, feed->model);
	gator_feed_trim(feed, end - window, MAX(window / 4, UPKEEP));
	if (end > STEADY)
		station->retry_ms = RETRY_MS_MIN;
}

static int on_ready(void *context, struct gator_error *error)
{
	(void)error;
	gator_client_start(((struct gator_station *)context)->client);
	return 0;
}

static int on_frame(void *context, const void *frame, uint32_t size, struct gator_error *error)
{
	return gator_saver_take_frame(&((struct gator_station *)context)->saver, frame, size,
				      error);
}

static int on_side(void *context, uint8_t type, const uint8_t *payload, size_t size,
		   struct gator_error *error)
{
	struct gator_station *station = context;

	if (type != GATOR_SIDE_FETCH)
		return 0;
	return gator_saver_take_reply(&station->saver, payload, size, error);
}

static int on_ended(void *context, struct gator_error *error)
{
	(void)context;
	return gator_fail(error, -ECONNRESET, "the agent ended the capture");
}

/* A target that stays down says the same at every try, so only the first try is heard. */
static void on_notice(void *context, const char *text)
{
	struct gator_station *station = context;

	if (!station->complaint)
		gator_notice("%s: %s", station->name, text);
}

static void on_missed(void *context, const char *path, const char *reason)
{
	g_autofree char *safe_path = gator_safe_text(path);

	gator_notice("%s: no symbols for %s: %s", ((struct gator_station *)context)->name,
		     safe_path, reason);
}

static void end_session(struct gator_station *station)
{
	if (station->feed.model) {
		gator_model_settle(station->feed.model);
		gator_ledger_carry(station->ledger, station->feed.model);
	}
	gator_feed_clear(&station->feed);
	gator_saver_uninit(&station->saver);
	g_clear_pointer(&station->client, gator_client_free);
	if (station->closing)
		return;
	/* The spread keeps a rack that lost its power from coming back in step. */
	station->retry_timer =
		g_timeout_add((guint)(station->retry_ms * g_random_double_range(0.75, 1)),
			      connect_again, station);
	station->retry_ms = MIN(2 * station->retry_ms, RETRY_MS_MAX);
}

static void on_closed(void *context, int result, const struct gator_error *error)
{
	struct gator_station *station = context;
	const char *text =
		station->saver.sink_error.text[0] ? station->saver.sink_error.text : error->text;

	if (result && !station->closing && g_strcmp0(text, station->complaint)) {
		gator_notice("%s is down, and will be tried again: %s", station->name, text);
		g_free(station->complaint);
		station->complaint = g_strdup(text);
	}
	station->closed = true;
	if (!station->lent)
		end_session(station);
}

static gboolean connect_again(void *data)
{
	static const struct gator_client_events events = {
		.ready = on_ready,
		.frame = on_frame,
		.side = on_side,
		.ended = on_ended,
		.notice = on_notice,
		.closed = on_closed,
	};
	struct gator_station *station = data;
	const struct gator_saver_options saving = {
		.sysroot = station->options->sysroot,
		.observer = &station->feed.observer,
		.missed = on_missed,
		.context = station,
	};

	station->retry_timer = 0;
	station->closed = station->announced = false;
	station->upkeep_time = 0;
	gator_feed_init(&station->feed, on_advance);
	gator_saver_init(&station->saver, &saving);
	station->client_options =
		(struct gator_client_options){ &station->target, station->options->settings,
					       &station->saver.sink, &events, station };
	station->client = gator_client_open(&station->client_options);
	gator_saver_attach(&station->saver, station->client);
	return G_SOURCE_REMOVE;
}

struct gator_station *gator_station_new(const char *name, const struct gator_target *target,
					const struct gator_station_options *options)
{
	struct gator_station *station = g_new0(struct gator_station, 1);

	station->name = name;
	station->target = *target;
	station->options = options;
	station->ledger = gator_ledger_new(name);
	station->retry_ms = RETRY_MS_MIN;
	connect_again(station);
	return station;
}

void gator_station_close(struct gator_station *station)
{
	station->closing = true;
	g_clear_handle_id(&station->retry_timer, g_source_remove);
	if (!station->closed)
		gator_client_close(station->client);
}

bool gator_station_idle(const struct gator_station *station)
{
	return !station->client;
}

void gator_station_free(struct gator_station *station)
{
	gator_ledger_free(station->ledger);
	g_free(station->complaint);
	g_free(station);
}

static bool is_up(const struct gator_station *station)
{
	return !station->closed && station->feed.model &&
	       g_get_monotonic_time() - station->feed.heard < SILENCE_US;
}

int64_t gator_station_held(const struct gator_station *station)
{
	const struct gator_model *model = station->feed.model;

	if (is_up(station))
		return model->end - model->start;
	return station->closed || station->complaint || model ? -1 : 0;
}

const struct gator_model *gator_station_lend(struct gator_station *station)
{
	if (!is_up(station))
		return NULL;
	station->lent = true;
	gator_feed_lend(&station->feed);
	return station->feed.model;
}

void gator_station_take_back(struct gator_station *station)
{
	station->lent = false;
	gator_feed_take_back(&station->feed);
	if (station->closed)
		end_session(station);
}

void gator_station_expose(struct gator_station *station, struct gator_exposition *exposition)
{
	struct gator_model *model = station->feed.model;

	if (model && !station->lent) {
		gator_model_settle(model);
		gator_ledger_follow(station->ledger, model);
	}
	gator_ledger_expose(station->ledger, model, is_up(station), exposition);
}
