// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/fetch/images.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "daemon/source.h"
#include "protocol/table.h"

#define RECENT_MAX 8192	     /* files remembered without having been asked for */
#define RECENT_HELD_MAX 192U /* the newest of these are held */
#define HOLD_NS (5 * GATOR_NS_PER_S)
#define ASKED_MAX 8192
#define ASKED_HELD_MAX 256
#define OVERWRITTEN "it was overwritten during the capture"

struct image {
	uint64_t inode;
	dev_t device;
	/* Its latest mapping. */
	uint64_t time;
	uint64_t start;
	uint64_t end;
	uint32_t pid;
	char *path;

	uint64_t first_time;
	uint64_t renewed; /* what was mapped before this time has been overwritten */
	int held;	  /* or -1 */
	bool asked;
	bool answered;		 /* a host has been told of it, or refused, since it last changed */
	struct timespec written; /* as it was then; zero after a refusal */
};

struct gator_images {
	struct gator_table table; /* owns the images */
	/* Counts of images, which index @recent; those from @expired to @added may be held. */
	uint64_t added;
	uint64_t expired;
	struct image *recent[RECENT_MAX];
	size_t asked_count;
	size_t asked_held;
};

static uint64_t key_of(dev_t device, uint64_t inode)
{
	return inode ^ ((uint64_t)device << 40);
}

struct gator_images *gator_images_new(void)
{
	return gator_alloc(sizeof(struct gator_images));
}

static void let_go(struct image *image)
{
	if (image->held >= 0)
		close(image->held);
	image->held = -1;
}

static void free_image(struct image *image)
{
	let_go(image);
	free(image->path);
	free(image);
}

void gator_images_free(struct gator_images *images)
{
	struct image *image;
	uint32_t cursor = 0;

	if (!images)
		return;
	while ((image = gator_table_next(&images->table, &cursor)))
		free_image(image);
	gator_table_clear(&images->table);
	free(images);
}

static bool is_mapped_file(int fd, const struct image *image)
{
	struct statfs system;
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode))
		return false;
	if (status.st_dev == image->device && status.st_ino == image->inode)
		return true;
	/*
	 * On these two, stat() gives the device of a subvolume or of the overlay where a mapping
	 * has the underlying one, and an overlay may put its layer's number in the inode's top
	 * bits.
	 */
	if (fstatfs(fd, &system))
		return false;
	if ((uint32_t)system.f_type == BTRFS_SUPER_MAGIC)
		return status.st_ino == image->inode;
	return system.f_type == OVERLAYFS_SUPER_MAGIC &&
	       (uint32_t)status.st_ino == (uint32_t)image->inode;
}

/* The process's user may have put anything at the path, and O_PATH wakes no device or FIFO. */
static __attribute__((format(printf, 2, 3))) int try_path(const struct image *image,
							  const char *format, ...)
{
	char path[PATH_MAX + 32];
	va_list arguments;
	int fd;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	fd = open(path, O_PATH | O_CLOEXEC);
	if (fd < 0 || is_mapped_file(fd, image))
		return fd;
	close(fd);
	return -1;
}

static int hold(const struct image *image)
{
	/* Only root may use the first. The third finds a deleted program for anyone. */
	int fd = try_path(image, "/proc/%" PRIu32 "/map_files/%" PRIx64 "-%" PRIx64, image->pid,
			  image->start, image->end);

	if (fd < 0)
		fd = try_path(image, "/proc/%" PRIu32 "/root/%s", image->pid, image->path);
	if (fd < 0)
		fd = try_path(image, "/proc/%" PRIu32 "/exe", image->pid);
	if (fd < 0) /* the process has gone */
		fd = try_path(image, "/proc/self/root/%s", image->path);
	return fd;
}

static void expire_oldest(struct gator_images *images)
{
	struct image *image = images->recent[images->expired++ % RECENT_MAX];

	if (!image->asked)
		let_go(image);
}

void gator_images_expire(struct gator_images *images, uint64_t now)
{
	while (images->expired < images->added &&
	       images->recent[images->expired % RECENT_MAX]->first_time + HOLD_NS < now)
		expire_oldest(images);
}

static struct image *add_image(struct gator_images *images, dev_t device, uint64_t inode)
{
	struct image **slot = &images->recent[images->added % RECENT_MAX];
	struct image *image = gator_alloc(sizeof(*image));

	if (!image || gator_table_set(&images->table, key_of(device, inode), image)) {
		free(image);
		return NULL;
	}
	if (*slot && !(*slot)->asked) {
		gator_table_remove(&images->table, key_of((*slot)->device, (*slot)->inode));
		free_image(*slot);
	}
	*slot = image;
	*image = (struct image){ .inode = inode, .device = device, .held = -1 };
	if (++images->added - images->expired > RECENT_HELD_MAX)
		expire_oldest(images);
	return image;
}

