/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Lines, tables and numbers for standard output. Whatever is printed here is safe on a terminal. */
#ifndef GATOR_HOST_REPORT_TEXT_H
#define GATOR_HOST_REPORT_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Prints one line. */
void gator_say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Prints a blank line, then a heading. */
void gator_heading(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A number as text. Returned by value, so that gator_count(n).text can be an argument. */
struct gator_figure {
	char text[40];
};

struct gator_figure gator_count(int64_t count);		      /* 1,357,779 */
struct gator_figure gator_rounded(double value);	      /* 1.36M */
struct gator_figure gator_duration(double ns);		      /* 1.36 ms */
struct gator_figure gator_percent(double part, double whole); /* 59.8% */

struct gator_grid;

struct gator_grid *gator_grid_new(void);
/* Add all columns before any cell. Numbers go to the right; a column with no text is left out. */
void gator_grid_column(struct gator_grid *grid, const char *title, bool number);
/* Cells fill the rows from left to right. */
void gator_grid_cell(struct gator_grid *grid, const char *text);
void gator_grid_cellf(struct gator_grid *grid, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Prints the table and frees it. */
void gator_grid_finish(struct gator_grid *grid);

#endif
