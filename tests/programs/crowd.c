// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Works among many threads and executable mappings, to show costs that grow with either.
 *
 * usage: crowd [MILLIONS [THREADS [MAPPINGS]]]
 * The threads (5,000) all exist at once, and take turns at an equal share of the instructions.
 */
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>

#include "tests/programs/work.h"

struct crowd {
	sem_t turn, done;
	pthread_barrier_t end;
	unsigned long share;
};

static FRAME void *take_turn(void *argument)
{
	struct crowd *crowd = argument;

	sem_wait(&crowd->turn);
	spin(crowd->share);
	sem_post(&crowd->done);
	pthread_barrier_wait(&crowd->end);
	return NULL;
}

/* Each maps the start of the file again, so that the kernel cannot merge neighbours. */
static void map_self(unsigned long count)
{
	int fd = open("/proc/self/exe", O_RDONLY);

	while (count--) {
		if (mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) == MAP_FAILED)
			err(1, "mmap");
	}
}

int main(int argc, char **argv)
{
	unsigned long long millions = number_argument(argc, argv, 1, 1000);
	unsigned long threads = number_argument(argc, argv, 2, 5000);
	static struct crowd crowd;
	pthread_attr_t small;

	if (!threads)
		errx(2, "at least one thread must do the work");
	map_self(number_argument(argc, argv, 3, 5000));
	crowd.share = millions * 1000000 / threads + 2;
	sem_init(&crowd.turn, 0, 0);
	sem_init(&crowd.done, 0, 0);
	pthread_barrier_init(&crowd.end, NULL, threads + 1);
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);

	for (unsigned long index = 0; index < threads; index++) {
		pthread_t thread;

		if (pthread_create(&thread, &small, take_turn, &crowd))
			errx(1, "cannot create thread %lu", index);
	}
	while (threads--) {
		sem_post(&crowd.turn);
		sem_wait(&crowd.done);
	}
	pthread_barrier_wait(&crowd.end);
	return 0;
}
