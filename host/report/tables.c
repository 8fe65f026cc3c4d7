// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The tables of shares: by process, thread, library, function, caller, callee and line. */
#include <math.h>

#include "host/cli.h"
#include "host/report/rates.h"
#include "host/report/sections.h"
#include "host/report/text.h"

#define SUGGESTIONS 5
/* So many inlined parts of a function are shown. */
#define INNER_ROWS 3
/* A longer name loses what is in its brackets, unless all rows are asked for. */
#define NAME_WIDTH 60

/* The titles of a table's columns. NULL leaves one out. */
struct layout {
	const char *heading;
	const char *share;
	const char *total;
	const char *id;
	const char *name;
	const char *place;
};

static const struct layout layouts[] = {
	[GATOR_BY_PROCESS] = { "Processes", "Share", NULL, "PID", "Process", NULL },
	[GATOR_BY_THREAD] = { "Threads", "Share", NULL, "TID", "Thread", "Process" },
	[GATOR_BY_LIBRARY] = { "Libraries", "Self", "Total", NULL, "Library", "Path" },
	[GATOR_BY_FUNCTION] = { "Functions", "Self", "Total", NULL, "Function", "Library" },
};

static const struct layout focus_layouts[] = {
	[GATOR_FOCUS_CALLERS] = { "Callers of", "Share", NULL, NULL, "Caller", "Library" },
	[GATOR_FOCUS_CALLEES] = { "Callees of", "Share", NULL, NULL, "Callee", "Library" },
	[GATOR_FOCUS_LINES] = { "Lines of", "Self", "Total", NULL, "Line", NULL },
};

void gator_section_rest(size_t count, size_t limit, const char *option)
{
	if (count > limit)
		gator_say("  and %s more (%s shows all)", gator_count(count - limit).text, option);
}

static const char *weight_name(const struct gator_profile *profile)
{
	return profile->weight ? profile->columns.first[profile->weight - 1]->label : "samples";
}

static void print_heading(const struct gator_profile *profile, const char *heading)
{
	if (profile->weight)
		gator_heading("%s, by share of %s", heading, weight_name(profile));
	else
		gator_heading("%s", heading);
}

static void add_counter_columns(struct gator_grid *grid, const struct gator_columns *columns,
				const GArray *ratios, bool exact)
{
	for (size_t i = 0; i < columns->count; i++) {
		const struct gator_metric *metric = columns->first[i];
		bool estimated = !exact || metric->estimated || (int)i == columns->trigger;
		g_autofree char *title = g_strconcat(estimated ? "~" : "", metric->label, NULL);

		gator_grid_column(grid, title, true);
	}
	for (size_t i = 0; i < ratios->len; i++) {
		const struct gator_ratio *ratio = gator_array_at(ratios, struct gator_ratio, i);
		bool estimated = !exact || columns->first[ratio->above]->estimated ||
				 columns->first[ratio->below]->estimated;
		g_autofree char *title = g_strconcat(estimated ? "~" : "", ratio->title, NULL);

		gator_grid_column(grid, title, true);
	}
}

static void add_counter_cells(struct gator_grid *grid, const struct gator_columns *columns,
			      const GArray *ratios, const struct gator_row *row)
{
	const int64_t *amounts = row->tally + 1;
	bool known = row->tally[0] || row->time;

	for (size_t i = 0; i < columns->count; i++)
		gator_grid_cell(grid,
				known ? gator_rounded(amounts[i] * columns->first[i]->scale).text :
					"-");
	for (size_t i = 0; i < ratios->len; i++) {
		const struct gator_ratio *ratio = gator_array_at(ratios, struct gator_ratio, i);

		gator_grid_cell(
			grid,
			gator_ratio_text(ratio, amounts[ratio->above], amounts[ratio->below]).text);
	}
}

