/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * gatord's one poll loop. In each turn every part says what it waits for, the loop waits, and every
 * part looks at what is ready. All descriptors are non-blocking, so a stale answer does no harm.
 */
#ifndef GATOR_DAEMON_LOOP_H
#define GATOR_DAEMON_LOOP_H

#include <poll.h>

#include "protocol/env.h"
#include "protocol/error.h"

#define GATOR_LOOP_FDS 48

struct gator_loop {
	uint64_t now; /* when the last wait ended */
	int signal;   /* that arrived in the last wait, or 0 */
	int signal_fd;
	uint64_t deadline;
	nfds_t count;
	struct pollfd fds[GATOR_LOOP_FDS];
};

/* Takes over the signals that end or trigger a capture, and ignores those of failed writes. */
int gator_loop_init(struct gator_loop *loop, struct gator_error *error);
void gator_loop_uninit(struct gator_loop *loop);

/* Starts a turn, in which nothing is yet watched. */
void gator_loop_begin(struct gator_loop *loop);
/* Ignores a negative @fd. */
void gator_loop_watch(struct gator_loop *loop, int fd, short events);
void gator_loop_wake_at(struct gator_loop *loop, uint64_t time);
int gator_loop_wait(struct gator_loop *loop, struct gator_error *error);
/* Whether @fd was watched for one of @events, and has it or has failed. */
bool gator_loop_ready(const struct gator_loop *loop, int fd, short events);

/* Whether the turn's signal asks the flight recorder to save, rather than gatord to end. */
bool gator_loop_triggered(const struct gator_loop *loop);

/* Closes *@fd unless it is negative, and makes it -1. */
void gator_close(int *fd);

#endif
