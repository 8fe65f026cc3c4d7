// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/server.h"

#include <unistd.h>

#include "daemon/connection.h"
#include "daemon/dialogue.h"
#include "daemon/greeting.h"
#include "daemon/log.h"
#include "daemon/sockets.h"

#define VISITORS_MAX 16
#define GREETING_TIME (10 * GATOR_NS_PER_S)
/* How long a greeted host waits for one that is not capturing to finish, or to fall idle. */
#define WAITING_TIME (10 * GATOR_NS_PER_S)
#define DISMISSAL_TIME GATOR_NS_PER_S
#define COMPLAINT_INTERVAL GATOR_NS_PER_S
#define SHORTAGE_PAUSE (100 * GATOR_NS_PER_MS)

/* In the order in which they are given up when there are too many. */
enum visit {
	VACANT,
	DISMISSED, /* told that a session is in progress, and half-closed */
	GREETING,
	WAITING,
};

/* A peer that has been admitted, and is not the one being served. */
struct visitor {
	enum visit visit;
	struct gator_link link;
	struct gator_greeting greeting;
	uint64_t deadline;
};

struct server {
	struct gator_target *target;
	struct gator_sockets sockets;
	struct gator_configuration stored;
	struct gator_connection *connection;
	struct visitor visitors[VISITORS_MAX];
	uint64_t next_complaint;
	uint64_t next_accept;
	bool quitting;
};

static void complain(struct server *server, const struct gator_error *error, uint64_t now)
{
	if (now < server->next_complaint)
		return;
	server->next_complaint = now + COMPLAINT_INTERVAL;
	gator_log("refused a connection: %s", error->text);
}

static void vacate(struct visitor *visitor)
{
	if (visitor->visit != VACANT) {
		close(visitor->link.in);
		gator_link_uninit(&visitor->link);
	}
	*visitor = (struct visitor){ 0 };
}

static struct visitor *make_room(struct server *server)
{
	struct visitor *least = server->visitors;

	for (struct visitor *visitor = least; visitor < server->visitors + VISITORS_MAX; visitor++)
		if (visitor->visit < least->visit ||
		    (visitor->visit == least->visit && visitor->deadline < least->deadline))
			least = visitor;
	vacate(least);
	return least;
}

static void admit(struct server *server, int listener, uint64_t now)
{
	int fd = gator_socket_accept(listener);
	struct gator_error error;
	struct gator_link link;

	/* For want of descriptors or memory the peer stays queued, and the listener readable. */
	if (fd < 0 && errno != EAGAIN && errno != ECONNABORTED) {
		gator_fail_errno(&error, "cannot accept it yet");
		complain(server, &error, now);
		server->next_accept = now + SHORTAGE_PAUSE;
	}
	if (fd < 0)
		return;
	if (gator_access_check(&server->target->options->access, fd, &error) ||
	    gator_link_init(&link, fd, fd, GATOR_COMMAND_MAX, &error)) {
		complain(server, &error, now);
		close(fd);
		return;
	}
	*make_room(server) = (struct visitor){
		.visit = GREETING,
		.link = link,
		.deadline = now + GREETING_TIME,
	};
}

/* The few bytes that a visitor is sent always fit in its socket. */
static void dismiss(struct visitor *visitor, uint64_t now)
{
	struct gator_error error;

	gator_respond(&visitor->link, GATOR_RESPONSE_ERROR, "a session is already in progress",
		      &error);
	gator_link_flush(&visitor->link, &error);
	shutdown(visitor->link.out, SHUT_WR);
	visitor->visit = DISMISSED;
	visitor->deadline = now + DISMISSAL_TIME;
}

static void listen_to(struct server *server, struct visitor *visitor, uint64_t now)
{
	struct gator_error error;
	int result;

	if (visitor->visit == DISMISSED) {
		gator_buffer_clear(&visitor->link.input);
		if (gator_link_receive(&visitor->link, &error) < 0)
			vacate(visitor);
		return;
	}
	result = gator_greeting_read(&visitor->greeting, &visitor->link, &error);
	if (result == -EACCES)
		complain(server, &error, now);
	if (result < 0 || gator_link_flush(&visitor->link, &error)) {
		vacate(visitor);
	} else if (result) {
		visitor->visit = WAITING;
		visitor->deadline = now + WAITING_TIME;
	}
}

static void end_connection(struct server *server)
{
	gator_connection_free(server->connection);
	server->connection = NULL;
}

static void seat(struct server *server, struct visitor *visitor, uint64_t now)
{
	uint64_t expiry = server->connection ? gator_connection_expiry(server->connection) : 0;

	if (now < expiry) {
		if (expiry == UINT64_MAX || now >= visitor->deadline)
			dismiss(visitor, now);
		return;
	}
	if (server->connection) {
		gator_connection_evict(server->connection);
		end_connection(server);
	}
	server->connection = gator_connection_new(server->target, &server->stored, &visitor->link,
						  visitor->greeting.features);
	if (server->connection)
		visitor->visit = VACANT;
	vacate(visitor);
}

