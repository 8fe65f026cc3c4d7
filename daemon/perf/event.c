// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/perf/event.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "protocol/record.h"

/* A group has a few members besides the counters that it carries. */
#define READ_WORDS_MAX (3 + 2 * (GATOR_CARRIED_MAX + 4))
/* Reading an inherited group fails while a child is building or dropping its copy. */
#define READ_ATTEMPTS 100

struct perf_event_attr gator_perf_attr(uint32_t type, uint64_t config)
{
	return (struct perf_event_attr){
		.type = type,
		.size = sizeof(struct perf_event_attr),
		.config = config,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME,
		.disabled = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC_RAW,
	};
}

static int open_event(struct perf_event_attr *attr, pid_t tid, int cpu, int group)
{
	long fd = syscall(SYS_perf_event_open, attr, tid, cpu, group, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : (int)fd;
}

int gator_perf_open(const struct perf_event_attr *attr, pid_t tid, int cpu, int group)
{
	struct perf_event_attr copy = *attr;
	int fd = open_event(&copy, tid, cpu, group);
	int unfiltered;

	if ((fd != -EOPNOTSUPP && fd != -EPERM) || !attr->exclude_kernel)
		return fd;
	copy.exclude_kernel = 0;
	unfiltered = open_event(&copy, tid, cpu, group);
	return unfiltered >= 0 ? unfiltered : fd;
}

bool gator_perf_can_filter(const struct perf_event_attr *attr, int cpu)
{
	struct perf_event_attr copy = *attr;
	int fd;

	copy.exclude_kernel = 1;
	fd = open_event(&copy, 0, cpu, -1);
	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

int gator_perf_try(const struct perf_event_attr *attr, pid_t tid, int cpu)
{
	int fd = gator_perf_open(attr, tid, cpu, -1);

	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

int gator_perf_read(int fd, uint64_t format, uint32_t position, struct gator_perf_reading *reading)
{
	bool has_lost = format & GATOR_PERF_FORMAT_LOST;
	uint64_t words[READ_WORDS_MAX];
	const uint64_t *next = words + 1;
	ssize_t size;

	for (int attempt = 1; (size = read(fd, words, sizeof(words))) < 0; attempt++) {
		if (errno != ECHILD || attempt == READ_ATTEMPTS)
			return -errno;
		sched_yield();
	}
	if (!size)
		return -EBUSY;

	*reading = (struct gator_perf_reading){ .value = words[0] };
	if (format & GATOR_PERF_FORMAT_TIMES) {
		reading->enabled = *next++;
		reading->running = *next++;
	}
	if (format & PERF_FORMAT_GROUP) {
		/* A CPU that goes offline breaks its groups up. */
		if (position >= words[0])
			return -ENODEV;
		next += position * (1 + has_lost);
		reading->value = *next++;
	}
	if (has_lost)
		reading->lost = *next;
	return 0;
}

int gator_perf_visit(uint32_t cpu, cpu_set_t *home)
{
	cpu_set_t there;

	CPU_ZERO(&there);
	CPU_SET(cpu, &there);
	if (sched_getaffinity(0, sizeof(*home), home) ||
	    sched_setaffinity(0, sizeof(there), &there))
		return -errno;
	return 0;
}

void gator_perf_leave(const cpu_set_t *home)
{
	sched_setaffinity(0, sizeof(*home), home);
}
