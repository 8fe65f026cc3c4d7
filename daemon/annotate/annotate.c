// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Applications connect to two sockets. The parent socket only tells them when a capture starts;
 * between captures their connections wait in its backlog. The data socket exists during a capture.
 */
#include "daemon/annotate/annotate.h"

#include <stdio.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/un.h>
#include <unistd.h>

#include "daemon/annotate/filter.h"
#include "daemon/annotate/scope.h"

#define PARENT_SUFFIX "-parent"
#define CONNECTIONS_MAX 1024 /* on each socket */
#define SPARE_DESCRIPTORS 64 /* left for the rest of gatord */
#define EVENT_COST 512	     /* the bytes that serving one socket counts as */
/* A drain reads about this much at most, so that the samples' turn comes soon. */
#define DRAIN_MAX (256U << 10)
/* After a read of less than TRICKLE bytes, the connections do not wake gatord for PAUSE. */
#define TRICKLE 4096
#define PAUSE (5 * GATOR_NS_PER_MS)

struct listener {
	int fd;
	size_t count;
	LIST_HEAD(, connection) connections;
};

struct connection {
	LIST_ENTRY(connection) link;
	struct listener *listener;
	int fd;
	struct gator_filter_stream stream;
};

struct annotate_source {
	struct gator_source source; /* its fd is an epoll set of @sockets and @timer */
	struct listener parents;
	struct listener data;
	/* Of a capture. */
	const struct gator_plan *plan;
	uint64_t since;
	int sockets; /* an epoll set of the listeners and connections */
	int timer;
	bool paused;
	bool stopped;
	struct gator_filter filter;
	char name[];
};

static struct annotate_source *annotate_of(struct gator_source *source)
{
	return container_of(source, struct annotate_source, source);
}

static void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

/* The address is a NUL and the name, with no terminator. Returns -1 if it is taken. */
static int listen_on(const char *name, const char *suffix)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	socklen_t size;

	snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "%s%s", name, suffix);
	size = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address.sun_path + 1);
	if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, size) || listen(fd, SOMAXCONN)))
		close_fd(&fd);
	return fd;
}

static int watch(int set, int operation, int fd, uint32_t events, void *owner)
{
	return epoll_ctl(set, operation, fd, &(struct epoll_event){ events, { .ptr = owner } });
}

static int drop(struct annotate_source *annotate, struct connection *connection)
{
	int status = gator_filter_close(&annotate->filter, &connection->stream);

	/* A child between fork and exec may share the descriptor, which would keep it in the set.
	 */
	watch(annotate->sockets, EPOLL_CTL_DEL, connection->fd, 0, NULL);
	close(connection->fd);
	LIST_REMOVE(connection, link);
	connection->listener->count--;
	free(connection);
	return status;
}

/* Tells a parent connection that a capture runs, and watches it for its end. */
static bool greet(struct annotate_source *annotate, struct connection *parent)
{
	if (send(parent->fd, "", 1, MSG_NOSIGNAL) < 0 && errno != EAGAIN)
		return false;
	return !watch(annotate->sockets, EPOLL_CTL_ADD, parent->fd, EPOLLRDHUP, parent);
}

static bool is_profiled(const struct annotate_source *annotate, int fd)
{
	struct ucred peer;

	return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){ sizeof(peer) }) &&
	       gator_scope_contains(annotate->plan, annotate->since, peer.pid);
}

static void adopt(struct annotate_source *annotate, struct listener *listener, int fd)
{
	bool data = listener == &annotate->data;
	struct connection *connection = NULL;
	struct rlimit limit;

	if (data && !is_profiled(annotate, fd)) {
		close(fd);
		return;
	}
	if (listener->count < CONNECTIONS_MAX && !getrlimit(RLIMIT_NOFILE, &limit) &&
	    (rlim_t)fd + SPARE_DESCRIPTORS < limit.rlim_cur)
		connection = calloc(1, sizeof(*connection));
	if (!connection) {
		annotate->filter.lost += data;
		close(fd);
		return;
	}
	connection->listener = listener;
	connection->fd = fd;
	LIST_INSERT_HEAD(&listener->connections, connection, link);
	listener->count++;
	if (data ? watch(annotate->sockets, EPOLL_CTL_ADD, fd, EPOLLIN, connection) :
		   !greet(annotate, connection)) {
		annotate->filter.lost += data;
		drop(annotate, connection);
	}
}

/*
 * Listeners are armed for one event, and again after each turn, unless gatord is out of
 * descriptors: then it would be woken without end.
 */
