// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/fetch/fetch.h"

#include <sys/stat.h>
#include <unistd.h>

#include "daemon/fetch/images.h"
#include "daemon/fetch/jit.h"
#include "daemon/fetch/kernel.h"
#include "daemon/fetch/vdso.h"
#include "protocol/wire.h"

struct gator_fetch {
	struct gator_sink stage;
	struct gator_sink *next;
	struct gator_images *images;
	struct gator_vdsos vdsos;
	struct gator_jit jit;
	struct gator_kernel kernel;
	uint32_t last_sampled; /* pid */
	bool kernel_sampled;

	struct gator_fetch_request requests[GATOR_FETCH_WINDOW]; /* a ring */
	size_t first;
	size_t count;
	/* The progress of the first request. */
	bool started;
	int file;
	off_t offset;
	off_t end; /* as it was at the start, so a growing file ends too */
	uint8_t reply[GATOR_PIECE_MAX];
};

#define BODY_MAX (GATOR_PIECE_MAX - 1)

/* A word about the file goes before the whole batch, and so bears the @time of its start. */
static int note_mapping(struct gator_fetch *fetch, const struct gator_mapping *mapping,
			uint32_t stream, uint64_t time)
{
	struct gator_changed changed = { .inode = mapping->inode,
					 .major = mapping->major,
					 .minor = mapping->minor };

	if (mapping->kind == GATOR_MAPPING_VDSO)
		gator_vdsos_note(&fetch->vdsos, mapping);
	if ((mapping->kind != GATOR_MAPPING_FILE && mapping->kind != GATOR_MAPPING_PROGRAM) ||
	    !gator_images_note(fetch->images, mapping, time))
		return 0;
	gator_record_init(&changed.head, GATOR_RECORD_CHANGED, sizeof(changed), 0, time);
	return gator_sink_put(fetch->next, stream, &changed.head);
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_fetch *fetch = container_of(sink, struct gator_fetch, stage);
	const struct gator_record *record, *first = records;

	gator_for_each_record(record, records, size) {
		if (likely(record->type == GATOR_RECORD_SAMPLE)) {
			const struct gator_sample *sample = (const struct gator_sample *)record;

			if (sample->kernel)
				fetch->kernel_sampled = true;
			if (unlikely(sample->pid != fetch->last_sampled) && sample->user) {
				fetch->last_sampled = sample->pid;
				gator_jit_note_sample(&fetch->jit, sample->pid);
			}
		} else if (record->type == GATOR_RECORD_MAPPING) {
			int result = note_mapping(fetch, (const struct gator_mapping *)record,
						  stream, first->time);

			if (result)
				return result;
		} else if (record->type == GATOR_RECORD_EXIT) {
			gator_jit_note_exit(&fetch->jit, record->tid);
		}
	}
	return fetch->next->push(fetch->next, stream, records, size);
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_fetch *fetch = container_of(sink, struct gator_fetch, stage);
	int result = fetch->next->advance(fetch->next, horizon);

	/* The host's questions about the last samples come after the end. */
	if (horizon != GATOR_HORIZON_END)
		gator_images_expire(fetch->images, horizon);
	return result;
}

struct gator_fetch *gator_fetch_new(void)
{
	struct gator_fetch *fetch = gator_alloc(sizeof(*fetch));

	if (!fetch)
		return NULL;
	fetch->stage = (struct gator_sink){ .push = push, .advance = advance };
	fetch->file = -1;
	fetch->images = gator_images_new();
	if (!fetch->images) {
		free(fetch);
		return NULL;
	}
	return fetch;
}

static void close_file(struct gator_fetch *fetch)
{
	if (fetch->file >= 0)
		close(fetch->file);
	fetch->file = -1;
}

void gator_fetch_free(struct gator_fetch *fetch)
{
	if (!fetch)
		return;
	close_file(fetch);
	gator_kernel_clear(&fetch->kernel);
	gator_jit_clear(&fetch->jit);
	gator_vdsos_clear(&fetch->vdsos);
	gator_images_free(fetch->images);
	free(fetch);
}

struct gator_sink *gator_fetch_precede(struct gator_fetch *fetch, struct gator_sink *next)
{
	fetch->next = next;
	return &fetch->stage;
}

int gator_fetch_request(struct gator_fetch *fetch, const void *request, size_t size,
			struct gator_error *error)
{
	struct gator_fetch_request *slot =
		&fetch->requests[(fetch->first + fetch->count) % GATOR_FETCH_WINDOW];

	if (fetch->count == GATOR_FETCH_WINDOW)
		return gator_fail(error, -ENOBUFS, "more than %d requests for symbols are waiting",
				  GATOR_FETCH_WINDOW);
	if (size != sizeof(*slot))
		return gator_fail(error, -EPROTO, "a request for symbols has %zu bytes, not %zu",
				  size, sizeof(*slot));
	memcpy(slot, request, size);
	slot->name[GATOR_FETCH_NAME_SIZE - 1] = '\0';
	fetch->count++;
	return 0;
}

