// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/client.h"

#include <glib.h>

#include "host/client/connection.h"
#include "host/client/plain.h"
#include "protocol/compact.h"
#include "xml/documents.h"

/* Arm's gatord turns a host away until the process that served the last one has gone. */
#define RECONNECT_MS 200
#define RECONNECTS_MAX 25
#define TEXT_MAX 900

/*
 * Up to READY, each is a command that awaits its answer. Our gatord needs no CONFIGURATION. Arm's
 * needs no SOURCE, and heeds a configuration only on its next connection.
 */
enum step {
	GREETING,
	SOURCE,
	COUNTERS,
	EVENTS,
	CONFIGURATION,
	SESSION,
	CAPTURED,
	READY,
	CAPTURING,
	STOPPING,
	ENDED,
};

struct gator_client {
	struct gator_client_options options;
	struct gator_description description;
	struct gator_connection *connection; /* NULL between two, and once closed */
	struct gator_decoder *decoder;	     /* from the first data on */
	enum step step;
	bool configured; /* Arm's gatord has our configuration */
	bool turned_away;
	bool close_asked;
	unsigned int reconnects;
};

static void notify(void *context, const char *text)
{
	const struct gator_client_options *options = &((struct gator_client *)context)->options;

	if (options->events->notice)
		options->events->notice(options->context, text);
}

static char *text_of(const struct gator_buffer *buffer)
{
	return g_strndup(gator_buffer_front(buffer), gator_buffer_size(buffer));
}

static int request(struct gator_client *client, enum step step, enum gator_document subject,
		   struct gator_error *error)
{
	struct gator_buffer body = { 0 };
	int result = gator_request_build(subject, &body);

	client->step = step;
	if (!result)
		gator_connection_send(client->connection, GATOR_COMMAND_REQUEST, body.data,
				      body.end);
	gator_buffer_clear(&body);
	return result ? gator_no_memory(error) : 0;
}

/*
 * The source decides which counters there are, so it goes ahead of the other settings. Having had
 * any, gatord also spares a capture the slow probes behind some setup warnings.
 */
static void send_source(struct gator_client *client)
{
	static const char *const pairs[] = {
		[GATOR_SOURCE_AUTO] = "source=auto",
		[GATOR_SOURCE_MODULE] = "source=module",
		[GATOR_SOURCE_PERF] = "source=perf",
	};
	const char *pair = pairs[client->options.settings->source];

	client->step = SOURCE;
	gator_connection_send(client->connection, GATOR_COMMAND_SETTINGS, pair, strlen(pair) + 1);
}

static int send_session(struct gator_client *client, struct gator_error *error)
{
	const struct gator_settings *settings = client->options.settings;
	struct gator_buffer session = { 0 };
	int result = gator_plain_session(settings, &session, error);

	client->step = SESSION;
	g_free(client->description.session);
	client->description.session = text_of(&session);
	if (!result && client->description.ours)
		gator_connection_send(client->connection, GATOR_COMMAND_SETTINGS,
				      settings->text.data, settings->text.end);
	else if (!result)
		gator_connection_send(client->connection, GATOR_COMMAND_DELIVER, session.data,
				      session.end);
	gator_buffer_clear(&session);
	return result;
}

static int build_configuration(const struct gator_client *client, struct gator_buffer *out,
			       struct gator_error *error)
{
	struct gator_inventory inventory = { 0 };
	int result = gator_client_inventory(client, &inventory, error);

	if (!result)
		result =
			gator_plain_configuration(client->options.settings, &inventory, out, error);
	gator_inventory_clear(&inventory);
	return result;
}

static int send_configuration(struct gator_client *client, struct gator_error *error)
{
	struct gator_buffer document = { 0 };
	int result = build_configuration(client, &document, error);

	client->step = CONFIGURATION;
	if (!result)
		gator_connection_send(client->connection, GATOR_COMMAND_DELIVER, document.data,
				      document.end);
	gator_buffer_clear(&document);
	return result;
}

static int on_greeted(void *context, uint32_t version, unsigned int features,
		      struct gator_error *error)
{
	struct gator_client *client = context;
	const struct gator_client_options *options = &client->options;
	const unsigned int needed = GATOR_FEATURE_SESSION | GATOR_FEATURE_COMPACT;

	if (client->configured)
		return send_session(client, error);
	client->description.version = version;
	client->description.ours = (features & needed) == needed;
	if (client->description.ours &&
	    (options->sink || options->settings->source != GATOR_SOURCE_AUTO)) {
		send_source(client);
		return 0;
	}
	if (!client->description.ours && options->sink && !options->events->frame)
		return gator_fail(
			error, -EOPNOTSUPP,
			"%s runs a gatord (protocol %u) that is Arm's or of another version; "
			"use ssh://",
			options->target->name, version);
	if (!client->description.ours && gator_plain_check(options->settings, version, error))
		return gator_fail(error, -EOPNOTSUPP, "%s: %s", options->target->name, error->text);
	return request(client, COUNTERS, GATOR_DOCUMENT_COUNTERS, error);
}

