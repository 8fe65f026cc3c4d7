/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The command that a capture runs. Between it and gatord stands a keeper process, which adopts its
 * orphans and ends them all when its socket to gatord closes, even if gatord was killed.
 */
#ifndef GATOR_DAEMON_LAUNCH_H
#define GATOR_DAEMON_LAUNCH_H

#include <sys/resource.h>

#include "protocol/settings.h"

/* What gatord changes in itself and a command must not inherit. */
struct gator_origin {
	int priority;
	struct rlimit files;
};

void gator_origin_save(struct gator_origin *origin);

struct gator_launch_options {
	const struct gator_origin *origin;
	/* The command keeps gatord's standard input and process group, and with them its terminal.
	 */
	bool foreground;
	/* Its standard output and error, or NULL for gatord's own. */
	const int *output;
};

/* Set @gate and @fd to -1 for one that has not been started. */
struct gator_launch {
	pid_t pid;
	pid_t keeper;
	int gate; /* to the command, until it calls exec */
	int fd;	  /* to the keeper; -1 once that has gone */
	bool foreground;
	bool exited;
	bool stopped; /* it was still running at gator_launch_end() */
	int status;   /* as from waitpid(), once it has exited */
};

/* Starts the command of @settings, and holds it before exec. On failure nothing is left. */
int gator_launch_hold(struct gator_launch *launch, const struct gator_settings *settings,
		      const struct gator_launch_options *options, struct gator_error *error);
/* Lets it call exec, and returns the outcome. */
int gator_launch_release(struct gator_launch *launch, struct gator_error *error);
/* Call when @fd is readable. */
void gator_launch_update(struct gator_launch *launch);
/*
 * Asks the keeper to end the command and its descendants, which takes a few seconds at most. What a
 * foreground command that has exited left running is the user's own, and stays.
 */
void gator_launch_end(struct gator_launch *launch);
/* The same, and waits for it. */
void gator_launch_finish(struct gator_launch *launch);

#endif