bool gator_fetch_busy(const struct gator_fetch *fetch)
{
	return fetch->count;
}

/* Opens fetch->file. An image that turns out to be no ELF file may be anyone's secret. */
static int open_file(struct gator_fetch *fetch, const struct gator_fetch_request *request,
		     struct gator_fetch_identity *identity, struct gator_error *error)
{
	struct stat status;

	if (request->object == GATOR_FETCH_FILE)
		fetch->file = gator_images_open(fetch->images, request, error);
	else if (request->object == GATOR_FETCH_VDSO)
		fetch->file = gator_vdsos_open(&fetch->vdsos, request->name, error);
	else
		fetch->file = gator_jit_open(&fetch->jit, request->pid, error);
	if (fetch->file < 0)
		return fetch->file;
	if (request->object != GATOR_FETCH_JIT_MAP &&
	    !gator_build_id_of_elf(fetch->file, &identity->id))
		return gator_fail(error, -ENOEXEC, "%s", "");
	if (fstat(fetch->file, &status))
		return gator_fail_errno(error, "the agent cannot read it");
	if ((uint64_t)status.st_size > GATOR_FETCH_SIZE_MAX)
		return gator_fail(error, -EFBIG, "it is larger than 4 GiB");
	identity->size = status.st_size;
	fetch->offset = 0;
	fetch->end = status.st_size;
	return 0;
}

/*
 * Each of the next three does one step, with a body of *size bytes at fetch->reply + 1, and
 * returns an enum gator_fetch_reply or a negative errno.
 */

static int give_identity(struct gator_fetch *fetch, const struct gator_fetch_identity *identity,
			 size_t *size)
{
	*size = sizeof(*identity);
	memcpy(fetch->reply + 1, identity, *size);
	return GATOR_FETCH_IDENTITY;
}

static int step_file(struct gator_fetch *fetch, const struct gator_fetch_request *request,
		     size_t *size, struct gator_error *error)
{
	struct gator_fetch_identity identity = { 0 };
	int result = fetch->started ? 0 : open_file(fetch, request, &identity, error);
	off_t left = fetch->end - fetch->offset;
	ssize_t got;

	if (result)
		return result;
	if (request->verb == GATOR_FETCH_IDENTIFY)
		return give_identity(fetch, &identity, size);
	got = pread(fetch->file, fetch->reply + 1, left < BODY_MAX ? left : BODY_MAX,
		    fetch->offset);
	if (got < 0)
		return gator_fail_errno(error, "the agent cannot read it");
	fetch->offset += got;
	*size = got;
	return got ? GATOR_FETCH_DATA : GATOR_FETCH_DONE;
}

static int step_kernel(struct gator_fetch *fetch, const struct gator_fetch_request *request,
		       size_t *size, struct gator_error *error)
{
	const char *module = request->object == GATOR_FETCH_MODULE ? request->name : NULL;
	struct gator_fetch_identity identity;
	int result = -ENOENT;

	if (request->verb == GATOR_FETCH_IDENTIFY) {
		result = gator_kernel_identify(&fetch->kernel, module, &identity, error);
		if (!result)
			return give_identity(fetch, &identity, size);
	} else if (fetch->kernel_sampled) {
		*size = BODY_MAX;
		result = gator_kernel_read(&fetch->kernel, module, (char *)fetch->reply + 1, size,
					   error);
		if (result >= 0)
			return result ? GATOR_FETCH_DATA : GATOR_FETCH_DONE;
	}
	if (!fetch->kernel_sampled)
		error->text[0] = '\0';
	return result;
}

static int step_request(struct gator_fetch *fetch, const struct gator_fetch_request *request,
			size_t *size, struct gator_error *error)
{
	if (request->verb > GATOR_FETCH_READ || request->object > GATOR_FETCH_JIT_MAP)
		return gator_fail(error, -EINVAL, "this agent does not know the request");
	if (request->object == GATOR_FETCH_KERNEL || request->object == GATOR_FETCH_MODULE)
		return step_kernel(fetch, request, size, error);
	if (request->object != GATOR_FETCH_JIT_LIST)
		return step_file(fetch, request, size, error);
	if (fetch->started)
		return GATOR_FETCH_DONE;
	*size = gator_jit_list(&fetch->jit, fetch->reply + 1, BODY_MAX);
	return GATOR_FETCH_DATA;
}

size_t gator_fetch_step(struct gator_fetch *fetch, const uint8_t **reply)
{
	struct gator_error error;
	size_t size = 0;
	int kind = step_request(fetch, &fetch->requests[fetch->first], &size, &error);

	if (kind < 0) {
		kind = GATOR_FETCH_FAILED;
		size = strlen(error.text);
		memcpy(fetch->reply + 1, error.text, size);
	}
	fetch->reply[0] = kind;
	*reply = fetch->reply;
	fetch->started = kind == GATOR_FETCH_DATA;
	if (fetch->started)
		return size ? 1 + size : 0;
	close_file(fetch);
	fetch->first = (fetch->first + 1) % GATOR_FETCH_WINDOW;
	fetch->count--;
	return 1 + size;
}
