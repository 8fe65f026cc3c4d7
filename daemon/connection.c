// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/connection.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/capture.h"
#include "daemon/dialogue.h"
#include "daemon/log.h"
#include "daemon/pipeline.h"
#include "daemon/relay.h"
#include "daemon/sockets.h"

/* With this much unsent, the sources are left to fill their rings and count the loss. */
#define CONGESTED_BYTES (1U << 20)
/* With this much, commands wait too, since each may add an answer. */
#define DEAF_BYTES (32U << 20)
#define DEAF_SETUP_BYTES CONGESTED_BYTES

/* Times without progress on the link. */
#define OUTPUT_STALL GATOR_NS_PER_S	 /* before the command's output is dropped */
#define IDLE_GRACE (2 * GATOR_NS_PER_S)	 /* before a host with no capture gives way */
#define STALL_GRACE (8 * GATOR_NS_PER_S) /* the same in a capture, with data waiting */
#define CLOSE_GRACE (5 * GATOR_NS_PER_S) /* for a host to close after the last byte */
#define HEARTBEAT_GRACE (30 * GATOR_NS_PER_S)
#define HEALTH_INTERVAL (2 * GATOR_NS_PER_S)

enum state {
	SETUP,
	CAPTURING,
	ENDED,	  /* after the end marker of an extended host, which may go on with side messages */
	FLUSHING, /* nothing more will be queued */
	DRAINING, /* half-closed: a reset would destroy what the host has yet to read */
	CLOSED,
};

struct gator_connection {
	enum state state;
	struct gator_target *target;
	struct gator_link link;
	struct gator_link held; /* only a queue, for the data of a one-shot capture */
	unsigned int features;
	struct gator_dialogue dialogue;
	struct gator_services services;
	struct gator_pipeline pipeline;
	struct gator_relay relay;
	struct gator_outlet outlet;
	struct gator_capture capture;
	bool unread;   /* the input may hold whole commands */
	bool hung_up;  /* the host will send no more */
	bool leaving;  /* it has disconnected, or failed: close after the capture */
	bool broken;   /* nothing can be sent */
	bool quitting; /* gatord is to exit, and waits only for a host that makes progress */
	bool cut;      /* and waits no longer */
	int result;    /* with @error, for the Error response */
	struct gator_error error;
	uint64_t heard;	  /* when a byte last came in */
	uint64_t written; /* when a byte last went out, or none was waiting */
	uint64_t next_health_check;
};

static bool is_extended(const struct gator_connection *connection)
{
	return connection->features & GATOR_FEATURE_SESSION;
}

static bool shares_terminal(const struct gator_connection *connection)
{
	return connection->target->options->link_fd >= 0;
}

static void notice(struct gator_outlet *outlet, const char *text)
{
	struct gator_connection *connection = container_of(outlet, struct gator_connection, outlet);

	if (!is_extended(connection) ||
	    gator_link_send_side(&connection->link, GATOR_SIDE_NOTICE, text, strlen(text)))
		gator_log("%s", text);
}

/*
 * Where the scheduler groups by session, a crowd of the command's threads would leave us one share
 * in the crowd's, too little to keep the rings empty. The command has the terminal by now.
 */
static int leave_session(struct gator_outlet *outlet, struct gator_error *error)
{
	(void)outlet;
	(void)error;
	setsid();
	return 0;
}

struct gator_connection *gator_connection_new(struct gator_target *target,
					      struct gator_configuration *stored,
					      const struct gator_link *link, unsigned int features)
{
	struct gator_connection *connection = calloc(1, sizeof(*connection));

	if (!connection)
		return NULL;
	connection->features = features;
	if (is_extended(connection) && gator_services_init(&connection->services, target)) {
		gator_services_uninit(&connection->services);
		free(connection);
		return NULL;
	}
	connection->target = target;
	connection->link = *link;
	connection->unread = true;
	connection->heard = connection->written = gator_now();
	gator_dialogue_init(&connection->dialogue, target, stored, features);
	if (is_extended(connection) && (features & GATOR_FEATURE_COMPACT))
		connection->dialogue.wishes.audience = target->options->mode == GATOR_MODE_SERVER ?
							       gator_audience_of(link->in) :
							       GATOR_AUDIENCE_PRIVATE;
	return connection;
}

