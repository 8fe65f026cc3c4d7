// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/stdio.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "daemon/connection.h"
#include "daemon/greeting.h"
#include "daemon/log.h"

static int open_link(int link_fd, struct gator_link *link, struct gator_error *error)
{
	int in, out;

	if (link_fd >= 0)
		return gator_link_init(link, link_fd, link_fd, GATOR_COMMAND_MAX, error);
	if (isatty(STDIN_FILENO) || isatty(STDOUT_FILENO))
		return gator_fail(error, -EINVAL,
				  "--stdio needs pipes or a socket, not a terminal");
	/* Moved aside, so that whatever is printed cannot get into the protocol. */
	in = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (in < 0 || out < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return gator_fail_errno(error, "cannot take over standard input and output");
	return gator_link_init(link, in, out, GATOR_COMMAND_MAX, error);
}

static int greet(struct gator_greeting *greeting, struct gator_link *link, struct gator_loop *loop,
		 struct gator_error *error)
{
	int result = 0;

	while (!result) {
		gator_loop_begin(loop);
		gator_loop_watch(loop, link->in, POLLIN);
		result = gator_loop_wait(loop, error);
		if (!result && loop->signal)
			result = gator_fail(error, -EINTR, "interrupted");
		if (!result)
			result = gator_greeting_read(greeting, link, error);
	}
	return result < 0 ? gator_fail(error, result, "no greeting from a host: %s", error->text) :
			    0;
}

static int serve(struct gator_connection *connection, struct gator_loop *loop,
		 struct gator_error *error)
{
	int result;

	do {
		gator_loop_begin(loop);
		gator_connection_watch(connection, loop);
		result = gator_loop_wait(loop, error);
	} while (!result && gator_connection_step(connection, loop));
	if (result) {
		gator_connection_free(connection);
		return result;
	}
	error->text[0] = '\0';
	return gator_connection_free(connection);
}

int gator_stdio_run(struct gator_target *target, struct gator_loop *loop, struct gator_error *error)
{
	struct gator_configuration stored = { 0 };
	struct gator_greeting greeting = { 0 };
	struct gator_connection *connection = NULL;
	struct gator_link link = { 0 };
	int result = gator_configuration_load(&stored, target->options, error) ?:
			     open_link(target->options->link_fd, &link, error) ?:
			     greet(&greeting, &link, loop, error);

	/* gator may have started it through a descriptor, whose number would be its name. */
	prctl(PR_SET_NAME, "gatord");
	if (!result) {
		connection = gator_connection_new(target, &stored, &link, greeting.features);
		result = connection ? serve(connection, loop, error) : gator_no_memory(error);
	}
	if (!connection)
		gator_link_uninit(&link);
	gator_selection_clear(&stored.selection);
	return result;
}
