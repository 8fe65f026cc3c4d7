// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/beside.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/user.h"

static int check_trust(const struct stat *status, const char *path, const char *what,
		       struct gator_error *error)
{
	if (status->st_uid != 0 && status->st_uid != gator_user_starter())
		return gator_fail(error, -EPERM, "not using %s: %s belongs to user %u", path, what,
				  status->st_uid);
	if (status->st_mode & (S_IWGRP | S_IWOTH))
		return gator_fail(error, -EPERM, "not using %s: other users can write to %s", path,
				  what);
	return 0;
}

/* Returns a descriptor, so that what is checked is what is used. */
static int open_folder(const char *name, char path[PATH_MAX], struct gator_error *error)
{
	ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - NAME_MAX - 1);
	char *slash = length > 0 ? memrchr(path, '/', length) : NULL;
	int folder;

	if (!slash)
		return gator_fail(error, -ENOENT, "cannot find gatord's folder");
	slash[1] = '\0';
	folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return gator_fail(error, -ENOENT, "cannot open gatord's folder");
	snprintf(slash + 1, NAME_MAX, "%s", name);
	return folder;
}

static int check_folder(int folder, const char *path, struct gator_error *error)
{
	struct stat status;

	if (fstat(folder, &status))
		return gator_fail_errno(error, "cannot examine the folder of %s", path);
	return check_trust(&status, path, "its folder", error);
}

int gator_beside_path(const char *name, char path[PATH_MAX], struct gator_error *error)
{
	int folder = open_folder(name, path, error);
	int result;

	if (folder < 0)
		return folder;
	result = check_folder(folder, path, error);
	close(folder);
	return result;
}

static int check_file(int fd, const char *path, struct gator_error *error)
{
	struct stat status;

	if (fstat(fd, &status))
		return gator_fail_errno(error, "cannot examine %s", path);
	if (!S_ISREG(status.st_mode))
		return gator_fail(error, -EPERM, "not using %s: it is not a regular file", path);
	return check_trust(&status, path, "it", error);
}

int gator_beside_open(const char *name, char path[PATH_MAX], struct gator_error *error)
{
	int folder = open_folder(name, path, error);
	int fd, result;

	if (folder < 0)
		return folder;
	fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 && errno == ELOOP)
		result = gator_fail(error, -EPERM, "not using %s: it is a symbolic link", path);
	else if (fd < 0)
		result = gator_fail_errno(error, "not using %s", path);
	else
		result = check_folder(folder, path, error) ?: check_file(fd, path, error);
	close(folder);
	if (result && fd >= 0)
		close(fd);
	return result ?: fd;
}
