// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/trace/area.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "daemon/perf/proc.h"

#define DATA_SIZE (64U << 10)
#define AREA_SIZE (1U << 20)
#define AREA_SIZE_MIN (64U << 10)

/* A toolchain's headers may be older than these. */
#define RECORD_HW_ID 21
#define FLAG_COLLISION 0x08
#define FLAG_FORMAT_RAW 0x0100

struct aux_record {
	struct perf_event_header header;
	uint64_t offset; /* or the payload of a HW_ID record */
	uint64_t size;
	uint64_t flags;
};

/* A read-only mapping asks the kernel to overwrite old data. */
static int map_area(struct gator_aux *aux, bool snapshot)
{
	struct perf_event_mmap_page *page = aux->ring.page;
	void *area = MAP_FAILED;

	page->aux_offset = getpagesize() + aux->ring.size;
	errno = EPERM;
	for (size_t size = AREA_SIZE; area == MAP_FAILED && errno == EPERM && size >= AREA_SIZE_MIN;
	     size /= 2) {
		page->aux_size = aux->area_size = size;
		area = mmap(NULL, size, snapshot ? PROT_READ : PROT_READ | PROT_WRITE, MAP_SHARED,
			    aux->ring.fd, (off_t)page->aux_offset);
	}
	if (area == MAP_FAILED)
		return -errno;
	aux->area = area;
	return 0;
}

static int add_event(struct gator_aux *aux, int fd)
{
	int result = aux->ring.page ?
			     gator_perf_ring_attach(&aux->ring, fd) ?:
			     gator_buffer_append(&aux->fds, &fd, sizeof(fd)) :
			     gator_perf_ring_map(&aux->ring, fd, aux->source.cpu, DATA_SIZE);

	if (result)
		close(fd);
	return result;
}

int gator_aux_open(struct gator_aux *aux, const struct perf_event_attr *attr,
		   const struct gator_buffer *tids, bool snapshot, struct gator_error *error)
{
	uint32_t cpu = aux->source.cpu;
	int result = 0;

	for (size_t i = 0; !result && i < gator_perf_ints(tids); i++) {
		int fd = gator_perf_open(attr, gator_perf_int_at(tids, i), (int)cpu, -1);

		if (fd != -ESRCH)
			result = fd < 0 ? fd : add_event(aux, fd);
	}
	if (!result && !aux->ring.page)
		result = -ESRCH;
	if (result)
		return gator_fail(error, result, "cannot trace on CPU %u: %s", cpu,
				  strerror(-result));

	/* The kernel looks for the way to the sink only now. */
	result = map_area(aux, snapshot);
	if (result == -ENOMEM)
		return gator_fail(error, result,
				  "the trace of CPU %u has no sink that it can reach", cpu);
	if (result)
		return gator_fail(error, result, "cannot map the trace area of CPU %u: %s", cpu,
				  result == -EPERM ? "too little locked memory" :
						     strerror(-result));
	return 0;
}

void gator_aux_close(struct gator_aux *aux)
{
	if (aux->area)
		munmap((void *)aux->area, aux->area_size);
	for (size_t i = 0; i < gator_perf_ints(&aux->fds); i++)
		close(gator_perf_int_at(&aux->fds, i));
	gator_buffer_clear(&aux->fds);
	gator_perf_ring_close(&aux->ring);
}

void gator_aux_run(const struct gator_aux *aux, bool running)
{
	unsigned long request = running ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;

	ioctl(aux->ring.fd, request, 0);
	for (size_t i = 0; i < gator_perf_ints(&aux->fds); i++)
		ioctl(gator_perf_int_at(&aux->fds, i), request, 0);
}

static int learn_id(struct gator_aux *aux, uint64_t payload)
{
	struct gator_trace_source *source = &aux->source;
	uint32_t sink = payload >> 56 & 0xf ? (uint32_t)(payload >> 8) : source->sink;

	if (payload >> 60)
		return -EPROTONOSUPPORT;
	aux->id_is_news |= source->origin != GATOR_ORIGIN_HW_ID || source->id != (uint8_t)payload ||
			   source->sink != sink;
	source->origin = GATOR_ORIGIN_HW_ID;
	source->id = payload;
	source->sink = sink;
	return 0;
}