/* Overwriting in place, as cp and scp do, keeps the inode. */
static bool is_as_answered(const struct image *image)
{
	int held = image->held >= 0 ? image->held : hold(image);
	struct stat status;
	bool same = held >= 0 && !fstat(held, &status) &&
		    status.st_ctim.tv_sec == image->written.tv_sec &&
		    status.st_ctim.tv_nsec == image->written.tv_nsec;

	if (held != image->held)
		close(held);
	return same;
}

/*
 * Whether the content is newer than the mapping: the file was overwritten, or its inode reused. A
 * time in the future says only that the board's clock is wrong.
 */
static bool has_changed(const struct stat *status, const struct image *image)
{
	int64_t mapping_age = (int64_t)(gator_now() - image->time);
	struct timespec now;
	double age;

	clock_gettime(CLOCK_REALTIME, &now);
	age = ((double)now.tv_sec - (double)status->st_mtim.tv_sec) * GATOR_NS_PER_S +
	      (double)(now.tv_nsec - status->st_mtim.tv_nsec);
	return age >= 0 && age < (double)mapping_age;
}

/* Every exec pays for this, so it does not look into other mount namespaces. */
static bool is_rewritten(const struct image *image)
{
	struct stat status;

	return image->path &&
	       !(image->held >= 0 ? fstat(image->held, &status) : stat(image->path, &status)) &&
	       status.st_ino == image->inode && has_changed(&status, image);
}

/* Without memory a file goes unnoted, which costs its names but not the capture. */
bool gator_images_note(struct gator_images *images, const struct gator_mapping *mapping,
		       uint64_t time)
{
	dev_t device = makedev(mapping->major, mapping->minor);
	struct image *image = gator_table_get(&images->table, key_of(device, mapping->inode));
	bool is_new = !image, overtaken, rewritten;

	if (is_new)
		image = add_image(images, device, mapping->inode);
	if (!image || image->inode != mapping->inode)
		return false;
	/* A later mapping, on a CPU that was read first, may have found the change already. */
	overtaken = mapping->head.time < image->time;
	rewritten = overtaken ? mapping->head.time < image->renewed : is_rewritten(image);
	if (rewritten)
		image->renewed = time;
	if (overtaken)
		return rewritten || (image->asked && !image->answered);
	if (!image->path || strcmp(image->path, mapping->path) != 0) {
		free(image->path);
		image->path = strdup(mapping->path);
	}
	image->time = mapping->head.time;
	image->start = mapping->start;
	image->end = mapping->end;
	image->pid = mapping->pid;
	if (is_new && image->path) {
		image->first_time = image->time;
		image->held = hold(image);
	}
	/* With so many files, one that was asked for may have been forgotten. */
	if (is_new)
		return images->asked_count == ASKED_MAX;
	if (!image->answered || !image->path || is_as_answered(image))
		return rewritten;
	image->answered = false;
	return true;
}

int gator_reopen(int held)
{
	char path[sizeof("/proc/self/fd/2147483647")];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", held);
	return open(path, O_RDONLY | O_CLOEXEC);
}

/* An image that was asked for stays in the table and, up to a limit, stays held. */
static void keep(struct gator_images *images, struct image *image)
{
	if (image->asked || images->asked_count == ASKED_MAX)
		return;
	image->asked = true;
	images->asked_count++;
	if (images->asked_held == ASKED_HELD_MAX) {
		let_go(image);
		return;
	}
	if (image->held < 0)
		image->held = hold(image);
	images->asked_held++;
}

int gator_images_open(struct gator_images *images, const struct gator_fetch_request *request,
		      struct gator_error *error)
{
	dev_t device = makedev(request->major, request->minor);
	struct image *image = gator_table_get(&images->table, key_of(device, request->inode));
	struct stat status;
	int held;
	int fd;

	if (!image || image->inode != request->inode || !image->path)
		return gator_fail(error, -EPERM, "this capture did not see it mapped");
	if (request->verb == GATOR_FETCH_IDENTIFY && request->since < image->renewed)
		return gator_fail(error, -ESTALE, OVERWRITTEN);
	image->answered = true;
	image->written = (struct timespec){ 0 };
	held = image->held >= 0 ? image->held : hold(image);
	if (held < 0)
		return gator_fail(error, -ENOENT, "it was deleted or replaced, or is out of reach");
	fd = gator_reopen(held);
	if (fd < 0)
		fd = gator_fail_errno(error, "the agent cannot read it");
	if (held != image->held)
		close(held);
	keep(images, image);
	if (fd < 0)
		return fd;
	if (fstat(fd, &status) || has_changed(&status, image)) {
		close(fd);
		return gator_fail(error, -ESTALE, OVERWRITTEN);
	}
	image->written = status.st_ctim;
	return fd;
}
