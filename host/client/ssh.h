/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Starts gatord through one ssh connection, copying it to the target if need be. */
#ifndef GATOR_HOST_CLIENT_SSH_H
#define GATOR_HOST_CLIENT_SSH_H

#include <glib.h>

#include "host/client/target.h"
#include "protocol/wire.h"

/* The arguments to run, for g_strfreev(). */
char **gator_ssh_command(const struct gator_target *target);

/*
 * Takes a line of that command's output and queues any answer on @link. Returns 1 once gatord is
 * about to read the link, 0 until then, or a negative errno.
 */
int gator_ssh_step(const char *line, struct gator_link *link, struct gator_error *error);

/* The path of @name from the folder that this program lies in, for g_free(). */
char *gator_beside_program(const char *name);

#endif
