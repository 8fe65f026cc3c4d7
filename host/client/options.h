/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The command line of a subcommand that talks to a target: TARGET, settings and a command. */
#ifndef GATOR_HOST_CLIENT_OPTIONS_H
#define GATOR_HOST_CLIENT_OPTIONS_H

#include <glib.h>

#include "host/client/target.h"
#include "protocol/settings.h"

#define GATOR_FLAG(setting) (1U << GATOR_SETTING_##setting)
#define GATOR_FLAGS_ALL (~0U)

struct gator_syntax {
	const char *operands;
	const char *summary;
	/* The settings that have a flag; with GATOR_FLAG(ARGUMENT), a command may follow "--". */
	uint32_t flags;
	const GOptionEntry *entries; /* the subcommand's own; or NULL */
};

/*
 * Returns false, having said why, on wrong usage. @settings is zeroed before, and needs clearing
 * after. It also readies the process for clients: a lost link or a full file raises no signal.
 */
bool gator_options_parse(char **argv, const struct gator_syntax *syntax,
			 struct gator_target *target, struct gator_settings *settings);

struct gator_targets {
	char **names;		   /* as typed, for g_strfreev() */
	struct gator_target *list; /* for g_free() */
};

/* The same for one or more targets, which must differ. @targets is zeroed before. */
bool gator_options_parse_many(char **argv, const struct gator_syntax *syntax,
			      struct gator_targets *targets, struct gator_settings *settings);

#endif
