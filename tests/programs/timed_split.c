// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Runs sixty(), thirty() and ten() once each, for exactly those shares of a thread's CPU time.
 * Alike short threads or processes of this kind are the worst case for a timer of their own.
 *
 * usage: timed_split MICROSECONDS [serial|parallel THREADS]
 */
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "tests/programs/work.h"

#define THREADS_MAX 1000

static unsigned long used(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

#define DEFINE_UNTIL(name)                        \
	static FRAME void name(unsigned long end) \
	{                                         \
		while (used() < end)              \
			spin(60000);              \
	}

DEFINE_UNTIL(sixty)
DEFINE_UNTIL(thirty)
DEFINE_UNTIL(ten)

static FRAME void *work(void *argument)
{
	unsigned long length = *(unsigned long *)argument, start = used();

	sixty(start + length * 6 / 10);
	thirty(start + length * 9 / 10);
	ten(start + length);
	return NULL;
}

int main(int argc, char **argv)
{
	unsigned long length = number_argument(argc, argv, 1, 1000000);
	unsigned long count = number_argument(argc, argv, 3, 0), joined = 0;
	pthread_t threads[THREADS_MAX];

	if (!count)
		work(&length);
	for (unsigned long i = 0; i < count; i++) {
		if (i == THREADS_MAX || pthread_create(&threads[i], NULL, work, &length))
			errx(1, "cannot make thread %lu", i);
		if (!strcmp(argv[2], "serial"))
			pthread_join(threads[joined++], NULL);
	}
	while (joined < count)
		pthread_join(threads[joined++], NULL);
	return 0;
}
