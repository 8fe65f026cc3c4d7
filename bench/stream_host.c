// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * The least that a host can be, to run on the board itself: it has gatord make one capture and
 * copies the compact stream to standard output. Its own cost counts against gatord.
 *
 * usage: stream_host NAME=VALUE..., with the settings of docs/protocol.md
 */
#include <err.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/io.h"
#include "protocol/wire.h"

static pid_t start_agent(int *fd)
{
	char name[] = "gatord", flag[] = "--stdio=9";
	posix_spawn_file_actions_t actions;
	int pair[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
		err(1, "socketpair");
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, pair[1], 9);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	if (posix_spawnp(&pid, name, &actions, NULL, (char *[]){ name, flag, NULL }, environ))
		errx(1, "cannot start gatord");
	posix_spawn_file_actions_destroy(&actions);
	close(pair[1]);
	*fd = pair[0];
	return pid;
}

static void receive(struct gator_link *link)
{
	struct pollfd input = { .fd = link->in, .events = POLLIN };
	struct gator_error error;

	if (poll(&input, 1, -1) < 0)
		err(1, "poll");
	if (gator_link_receive(link, &error) < 0)
		errx(1, "gatord has gone");
}

static void start_capture(struct gator_link *link, char **settings)
{
	char line[GATOR_LINE_MAX], text[4096];
	struct gator_error error;
	size_t size = 0;

	gator_features_format(GATOR_FEATURE_SESSION | GATOR_FEATURE_COMPACT, line);
	dprintf(link->out, "VERSION 680\n%s\nSTREAMLINE\n", line);
	while (!gator_link_line(link, line))
		receive(link);

	for (; *settings; settings++) {
		size += snprintf(text + size, sizeof(text) - size, "%s", *settings) + 1;
		if (size >= sizeof(text))
			errx(2, "the settings are too long");
	}
	if (gator_link_send(link, GATOR_COMMAND_SETTINGS, text, size) ||
	    gator_link_send(link, GATOR_COMMAND_START, "", 0) || gator_link_flush(link, &error) < 0)
		errx(1, "cannot start the capture");
}

static void copy_stream(struct gator_link *link)
{
	struct gator_message message;
	struct gator_error error;

	for (;;) {
		int taken = gator_link_next(link, &message, &error);

		if (taken < 0)
			errx(1, "gatord sent too long a message");
		if (!taken)
			receive(link);
		else if (message.code == GATOR_RESPONSE_DATA)
			return;
		else if (message.code == GATOR_RESPONSE_NAK || message.code == GATOR_RESPONSE_ERROR)
			errx(1, "%.*s", (int)message.size, message.body);
		else if (message.code == GATOR_RESPONSE_COMPACT &&
			 gator_write_all(STDOUT_FILENO, message.body, message.size))
			err(1, "cannot write the stream");
	}
}

int main(int argc, char **argv)
{
	struct gator_error error;
	struct gator_link link;
	int fd, status;
	pid_t agent;

	if (argc < 2)
		errx(2, "give the settings");
	agent = start_agent(&fd);
	if (gator_link_init(&link, fd, fd, GATOR_RESPONSE_MAX, &error))
		errx(1, "cannot set up the link");
	start_capture(&link, argv + 1);
	copy_stream(&link);
	gator_link_uninit(&link);
	close(fd);
	return waitpid(agent, &status, 0) < 0 || status;
}
