/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* One run of `gator record`, as its user sees it: signals, progress and messages. */
#ifndef GATOR_HOST_CLIENT_RECORDING_H
#define GATOR_HOST_CLIENT_RECORDING_H

#include "host/client/saver.h"

/*
 * Records until the capture ends, and returns the exit status. If that is 0, *path is the folder's
 * name, for g_free(). It supplies the callback of @saving.
 */
int gator_recording_run(const struct gator_target *target, const struct gator_settings *settings,
			const struct gator_saver_options *saving, char **path);

#endif
