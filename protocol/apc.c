// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/apc.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/apc_place.h"
#include "protocol/buffer.h"
#include "protocol/io.h"
#include "protocol/syncer.h"

#define FILE_MODE 0600
#define FOLDER_MODE 0700
#define QUEUE_MAX 65536
#define PART_SUFFIX ".part"
/* The syncer also sees the data file, the folder and its parent. */
#define GROWING_MAX (GATOR_SYNCER_FILES - 3)

struct growing {
	const char *name;
	int fd;
};

struct gator_apc {
	struct gator_place place;
	int folder;
	int parent; /* open only to be synced */
	int data;
	struct growing growing[GROWING_MAX];
	size_t growing_count;
	struct gator_buffer queue;
	uint64_t data_size;	     /* with the queue */
	int data_failure;	     /* a negative errno; nothing is written after one */
	bool sync;		     /* whole files are synced as they are closed */
	struct gator_syncer *syncer; /* for the growing ones; NULL without @sync */
};

static int fail_file(const struct gator_apc *apc, const char *name, struct gator_error *error)
{
	return gator_fail_errno(error, "cannot write %s/%s", apc->place.path, name);
}

static int open_file(const struct gator_apc *apc, const char *name, int flags)
{
	return openat(apc->folder, name, flags | O_CREAT | O_NOFOLLOW | O_CLOEXEC, FILE_MODE);
}

/* Closes @fd, which a call with @result has just written to. Returns 0, or -1 with errno set. */
static int finish_file(const struct gator_apc *apc, int fd, int result)
{
	int cause;

	if (!result && apc->sync)
		result = fdatasync(fd);
	if (!result)
		return close(fd);
	cause = errno;
	close(fd);
	errno = cause;
	return -1;
}

static int put_file(const struct gator_apc *apc, const char *name, const void *data, size_t size,
		    struct gator_error *error)
{
	int fd = open_file(apc, name, O_WRONLY | O_TRUNC);

	if (fd < 0 || finish_file(apc, fd, gator_write_all(fd, data, size)))
		return fail_file(apc, name, error);
	return 0;
}

static int put_command(const struct gator_apc *apc, char *const *command, struct gator_error *error)
{
	struct gator_buffer words = { 0 };
	int result = 0;

	for (; *command && !result; command++)
		result = gator_buffer_append(&words, *command, strlen(*command) + 1);
	if (result)
		result = gator_no_memory(error);
	else
		result = put_file(apc, GATOR_APC_COMMAND, words.data, words.end, error);
	gator_buffer_clear(&words);
	return result;
}

static int fill(struct gator_apc *apc, const struct gator_apc_options *options,
		struct gator_error *error)
{
	const struct {
		const char *name;
		const char *text;
	} files[] = {
		{ GATOR_APC_FORMAT, GATOR_APC_FORMAT_TEXT }, { "captured.xml", options->captured },
		{ "counters.xml", options->counters },	     { "events.xml", options->events },
		{ "session.xml", options->session },
	};
	int result = 0;

	apc->folder = open(apc->place.staging, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (apc->folder < 0)
		return gator_fail_errno(error, "cannot create %s", apc->place.path);
	for (size_t i = 0; i < ARRAY_SIZE(files) && !result; i++)
		if (files[i].text)
			result = put_file(apc, files[i].name, files[i].text, strlen(files[i].text),
					  error);
	if (!result && options->command)
		result = put_command(apc, options->command, error);
	if (result)
		return result;
	apc->data = open_file(apc, GATOR_APC_DATA, O_WRONLY | O_EXCL);
	if (apc->data < 0)
		return fail_file(apc, GATOR_APC_DATA, error);
	/* It keeps --force away, where the file system has locks. */
	flock(apc->data, LOCK_EX | LOCK_NB);
	return 0;
}

int gator_apc_check(const char *path, bool force, struct gator_error *error)
{
	struct gator_place place;

	return gator_place_init(&place, path, force, error);
}

int gator_apc_create(const struct gator_apc_options *options, struct gator_apc **apc,
		     struct gator_error *error)
{
	struct gator_apc *made = gator_alloc(sizeof(*made));
	int result;

