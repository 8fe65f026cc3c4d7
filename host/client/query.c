// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/query.h"

#include <glib-unix.h>

#include "host/cli.h"

struct query {
	struct gator_client *client;
	struct gator_answer *answer;
	struct gator_error *error;
	bool doctor;
	bool interrupted;
	bool closed;
	int result;
};

static int on_ready(void *context, struct gator_error *error)
{
	struct query *query = context;
	const struct gator_description *description = gator_client_description(query->client);
	int result = gator_client_inventory(query->client, &query->answer->inventory, error);

	query->answer->version = description->version;
	if (!result && query->doctor && description->ours)
		gator_client_send_side(query->client, GATOR_SIDE_DOCTOR, NULL, 0);
	else if (!result)
		gator_client_close(query->client);
	return result;
}

static int on_side(void *context, uint8_t type, const uint8_t *payload, size_t size,
		   struct gator_error *error)
{
	struct query *query = context;

	if (type == GATOR_SIDE_REFUSED)
		return gator_fail(error, -EPROTO, "this gatord has no doctor");
	if (type == GATOR_SIDE_DOCTOR) {
		query->answer->findings = g_strndup((const char *)payload, size);
		gator_client_close(query->client);
	}
	return 0;
}

static void on_notice(void *context, const char *text)
{
	(void)context;
	gator_notice("%s", text);
}

static void on_closed(void *context, int result, const struct gator_error *error)
{
	struct query *query = context;

	query->closed = true;
	query->result = result;
	*query->error = *error;
}

/* ssh does not see Ctrl-C, so it must be ended from here. */
static gboolean on_interrupt(void *data)
{
	struct query *query = data;

	query->interrupted = true;
	gator_client_close(query->client);
	return G_SOURCE_CONTINUE;
}

int gator_query(const struct gator_target *target, const struct gator_settings *settings,
		bool doctor, struct gator_answer *answer, struct gator_error *error)
{
	static const struct gator_client_events events = {
		.ready = on_ready,
		.side = on_side,
		.notice = on_notice,
		.closed = on_closed,
	};
	struct query query = { .answer = answer, .error = error, .doctor = doctor };
	const struct gator_client_options options = { target, settings, NULL, &events, &query };
	guint interrupt = g_unix_signal_add(SIGINT, on_interrupt, &query);

	query.client = gator_client_open(&options);
	while (!query.closed)
		g_main_context_iteration(NULL, TRUE);
	g_source_remove(interrupt);
	gator_client_free(query.client);
	return query.interrupted ? gator_fail(error, -EINTR, "interrupted") : query.result;
}

void gator_answer_clear(struct gator_answer *answer)
{
	gator_inventory_clear(&answer->inventory);
	g_clear_pointer(&answer->findings, g_free);
}
