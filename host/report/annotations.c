// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The list of annotations. */
#include "host/report/sections.h"
#include "host/report/text.h"

static void add_note(struct gator_grid *grid, const struct gator_note *note,
		     const struct gator_identity *thread)
{
	static const char *const kinds[] = { [GATOR_NOTE_TEXT] = "text",
					     [GATOR_NOTE_MARKER] = "marker",
					     [GATOR_NOTE_PICTURE] = "picture",
					     [GATOR_NOTE_JOB] = "job" };
	const struct gator_lane *lane = note->lane;

	gator_grid_cellf(grid, "%.6f s", note->time / 1e9);
	if (note->end == GATOR_TIME_OPEN)
		gator_grid_cell(grid, "to the end");
	else
		gator_grid_cell(grid, note->end > note->time ?
					      gator_duration(note->end - note->time).text :
					      "");
	gator_grid_cell(grid, kinds[note->kind]);
	gator_grid_cell(grid, thread->tid ? thread->name : "");
	gator_grid_cellf(grid, "%s%s%s", lane->group, lane->group[0] && lane->name[0] ? ": " : "",
			 lane->name);
	gator_grid_cell(grid, note->text);
}

void gator_section_annotations(const struct gator_view *view, size_t limit, bool asked)
{
	const struct gator_model *model = view->model;
	struct gator_grid *grid;
	size_t count = 0;

	if (!model->notes->len && !asked)
		return;
	gator_heading("Annotations");
	grid = gator_grid_new();
	gator_grid_column(grid, "Time", true);
	gator_grid_column(grid, "Length", true);
	gator_grid_column(grid, "Kind", false);
	gator_grid_column(grid, "Thread", false);
	gator_grid_column(grid, "Channel", false);
	gator_grid_column(grid, "Text", false);
	for (size_t i = 0; i < model->notes->len; i++) {
		const struct gator_note *note = model->notes->pdata[i];

		if (gator_filter_has_note(&view->filter, model, note) && count++ < limit)
			add_note(grid, note, gator_model_thread(model, note->tid, note->time));
	}
	gator_grid_finish(grid);
	gator_section_rest(count, limit, "--annotations");
}