	if (!made)
		return gator_no_memory(error);
	made->folder = made->data = made->parent = -1;
	made->sync = options->sync;
	result = gator_place_init(&made->place, options->path, options->force, error);
	if (!result)
		result = gator_place_stage(&made->place, error);
	if (!result)
		result = fill(made, options, error);
	if (result)
		gator_apc_close(made);
	else
		*apc = made;
	return result;
}

/* Has @fd synced soon. Returns 0, or -1 with errno set if an earlier sync failed. */
static int sync_soon(const struct gator_apc *apc, int fd)
{
	int result = apc->syncer ? gator_syncer_add(apc->syncer, fd) : 0;

	if (result)
		errno = -result;
	return result ? -1 : 0;
}

int gator_apc_commit(struct gator_apc *apc, struct gator_error *error)
{
	int result = apc->sync ? gator_syncer_start(&apc->syncer) : 0;

	if (result)
		return gator_fail(error, result, "cannot start a thread: %s", strerror(-result));
	result = gator_place_commit(&apc->place, error);
	if (result || !apc->sync)
		return result;
	/* The names must outlast a power cut too. */
	sync_soon(apc, apc->folder);
	apc->parent = openat(apc->folder, "..", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (apc->parent >= 0)
		sync_soon(apc, apc->parent);
	return 0;
}

const char *gator_apc_path(const struct gator_apc *apc)
{
	return apc->place.path;
}

int gator_apc_folder(const struct gator_apc *apc)
{
	return apc->folder;
}

static int write_queue(struct gator_apc *apc)
{
	size_t size = gator_buffer_size(&apc->queue);

	if (apc->data_failure || !size)
		return apc->data_failure;
	if (gator_write_all(apc->data, gator_buffer_front(&apc->queue), size) ||
	    sync_soon(apc, apc->data))
		apc->data_failure = -errno;
	gator_buffer_consume(&apc->queue, size);
	return apc->data_failure;
}

int gator_apc_write(void *apc, const void *data, size_t size)
{
	struct gator_apc *writer = apc;

	writer->data_size += size;
	if (!writer->data_failure)
		writer->data_failure = gator_buffer_append(&writer->queue, data, size);
	if (gator_buffer_size(&writer->queue) >= QUEUE_MAX)
		return write_queue(writer);
	return writer->data_failure;
}

uint64_t gator_apc_data_size(const struct gator_apc *apc)
{
	return apc->data_size;
}

int gator_apc_flush(struct gator_apc *apc, struct gator_error *error)
{
	if (!write_queue(apc))
		return 0;
	errno = -apc->data_failure;
	return fail_file(apc, GATOR_APC_DATA, error);
}

static struct growing *find_growing(struct gator_apc *apc, const char *name)
{
	for (size_t i = 0; i < apc->growing_count; i++)
		if (!strcmp(apc->growing[i].name, name))
			return &apc->growing[i];
	return NULL;
}

static struct growing *open_growing(struct gator_apc *apc, const char *name)
{
	struct growing *file = apc->growing + apc->growing_count;

	if (apc->growing_count == GROWING_MAX) {
		errno = EMFILE;
		return NULL;
	}
	file->name = name;
	file->fd = open_file(apc, name, O_WRONLY | O_APPEND);
	if (file->fd < 0)
		return NULL;
	apc->growing_count++;
	return sync_soon(apc, apc->folder) ? NULL : file;
}

int gator_apc_append(struct gator_apc *apc, const char *name, const void *data, size_t size,
		     struct gator_error *error)
{
	const struct growing *file = find_growing(apc, name) ?: open_growing(apc, name);

	if (!file || gator_write_all(file->fd, data, size) || sync_soon(apc, file->fd))
		return fail_file(apc, name, error);
	return 0;
}

void gator_apc_remove(struct gator_apc *apc, const char *name)
{
	struct growing *file = find_growing(apc, name);

	if (!file)
		return;
	unlinkat(apc->folder, name, 0);
	close(file->fd);
	*file = apc->growing[--apc->growing_count];
}

static const char *part_name(const char *name, char part[PATH_MAX])
{
	snprintf(part, PATH_MAX, "%s" PART_SUFFIX, name);
	return part;
}

/* Makes the folder that @name lies in. Whoever then creates the file sees any failure. */
static void make_folder_for(const struct gator_apc *apc, const char *name)
{
	const char *slash = strchr(name, '/');
	char folder[NAME_MAX];

	if (!slash)
		return;
	snprintf(folder, sizeof(folder), "%.*s", (int)(slash - name), name);
	mkdirat(apc->folder, folder, FOLDER_MODE);
}

int gator_apc_begin(struct gator_apc *apc, const char *name, struct gator_error *error)
{
	char part[PATH_MAX];
	int fd;

	make_folder_for(apc, name);
	fd = open_file(apc, part_name(name, part), O_RDWR | O_TRUNC);
	return fd < 0 ? fail_file(apc, name, error) : fd;
}

int gator_apc_keep(struct gator_apc *apc, const char *name, int fd, struct gator_error *error)
{
	char part[PATH_MAX];
	int result;

	part_name(name, part);
	if (!finish_file(apc, fd, 0) && !renameat(apc->folder, part, apc->folder, name))
		return 0;
	result = fail_file(apc, name, error);
	unlinkat(apc->folder, part, 0);
	return result;
}

void gator_apc_drop(struct gator_apc *apc, const char *name, int fd)
{
	char part[PATH_MAX];

	close(fd);
	unlinkat(apc->folder, part_name(name, part), 0);
}

int gator_apc_copy(struct gator_apc *apc, const char *name, int source, struct gator_error *error)
{
	int fd = gator_apc_begin(apc, name, error);
	int result;

	if (fd < 0)
		return fd;
	if (!gator_copy_all(fd, source))
		return gator_apc_keep(apc, name, fd, error);
	result = fail_file(apc, name, error);
	gator_apc_drop(apc, name, fd);
	return result;
}

bool gator_apc_link(struct gator_apc *apc, const char *name, const char *source)
{
	make_folder_for(apc, name);
	return !linkat(AT_FDCWD, source, apc->folder, name, 0);
}

int gator_apc_set_status(struct gator_apc *apc, int status, struct gator_error *error)
{
	char line[32];
	int size = WIFSIGNALED(status) ?
			   snprintf(line, sizeof(line), "signal %d\n", WTERMSIG(status)) :
			   snprintf(line, sizeof(line), "exit %d\n", WEXITSTATUS(status));

	return put_file(apc, GATOR_APC_STATUS, line, size, error);
}

static void stop_syncer(struct gator_apc *apc)
{
	int result = apc->syncer ? gator_syncer_stop(apc->syncer) : 0;

	apc->syncer = NULL;
	if (!apc->data_failure)
		apc->data_failure = result;
}

int gator_apc_complete(struct gator_apc *apc, struct gator_error *error)
{
	int result;

	write_queue(apc);
	stop_syncer(apc);
	result = gator_apc_flush(apc, error);
	if (!result)
		result = put_file(apc, GATOR_APC_COMPLETE, "", 0, error);
	if (!result && apc->sync)
		fsync(apc->folder);
	return result;
}

void gator_apc_close(struct gator_apc *apc)
{
	if (!apc)
		return;
	write_queue(apc);
	stop_syncer(apc);
	for (size_t i = 0; i < apc->growing_count; i++)
		close(apc->growing[i].fd);
	if (apc->data >= 0)
		close(apc->data);
	if (apc->parent >= 0)
		close(apc->parent);
	if (apc->folder >= 0)
		close(apc->folder);
	gator_place_abandon(&apc->place);
	gator_buffer_clear(&apc->queue);
	free(apc);
}
