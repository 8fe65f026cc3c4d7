/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* gatord's command line. */
#ifndef GATOR_DAEMON_OPTIONS_H
#define GATOR_DAEMON_OPTIONS_H

#include <stdio.h>

#include "daemon/access.h"
#include "protocol/settings.h"

#define GATOR_OPTION_FILES_MAX 16

enum gator_mode {
	GATOR_MODE_SERVER,
	GATOR_MODE_STDIO,
	GATOR_MODE_LOCAL,
	GATOR_MODE_PRINT,
	GATOR_MODE_HELP,
	GATOR_MODE_VERSION,
};

/* What -R prints, as bits. */
enum gator_print {
	GATOR_PRINT_EVENTS = 1,
	GATOR_PRINT_COUNTERS = 2,
	GATOR_PRINT_DEFAULTS = 4,
	GATOR_PRINT_LIST = 8,
};

struct gator_paths {
	const char *paths[GATOR_OPTION_FILES_MAX];
	size_t count;
};

/* The strings point into the argument vector. */
struct gator_options {
	enum gator_mode mode;
	struct gator_settings settings;
	struct gator_access access;
	uint32_t port; /* 0 for any free one */
	bool uds;
	int link_fd; /* of --stdio=FD, or -1 */
	bool allow_command;
	bool force;
	bool debug;
	bool kernel_annotations;
	unsigned int print;
	const char *output;
	const char *session;
	const char *configuration;
	const char *module;
	const char *events;
	struct gator_paths more_events;
	struct gator_paths pmus;
};

/* Any failure is wrong usage. Clear options->settings afterwards, whatever the result. */
int gator_options_parse(struct gator_options *options, int argc, char **argv,
			struct gator_error *error);
void gator_options_help(FILE *out);

#endif
