// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/loop.h"

#include <assert.h>
#include <limits.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "daemon/source.h"

#define NEVER UINT64_MAX

int gator_loop_init(struct gator_loop *loop, struct gator_error *error)
{
	struct sigaction hangup;
	sigset_t taken;

	sigemptyset(&taken);
	sigaddset(&taken, SIGINT);
	sigaddset(&taken, SIGTERM);
	sigaddset(&taken, SIGUSR1);
	sigaddset(&taken, SIGUSR2);
	/* A blocked signal is delivered even if ignored, which would defeat nohup. */
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)
		sigaddset(&taken, SIGHUP);
	sigprocmask(SIG_BLOCK, &taken, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);

	*loop = (struct gator_loop){ .now = gator_now() };
	loop->signal_fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
	return loop->signal_fd < 0 ? gator_fail_errno(error, "cannot receive signals") : 0;
}

void gator_loop_uninit(struct gator_loop *loop)
{
	gator_close(&loop->signal_fd);
}

void gator_loop_begin(struct gator_loop *loop)
{
	loop->count = 0;
	loop->deadline = NEVER;
	gator_loop_watch(loop, loop->signal_fd, POLLIN);
}

void gator_loop_watch(struct gator_loop *loop, int fd, short events)
{
	if (fd < 0)
		return;
	assert(loop->count < GATOR_LOOP_FDS);
	loop->fds[loop->count++] = (struct pollfd){ .fd = fd, .events = events };
}

void gator_loop_wake_at(struct gator_loop *loop, uint64_t time)
{
	if (time < loop->deadline)
		loop->deadline = time;
}

static int timeout_ms(const struct gator_loop *loop)
{
	uint64_t now, left;

	if (loop->deadline == NEVER)
		return -1;
	now = gator_now();
	if (loop->deadline <= now)
		return 0;
	left = (loop->deadline - now + GATOR_NS_PER_MS - 1) / GATOR_NS_PER_MS;
	return left < INT_MAX ? (int)left : INT_MAX;
}

int gator_loop_wait(struct gator_loop *loop, struct gator_error *error)
{
	struct signalfd_siginfo info;

	if (poll(loop->fds, loop->count, timeout_ms(loop)) < 0 && errno != EINTR)
		return gator_fail_errno(error, "cannot wait for events");
	loop->now = gator_now();
	loop->signal = 0;
	if (gator_loop_ready(loop, loop->signal_fd, POLLIN) &&
	    read(loop->signal_fd, &info, sizeof(info)) == sizeof(info))
		loop->signal = (int)info.ssi_signo;
	return 0;
}

bool gator_loop_ready(const struct gator_loop *loop, int fd, short events)
{
	for (nfds_t i = 0; i < loop->count; i++)
		if (loop->fds[i].fd == fd && (loop->fds[i].events & events) && loop->fds[i].revents)
			return true;
	return false;
}

bool gator_loop_triggered(const struct gator_loop *loop)
{
	return loop->signal == SIGUSR1 || loop->signal == SIGUSR2;
}

void gator_close(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}
