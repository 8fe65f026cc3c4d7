// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/perf/ring.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "protocol/record.h"

int gator_perf_ring_map(struct gator_perf_ring *ring, int fd, uint32_t cpu, size_t size)
{
	size_t page_size = getpagesize();
	void *map = mmap(NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (map == MAP_FAILED)
		return -errno;
	*ring = (struct gator_perf_ring){
		.page = map,
		.data = (const uint8_t *)map + page_size,
		.size = size,
		.cpu = cpu,
		.fd = fd,
	};
	return 0;
}

int gator_perf_ring_open(struct gator_perf_ring *ring, uint32_t cpu, size_t size, size_t watermark)
{
	struct perf_event_attr attr = gator_perf_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	int fd, result;

	attr.exclude_kernel = 1;
	attr.comm = 1;
	attr.watermark = 1;
	attr.wakeup_watermark = watermark;
	fd = gator_perf_open(&attr, 0, cpu, -1);
	if (fd < 0)
		return fd;
	result = gator_perf_ring_map(ring, fd, cpu, size);
	if (result)
		close(fd);
	return result;
}

void gator_perf_ring_close(struct gator_perf_ring *ring)
{
	if (!ring->page)
		return;
	munmap(ring->page, getpagesize() + ring->size);
	close(ring->fd);
	*ring = (struct gator_perf_ring){ 0 };
}

int gator_perf_ring_attach(const struct gator_perf_ring *ring, int fd)
{
	return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) ? -errno : 0;
}

/*
 * A 32-bit kernel's positions wrap at 32 bits, and a 32-bit program cannot load 64 at once. The
 * low half of the head is enough for both, since a ring is smaller than that.
 */
static uint64_t load_head(const struct gator_perf_ring *ring)
{
	const uint32_t *low = (const uint32_t *)&ring->page->data_head;

	return ring->tail +
	       (uint32_t)(__atomic_load_n(low, __ATOMIC_ACQUIRE) - (uint32_t)ring->tail);
}

static bool note_fullness(struct gator_perf_ring *ring, uint64_t head)
{
	size_t room = ring->size - (head - ring->page->data_tail);
	bool full = room < GATOR_PERF_RECORD_MAX && room < ring->size / 4;

	ring->ever_filled |= room < GATOR_PERF_RECORD_MAX;
	if (full)
		ring->full_until = head + 1;
	return full;
}

void gator_perf_ring_begin(struct gator_perf_ring *ring)
{
	ring->head = load_head(ring);
	note_fullness(ring, ring->head);
}

void gator_perf_ring_end(struct gator_perf_ring *ring)
{
	ring->filled = note_fullness(ring, load_head(ring));
	/* Our reads of the records must be over before the kernel sees their room as free. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	*(volatile __u64 *)&ring->page->data_tail = ring->tail;
}

void gator_perf_ring_discard(struct gator_perf_ring *ring)
{
	if (!ring->page)
		return;
	gator_perf_ring_begin(ring);
	ring->tail = ring->head;
	gator_perf_ring_end(ring);
}

bool gator_perf_ring_flush_loss(struct gator_perf_ring *ring)
{
	char name[GATOR_COMM_SIZE];
	cpu_set_t home;

	if (!ring->ever_filled || gator_perf_visit(ring->cpu, &home))
		return false;
	ring->ever_filled = false;
	ioctl(ring->fd, PERF_EVENT_IOC_ENABLE, 0);
	prctl(PR_GET_NAME, name);
	prctl(PR_SET_NAME, name);
	ioctl(ring->fd, PERF_EVENT_IOC_DISABLE, 0);
	gator_perf_leave(&home);
	return true;
}
