/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The filesystem: a tree of nodes that every mount shows. Nodes can be added at any time, and go
 * only with the module. An addition to a NULL folder fails, so that callers need not check each.
 */
#ifndef GATOR_DRIVER_FS_GATORFS_H
#define GATOR_DRIVER_FS_GATORFS_H

#include <linux/fs.h>

struct gatorfs_node;

struct gatorfs_node *gatorfs_root(void);

/* Returns NULL when out of memory. */
__printf(2, 3) struct gatorfs_node *gatorfs_add_folder(struct gatorfs_node *folder,
						       const char *format, ...);

int gatorfs_add_file(struct gatorfs_node *folder, const char *name, umode_t mode,
		     const struct file_operations *operations);

/* A file that shows *value. Given @set, it passes a well-formed number on to that. */
int gatorfs_add_number(struct gatorfs_node *folder, const char *name, s64 *value,
		       int (*set)(s64 *value, s64 wanted));

int gatorfs_register(void);
void gatorfs_unregister(void);
void gatorfs_free_nodes(void);

#endif