int gator_connection_free(struct gator_connection *connection)
{
	int result;

	if (!connection)
		return 0;
	result = connection->result;
	if (connection->state == CAPTURING)
		gator_capture_uninit(&connection->capture);
	gator_relay_close(&connection->relay);
	gator_pipeline_uninit(&connection->pipeline);
	gator_services_uninit(&connection->services);
	gator_dialogue_uninit(&connection->dialogue);
	gator_link_uninit(&connection->held);
	gator_link_uninit(&connection->link);
	if (connection->link.out != connection->link.in)
		close(connection->link.out);
	close(connection->link.in);
	free(connection);
	return result;
}

/* Queues the last response, if there is one. A running capture comes back here when it is done. */
static void leave(struct gator_connection *connection)
{
	struct gator_error unsent;

	connection->leaving = true;
	if (connection->state == CAPTURING || connection->state >= FLUSHING)
		return;
	if (connection->result)
		gator_respond(&connection->link, GATOR_RESPONSE_ERROR, connection->error.text,
			      &unsent);
	connection->state = FLUSHING;
}

static void fail(struct gator_connection *connection, int result, const struct gator_error *error)
{
	if (!connection->result) {
		connection->result = result;
		connection->error = *error;
		/* Without a port, standard error is the user's, whom the host tells. */
		if (connection->target->options->mode == GATOR_MODE_SERVER)
			gator_log("%s", error->text);
	}
	if (connection->state == CAPTURING)
		gator_capture_abandon(&connection->capture);
	leave(connection);
}

static void break_off(struct gator_connection *connection, int result,
		      const struct gator_error *error)
{
	if (connection->state < FLUSHING)
		fail(connection, result, error);
	connection->broken = connection->hung_up = true;
}

static int start_capture(struct gator_connection *connection, struct gator_error *error)
{
	struct gator_job *job = &connection->dialogue.job;
	bool foreground = shares_terminal(connection);
	int result = gator_dialogue_prepare(&connection->dialogue, error);

	if (!result && job->settings.argc && is_extended(connection) && !foreground)
		result = gator_relay_open(&connection->relay, error);
	if (result)
		return result;
	if (gator_pipeline_init(&connection->pipeline, connection->features & GATOR_FEATURE_COMPACT,
				job->one_shot ? &connection->held : &connection->link,
				&connection->services))
		return gator_no_memory(error);
	connection->outlet = (struct gator_outlet){
		.sink = connection->pipeline.sink,
		.started = foreground ? leave_session : NULL,
		.notice = notice,
		.launch = { .origin = &connection->target->origin,
			    .foreground = foreground,
			    .output = connection->relay.open ? connection->relay.writers : NULL },
	};
	connection->state = CAPTURING;
	gator_capture_start(&connection->capture, connection->target, job, &connection->outlet);
	return 0;
}

static int report_exit(struct gator_connection *connection)
{
	const struct gator_launch *launch = &connection->capture.launch;
	uint8_t fields[GATOR_EXIT_FIELDS] = {
		[GATOR_EXIT_STATUS] = WIFEXITED(launch->status) ? WEXITSTATUS(launch->status) : 0,
		[GATOR_EXIT_SIGNAL] = WIFSIGNALED(launch->status) ? WTERMSIG(launch->status) : 0,
		[GATOR_EXIT_STOPPED] = launch->stopped,
	};

	if (!is_extended(connection) || !connection->capture.began || !launch->exited)
		return 0;
	return gator_link_send_side(&connection->link, GATOR_SIDE_EXIT, fields, sizeof(fields));
}

static int release_held(struct gator_connection *connection)
{
	struct gator_buffer *held = &connection->held.output;
	int result = 0;

	if (held->end)
		result = gator_buffer_append(&connection->link.output, held->data, held->end);
	gator_buffer_clear(held);
	return result;
}

static void finish_capture(struct gator_connection *connection)
{
	struct gator_capture *capture = &connection->capture;
	int result = release_held(connection)					       ?:
			     gator_relay_finish(&connection->relay, &connection->link) ?:
			     report_exit(connection);
	struct gator_error error;

	if (!result && !capture->result && !connection->result)
		result = gator_link_send(&connection->link, GATOR_RESPONSE_DATA, NULL, 0);
	gator_capture_uninit(capture);
	gator_pipeline_uninit(&connection->pipeline);
	connection->state = ENDED;
	if (capture->result)
		fail(connection, capture->result, &capture->error);
	else if (result)
		fail(connection, gator_no_memory(&error), &error);
	else if (connection->leaving || !is_extended(connection))
		leave(connection);
}

static int obey(struct gator_connection *connection, const struct gator_message *message,
		struct gator_error *error)
{
	struct gator_link *link = &connection->link;
	bool setup = connection->state == SETUP;
	uint8_t code = message->code;

