// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/syncer.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "protocol/env.h"

#define INTERVAL_NS 500000000L

struct file_set {
	int fds[GATOR_SYNCER_FILES];
	size_t count;
};

struct gator_syncer {
	pthread_t thread;
	pthread_cond_t stop_asked;
	pthread_mutex_t lock; /* guards the rest, and is never held during a sync */
	struct file_set due;
	bool stopping;
	int failure;
};

static int sync_files(const struct file_set *files)
{
	int failure = 0;

	/* EINVAL: this file system has no way to sync that kind of file. */
	for (size_t i = 0; i < files->count; i++)
		if (fdatasync(files->fds[i]) && errno != EINVAL)
			failure = -errno;
	return failure;
}

static void *run(void *argument)
{
	struct gator_syncer *syncer = argument;

	pthread_mutex_lock(&syncer->lock);
	while (!syncer->stopping || syncer->due.count) {
		struct file_set files = syncer->due;
		struct timespec next;
		int failure;

		syncer->due.count = 0;
		pthread_mutex_unlock(&syncer->lock);
		clock_gettime(CLOCK_MONOTONIC, &next);
		next.tv_sec += next.tv_nsec >= INTERVAL_NS;
		next.tv_nsec = (next.tv_nsec + INTERVAL_NS) % (long)GATOR_NS_PER_S;
		failure = sync_files(&files);
		pthread_mutex_lock(&syncer->lock);
		if (failure)
			syncer->failure = failure;
		if (!syncer->stopping)
			pthread_cond_clockwait(&syncer->stop_asked, &syncer->lock, CLOCK_MONOTONIC,
					       &next);
	}
	pthread_mutex_unlock(&syncer->lock);
	return NULL;
}

int gator_syncer_start(struct gator_syncer **syncer)
{
	struct gator_syncer *made = gator_alloc(sizeof(*made));
	sigset_t all;
	sigset_t before;
	int result;

	if (!made)
		return -ENOMEM;
	pthread_mutex_init(&made->lock, NULL);
	pthread_cond_init(&made->stop_asked, NULL);
	/* The thread inherits the mask, which leaves signals to the program's own loop. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	result = pthread_create(&made->thread, NULL, run, made);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (result)
		free(made);
	else
		*syncer = made;
	return -result;
}

int gator_syncer_add(struct gator_syncer *syncer, int fd)
{
	struct file_set *due = &syncer->due;
	size_t i = 0;
	int failure;

	pthread_mutex_lock(&syncer->lock);
	while (i < due->count && due->fds[i] != fd)
		i++;
	if (i == due->count && i < GATOR_SYNCER_FILES)
		due->fds[due->count++] = fd;
	failure = syncer->failure;
	pthread_mutex_unlock(&syncer->lock);
	return failure;
}

int gator_syncer_stop(struct gator_syncer *syncer)
{
	int failure;

	pthread_mutex_lock(&syncer->lock);
	syncer->stopping = true;
	pthread_cond_signal(&syncer->stop_asked);
	pthread_mutex_unlock(&syncer->lock);
	pthread_join(syncer->thread, NULL);
	failure = syncer->failure;
	pthread_cond_destroy(&syncer->stop_asked);
	pthread_mutex_destroy(&syncer->lock);
	free(syncer);
	return failure;
}
