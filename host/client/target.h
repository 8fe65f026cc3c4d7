/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The TARGET of a command line. */
#ifndef GATOR_HOST_CLIENT_TARGET_H
#define GATOR_HOST_CLIENT_TARGET_H

#include "protocol/env.h"
#include "protocol/error.h"

#define GATOR_TARGET_HELP                                                                   \
	"TARGET is HOST[:PORT], where gatord listens, or ssh://[USER@]HOST[:PORT], which\n" \
	"needs no gatord there. With none, it is this machine."

enum gator_route {
	GATOR_ROUTE_LOCAL,
	GATOR_ROUTE_TCP,
	GATOR_ROUTE_SSH,
};

struct gator_target {
	enum gator_route route;
	char host[256]; /* an IPv6 address has no brackets */
	char user[128]; /* empty unless given */
	uint16_t port;	/* 0 leaves it to ssh */
	bool sudo;
	char name[416]; /* for messages */
};

/* @text is NULL for this machine. A failure is wrong usage. */
int gator_target_parse(struct gator_target *target, const char *text, bool sudo,
		       struct gator_error *error);

#endif
