// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/report/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "host/cli.h"

/* A longer cell pushes the rest of its own row along, and no other. */
#define COLUMN_WIDTH_MAX 44

struct column {
	size_t width;
	bool number;
	bool used;
};

struct gator_grid {
	GArray *columns;
	GPtrArray *cells; /* the titles are the first row */
};

static G_GNUC_PRINTF(1, 0) void say(const char *format, va_list arguments)
{
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	g_autofree char *safe = gator_safe_text(text);

	puts(safe);
}

void gator_say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

void gator_heading(const char *format, ...)
{
	va_list arguments;

	putchar('\n');
	va_start(arguments, format);
	say(format, arguments);
	va_end(arguments);
}

struct gator_figure gator_count(int64_t count)
{
	struct gator_figure figure = { 0 };
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRId64, count);
	char *out = figure.text;

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0 && digits[i - 1] != '-')
			*out++ = ',';
		*out++ = digits[i];
	}
	return figure;
}

/* Three significant digits, in the largest of @units that leaves a whole part. */
static struct gator_figure in_units(double value, const char *const *units)
{
	struct gator_figure figure;

	if (fabs(value) < 999.5) {
		snprintf(figure.text, sizeof(figure.text), "%.3g%s", value, *units);
		return figure;
	}
	for (; fabs(value) >= 999.5 && units[1]; units++)
		value /= 1000;
	snprintf(figure.text, sizeof(figure.text), "%.*f%s",
		 (fabs(value) < 99.95) + (fabs(value) < 9.995), value, *units);
	return figure;
}

struct gator_figure gator_rounded(double value)
{
	static const char *const units[] = { "", "k", "M", "G", "T", "P", NULL };

	return in_units(value, units);
}

struct gator_figure gator_duration(double ns)
{
	static const char *const units[] = { " ns", " us", " ms", " s", NULL };

	return ns ? in_units(ns, units) : (struct gator_figure){ "0" };
}

struct gator_figure gator_percent(double part, double whole)
{
	struct gator_figure figure = { "-" };

	if (whole)
		snprintf(figure.text, sizeof(figure.text), "%.1f%%", 100 * part / whole);
	return figure;
}

struct gator_grid *gator_grid_new(void)
{
	struct gator_grid *grid = g_new(struct gator_grid, 1);

	grid->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
	grid->cells = g_ptr_array_new_with_free_func(g_free);
	return grid;
}

void gator_grid_column(struct gator_grid *grid, const char *title, bool number)
{
	struct column column = { .number = number };

	g_array_append_val(grid->columns, column);
	gator_grid_cell(grid, title);
}

static size_t width_of(const char *text)
{
	size_t width = 0;

	for (; *text; text = g_utf8_next_char(text)) {
		gunichar c = g_utf8_get_char(text);

		width += c < 0x80 ? 1 : g_unichar_iswide(c) + !g_unichar_iszerowidth(c);
	}
	return width;
}

void gator_grid_cell(struct gator_grid *grid, const char *text)
{
	size_t count = grid->columns->len;
	struct column *column =
		&g_array_index(grid->columns, struct column, grid->cells->len % count);
	char *safe = gator_safe_text(text);

	column->width = MAX(column->width, MIN(width_of(safe), COLUMN_WIDTH_MAX));
	column->used |= grid->cells->len >= count && text[0];
	g_ptr_array_add(grid->cells, safe);
}

void gator_grid_cellf(struct gator_grid *grid, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	gator_grid_cell(grid, text);
}

void gator_grid_finish(struct gator_grid *grid)
{
	g_autoptr(GString) line = g_string_new(NULL);
	size_t count = grid->columns->len;

	for (size_t i = 0; i < grid->cells->len; i++) {
		const struct column *column =
			&g_array_index(grid->columns, struct column, i % count);
		const char *cell = grid->cells->pdata[i];
		int padding = column->width - MIN(width_of(cell), column->width);

		if (column->used)
			g_string_append_printf(line, "  %*s%s%*s", column->number ? padding : 0, "",
					       cell, column->number ? 0 : padding, "");
		if ((i + 1) % count)
			continue;
		puts(grid->cells->len > count ? g_strchomp(line->str) : "  none");
		g_string_truncate(line, 0);
	}
	g_array_unref(grid->columns);
	g_ptr_array_unref(grid->cells);
	g_free(grid);
}
