/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A capture's plan as values of gatorfs files, and the way back to the values that were there. */
#ifndef GATOR_DAEMON_MODULE_SETTINGS_H
#define GATOR_DAEMON_MODULE_SETTINGS_H

#include "daemon/module/gatorfs.h"
#include "daemon/source.h"
#include "protocol/buffer.h"

/* Claims the module's counters, and settles the rate. */
int gatorfs_prepare(const struct gatorfs *fs, struct gator_plan *plan, struct gator_error *error);

/* Writes the settings, and notes each change in @changes, also when it fails. */
int gatorfs_apply(const struct gatorfs *fs, const struct gator_plan *plan,
		  struct gator_buffer *changes, struct gator_error *error);

/* Undoes and frees @changes. */
void gatorfs_restore(const struct gatorfs *fs, struct gator_buffer *changes);

#endif