static int send_chunk(struct gator_aux *aux, struct gator_aux_reader *reader,
		      struct gator_sink *sink, struct gator_chunk *chunk)
{
	struct gator_trace_data *piece = reader->piece;

	if (!sink) {
		aux->lost += chunk->size;
		return 0;
	}
	if (!chunk->size && !aux->flags && !aux->lost)
		return 0;
	piece->sink = aux->source.sink;
	piece->cpu = aux->source.cpu;
	piece->format = reader->coresight ? aux->format : GATOR_FORMAT_BRANCHES;
	piece->flags = aux->flags;
	piece->lost = aux->lost;
	/* Each chunk of CoreSight trace is a window of its own. */
	if (aux->flags || aux->lost || (reader->coresight && reader->has_sent))
		piece->flags |= GATOR_TRACE_BREAK;
	reader->has_sent |= chunk->size != 0;
	aux->flags = 0;
	aux->lost = 0;

	chunk->area = aux->area;
	chunk->area_size = aux->area_size;
	chunk->piece = piece;
	return gator_chunk_send(chunk, sink);
}

static int take_aux(struct gator_aux *aux, struct gator_aux_reader *reader, struct gator_sink *sink,
		    const struct aux_record *record, uint64_t time)
{
	struct gator_chunk chunk = { .start = record->offset, .size = record->size, .time = time };

	aux->has_run = true;
	aux->format = record->flags & FLAG_FORMAT_RAW ? GATOR_FORMAT_RAW : GATOR_FORMAT_FRAMES;
	if (reader->snapshot || record->size > aux->area_size)
		return 0;
	if (record->flags & (PERF_AUX_FLAG_TRUNCATED | FLAG_COLLISION))
		aux->flags |= GATOR_TRACE_TRUNCATED;
	return send_chunk(aux, reader, sink, &chunk);
}

static uint64_t area_head(const struct gator_aux *aux)
{
	uint64_t head = *(volatile __u64 *)&aux->ring.page->aux_head;

	/* The data is read only after the head that covers it. */
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	return head;
}

int gator_aux_read(struct gator_aux *aux, struct gator_aux_reader *reader, struct gator_sink *sink,
		   uint64_t time)
{
	uint64_t head = area_head(aux);
	size_t unread = head - aux->tail;
	const struct perf_event_header *header;
	int result = 0;

	gator_perf_ring_begin(&aux->ring);
	while (!result && (header = gator_perf_ring_peek(&aux->ring, reader->scratch))) {
		const struct aux_record *record = (const void *)header;

		if (header->type == RECORD_HW_ID) {
			result = learn_id(aux, record->offset);
		} else if (header->type == PERF_RECORD_AUX) {
			result = take_aux(aux, reader, sink, record, time);
			unread -= record->size < unread ? record->size : unread;
		}
		gator_perf_ring_skip(&aux->ring, header);
	}
	gator_perf_ring_end(&aux->ring);
	if (result || reader->snapshot)
		return result;

	/* Data whose record was dropped cannot be placed. A full area stops an event with no
	 * record. */
	aux->lost += unread;
	if ((size_t)(head - aux->tail) + GATOR_TRACE_FRAME_SIZE >= aux->area_size)
		aux->flags |= GATOR_TRACE_TRUNCATED;
	aux->tail = head;
	*(volatile __u64 *)&aux->ring.page->aux_tail = head;
	return 0;
}

int gator_aux_finish(struct gator_aux *aux, struct gator_aux_reader *reader,
		     struct gator_sink *sink, uint64_t time)
{
	struct gator_chunk chunk = { .time = time };

	if (reader->snapshot) {
		uint64_t head = area_head(aux);

		chunk.size = head < aux->area_size ? head : aux->area_size;
		chunk.start = head - chunk.size;
		if (chunk.start)
			aux->flags |= GATOR_TRACE_WRAPPED;
	}
	return send_chunk(aux, reader, sink, &chunk);
}
