// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Appends to FILE the nanoseconds that a command takes from fork to wait. Under QEMU's -icount
 * those are instructions.
 *
 * usage: timed FILE COMMAND...
 */
#include <err.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct timespec start, end;
	int status;
	FILE *file;
	pid_t pid;

	if (argc < 3)
		errx(2, "give a file and a command");
	clock_gettime(CLOCK_MONOTONIC, &start);
	if (posix_spawnp(&pid, argv[2], NULL, NULL, argv + 2, environ) ||
	    waitpid(pid, &status, 0) < 0 || status)
		errx(1, "%s failed", argv[2]);
	clock_gettime(CLOCK_MONOTONIC, &end);

	file = fopen(argv[1], "a");
	if (!file)
		err(1, "%s", argv[1]);
	fprintf(file, "%lld\n",
		(end.tv_sec - start.tv_sec) * 1000000000LL + end.tv_nsec - start.tv_nsec);
	return fclose(file) ? 1 : 0;
}
