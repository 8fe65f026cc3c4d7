// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The files whose addresses have no names, by their samples, with the places that were tried. */
#include "host/report/sections.h"
#include "host/report/text.h"

/* Unasked, a file that was found is listed only if this share of samples is nameless in it. */
#define NOTABLE_SHARE 0.01

static const char *problem(const struct gator_library *library)
{
	if (library->kind == GATOR_IMAGE_ANONYMOUS)
		return "code in no file; for a JIT, have it write /tmp/perf-PID.map";
	if (library->refused)
		return "the file found is not the one that ran";
	if (!library->missing)
		return "no symbol covers these addresses; it may be stripped";
	if (library->kind == GATOR_IMAGE_KERNEL)
		return "no kernel symbols were saved; --kallsyms takes a copy";
	return library->kind == GATOR_IMAGE_FILE ? "not found; --sysroot names the target's files" :
						   "not saved with the capture";
}

static bool is_notable(const struct gator_row *row, int64_t whole)
{
	const struct gator_library *library =
		((const struct gator_function *)row->subject)->library;

	if (library->kind == GATOR_IMAGE_FILE && (library->missing || library->refused))
		return true;
	return row->share && row->share >= NOTABLE_SHARE * whole;
}

static void print_file(const struct gator_row *row, int64_t whole, bool all_paths)
{
	const struct gator_library *library =
		((const struct gator_function *)row->subject)->library;

	gator_say("  %6s  %s samples in %s: %s", gator_percent(row->share, whole).text,
		  gator_count(row->tally[0]).text, library->path, problem(library));
	if (library->build_id[0] && all_paths)
		gator_say("          build ID %s", library->build_id);
	for (size_t i = 0; all_paths && i < library->tried->len; i++)
		gator_say("          tried %s", (const char *)library->tried->pdata[i]);
}

void gator_section_missing(const struct gator_profile *profile, size_t limit, bool asked)
{
	struct gator_rows rows;
	size_t count = 0;

	gator_rows_group(&rows, profile, GATOR_BY_FUNCTION);
	for (size_t i = 0; i < rows.rows->len; i++) {
		const struct gator_row *row = rows.rows->pdata[i];
		const struct gator_function *function = row->subject;

		if (!function || !function->unknown ||
		    function->library->kind == GATOR_IMAGE_UNNAMED ||
		    (!asked && !is_notable(row, rows.whole)))
			continue;
		if (!count)
			gator_heading("Missing symbols");
		if (count++ < limit)
			print_file(row, rows.whole,
				   asked || function->library->refused ||
					   (function->library->missing &&
					    function->library->kind != GATOR_IMAGE_ANONYMOUS));
	}
	if (asked && !count)
		gator_heading("No symbols are missing.");
	gator_section_rest(count, limit, "--missing");
	gator_rows_clear(&rows);
}