	if (connection->target->options->debug)
		gator_log("command %u with %u bytes", code, message->size);
	if (code > GATOR_COMMAND_PING && !is_extended(connection))
		code = UINT8_MAX;
	switch (code) {
	case GATOR_COMMAND_REQUEST:
	case GATOR_COMMAND_DELIVER:
	case GATOR_COMMAND_SETTINGS:
		if (setup)
			return gator_dialogue_answer(&connection->dialogue, link, message, error);
		return gator_respond(link, GATOR_RESPONSE_NAK, "the capture has started", error);
	case GATOR_COMMAND_START:
		return setup ? start_capture(connection, error) : 0;
	case GATOR_COMMAND_STOP:
	case GATOR_COMMAND_DISCONNECT:
		if (connection->state == CAPTURING)
			gator_capture_stop(&connection->capture);
		if (setup || code == GATOR_COMMAND_DISCONNECT)
			leave(connection);
		return 0;
	case GATOR_COMMAND_PING:
		return gator_respond(link, GATOR_RESPONSE_ACK, "", error);
	case GATOR_COMMAND_SIDE:
		return gator_services_receive(&connection->services, link, message, error);
	default:
		gator_fail(error, -EINVAL, "unknown command %u", message->code);
		return gator_respond(link, GATOR_RESPONSE_NAK, error->text, error);
	}
}

static bool is_deaf(const struct gator_connection *connection)
{
	return gator_link_pending(&connection->link) >
	       (connection->state == SETUP ? DEAF_SETUP_BYTES : DEAF_BYTES);
}

static void receive(struct gator_connection *connection, const struct gator_loop *loop)
{
	struct gator_error error;
	int result = gator_link_receive(&connection->link, &error);

	if (result == -EPIPE) {
		connection->hung_up = true;
		if (connection->state == CAPTURING)
			gator_capture_stop(&connection->capture);
		leave(connection);
	} else if (result < 0) {
		break_off(connection, result, &error);
	} else if (connection->leaving) {
		gator_buffer_clear(&connection->link.input);
	} else if (result) {
		connection->unread = true;
		connection->heard = loop->now;
	}
}

/* One command in a turn, so that a host that sends many cannot hold up all else. */
static void obey_next(struct gator_connection *connection)
{
	struct gator_message message;
	struct gator_error error;
	int result = connection->leaving ? 0 : gator_link_next(&connection->link, &message, &error);

	connection->unread = result > 0 && gator_buffer_size(&connection->link.input);
	if (result > 0) {
		bool waiting = gator_link_pending(&connection->link);

		/* The time that a slow command takes is not the host's idleness. */
		result = obey(connection, &message, &error);
		connection->heard = gator_now();
		if (!waiting)
			connection->written = connection->heard;
	}
	if (result < 0)
		fail(connection, result, &error);
}

static bool has_stalled(const struct gator_connection *connection, const struct gator_loop *loop)
{
	return loop->now > connection->written + OUTPUT_STALL;
}

static void step_capture(struct gator_connection *connection, const struct gator_loop *loop)
{
	struct gator_capture *capture = &connection->capture;
	size_t one_shot = connection->dialogue.job.one_shot;
	struct gator_error error;

	gator_capture_step(capture, loop);
	if (one_shot && gator_link_pending(&connection->held) >= one_shot)
		gator_capture_stop(capture);
	if (gator_relay_step(&connection->relay, &connection->link, has_stalled(connection, loop),
			     loop))
		fail(connection, gator_no_memory(&error), &error);
	if (connection->target->options->mode == GATOR_MODE_SERVER && !connection->broken &&
	    loop->now >= connection->next_health_check) {
		connection->next_health_check = loop->now + HEALTH_INTERVAL;
		if (gator_socket_is_dead(connection->link.out))
			break_off(connection,
				  gator_fail(&error, -ETIMEDOUT, "the host has stopped answering"),
				  &error);
	}
	if (capture->state == GATOR_CAPTURE_DONE)
		finish_capture(connection);
}

static bool can_pump(const struct gator_connection *connection)
{
	return !connection->leaving && !gator_link_pending(&connection->link) &&
	       gator_services_busy(&connection->services);
}

