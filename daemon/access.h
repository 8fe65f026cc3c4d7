/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Who may talk to gatord. */
#ifndef GATOR_DAEMON_ACCESS_H
#define GATOR_DAEMON_ACCESS_H

#include <netinet/in.h>
#include <sys/socket.h>

#include "protocol/env.h"
#include "protocol/error.h"

#define GATOR_ALLOWED_MAX 64

union gator_address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
	struct sockaddr_storage room;
};

/* An IPv4 network is kept in its IPv6-mapped form. */
struct gator_network {
	struct in6_addr address;
	uint32_t bits;
};

/* A zeroed one admits root, gatord's user and the sudo user, on this machine only. */
struct gator_access {
	struct gator_network networks[GATOR_ALLOWED_MAX];
	size_t network_count;
	uid_t users[GATOR_ALLOWED_MAX];
	size_t user_count;
};

/* @text is ADDR or ADDR/BITS. */
int gator_access_allow(struct gator_access *access, const char *text, struct gator_error *error);
int gator_access_allow_user(struct gator_access *access, const char *name,
			    struct gator_error *error);

/* Whether --allow covers @peer. */
bool gator_access_covers(const struct gator_access *access, const union gator_address *peer);

/* Returns 0 if the peer of the accepted socket @fd may be served, or else the reason. */
int gator_access_check(const struct gator_access *access, int fd, struct gator_error *error);

/* Whether a line of a greeting belongs to an HTTP request or a TLS handshake. */
bool gator_access_is_web(const char *line);

#endif
