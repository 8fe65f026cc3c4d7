// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Runs a command for a time, ends it, and writes the CPU seconds of all its processes to a file.
 * It fails if the command ends by itself.
 *
 * usage: limit SECONDS FILE COMMAND...
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct rusage usage;
	FILE *file;
	pid_t pid;

	if (argc < 4)
		errx(2, "give seconds, a file and a command");
	/* Orphans come here, so that their time is counted too. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	pid = fork();
	if (pid < 0)
		err(1, "fork");
	if (!pid) {
		setpgid(0, 0);
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
		execvp(argv[3], argv + 3);
		_exit(1);
	}

	sleep(strtoul(argv[1], NULL, 10));
	if (waitpid(pid, NULL, WNOHANG))
		errx(1, "%s ended early", argv[3]);
	kill(-pid, SIGKILL);
	while (wait(NULL) > 0)
		;

	getrusage(RUSAGE_CHILDREN, &usage);
	file = fopen(argv[2], "w");
	if (!file)
		err(1, "%s", argv[2]);
	fprintf(file, "%f\n",
		(double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
			(double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
	return fclose(file) != 0;
}
