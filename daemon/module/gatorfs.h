/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Making gatorfs available, and reading and writing its files. Paths are relative to its root. */
#ifndef GATOR_DAEMON_MODULE_GATORFS_H
#define GATOR_DAEMON_MODULE_GATORFS_H

#include "protocol/env.h"
#include "protocol/error.h"

#define GATORFS_PATH "/dev/gator"

struct gatorfs {
	int fd; /* the root folder */
	/* What closing undoes. */
	bool made_folder;
	bool loaded;
	bool mounted;
};

/* See gator_module_source_new(). */
int gatorfs_open(struct gatorfs *fs, int module_fd, bool replace, struct gator_error *error);
void gatorfs_close(struct gatorfs *fs);

/* These return 0 or a negative errno. The text is cut to fit, and has its NUL. */
int gatorfs_read_text(const struct gatorfs *fs, const char *path, char *text, size_t size);
int gatorfs_read(const struct gatorfs *fs, const char *path, int64_t *value);
int gatorfs_write(const struct gatorfs *fs, const char *path, int64_t value);

/* Calls @visit for each name in a folder, until it returns an error. */
int gatorfs_list(const struct gatorfs *fs, const char *folder,
		 int (*visit)(void *context, const char *name), void *context);

#endif
