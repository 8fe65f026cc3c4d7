/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* `gator record`, for a subcommand that does more while it records. */
#ifndef GATOR_HOST_CLIENT_RECORD_H
#define GATOR_HOST_CLIENT_RECORD_H

#include <glib.h>

#include "host/client/observer.h"

struct gator_record_extension {
	const char *summary;
	const GOptionEntry *entries;
	struct gator_observer *observer;
	/* Called once the options have been checked. Returns an exit status, having said why. */
	int (*prepare)(void *context, struct gator_settings *settings);
	void *context;
};

/* Takes record's options and the extension's. It shows no report. Returns the exit status. */
int gator_record_extended(char **argv, const struct gator_record_extension *extension);

#endif
