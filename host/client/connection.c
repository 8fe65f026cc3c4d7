// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/connection.h"

#include <glib-unix.h>

#include "host/client/ssh.h"
#include "host/client/transport.h"
#include "protocol/frame.h"

/* Silence is counted in ticks of a second, so that time in which we were stopped does not count. */
#define PING_TICKS 2
#define SILENCE_TICKS 15
/* Before a capture gatord may be loading its module, or trying each ability for the doctor. */
#define SETUP_TICKS 30
#define BANNER_LINES_MAX 10000
#define OUTPUT_MAX (16U << 20)

enum stage {
	OPENING,
	STARTING_AGENT, /* through ssh, which may be asking for a password: no time limit */
	GREETING,
	TALKING,
	CLOSING,
};

struct gator_connection {
	const struct gator_connection_events *events;
	void *context;
	struct gator_target target;
	struct gator_transport *transport;
	struct gator_link link;
	enum stage stage;
	guint read_watch;
	guint write_watch;
	guint timer;
	unsigned int silent_ticks;
	unsigned int banner_lines;
	bool pinging;
	int result;
	struct gator_error error;
};

static void shut(struct gator_connection *connection, int result)
{
	/* ssh ends by itself when the agent does, but not while it connects or on a dead link. */
	bool hurry = connection->target.route == GATOR_ROUTE_SSH && result != -EPIPE &&
		     (connection->stage < TALKING || connection->silent_ticks > PING_TICKS);

	if (connection->stage == CLOSING)
		return;
	connection->stage = CLOSING;
	connection->result = result;
	g_clear_handle_id(&connection->read_watch, g_source_remove);
	g_clear_handle_id(&connection->write_watch, g_source_remove);
	g_clear_handle_id(&connection->timer, g_source_remove);
	gator_transport_close(connection->transport, hurry);
}

/* For a fault of the target or the link, whose cause is in connection->error. */
static int blame_target(struct gator_connection *connection, int result)
{
	struct gator_error *error = &connection->error;
	const char *name = connection->target.name;

	if (result != -EPIPE && result != -ECONNRESET)
		return gator_fail(error, result, "%s: %s", name, error->text);
	if (connection->stage == TALKING)
		return gator_fail(error, -EPIPE, "%s: %s", name, error->text);
	if (connection->target.route != GATOR_ROUTE_TCP)
		return gator_fail(error, -EPIPE, "cannot start gatord on %s", name);
	return gator_fail(error, -EPIPE,
			  "%s closed the connection without a greeting. If that is gatord, it "
			  "serves only the addresses of --allow and the users of --allow-user.",
			  name);
}

static gboolean on_writable(int fd, GIOCondition condition, void *data)
{
	struct gator_connection *connection = data;
	struct gator_error ignored;

	(void)fd;
	(void)condition;
	/* After a failure the reader still gets the target's last words, and then the cause. */
	if (gator_link_flush(&connection->link, &ignored))
		gator_buffer_clear(&connection->link.output);
	if (gator_link_pending(&connection->link))
		return G_SOURCE_CONTINUE;
	connection->write_watch = 0;
	return G_SOURCE_REMOVE;
}

/* Follows an attempt to queue output, with its @result. */
static void send_queued(struct gator_connection *connection, int result)
{
	if (connection->stage == CLOSING)
		return;
	if (result)
		shut(connection, gator_no_memory(&connection->error));
	else if (connection->stage == TALKING && gator_link_pending(&connection->link) > OUTPUT_MAX)
		shut(connection, gator_fail(&connection->error, -ENOBUFS, "%s has stopped reading",
					    connection->target.name));
	else if (!connection->write_watch && gator_link_pending(&connection->link))
		connection->write_watch =
			g_unix_fd_add(connection->link.out, G_IO_OUT, on_writable, connection);
}

/* Behind an ssh server the agent cannot see that the link has died, so it listens for us. */
static bool has_heartbeat(const struct gator_connection *connection)
{
	return connection->target.route == GATOR_ROUTE_SSH;
}

static gboolean on_tick(void *data)
{
	struct gator_connection *connection = data;
	unsigned int limit = connection->pinging ? SILENCE_TICKS : SETUP_TICKS;

	if (++connection->silent_ticks > limit)
		shut(connection, gator_fail(&connection->error, -ETIMEDOUT,
					    "%s has not answered for %u seconds",
					    connection->target.name, limit));
	else if (connection->pinging &&
		 (connection->silent_ticks == PING_TICKS || has_heartbeat(connection)))
		gator_connection_send(connection, GATOR_COMMAND_PING, NULL, 0);
	return G_SOURCE_CONTINUE;
}