static void accept_some(struct annotate_source *annotate, struct listener *listener, int most)
{
	for (int i = 0; i < most; i++) {
		int fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

		if (fd < 0 && errno != EAGAIN) {
			annotate->filter.lost += listener == &annotate->data;
			return;
		}
		if (fd < 0)
			break;
		adopt(annotate, listener, fd);
	}
	watch(annotate->sockets, EPOLL_CTL_MOD, listener->fd, EPOLLIN | EPOLLONESHOT, listener);
}

/* Returns the bytes read, 0 if there were none or the connection has gone, or -ENOMEM. */
static ssize_t read_connection(struct annotate_source *annotate, struct connection *connection)
{
	uint8_t bytes[GATOR_FILTER_CHUNK];
	ssize_t size = read(connection->fd, bytes, sizeof(bytes));
	int status = -EPIPE;

	if (size < 0 && errno == EAGAIN && !annotate->stopped)
		return 0;
	if (size > 0)
		status = gator_filter_feed(&annotate->filter, &connection->stream, bytes, size);
	if (!status)
		return size;
	return drop(annotate, connection) || status == -ENOMEM ? -ENOMEM : 0;
}

/* Gives each ready socket its turn. Returns the work done, in bytes, or -ENOMEM. */
static ssize_t serve(struct annotate_source *annotate)
{
	size_t total = 0;

	gator_filter_tick(&annotate->filter, gator_now());
	while (total < DRAIN_MAX) {
		/* Few at a time, as epoll puts those that it reports at the back of its queue. */
		struct epoll_event events[DRAIN_MAX / GATOR_FILTER_CHUNK / 2];
		int count = epoll_wait(annotate->sockets, events, ARRAY_SIZE(events), 0);

		if (count <= 0)
			break;
		for (int i = 0; i < count; i++) {
			struct connection *connection = events[i].data.ptr;
			void *owner = events[i].data.ptr;
			ssize_t size = 0;

			if (owner == &annotate->parents || owner == &annotate->data)
				accept_some(annotate, owner, 1);
			else if (connection->listener == &annotate->parents)
				drop(annotate, connection);
			else
				size = read_connection(annotate, connection);
			if (size < 0)
				return size;
			total += size + EVENT_COST;
		}
	}
	return (ssize_t)total;
}

/* Setting the timer also takes back an expiry. */
static void set_pause(struct annotate_source *annotate, bool paused)
{
	struct itimerspec timeout = { .it_value.tv_nsec = paused ? PAUSE : 0 };

	if (paused || annotate->paused)
		timerfd_settime(annotate->timer, 0, &timeout, NULL);
	if (paused != annotate->paused)
		watch(annotate->source.fd, EPOLL_CTL_MOD, annotate->sockets, paused ? 0 : EPOLLIN,
		      NULL);
	annotate->paused = paused;
}

static int push(struct annotate_source *annotate, struct gator_sink *sink)
{
	struct gator_buffer *records = &annotate->filter.records;
	int status = gator_filter_report_loss(&annotate->filter);

	if (status || !gator_buffer_size(records))
		return status;
	status = sink->push(sink, GATOR_STREAM_ANNOTATIONS, gator_buffer_front(records),
			    gator_buffer_size(records));
	gator_buffer_consume(records, gator_buffer_size(records));
	return status;
}

static int drain_ready(struct annotate_source *annotate, struct gator_sink *sink)
{
	ssize_t size = serve(annotate);

	set_pause(annotate, size > 0 && size < TRICKLE);
	return size < 0 ? (int)size : push(annotate, sink);
}

/* stop() has shut the connections, so each comes to its end. */
static int drain_rest(struct annotate_source *annotate, struct gator_sink *sink)
{
	int status = 0;

	gator_filter_tick(&annotate->filter, gator_now());
	while (!status && !LIST_EMPTY(&annotate->data.connections)) {
		ssize_t size = read_connection(annotate, LIST_FIRST(&annotate->data.connections));

		status = size < 0 ? (int)size : push(annotate, sink);
	}
	return status;
}

static int drain(struct gator_source *source, struct gator_sink *sink, uint64_t *horizon,
		 struct gator_error *error)
{
	struct annotate_source *annotate = annotate_of(source);
	int status;

	(void)horizon;
	if (source->fd < 0)
		return 0;
	/* What discard() has queued goes first, or it would count against what comes now. */
	status = push(annotate, sink);
	if (!status)
		status = annotate->stopped ? drain_rest(annotate, sink) :
					     drain_ready(annotate, sink);
	return status ? gator_fail(error, status, "cannot store annotations: %s",
				   strerror(-status)) :
			0;
}

/* The filter queues a little and drops the rest. Samples come first when the host is back. */
static void discard(struct gator_source *source)
{
	struct annotate_source *annotate = annotate_of(source);

	if (source->fd < 0)
		return;
	if (annotate->filter.budget > GATOR_ANNOTATE_RATE / 2)
		annotate->filter.budget = GATOR_ANNOTATE_RATE / 2;
	serve(annotate);
}

