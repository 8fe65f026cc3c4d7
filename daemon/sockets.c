// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/sockets.h"

#include <netinet/tcp.h>
#include <sys/un.h>
#include <unistd.h>

#include "daemon/log.h"
#include "daemon/loop.h"
#include "protocol/frame.h"
#include "protocol/wire.h"

#define BACKLOG 64
#define DISCOVERY_PORT 30001
/* The kernel holds no more that is not yet on its way, so new samples wait behind little. */
#define UNSENT_BYTES 65536
#define KEEPALIVE_SECONDS 5
#define KEEPALIVE_PROBES 3
#define DEAD_AFTER_MS 15000
#define DEAD_AFTER_TRIES 2

struct discovery_answer {
	char tag[8];
	uint8_t unused[20];
	char name[40];
	uint32_t gap;
	uint32_t port; /* 0 for GATOR_PORT */
	uint32_t version;
	uint32_t end;
};

_Static_assert(sizeof(struct discovery_answer) == 84, "the layout is the protocol's");

static void set_option(int fd, int level, int name, int value)
{
	setsockopt(fd, level, name, &value, sizeof(value));
}

/* Returns the socket, or -1 with errno set. */
static int open_bound(int type, const void *address, socklen_t size)
{
	int family = ((const struct sockaddr *)address)->sa_family;
	int fd = socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	int cause;

	if (fd < 0)
		return -1;
	if (type == SOCK_STREAM)
		set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
	if (family == AF_INET6)
		set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 1);
	if (!bind(fd, address, size) && (type != SOCK_STREAM || !listen(fd, BACKLOG)))
		return fd;
	cause = errno;
	close(fd);
	errno = cause;
	return -1;
}

static int listen_uds(struct gator_sockets *sockets, struct gator_error *error)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX, .sun_path = "\0" GATOR_UDS_NAME };

	sockets->listeners[0] =
		open_bound(SOCK_STREAM, &address,
			   offsetof(struct sockaddr_un, sun_path) + sizeof(GATOR_UDS_NAME));
	if (sockets->listeners[0] < 0)
		return gator_fail_errno(error, "cannot listen on the socket @" GATOR_UDS_NAME);
	return 0;
}

static int listen_tcp(struct gator_sockets *sockets, uint16_t port, bool open,
		      struct gator_error *error)
{
	struct sockaddr_in v4 = { .sin_family = AF_INET,
				  .sin_port = htons(port),
				  .sin_addr.s_addr = htonl(open ? INADDR_ANY : INADDR_LOOPBACK) };
	struct sockaddr_in6 v6 = { .sin6_family = AF_INET6,
				   .sin6_addr = open ? in6addr_any : in6addr_loopback };
	socklen_t size = sizeof(v4);

	sockets->listeners[0] = open_bound(SOCK_STREAM, &v4, sizeof(v4));
	if (sockets->listeners[0] < 0 ||
	    getsockname(sockets->listeners[0], (struct sockaddr *)&v4, &size))
		return gator_fail_errno(error, "cannot listen on port %u", port);
	sockets->port = ntohs(v4.sin_port);
	v6.sin6_port = v4.sin_port;
	sockets->listeners[1] = open_bound(SOCK_STREAM, &v6, sizeof(v6));
	/* A machine may have no IPv6. But whoever holds the port there would get "localhost". */
	if (sockets->listeners[1] < 0 && errno == EADDRINUSE && port)
		return gator_fail_errno(error, "cannot listen on IPv6 port %u", port);
	if (!open)
		return 0;
	v4.sin_port = htons(DISCOVERY_PORT);
	sockets->discovery = open_bound(SOCK_DGRAM, &v4, sizeof(v4));
	if (sockets->discovery < 0)
		gator_log("no discovery: UDP port %d: %s", DISCOVERY_PORT, strerror(errno));
	return 0;
}

int gator_sockets_open(struct gator_sockets *sockets, const struct gator_options *options,
		       struct gator_error *error)
{
	*sockets = (struct gator_sockets){ .listeners = { -1, -1 }, .discovery = -1 };
	if (options->uds)
		return listen_uds(sockets, error);
	return listen_tcp(sockets, options->port, options->access.network_count, error);
}

void gator_sockets_close(struct gator_sockets *sockets)
{
	for (int i = 0; i < GATOR_LISTENERS; i++)
		gator_close(&sockets->listeners[i]);
	gator_close(&sockets->discovery);
}

void gator_sockets_answer_discovery(const struct gator_sockets *sockets,
				    const struct gator_access *access)
{
	static const char expected[12] = { 'D', 'S', 'T', '_', 'R', 'E', 'Q', ' ', 0, 0, 0, 0x64 };
	struct discovery_answer answer = {
		.tag = { 'S', 'T', 'R', '_', 'A', 'N', 'S', ' ' },
		.port = sockets->port == GATOR_PORT ? 0 : sockets->port,
		.version = GATOR_PROTOCOL_VERSION,
	};
	union gator_address peer = { 0 };
	socklen_t size = sizeof(peer);
	char query[sizeof(expected) + 1];

	if (recvfrom(sockets->discovery, query, sizeof(query), 0, &peer.any, &size) !=
		    sizeof(expected) ||
	    memcmp(query, expected, sizeof(expected)) != 0 || !gator_access_covers(access, &peer))
		return;
	gethostname(answer.name, sizeof(answer.name) - 1);
	sendto(sockets->discovery, &answer, sizeof(answer), 0, &peer.any, size);
}

int gator_socket_accept(int listener)
{
	int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	if (fd < 0)
		return -1;
	/* A Unix socket refuses those of TCP, and needs none. */
	set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
	set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES);
	set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_SECONDS);
	set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_SECONDS);
	set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
	set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
	return fd;
}

bool gator_socket_is_dead(int fd)
{
	struct tcp_info info;
	socklen_t size = sizeof(info);

	return !getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &size) &&
	       info.tcpi_last_ack_recv > DEAD_AFTER_MS &&
	       (info.tcpi_retransmits >= DEAD_AFTER_TRIES || info.tcpi_probes >= DEAD_AFTER_TRIES);
}
