// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/module/gatorfs.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "protocol/gatorfs.h"

static bool is_mounted(void)
{
	struct statfs status;

	return !statfs(GATORFS_PATH, &status) && status.f_type == GATORFS_MAGIC;
}

static int unload(void)
{
	return (int)syscall(SYS_delete_module, "gator", O_NONBLOCK);
}

static int load(struct gatorfs *fs, int module_fd, struct gator_error *error)
{
	if (module_fd < 0)
		return gator_fail(error, -ENODEV, "gator.ko is not loaded");
	if (!syscall(SYS_finit_module, module_fd, "", 0)) {
		fs->loaded = true;
		return 0;
	}
	if (errno == ENOEXEC || errno == EINVAL || errno == ENOENT)
		return gator_fail_errno(error, "gator.ko is no module for this kernel");
	return gator_fail_errno(error, "cannot load gator.ko");
}

static int mount_gatorfs(struct gatorfs *fs, int module_fd, struct gator_error *error)
{
	fs->made_folder = !mkdir(GATORFS_PATH, 0755);
	fs->mounted = !mount("nodev", GATORFS_PATH, "gatorfs", 0, NULL);
	if (!fs->mounted && errno == ENODEV) {
		int result = load(fs, module_fd, error);

		if (result)
			return result;
		fs->mounted = !mount("nodev", GATORFS_PATH, "gatorfs", 0, NULL);
	}
	if (fs->mounted)
		return 0;
	gator_fail_errno(error, "cannot mount gatorfs on " GATORFS_PATH);
	return -ENODEV;
}

/* The new module is loaded before the mount, which might otherwise fetch an installed one. */
static int replace_module(struct gatorfs *fs, int module_fd, struct gator_error *error)
{
	if (is_mounted() && umount(GATORFS_PATH))
		return gator_fail_errno(error,
					"cannot unmount " GATORFS_PATH " to replace the module");
	if (unload() && errno != ENOENT)
		return gator_fail_errno(error, "cannot unload the gator module to replace it");
	return load(fs, module_fd, error);
}

int gatorfs_open(struct gatorfs *fs, int module_fd, bool replace, struct gator_error *error)
{
	int result = 0;

	*fs = (struct gatorfs){ .fd = -1 };
	if (geteuid())
		return gator_fail(error, -ENODEV, "only root can use gator.ko");
	if (replace)
		result = replace_module(fs, module_fd, error);
	if (!result && !is_mounted())
		result = mount_gatorfs(fs, module_fd, error);
	if (!result) {
		fs->fd = open(GATORFS_PATH, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		if (fs->fd < 0)
			result = gator_fail_errno(error, "cannot open " GATORFS_PATH);
	}
	if (result)
		gatorfs_close(fs);
	return result;
}

/* If somebody else has begun to use the module, these fail and it stays. */
void gatorfs_close(struct gatorfs *fs)
{
	if (fs->fd >= 0)
		close(fs->fd);
	if (fs->mounted)
		umount(GATORFS_PATH);
	if (fs->loaded)
		unload();
	if (fs->made_folder)
		rmdir(GATORFS_PATH);
}

int gatorfs_read_text(const struct gatorfs *fs, const char *path, char *text, size_t size)
{
	int fd = openat(fs->fd, path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
	int result = length < 0 ? -errno : 0;

	text[length < 0 ? 0 : length] = '\0';
	if (fd >= 0)
		close(fd);
	return result;
}

int gatorfs_read(const struct gatorfs *fs, const char *path, int64_t *value)
{
	char text[32];
	int result = gatorfs_read_text(fs, path, text, sizeof(text));

	*value = strtoll(text, NULL, 10);
	return result;
}

int gatorfs_write(const struct gatorfs *fs, const char *path, int64_t value)
{
	char text[32];
	int length = snprintf(text, sizeof(text), "%" PRId64, value);
	int fd = openat(fs->fd, path, O_WRONLY | O_CLOEXEC);
	int result = fd < 0 || write(fd, text, length) < 0 ? -errno : 0;

	if (fd >= 0)
		close(fd);
	return result;
}

int gatorfs_list(const struct gatorfs *fs, const char *folder,
		 int (*visit)(void *context, const char *name), void *context)
{
	int fd = openat(fs->fd, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *entry;
	int result = 0;

	if (!listing) {
		result = -errno;
		if (fd >= 0)
			close(fd);
		return result;
	}
	while (!result && (entry = readdir(listing)))
		if (entry->d_name[0] != '.')
			result = visit(context, entry->d_name);
	closedir(listing);
	return result;
}