static int become_ready(struct gator_client *client, struct gator_error *error)
{
	client->step = READY;
	return client->options.events->ready(client->options.context, error);
}

static int bad_document(const struct gator_client *client, const char *which,
			struct gator_error *error)
{
	return gator_fail(error, -EPROTO, "%s: its %s XML: %s", client->options.target->name, which,
			  error->text);
}

/* Arm's gatord has four rates. */
static void note_rate(struct gator_client *client, const struct gator_message *message)
{
	const struct gator_settings *settings = client->options.settings;
	struct gator_captured captured = { 0 };
	struct gator_error ignored;

	if (settings->rate &&
	    !gator_captured_parse(&captured, message->body, message->size, &ignored) &&
	    captured.rate != settings->rate) {
		g_autofree char *text = g_strdup_printf("this gatord samples at %u Hz, not at %u",
							captured.rate, settings->rate);

		notify(client, text);
	}
	gator_selection_clear(&captured.selection);
}

static int take_captured(struct gator_client *client, const struct gator_message *message,
			 struct gator_error *error)
{
	struct gator_buffer stamped = { 0 };
	int result = gator_captured_stamp(message->body, message->size,
					  g_get_real_time() / G_USEC_PER_SEC, &stamped, error);

	client->description.captured = text_of(&stamped);
	gator_buffer_clear(&stamped);
	if (result)
		return bad_document(client, "captured", error);
	if (!client->description.ours)
		note_rate(client, message);
	return become_ready(client, error);
}

static int take_answer(struct gator_client *client, const struct gator_message *message,
		       struct gator_error *error)
{
	struct gator_description *description = &client->description;
	bool wants_xml =
		client->step == COUNTERS || client->step == EVENTS || client->step == CAPTURED;

	if (wants_xml != (message->code == GATOR_RESPONSE_XML))
		return gator_fail(error, -EPROTO, "%s gave an answer of the wrong kind",
				  client->options.target->name);
	switch (client->step) {
	case SOURCE:
		return request(client, COUNTERS, GATOR_DOCUMENT_COUNTERS, error);
	case COUNTERS:
		g_free(description->counters);
		description->counters = g_strndup((const char *)message->body, message->size);
		return request(client, EVENTS, GATOR_DOCUMENT_EVENTS, error);
	case EVENTS:
		g_free(description->events);
		description->events = g_strndup((const char *)message->body, message->size);
		if (!client->options.sink)
			return become_ready(client, error);
		return description->ours ? send_session(client, error) :
					   send_configuration(client, error);
	case CONFIGURATION:
		client->configured = true;
		gator_connection_close(client->connection);
		return 0;
	case SESSION:
		return request(client, CAPTURED, GATOR_DOCUMENT_CAPTURED, error);
	default:
		return take_captured(client, message, error);
	}
}

/* A refusal has no code, so whether the counters were wrong for any target is found out here. */
static bool has_wrong_counters(const struct gator_client *client)
{
	struct gator_buffer document = { 0 };
	struct gator_error ignored;
	bool wrong = client->description.ours && client->step >= SESSION &&
		     client->options.settings->counters &&
		     build_configuration(client, &document, &ignored) == -EINVAL;

	gator_buffer_clear(&document);
	return wrong;
}

static int take_refusal(struct gator_client *client, const struct gator_message *message,
			struct gator_error *error)
{
	const struct gator_target *target = client->options.target;
	g_autofree char *text =
		g_strndup((const char *)message->body, MIN(message->size, TEXT_MAX));
	const char *reason = *g_strstrip(text) ? text : "gatord refused, and gave no reason";
	int result = !client->decoder && has_wrong_counters(client) ? -EINVAL : -EREMOTEIO;

	client->turned_away = !client->description.ours && client->step <= SESSION &&
			      strstr(reason, "in progress");
	if (target->route == GATOR_ROUTE_LOCAL)
		return gator_fail(error, result, "%s", reason);
	return gator_fail(error, result, "%s: %s", target->name, reason);
}

static int take_side(struct gator_client *client, const struct gator_message *message,
		     struct gator_error *error)
{
	const struct gator_client_options *options = &client->options;
	g_autofree char *text = NULL;

	if (message->body[0] != GATOR_SIDE_NOTICE)
		return !options->events->side ?
			       0 :
			       options->events->side(options->context, message->body[0],
						     message->body + 1, message->size - 1, error);
	text = g_strndup((const char *)message->body + 1, MIN(message->size - 1, TEXT_MAX));
	notify(client, text);
	return 0;
}

static int take_compact(struct gator_client *client, const struct gator_message *message,
			struct gator_error *error)
{
	int result;

	if (!client->decoder)
		client->decoder = gator_decoder_new(client->options.sink);
	if (!client->decoder)
		return gator_no_memory(error);
	result = gator_decoder_feed(client->decoder, message->body, message->size, error);
	if (result == -EPROTO)
		return gator_fail(error, result, "%s: %s", client->options.target->name,
				  error->text);
	return result;
}