/* Returns "f<...>(...)" for a long "f<A, B>(C)", for g_free(). */
static char *shorten(const char *name, bool whole)
{
	g_autoptr(GString) brief = NULL;
	int depth = 0;

	if (whole || strlen(name) <= NAME_WIDTH || strchr("</", name[0]) ||
	    strstr(name, "operator"))
		return g_strdup(name);
	brief = g_string_new(NULL);
	for (const char *at = name; *at; at++) {
		if (strchr(">)", *at))
			depth--;
		if (!depth)
			g_string_append_c(brief, *at);
		if (strchr("<(", *at) && !depth++ && at[1] != ')')
			g_string_append(brief, "...");
	}
	return g_strdup(depth ? name : brief->str);
}

static void add_name_cells(struct gator_grid *grid, const struct layout *layout,
			   const struct gator_row *row, bool whole)
{
	g_autofree char *name = shorten(row->name, whole);

	if (row->id && !layout->id)
		gator_grid_cellf(grid, "%s:%u", row->name, row->id);
	else
		gator_grid_cellf(grid, "%s%s", name, row->inlined ? " (inlined)" : "");
	gator_grid_cell(grid, layout->place ? row->place : "");
}

/* A table being filled. */
struct sheet {
	struct gator_grid *grid;
	const struct layout *layout;
	const struct gator_columns *columns;
	const GArray *ratios;
	const struct gator_rows *rows;
	bool whole_names;
};

/* An inner row is a part of the one above, so it has no share of its own to add to the column. */
static void add_row(const struct sheet *sheet, const struct gator_row *row, bool inner)
{
	const struct layout *layout = sheet->layout;
	struct gator_grid *grid = sheet->grid;
	int64_t whole = sheet->rows->whole;
	bool unsampled = row->share && !row->tally[0] && !row->time;

	gator_grid_cell(grid, inner ? "" : gator_percent(row->share, whole).text);
	gator_grid_cell(grid, layout->total && !inner ? gator_percent(row->total, whole).text : "");
	gator_grid_cell(grid, unsampled ? "-" : gator_count(row->tally[0]).text);
	gator_grid_cell(grid, sheet->rows->exact ? gator_duration(row->time).text : "");
	add_counter_cells(grid, sheet->columns, sheet->ratios, row);
	if (layout->id)
		gator_grid_cellf(grid, "%u", row->id);
	else
		gator_grid_cell(grid, "");
	if (inner) {
		g_autofree char *name = shorten(row->name, sheet->whole_names);

		gator_grid_cellf(grid, "  %s in %s (inlined)",
				 gator_percent(row->share, whole).text, name);
		gator_grid_cell(grid, "");
	} else {
		add_name_cells(grid, layout, row, sheet->whole_names);
	}
}

static void print_rows(const struct gator_profile *profile, const struct layout *layout,
		       const struct gator_rows *rows, size_t limit)
{
	const struct gator_columns *columns = &profile->columns;
	struct gator_grid *grid = gator_grid_new();
	const char *labels[GATOR_COLUMNS_MAX];
	struct sheet sheet = { grid, layout, columns, NULL, rows, limit == SIZE_MAX };
	g_autoptr(GArray) ratios = NULL;

	for (size_t i = 0; i < columns->count; i++)
		labels[i] = columns->first[i]->label;
	sheet.ratios = ratios = gator_ratios_find(labels, columns->count);
	gator_grid_column(grid, layout->share, true);
	gator_grid_column(grid, layout->total ?: "", true);
	gator_grid_column(grid, "Samples", true);
	gator_grid_column(grid, "CPU time", true);
	add_counter_columns(grid, columns, ratios, rows->exact);
	gator_grid_column(grid, layout->id ?: "", true);
	gator_grid_column(grid, layout->name, false);
	gator_grid_column(grid, layout->place ?: "", false);

	for (size_t i = 0; i < MIN(rows->rows->len, limit); i++) {
		const struct gator_row *row = rows->rows->pdata[i];

		add_row(&sheet, row, false);
		for (size_t j = 0; row->inner && j < row->inner->len; j++) {
			const struct gator_row *inner = row->inner->pdata[j];

			if (j < INNER_ROWS && inner->share >= GATOR_INNER_SHARE * rows->whole)
				add_row(&sheet, inner, true);
		}
	}
	gator_grid_finish(grid);
	gator_section_rest(rows->rows->len, limit, "-n 0");
}

