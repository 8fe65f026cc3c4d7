/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Files beside gatord's executable, which it uses only if no other user could have put them there.
 */
#ifndef GATOR_DAEMON_BESIDE_H
#define GATOR_DAEMON_BESIDE_H

#include <limits.h>

#include "protocol/error.h"

/* Writes the path of @name beside gatord. Returns -EPERM if the folder is not to be trusted. */
int gator_beside_path(const char *name, char path[PATH_MAX], struct gator_error *error);

/*
 * Opens @name beside gatord, and writes its path. Returns the descriptor, -ENOENT if there is no
 * such file, or another negative errno with the reason why it must not be used.
 */
int gator_beside_open(const char *name, char path[PATH_MAX], struct gator_error *error);

#endif
