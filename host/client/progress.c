// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/progress.h"

#include <glib.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "protocol/io.h"

#define ERASE_TO_END "\033[K"
#define USUAL_WIDTH 80

bool gator_progress_possible(void)
{
	return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void gator_progress_show(struct gator_progress_line *line, const char *text)
{
	struct winsize size = { 0 };

	if (!line->enabled || line->held_back)
		return;
	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	fprintf(stderr, "\r%.*s" ERASE_TO_END, (size.ws_col ? size.ws_col : USUAL_WIDTH) - 1, text);
	line->shown = true;
}

void gator_progress_hide(struct gator_progress_line *line)
{
	if (line->shown)
		fputs("\r" ERASE_TO_END, stderr);
	line->shown = false;
}

void gator_progress_pass(struct gator_progress_line *line, int fd, const uint8_t *bytes,
			 size_t size)
{
	if (size && line->enabled && isatty(fd)) {
		gator_progress_hide(line);
		line->held_back = bytes[size - 1] != '\n';
	}
	gator_write_all(fd, bytes, size);
}