void gator_section_group(const struct gator_profile *profile, enum gator_grouping grouping,
			 bool by_total, size_t limit)
{
	struct gator_rows rows;

	gator_rows_group(&rows, profile, grouping);
	if (grouping == GATOR_BY_FUNCTION && !profile->flat)
		gator_rows_find_inlined(&rows, profile);
	if (by_total)
		gator_rows_sort_by_total(&rows);
	print_heading(profile, layouts[grouping].heading);
	print_rows(profile, &layouts[grouping], &rows, limit);
	gator_rows_clear(&rows);
}

/* One name in two captures: the base is side 0. */
struct pair {
	struct gator_row row;
	double shares[2];
	int64_t amounts[2];
};

/* Ids, paths and inlining differ from one run or build to the next, so rows pair by names. */
static void pair_rows(GHashTable *index, GPtrArray *pairs, const struct gator_profile *profile,
		      const struct gator_rows *rows, enum gator_grouping grouping, bool by_total,
		      int side)
{
	for (size_t i = 0; i < rows->rows->len; i++) {
		const struct gator_row *row = rows->rows->pdata[i];
		g_autofree char *key = g_strconcat(
			row->name, "\n", grouping == GATOR_BY_LIBRARY ? "" : row->place, NULL);
		struct pair *pair = g_hash_table_lookup(index, key);
		int64_t share = by_total ? row->total : row->share;

		if (!pair) {
			pair = g_new0(struct pair, 1);
			pair->row.name = row->name;
			pair->row.place = row->place;
			g_ptr_array_add(pairs, pair);
			g_hash_table_insert(index, g_steal_pointer(&key), pair);
		}
		pair->shares[side] += rows->whole ? (double)share / rows->whole : 0;
		gator_accumulate(&pair->amounts[side], by_total && layouts[grouping].total ?
							       row->total :
							       row->tally[profile->weight]);
	}
}

static int compare_pairs(const void *left, const void *right)
{
	const struct pair *a = *(void *const *)left, *b = *(void *const *)right;

	return GATOR_COMPARE(fabs(b->shares[1] - b->shares[0]), fabs(a->shares[1] - a->shares[0]));
}

/* The busiest program of each capture is taken to be the same one, even if it was renamed. */
static void match_programs(struct gator_rows sides[2])
{
	const struct gator_row *top[2];
	const char *old_name, *new_name;

	for (int side = 0; side < 2; side++) {
		const struct gator_function *function;

		top[side] = sides[side].rows->len ? sides[side].rows->pdata[0] : NULL;
		function = top[side] ? top[side]->subject : NULL;
		if (!function || function->library->kind != GATOR_IMAGE_FILE)
			return;
	}
	old_name = top[0]->place;
	new_name = top[1]->place;
	for (int side = 0; side < 2; side++)
		for (size_t i = 0; i < sides[side].rows->len; i++)
			if (!strcmp(((struct gator_row *)sides[side].rows->pdata[i])->place,
				    side ? old_name : new_name))
				return;
	for (size_t i = 0; i < sides[0].rows->len; i++) {
		struct gator_row *row = sides[0].rows->pdata[i];

		if (!strcmp(row->place, old_name))
			row->place = new_name;
	}
}

void gator_section_compare(const struct gator_profile *profile, const struct gator_profile *base,
			   enum gator_grouping grouping, bool by_total, size_t limit)
{
	g_autoptr(GHashTable) index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *old_title = g_strconcat("Base ", weight_name(profile), NULL);
	const struct layout *layout = &layouts[grouping];
	struct gator_grid *grid = gator_grid_new();
	struct gator_rows sides[2];

	gator_rows_group(&sides[0], base, grouping);
	gator_rows_group(&sides[1], profile, grouping);
	if (grouping == GATOR_BY_FUNCTION)
		match_programs(sides);
	pair_rows(index, pairs, profile, &sides[1], grouping, by_total, 1);
	pair_rows(index, pairs, base, &sides[0], grouping, by_total, 0);
	g_ptr_array_sort(pairs, compare_pairs);

