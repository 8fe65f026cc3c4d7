// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Forks and switches constantly: each child bounces a byte with its parent, then exits.
 *
 * usage: switches [CHILDREN [BOUNCES]]
 * On one CPU a bounce is two context switches. A child of 40 bounces costs about a million
 * instructions.
 */
#include <sys/wait.h>
#include <unistd.h>

#include "tests/programs/work.h"

static FRAME void send_byte(int fd)
{
	if (write(fd, "", 1) != 1)
		err(1, "write");
}

static FRAME void receive_byte(int fd)
{
	char byte;

	if (read(fd, &byte, 1) != 1)
		err(1, "read");
}

static FRAME void run_child(const int down[2], const int up[2], unsigned long bounces)
{
	pid_t pid = fork();

	if (pid < 0)
		err(1, "fork");
	while (bounces--) {
		if (pid) {
			send_byte(down[1]);
			receive_byte(up[0]);
		} else {
			receive_byte(down[0]);
			send_byte(up[1]);
		}
	}
	if (!pid)
		_exit(0);
	waitpid(pid, NULL, 0);
}

int main(int argc, char **argv)
{
	unsigned long children = number_argument(argc, argv, 1, 1000);
	unsigned long bounces = number_argument(argc, argv, 2, 40);
	int down[2], up[2];

	if (pipe(down) || pipe(up))
		err(1, "pipe");
	while (children--)
		run_child(down, up, bounces);
	return 0;
}