static void send_pending(struct gator_connection *connection, const struct gator_loop *loop)
{
	struct gator_link *link = &connection->link;
	struct gator_error error;
	size_t before;
	int result;

	if (can_pump(connection)) {
		result = gator_services_pump(&connection->services, link, &error);
		if (result)
			fail(connection, result, &error);
		connection->heard = loop->now;
	}
	before = gator_link_pending(link);
	result = connection->broken ? 0 : gator_link_flush(link, &error);
	if (result)
		break_off(connection, result, &error);
	if (connection->broken)
		gator_buffer_clear(&link->output);
	if (gator_link_pending(link) < before ||
	    (connection->state == CAPTURING && !gator_link_pending(link)))
		connection->written = loop->now;
	connection->outlet.congested = gator_link_pending(link) > CONGESTED_BYTES;
}

static uint64_t last_progress(const struct gator_connection *connection)
{
	return connection->heard > connection->written ? connection->heard : connection->written;
}

/* When the connection closes whatever the host does, or UINT64_MAX. */
static uint64_t close_time(const struct gator_connection *connection)
{
	if (connection->state == CAPTURING)
		return UINT64_MAX;
	if (connection->state == DRAINING || connection->quitting)
		return last_progress(connection) + CLOSE_GRACE;
	return UINT64_MAX;
}

/* When a host that has promised a heartbeat is taken for dead, or UINT64_MAX. */
static uint64_t death_time(const struct gator_connection *connection)
{
	if (!(connection->features & GATOR_FEATURE_HEARTBEAT) || connection->state == SETUP ||
	    connection->broken)
		return UINT64_MAX;
	return connection->heard + HEARTBEAT_GRACE;
}

static void take_signal(struct gator_connection *connection, const struct gator_loop *loop)
{
	bool capturing = connection->state == CAPTURING;

	if (gator_loop_triggered(loop)) {
		if (capturing)
			gator_capture_trigger(&connection->capture);
		return;
	}
	if (capturing)
		gator_capture_stop(&connection->capture);
	/* The terminal's Ctrl-C reaches the host too, which decides what follows. */
	if (loop->signal == SIGINT && shares_terminal(connection))
		return;
	/* A second signal does not wait for the host. */
	connection->cut = connection->quitting || connection->state == SETUP;
	connection->quitting = true;
}

bool gator_connection_step(struct gator_connection *connection, const struct gator_loop *loop)
{
	struct gator_link *link = &connection->link;
	struct gator_error error;

	if (loop->signal)
		take_signal(connection, loop);
	if (connection->cut)
		return false;
	if (gator_loop_ready(loop, link->in, POLLIN) && !connection->unread)
		receive(connection, loop);
	if (connection->unread && !is_deaf(connection))
		obey_next(connection);
	if (loop->now >= death_time(connection))
		break_off(connection, gator_fail(&error, -ETIMEDOUT, "the host has fallen silent"),
			  &error);
	if (connection->state == CAPTURING)
		step_capture(connection, loop);
	send_pending(connection, loop);
	if (connection->state == FLUSHING && !gator_link_pending(link))
		connection->state = shutdown(link->out, SHUT_WR) ? CLOSED : DRAINING;
	if ((connection->state == DRAINING && connection->hung_up) ||
	    loop->now >= close_time(connection))
		connection->state = CLOSED;
	return connection->state != CLOSED;
}

void gator_connection_watch(const struct gator_connection *connection, struct gator_loop *loop)
{
	const struct gator_link *link = &connection->link;

	if (!connection->hung_up && !connection->unread)
		gator_loop_watch(loop, link->in, POLLIN);
	if (gator_link_pending(link))
		gator_loop_watch(loop, link->out, POLLOUT);
	if ((connection->unread && !is_deaf(connection)) || can_pump(connection))
		gator_loop_wake_at(loop, 0);
	gator_loop_wake_at(loop, close_time(connection));
	gator_loop_wake_at(loop, death_time(connection));
	if (connection->state == CAPTURING) {
		gator_capture_watch(&connection->capture, loop);
		gator_relay_watch(&connection->relay, link, has_stalled(connection, loop), loop);
	}
}

uint64_t gator_connection_expiry(const struct gator_connection *connection)
{
	if (gator_link_pending(&connection->link))
		return connection->written +
		       (connection->state == SETUP ? IDLE_GRACE : STALL_GRACE);
	if (connection->state != CAPTURING)
		return last_progress(connection) + IDLE_GRACE;
	return connection->capture.state > GATOR_CAPTURE_RUNNING ?
		       last_progress(connection) + STALL_GRACE :
		       UINT64_MAX;
}

void gator_connection_evict(struct gator_connection *connection)
{
	struct gator_error error;

	if (connection->state >= FLUSHING)
		return;
	fail(connection,
	     gator_fail(&error, -EBUSY, "another host has taken the place of one that was idle"),
	     &error);
	gator_link_flush(&connection->link, &error);
}