	gator_heading("%s, by change in %sshare of %s", layout->heading, by_total ? "total " : "",
		      weight_name(profile));
	gator_grid_column(grid, "Base", true);
	gator_grid_column(grid, "Now", true);
	gator_grid_column(grid, "Points", true);
	gator_grid_column(grid, old_title, true);
	gator_grid_column(grid, "Now", true);
	gator_grid_column(grid, layout->name, false);
	gator_grid_column(grid, layout->place ?: "", false);
	for (size_t i = 0; i < MIN(pairs->len, limit); i++) {
		const struct pair *pair = pairs->pdata[i];

		gator_grid_cell(grid, gator_percent(pair->shares[0], 1).text);
		gator_grid_cell(grid, gator_percent(pair->shares[1], 1).text);
		gator_grid_cellf(grid, "%+.1f", 100 * (pair->shares[1] - pair->shares[0]));
		gator_grid_cell(grid, gator_count(pair->amounts[0]).text);
		gator_grid_cell(grid, gator_count(pair->amounts[1]).text);
		add_name_cells(grid, layout, &pair->row, limit == SIZE_MAX);
	}
	gator_grid_finish(grid);
	gator_section_rest(pairs->len, limit, "-n 0");
	gator_rows_clear(&sides[0]);
	gator_rows_clear(&sides[1]);
}

/* A name may be given without its scope, its parameters, and a suffix such as .part.0. */
static bool is_short_for(const char *name, const char *full)
{
	size_t length = strlen(name);

	for (const char *at = full; length && (at = strstr(at, name)); at++)
		if ((at == full || strchr(": ", at[-1])) && strchr("(<.", at[length]) &&
		    !memchr(full, '(', at - full) == !g_str_has_prefix(full, "(anonymous"))
			return true;
	return false;
}

static void suggest(const GPtrArray *functions, const char *name)
{
	g_autoptr(GString) similar = g_string_new(NULL);
	unsigned int found = 0;

	for (size_t i = 0; i < functions->len && found < SUGGESTIONS; i++) {
		const struct gator_function *function = functions->pdata[i];
		g_autofree char *safe = NULL;

		if (!strcasestr(function->name, name))
			continue;
		safe = gator_safe_text(function->name);
		g_string_append_printf(similar, "%s%s", found++ ? ", " : "; similar names: ", safe);
	}
	gator_failure("no sample has a function named '%s'%s", name, similar->str);
}

bool *gator_functions_choose(const struct gator_profile *profile, const char *name)
{
	const GPtrArray *functions = gator_symbols_functions(profile->view->symbols);
	g_autofree bool *chosen = g_new0(bool, functions->len);
	bool any = false;

	for (int loosely = 0; loosely < 2 && !any; loosely++) {
		for (size_t i = 0; i < functions->len; i++) {
			const char *full = ((struct gator_function *)functions->pdata[i])->name;

			chosen[i] = loosely ? is_short_for(name, full) : !strcmp(name, full);
			any |= chosen[i];
		}
	}
	if (any)
		return g_steal_pointer(&chosen);
	suggest(functions, name);
	return NULL;
}

void gator_section_focus(const struct gator_profile *profile, enum gator_focus focus,
			 const char *name, const bool *chosen, size_t limit)
{
	const struct layout *layout = &focus_layouts[focus];
	struct gator_rows rows;

	if (focus == GATOR_FOCUS_LINES)
		gator_rows_lines(&rows, profile, chosen);
	else
		gator_rows_neighbours(&rows, profile, chosen, focus == GATOR_FOCUS_CALLERS);
	gator_heading("%s %s, which with its callees has %s of all %s", layout->heading, name,
		      gator_percent(rows.whole, profile->whole).text, weight_name(profile));
	print_rows(profile, layout, &rows, limit);
	if (focus == GATOR_FOCUS_LINES && rows.rows->len == 1 &&
	    !((struct gator_row *)rows.rows->pdata[0])->id)
		gator_say("  Lines need debug information: build with -g, or name a debug tree "
			  "with --sysroot.");
	gator_rows_clear(&rows);
}