static void greet(struct gator_connection *connection)
{
	char features[GATOR_LINE_MAX];
	g_autofree char *lines = NULL;

	gator_features_format(GATOR_FEATURE_SESSION | GATOR_FEATURE_COMPACT |
				      (has_heartbeat(connection) ? GATOR_FEATURE_HEARTBEAT : 0),
			      features);
	lines = g_strdup_printf("VERSION %d\n%s\nSTREAMLINE\n", GATOR_PROTOCOL_VERSION, features);
	connection->stage = GREETING;
	/* No link can fail between us and our own child, and its end shows as a closed socket. */
	if (connection->target.route != GATOR_ROUTE_LOCAL)
		connection->timer = g_timeout_add(1000, on_tick, connection);
	send_queued(connection,
		    gator_buffer_append(&connection->link.output, lines, strlen(lines)));
}

static int take_shell_line(struct gator_connection *connection, const char *line)
{
	int result = gator_ssh_step(line, &connection->link, &connection->error);

	if (!result && ++connection->banner_lines > BANNER_LINES_MAX)
		result = gator_fail(&connection->error, -EPROTO, "its shell does not stop talking");
	if (result < 0)
		return blame_target(connection, result);
	if (result)
		greet(connection);
	else
		send_queued(connection, 0);
	return 0;
}

static int take_greeting(struct gator_connection *connection, const char *line)
{
	if (!g_str_has_prefix(line, "GATOR "))
		return gator_fail(&connection->error, -EPROTO, "%s is not a gatord: it says '%s'%s",
				  connection->target.name, line,
				  g_str_has_prefix(line, "SSH-") ? "; put ssh:// before it" : "");
	connection->stage = TALKING;
	return connection->events->greeted(connection->context,
					   strtoul(line + strlen("GATOR "), NULL, 10),
					   gator_features_parse(line), &connection->error);
}

static int take_input(struct gator_connection *connection)
{
	struct gator_error *error = &connection->error;
	struct gator_message message;
	char line[GATOR_LINE_MAX];
	int result = 0;

	while (!result && connection->stage < TALKING && gator_link_line(&connection->link, line))
		result = connection->stage == GREETING ? take_greeting(connection, line) :
							 take_shell_line(connection, line);
	while (!result && connection->stage == TALKING) {
		result = gator_link_next(&connection->link, &message, error);
		if (result <= 0)
			return result ? blame_target(connection, result) : 0;
		result = connection->events->message(connection->context, &message, error);
	}
	return result;
}

static gboolean on_readable(int fd, GIOCondition condition, void *data)
{
	struct gator_connection *connection = data;
	int result = gator_link_receive(&connection->link, &connection->error);

	(void)fd;
	(void)condition;
	if (result > 0)
		connection->silent_ticks = 0;
	result = result < 0 ? blame_target(connection, result) : take_input(connection);
	if (result)
		shut(connection, result);
	return G_SOURCE_CONTINUE;
}

static void on_opened(void *context, int fd, const char *cause)
{
	struct gator_connection *connection = context;
	int result = fd < 0 ? gator_fail(&connection->error, fd, "%s", cause) :
			      gator_link_init(&connection->link, fd, fd, GATOR_RESPONSE_MAX,
					      &connection->error);

	if (result) {
		shut(connection, blame_target(connection, result));
		return;
	}
	connection->read_watch = g_unix_fd_add(fd, G_IO_IN, on_readable, connection);
	if (connection->target.route == GATOR_ROUTE_SSH)
		connection->stage = STARTING_AGENT;
	else
		greet(connection);
}

static void on_notice(void *context, const char *line)
{
	struct gator_connection *connection = context;

	connection->events->notice(connection->context, line);
}

static void on_closed(void *context)
{
	struct gator_connection *connection = context;

	gator_link_uninit(&connection->link);
	connection->events->closed(connection->context, connection->result, &connection->error);
	g_free(connection);
}

struct gator_connection *gator_connection_open(const struct gator_target *target,
					       const struct gator_connection_events *events,
					       void *context)
{
	static const struct gator_transport_events transport_events = {
		.opened = on_opened,
		.notice = on_notice,
		.closed = on_closed,
	};
	struct gator_connection *connection = g_new0(struct gator_connection, 1);

	connection->events = events;
	connection->context = context;
	connection->target = *target;
	connection->transport = gator_transport_open(target, &transport_events, connection);
	return connection;
}

void gator_connection_send(struct gator_connection *connection, enum gator_command code,
			   const void *body, size_t size)
{
	send_queued(connection, gator_link_send(&connection->link, code, body, size));
}

void gator_connection_send_side(struct gator_connection *connection, uint8_t type,
				const void *payload, size_t size)
{
	send_queued(connection, gator_link_send_side(&connection->link, type, payload, size));
}

void gator_connection_start_pinging(struct gator_connection *connection)
{
	connection->pinging = true;
	connection->silent_ticks = 0;
}

void gator_connection_close(struct gator_connection *connection)
{
	struct gator_error ignored;

	/* A gatord that misses this sees the socket close, which means the same. */
	if (connection->stage == TALKING &&
	    !gator_link_send(&connection->link, GATOR_COMMAND_DISCONNECT, NULL, 0))
		gator_link_flush(&connection->link, &ignored);
	shut(connection, 0);
}
