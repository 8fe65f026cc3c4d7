// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/apc_place.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define HIDDEN_TEMPLATE GATOR_APC_HIDDEN "XXXXXX"
#define SETTLED_SECONDS 60
#define WALK_DESCRIPTORS 8

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status;
	(void)type;
	(void)walk;
	remove(path);
	return 0;
}

static void remove_tree(const char *path)
{
	nftw(path, remove_entry, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

/* gator_place_init() has made sure that there is room. */
static void name_beside(const char *path, const char *name, char beside[PATH_MAX])
{
	const char *slash = strrchr(path, '/');

	snprintf(beside, PATH_MAX, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

static int make_hidden(const char *path, char hidden[PATH_MAX], struct gator_error *error)
{
	name_beside(path, HIDDEN_TEMPLATE, hidden);
	if (mkdtemp(hidden))
		return 0;
	hidden[0] = '\0';
	return gator_fail_errno(error, "cannot create %s", path);
}

static bool is_empty(DIR *folder)
{
	const struct dirent *entry;

	while ((entry = readdir(folder)))
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			return false;
	return true;
}

/* Why the open folder must stay, or NULL. A writer holds a lock on its data file. */
static const char *reason_to_keep(DIR *folder, bool force)
{
	int data = openat(dirfd(folder), GATOR_APC_DATA,
			  O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	const char *reason = NULL;
	struct stat status;

	if (data < 0 || fstat(data, &status) || !S_ISREG(status.st_mode))
		reason = is_empty(folder) ? NULL :
					    "exists and is not a capture; choose another name";
	else if (flock(data, LOCK_SH | LOCK_NB) && errno == EWOULDBLOCK)
		reason = "is being recorded; choose another name";
	else if (!force)
		reason = "already exists; choose another name, or replace it with --force";
	if (data >= 0)
		close(data);
	return reason;
}

/* Returns 0 if the path is free, or 1 if what is there may go. */
static int inspect(const struct gator_place *place, struct gator_error *error)
{
	struct stat status;
	const char *reason;
	DIR *folder;

	if (lstat(place->path, &status))
		return errno == ENOENT ? 0 :
					 gator_fail_errno(error, "cannot create %s", place->path);
	if (!S_ISDIR(status.st_mode))
		return gator_fail(error, -EEXIST,
				  "%s exists and is not a capture; choose another name",
				  place->path);
	folder = opendir(place->path);
	if (!folder)
		return gator_fail_errno(error, "%s already exists and cannot be read", place->path);
	reason = reason_to_keep(folder, place->force);
	closedir(folder);
	return reason ? gator_fail(error, -EEXIST, "%s %s", place->path, reason) : 1;
}

int gator_place_init(struct gator_place *place, const char *path, bool force,
		     struct gator_error *error)
{
	const size_t suffix = strlen(GATOR_APC_SUFFIX);
	size_t length = strlen(path);
	char parent[PATH_MAX];
	const char *name;
	int result;

	while (length && path[length - 1] == '/')
		length--;
	if (length + sizeof(HIDDEN_TEMPLATE) >= PATH_MAX)
		return gator_fail(error, -ENAMETOOLONG, "the capture's name is too long");
	*place = (struct gator_place){ .force = force };
	memcpy(place->path, path, length);
	name = strrchr(place->path, '/');
	name = name ? name + 1 : place->path;
	if (!*name || !strcmp(name, ".") || !strcmp(name, ".."))
		return gator_fail(error, -EINVAL, "'%s' is no name for a capture; try run.apc",
				  path);
	if (length < suffix || strcmp(place->path + length - suffix, GATOR_APC_SUFFIX) != 0)
		memcpy(place->path + length, GATOR_APC_SUFFIX, suffix);

	result = inspect(place, error);
	if (result < 0)
		return result;
	name_beside(place->path, ".", parent);
	if (access(parent, W_OK | X_OK))
		return gator_fail_errno(error, "cannot create %s", place->path);
	return 0;
}

void gator_apc_remove_abandoned(const char *path)
{
	DIR *folder = opendir(path);
	struct stat status;

	if (!folder)
		return;
	/* A new one may not have its lock yet. */
	if (!fstat(dirfd(folder), &status) && status.st_mtime + SETTLED_SECONDS < time(NULL) &&
	    !reason_to_keep(folder, true))
		remove_tree(path);
	closedir(folder);
}

int gator_place_stage(struct gator_place *place, struct gator_error *error)
{
	return make_hidden(place->path, place->staging, error);
}

/* The old capture steps aside, and is removed only once the new one has its name. */
static int replace(struct gator_place *place, struct gator_error *error)
{
	char old[PATH_MAX];
	int result = make_hidden(place->path, old, error);

	if (result)
		return result;
	if (rename(place->path, old)) {
		result = gator_fail_errno(error, "cannot replace %s", place->path);
	} else if (rename(place->staging, place->path)) {
		result = gator_fail_errno(error, "cannot replace %s", place->path);
		if (rename(old, place->path))
			return gator_fail(error, result, "%s; the old capture is now %s",
					  error->text, old);
	}
	remove_tree(old);
	return result;
}

int gator_place_commit(struct gator_place *place, struct gator_error *error)
{
	int result = inspect(place, error);

	/* A plain rename() fails on a capture that has appeared since the look. */
	if (result > 0 && place->force)
		result = replace(place, error);
	else if (result >= 0)
		result = rename(place->staging, place->path) ?
				 gator_fail_errno(error, "cannot create %s", place->path) :
				 0;
	if (!result)
		place->staging[0] = '\0';
	return result;
}

void gator_place_abandon(struct gator_place *place)
{
	if (place->staging[0])
		remove_tree(place->staging);
	place->staging[0] = '\0';
}
