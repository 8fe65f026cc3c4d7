/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Which way of finding callers a capture gets. */
#ifndef GATOR_DAEMON_UNWIND_CHOICE_H
#define GATOR_DAEMON_UNWIND_CHOICE_H

#include "daemon/source.h"
#include "protocol/settings.h"

enum gator_audience {
	GATOR_AUDIENCE_PLAIN,	/* takes frames: a plain 680 host, or a local capture */
	GATOR_AUDIENCE_NETWORK, /* our host, across a network in the clear */
	GATOR_AUDIENCE_PRIVATE, /* our host, through ssh, --stdio or loopback */
};

/* The audience that our host is, at the other end of a connected socket. */
enum gator_audience gator_audience_of(int fd);

/* Sets the plan's @unwind, @stack_top and @has_32_bit. Returns a notice for the user, or NULL. */
const char *gator_unwind_choose(struct gator_plan *plan, const struct gator_settings *settings,
				enum gator_audience audience);

#endif
