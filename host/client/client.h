/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A session with one target's gatord, ours or Arm's. It never blocks and never prints: it runs on
 * GLib's default main context, beside any number of others. The program ignores SIGPIPE.
 *
 * The events come in the order ready; after gator_client_start(), data and then ended; closed.
 * Notices and side messages come at any time before closed. None comes from within a call. All
 * that they carry is untrusted.
 */
#ifndef GATOR_HOST_CLIENT_CLIENT_H
#define GATOR_HOST_CLIENT_CLIENT_H

#include "host/client/target.h"
#include "protocol/settings.h"
#include "protocol/wire.h"
#include "xml/counters.h"

/* What the target has said of itself, once ready. */
struct gator_description {
	uint32_t version;
	bool ours; /* it sends records and takes side messages; otherwise it sends frames */
	/* The documents. The last two are NULL unless a capture was asked for. */
	char *counters;
	char *events;
	char *session;
	char *captured; /* with the time of its making */
};

/* A negative errno from any of these ends the session with that error. */
struct gator_client_events {
	int (*ready)(void *context, struct gator_error *error);
	/* Optional: a frame from a gatord that is not ours. Without it, such a gatord is refused.
	 */
	int (*frame)(void *context, const void *frame, uint32_t size, struct gator_error *error);
	/* Optional: any side message but a notice. */
	int (*side)(void *context, uint8_t type, const uint8_t *payload, size_t size,
		    struct gator_error *error);
	/* The capture is over. Our gatord goes on answering side messages. */
	int (*ended)(void *context, struct gator_error *error);
	/* Optional: a line for the user, from the agent, ssh or the client itself. */
	void (*notice)(void *context, const char *text);
	/*
	 * The last event, in which the client may be freed. @result is 0 after
	 * gator_client_close(), and -EINVAL for settings that are wrong on any target.
	 */
	void (*closed)(void *context, int result, const struct gator_error *error);
};

/* Everything here outlives the client. */
struct gator_client_options {
	const struct gator_target *target;
	const struct gator_settings *settings; /* without a sink, only the source matters */
	/*
	 * NULL for a session that captures nothing. It takes our gatord's records, unmerged, and is
	 * advanced to GATOR_HORIZON_END after any record, also when the link fails.
	 */
	struct gator_sink *sink;
	const struct gator_client_events *events;
	void *context;
};

struct gator_client;

struct gator_client *gator_client_open(const struct gator_client_options *options);
/* Only once closed. */
void gator_client_free(struct gator_client *client);

const struct gator_description *gator_client_description(const struct gator_client *client);
/* Parses the counters and events documents into a zeroed @inventory, which then needs clearing. */
int gator_client_inventory(const struct gator_client *client, struct gator_inventory *inventory,
			   struct gator_error *error);

/* Once ready. */
void gator_client_start(struct gator_client *client);
void gator_client_send_side(struct gator_client *client, uint8_t type, const void *payload,
			    size_t size);

/* Asks for the rest of the data and the end. Before the start, it closes instead. */
void gator_client_stop(struct gator_client *client);
/* Ends the session at any stage. Repeats are harmless. */
void gator_client_close(struct gator_client *client);

#endif