/* Lets the sink hand on what it holds of a broken session. One more failure adds nothing. */
static void end_sink(struct gator_client *client)
{
	struct gator_sink *sink = client->options.sink;
	bool open = client->decoder && !gator_decoder_ended(client->decoder);

	g_clear_pointer(&client->decoder, gator_decoder_free);
	if (open)
		sink->advance(sink, GATOR_HORIZON_END);
}

static int take_data(struct gator_client *client, const struct gator_message *message,
		     struct gator_error *error)
{
	const struct gator_client_options *options = &client->options;

	if (client->step != CAPTURING && client->step != STOPPING)
		return gator_fail(error, -EPROTO, "%s sent data outside a capture",
				  options->target->name);
	if (message->code == GATOR_RESPONSE_COMPACT)
		return take_compact(client, message, error);
	if (message->size && client->description.ours)
		return gator_fail(error, -EPROTO, "%s sent a frame amid records",
				  options->target->name);
	if (message->size)
		return options->events->frame(options->context, message->body, message->size,
					      error);
	if (client->decoder && !gator_decoder_ended(client->decoder))
		return gator_fail(error, -EPROTO, "%s: the capture ended before its last records",
				  options->target->name);
	client->step = ENDED;
	return options->events->ended(options->context, error);
}

static int on_message(void *context, const struct gator_message *message, struct gator_error *error)
{
	struct gator_client *client = context;
	bool ours = client->description.ours;

	switch (message->code) {
	case GATOR_RESPONSE_XML:
	case GATOR_RESPONSE_ACK:
		return client->step < READY ? take_answer(client, message, error) : 0;
	case GATOR_RESPONSE_NAK:
	case GATOR_RESPONSE_ERROR:
		return take_refusal(client, message, error);
	case GATOR_RESPONSE_DATA:
		return take_data(client, message, error);
	case GATOR_RESPONSE_COMPACT:
		return ours ? take_data(client, message, error) : 0;
	case GATOR_RESPONSE_SIDE:
		return ours && message->size ? take_side(client, message, error) : 0;
	default: /* later versions of Arm's gatord have more */
		return 0;
	}
}

static void on_closed(void *context, int result, const struct gator_error *error);

static const struct gator_connection_events connection_events = {
	.greeted = on_greeted,
	.message = on_message,
	.notice = notify,
	.closed = on_closed,
};

static gboolean reconnect(void *data)
{
	struct gator_client *client = data;
	const struct gator_error none = { "" };

	client->step = GREETING;
	client->turned_away = false;
	if (client->close_asked)
		client->options.events->closed(client->options.context, 0, &none);
	else
		client->connection =
			gator_connection_open(client->options.target, &connection_events, client);
	return G_SOURCE_REMOVE;
}

static void on_closed(void *context, int result, const struct gator_error *error)
{
	struct gator_client *client = context;
	/* A refusal can be lost to the reset that follows it, and then looks like a dropped link.
	 */
	bool between =
		client->configured && client->step <= SESSION && (!result || result == -EPIPE);

	client->connection = NULL;
	if ((between || client->turned_away) && client->reconnects++ < RECONNECTS_MAX) {
		g_timeout_add(RECONNECT_MS, reconnect, client);
		return;
	}
	end_sink(client);
	client->options.events->closed(client->options.context, result, error);
}

struct gator_client *gator_client_open(const struct gator_client_options *options)
{
	struct gator_client *client = g_new0(struct gator_client, 1);

	client->options = *options;
	client->connection = gator_connection_open(options->target, &connection_events, client);
	return client;
}

void gator_client_free(struct gator_client *client)
{
	g_free(client->description.counters);
	g_free(client->description.events);
	g_free(client->description.session);
	g_free(client->description.captured);
	g_free(client);
}

const struct gator_description *gator_client_description(const struct gator_client *client)
{
	return &client->description;
}

int gator_client_inventory(const struct gator_client *client, struct gator_inventory *inventory,
			   struct gator_error *error)
{
	const char *counters = client->description.counters;
	const char *events = client->description.events;

	if (gator_counters_parse(inventory, counters, strlen(counters), error))
		return bad_document(client, "counters", error);
	if (gator_catalogue_parse(&inventory->catalogue, events, strlen(events), false, error))
		return bad_document(client, "events", error);
	return 0;
}

void gator_client_start(struct gator_client *client)
{
	client->step = CAPTURING;
	gator_connection_send(client->connection, GATOR_COMMAND_START, NULL, 0);
	gator_connection_start_pinging(client->connection);
}

void gator_client_send_side(struct gator_client *client, uint8_t type, const void *payload,
			    size_t size)
{
	if (client->connection)
		gator_connection_send_side(client->connection, type, payload, size);
}

void gator_client_stop(struct gator_client *client)
{
	if (client->step < CAPTURING) {
		gator_client_close(client);
	} else if (client->step == CAPTURING && client->connection) {
		client->step = STOPPING;
		gator_connection_send(client->connection, GATOR_COMMAND_STOP, NULL, 0);
	}
}

void gator_client_close(struct gator_client *client)
{
	client->close_asked = true;
	if (client->connection)
		gator_connection_close(client->connection);
}
