/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the subcommands share: options, messages, and text that is safe on a terminal. */
#ifndef GATOR_HOST_CLI_H
#define GATOR_HOST_CLI_H

#include <glib.h>
#include <stdbool.h>

enum gator_exit {
	GATOR_EXIT_DONE,
	GATOR_EXIT_FAILED,
	GATOR_EXIT_USAGE,
};

/*
 * Parses a subcommand's options and answers --help. Afterwards argv[1] up to *argc are the
 * operands. Returns false, having said why, on wrong usage. Take paths and other users' text as
 * G_OPTION_ARG_FILENAME, which passes any bytes in any locale.
 */
bool gator_cli_parse(int *argc, char ***argv, const char *operands, const char *summary,
		     const GOptionEntry *entries);

/* Each prints "gator: " and a line on standard error, made safe as by gator_safe_lines(). */
void gator_notice(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Returns GATOR_EXIT_FAILED. */
int gator_failure(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Points to --help too, and returns GATOR_EXIT_USAGE. */
int gator_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

/*
 * Returns valid UTF-8, for g_free(), in which stray bytes, control codes and characters that
 * reorder text are written as \xNN.
 */
char *gator_safe_text(const char *text);
/* The same, but newlines stay. */
char *gator_safe_lines(const char *text);

#endif
