// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Spends 60, 30 and 10% of its instructions in sixty(), thirty() and ten().
 *
 * usage: split [MILLIONS [processes|threads COUNT]]
 * Each of the processes or threads, one after another, executes MILLIONS of instructions.
 */
#include <pthread.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/programs/split.h"

DEFINE_SHARE(sixty, 60)
DEFINE_SHARE(thirty, 30)
DEFINE_SHARE(ten, 10)

static FRAME void *work(void *millions)
{
	run_rounds(*(unsigned long *)millions, call_sixty, call_thirty);
	return NULL;
}

static void in_process(char **argv)
{
	char *arguments[] = { argv[0], argv[1], NULL };
	int status;
	pid_t pid;

	if (posix_spawnp(&pid, argv[0], NULL, NULL, arguments, environ) ||
	    waitpid(pid, &status, 0) < 0 || status)
		errx(1, "cannot run %s", argv[0]);
}

static void in_thread(unsigned long millions)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, work, &millions) || pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
}

int main(int argc, char **argv)
{
	unsigned long millions = number_argument(argc, argv, 1, 1000);

	if (argc <= 2) {
		work(&millions);
		return 0;
	}
	for (unsigned long left = number_argument(argc, argv, 3, 20); left; left--) {
		if (!strcmp(argv[2], "processes"))
			in_process(argv);
		else if (!strcmp(argv[2], "threads"))
			in_thread(millions);
		else
			errx(2, "'%s' is neither 'processes' nor 'threads'", argv[2]);
	}
	return 0;
}
