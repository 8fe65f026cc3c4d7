// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/system/polled.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_READ 128
#define TEXT_MAX (4U << 20)

struct gator_polled *gator_polled_get(struct gator_polled **list, const char *path)
{
	size_t size = strlen(path) + 1;
	struct gator_polled *file;

	for (file = *list; file; file = file->next)
		if (!strcmp(file->path, path))
			return file;
	file = calloc(1, sizeof(*file) + size);
	if (!file)
		return NULL;
	memcpy(file->path, path, size);
	file->fd = -1;
	file->next = *list;
	*list = file;
	return file;
}

static void close_file(struct gator_polled *file)
{
	if (file->fd >= 0)
		close(file->fd);
	file->fd = -1;
}

/* /proc hands out a page at a time, so a short read is not the end. */
static int read_whole(struct gator_polled *file)
{
	struct gator_buffer *text = &file->text;
	struct stat status;

	if (file->fd >= 0 && file->replaceable && !fstat(file->fd, &status) && !status.st_nlink)
		close_file(file);
	if (file->fd < 0)
		file->fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (file->fd < 0)
		return -errno;
	for (text->end = 0; text->end <= TEXT_MAX;) {
		char *room = gator_buffer_reserve(text, FIRST_READ);
		ssize_t size;

		if (!room)
			return -ENOMEM;
		size = TEMP_FAILURE_RETRY(
			pread(file->fd, room, text->capacity - text->end, text->end));
		if (size < 0)
			return -errno;
		if (!size) {
			*room = '\0';
			return 0;
		}
		text->end += size;
	}
	return -EFBIG;
}

const char *gator_polled_read(struct gator_polled *file, uint64_t round)
{
	if (file->round != round) {
		file->round = round;
		file->status = read_whole(file);
		if (file->status)
			close_file(file);
	}
	return file->status ? NULL : gator_buffer_front(&file->text);
}

void gator_polled_free_all(struct gator_polled **list)
{
	while (*list) {
		struct gator_polled *file = *list;

		*list = file->next;
		close_file(file);
		gator_buffer_clear(&file->text);
		free(file->columns);
		free(file);
	}
}
