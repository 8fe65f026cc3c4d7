// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/keeper.h"

#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/processes.h"
#include "daemon/source.h"

/* Between SIGTERM and SIGKILL, and again before a process that will not die is given up. */
#define GRACE_MS 2000
#define KILL_ROUND_MS 100

struct keeper {
	int fd;
	int children; /* readable at SIGCHLD */
	pid_t command;
};

/* Returns whether any child is left. */
static bool reap(const struct keeper *keeper)
{
	struct signalfd_siginfo info;
	int status;
	pid_t pid;

	while (read(keeper->children, &info, sizeof(info)) > 0)
		continue;
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		if (pid == keeper->command)
			send(keeper->fd, &status, sizeof(status), MSG_NOSIGNAL);
	return pid == 0;
}

/* Returns whether all descendants have gone within @milliseconds. */
static bool outlive(const struct keeper *keeper, int milliseconds)
{
	uint64_t deadline = gator_now() + milliseconds * GATOR_NS_PER_MS;
	struct pollfd children = { .fd = keeper->children, .events = POLLIN };

	while (reap(keeper)) {
		uint64_t now = gator_now();

		if (now >= deadline)
			return false;
		poll(&children, 1, (int)((deadline - now) / GATOR_NS_PER_MS) + 1);
	}
	return true;
}

static void end_descendants(const struct keeper *keeper)
{
	if (!reap(keeper))
		return;
	gator_processes_signal_descendants(SIGTERM);
	if (outlive(keeper, GRACE_MS))
		return;
	/* In rounds, since a process may fork while the others are being found. */
	for (int round = 0; round < GRACE_MS / KILL_ROUND_MS; round++) {
		gator_processes_signal_descendants(SIGKILL);
		if (outlive(keeper, KILL_ROUND_MS))
			return;
	}
}

void gator_keeper_run(int fd, pid_t command)
{
	struct keeper keeper = { .fd = fd, .command = command };
	struct pollfd fds[2] = { { .fd = fd, .events = POLLIN }, { .events = POLLIN } };
	sigset_t child;
	char leave;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	keeper.children = signalfd(-1, &child, SFD_NONBLOCK);
	fds[1].fd = keeper.children;
	while (!fds[0].revents) {
		if (!reap(&keeper))
			return;
		poll(fds, ARRAY_SIZE(fds), -1);
	}
	if (read(fd, &leave, 1) != 1)
		end_descendants(&keeper);
}