/* Of those who wait, the latest is the likeliest to be alive. */
static struct visitor *next_in_line(struct server *server)
{
	struct visitor *next = NULL;

	for (struct visitor *visitor = server->visitors; visitor < server->visitors + VISITORS_MAX;
	     visitor++)
		if (visitor->visit == WAITING && (!next || visitor->deadline > next->deadline))
			next = visitor;
	return next;
}

static void step_visitors(struct server *server, const struct gator_loop *loop)
{
	struct visitor *visitor;

	for (visitor = server->visitors; visitor < server->visitors + VISITORS_MAX; visitor++) {
		if (visitor->visit != GREETING && visitor->visit != DISMISSED)
			continue;
		if (loop->now >= visitor->deadline)
			vacate(visitor);
		else if (gator_loop_ready(loop, visitor->link.in, POLLIN))
			listen_to(server, visitor, loop->now);
	}
	visitor = next_in_line(server);
	if (visitor)
		seat(server, visitor, loop->now);
	for (visitor = server->visitors; visitor < server->visitors + VISITORS_MAX; visitor++)
		if (visitor->visit == WAITING)
			seat(server, visitor, loop->now);
}

static void watch_newcomers(const struct server *server, struct gator_loop *loop)
{
	bool paused = loop->now < server->next_accept;

	if (paused)
		gator_loop_wake_at(loop, server->next_accept);
	for (int i = 0; !paused && i < GATOR_LISTENERS; i++)
		gator_loop_watch(loop, server->sockets.listeners[i], POLLIN);
	gator_loop_watch(loop, server->sockets.discovery, POLLIN);
	for (int i = 0; i < VISITORS_MAX; i++) {
		const struct visitor *visitor = &server->visitors[i];

		if (visitor->visit == VACANT)
			continue;
		gator_loop_wake_at(loop, visitor->deadline);
		if (visitor->visit != WAITING)
			gator_loop_watch(loop, visitor->link.in, POLLIN);
		else if (server->connection)
			gator_loop_wake_at(loop, gator_connection_expiry(server->connection));
	}
}

static void step_newcomers(struct server *server, const struct gator_loop *loop)
{
	step_visitors(server, loop);
	for (int i = 0; i < GATOR_LISTENERS; i++)
		if (gator_loop_ready(loop, server->sockets.listeners[i], POLLIN))
			admit(server, server->sockets.listeners[i], loop->now);
	if (gator_loop_ready(loop, server->sockets.discovery, POLLIN))
		gator_sockets_answer_discovery(&server->sockets, &server->target->options->access);
}

static int serve(struct server *server, struct gator_loop *loop, struct gator_error *error)
{
	while (!server->quitting || server->connection) {
		int result;

		gator_loop_begin(loop);
		if (!server->quitting)
			watch_newcomers(server, loop);
		if (server->connection)
			gator_connection_watch(server->connection, loop);
		result = gator_loop_wait(loop, error);
		if (result)
			return result;
		if (loop->signal && !gator_loop_triggered(loop))
			server->quitting = true;
		if (server->connection && !gator_connection_step(server->connection, loop))
			end_connection(server);
		if (!server->quitting)
			step_newcomers(server, loop);
	}
	return 0;
}

static void announce(const struct server *server)
{
	const struct gator_options *options = server->target->options;
	unsigned int port = server->sockets.port;
	char name[HOST_NAME_MAX + 1] = "";

	gethostname(name, sizeof(name) - 1);
	if (options->uds) {
		gator_log("listening on the abstract socket @" GATOR_UDS_NAME);
	} else if (options->access.network_count) {
		gator_log("listening on port %u, for this machine and the hosts of --allow", port);
		gator_log("from one of them: gator record %s:%u", name, port);
	} else {
		gator_log("listening on port %u, for this machine only: gator record localhost:%u",
			  port, port);
		gator_log("from another, use gator record ssh://%s, or add --allow ADDRESS here",
			  name);
	}
	gator_log_ready();
}

int gator_server_run(struct gator_target *target, struct gator_loop *loop,
		     struct gator_error *error)
{
	const struct gator_options *options = target->options;
	struct server server = { .target = target };
	int result = gator_sockets_open(&server.sockets, options, error)	      ?:
			     gator_configuration_load(&server.stored, options, error) ?:
			     gator_target_choose(target, options->settings.source, error);

	if (!result) {
		announce(&server);
		result = serve(&server, loop, error);
	}
	end_connection(&server);
	for (int i = 0; i < VISITORS_MAX; i++)
		vacate(&server.visitors[i]);
	gator_sockets_close(&server.sockets);
	gator_selection_clear(&server.stored.selection);
	return result;
}