static void stop(struct gator_source *source)
{
	struct annotate_source *annotate = annotate_of(source);
	struct connection *connection;

	if (source->fd < 0 || annotate->stopped)
		return;
	accept_some(annotate, &annotate->data, SOMAXCONN);
	close_fd(&annotate->data.fd);
	LIST_FOREACH(connection, &annotate->data.connections, link)
	shutdown(connection->fd, SHUT_RD);
	annotate->stopped = true;
}

static void drop_all(struct annotate_source *annotate, struct listener *listener)
{
	struct connection *next;

	for (struct connection *at = LIST_FIRST(&listener->connections); at; at = next) {
		next = LIST_NEXT(at, link);
		drop(annotate, at);
	}
	close_fd(&listener->fd);
}

static void release(struct gator_source *source)
{
	struct annotate_source *annotate = annotate_of(source);

	drop_all(annotate, &annotate->data);
	close_fd(&annotate->sockets);
	close_fd(&annotate->timer);
	close_fd(&source->fd);
	gator_buffer_clear(&annotate->filter.records);
}

static void wake_parents(struct annotate_source *annotate)
{
	struct listener *parents = &annotate->parents;
	struct connection *next;

	for (struct connection *at = LIST_FIRST(&parents->connections); at; at = next) {
		next = LIST_NEXT(at, link);
		if (!greet(annotate, at))
			drop(annotate, at);
	}
	if (parents->fd < 0)
		parents->fd = listen_on(annotate->name, PARENT_SUFFIX);
	if (parents->fd >= 0 && !watch(annotate->sockets, EPOLL_CTL_ADD, parents->fd, 0, parents))
		accept_some(annotate, parents, SOMAXCONN);
}

static int start(struct gator_source *source, const struct gator_plan *plan,
		 struct gator_error *error)
{
	struct annotate_source *annotate = annotate_of(source);
	struct listener *data = &annotate->data;
	int status;

	annotate->plan = plan;
	annotate->since = gator_scope_now();
	annotate->paused = false;
	annotate->stopped = false;
	gator_filter_init(&annotate->filter, gator_now());
	data->fd = listen_on(annotate->name, "");
	if (data->fd < 0)
		return 0;
	source->fd = epoll_create1(EPOLL_CLOEXEC);
	annotate->sockets = epoll_create1(EPOLL_CLOEXEC);
	annotate->timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	if (source->fd < 0 || annotate->sockets < 0 || annotate->timer < 0 ||
	    watch(source->fd, EPOLL_CTL_ADD, annotate->sockets, EPOLLIN, NULL) ||
	    watch(source->fd, EPOLL_CTL_ADD, annotate->timer, EPOLLIN, NULL) ||
	    watch(annotate->sockets, EPOLL_CTL_ADD, data->fd, EPOLLIN | EPOLLONESHOT, data)) {
		status = gator_fail_errno(error, "cannot wait for annotations");
		release(source);
		return status;
	}
	wake_parents(annotate);
	return 0;
}

static int describe(struct gator_source *source, struct gator_inventory *inventory,
		    struct gator_error *error)
{
	(void)error;
	if (annotate_of(source)->parents.fd < 0)
		gator_inventory_warn(
			inventory, "Annotations",
			"Another gatord holds the annotation sockets. While it captures, "
			"applications' annotations go to it.");
	return 0;
}

static int prepare(struct gator_source *source, struct gator_plan *plan, struct gator_error *error)
{
	(void)source;
	(void)plan;
	(void)error;
	return 0;
}

static void destroy(struct gator_source *source)
{
	struct annotate_source *annotate = annotate_of(source);

	drop_all(annotate, &annotate->parents);
	release(source);
	free(annotate);
}

static const struct gator_source_ops ops = {
	.name = "annotations",
	.describe = describe,
	.prepare = prepare,
	.start = start,
	.drain = drain,
	.discard = discard,
	.stop = stop,
	.release = release,
	.destroy = destroy,
};

struct gator_source *gator_annotate_new(const char *name)
{
	size_t size = strlen(name) + 1;
	struct annotate_source *annotate = calloc(1, sizeof(*annotate) + size);

	if (!annotate)
		return NULL;
	memcpy(annotate->name, name, size);
	annotate->source = (struct gator_source){ .ops = &ops, .fd = -1 };
	annotate->parents.fd = listen_on(name, PARENT_SUFFIX);
	annotate->data.fd = -1;
	annotate->sockets = -1;
	annotate->timer = -1;
	return &annotate->source;
}
