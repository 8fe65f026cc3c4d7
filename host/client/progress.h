/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A line on standard error that is rewritten in place, and makes way for other output. */
#ifndef GATOR_HOST_CLIENT_PROGRESS_H
#define GATOR_HOST_CLIENT_PROGRESS_H

#include "protocol/env.h"

struct gator_progress_line {
	bool enabled; /* the owner's choice; without it nothing is drawn */
	bool shown;
	bool held_back; /* other output has left a line unfinished */
};

/* Whether standard error is a terminal that can redraw a line. */
bool gator_progress_possible(void);

/* @text is ASCII, and is cut to the terminal's width. */
void gator_progress_show(struct gator_progress_line *line, const char *text);
void gator_progress_hide(struct gator_progress_line *line);

/* Writes a launched command's output to @fd. A reader that has gone is no error. */
void gator_progress_pass(struct gator_progress_line *line, int fd, const uint8_t *bytes,
			 size_t size);

#endif
