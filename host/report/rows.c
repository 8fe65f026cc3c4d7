// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The rows of tables, from a profile. */
#include "host/report/profile.h"

/* The state of one pass that fills rows. */
struct pass {
	struct gator_rows *rows;
	const struct gator_profile *profile;
	enum gator_grouping grouping;
	const bool *chosen;
	GPtrArray *sites;
	GHashTable *files; /* from an interned name to a number */
};

/* A row with the mark of the last stack that counted towards it, so that recursion counts once. */
struct marked_row {
	struct gator_row row;
	uint64_t mark;
};

static void row_free(void *data)
{
	struct gator_row *row = data;

	g_clear_pointer(&row->inner, g_ptr_array_unref);
	g_free(row);
}

static void start_rows(struct gator_rows *rows, const struct gator_profile *profile)
{
	*rows = (struct gator_rows){ .rows = g_ptr_array_new_with_free_func(row_free),
				     .whole = profile->whole };
}

/* A new row has no name. */
static struct gator_row *row_at(struct gator_rows *rows, uint64_t key)
{
	struct gator_row *row = gator_table_get(&rows->index, key);

	if (!row) {
		row = g_malloc0(sizeof(struct marked_row));
		g_ptr_array_add(rows->rows, row);
		gator_table_put(&rows->index, key, row);
	}
	return row;
}

static bool mark_row(struct gator_row *row, uint64_t mark)
{
	struct marked_row *marked = container_of(row, struct marked_row, row);
	bool fresh = marked->mark != mark;

	marked->mark = mark;
	return fresh;
}

static int compare_rows(const void *left, const void *right)
{
	const struct gator_row *a = *(void *const *)left, *b = *(void *const *)right;

	if (a->share != b->share)
		return GATOR_COMPARE(b->share, a->share);
	if (a->total != b->total)
		return GATOR_COMPARE(b->total, a->total);
	if (a->time != b->time)
		return GATOR_COMPARE(b->time, a->time);
	return strcmp(a->name, b->name) ?: GATOR_COMPARE(a->id, b->id);
}

static int compare_totals(const void *left, const void *right)
{
	const struct gator_row *a = *(void *const *)left, *b = *(void *const *)right;

	return GATOR_COMPARE(b->total, a->total) ?: compare_rows(left, right);
}

void gator_rows_sort_by_total(struct gator_rows *rows)
{
	g_ptr_array_sort(rows->rows, compare_totals);
}

void gator_rows_clear(struct gator_rows *rows)
{
	gator_table_clear(&rows->index);
	g_clear_pointer(&rows->rows, g_ptr_array_unref);
}

static struct gator_row *code_row(struct gator_rows *rows, const struct gator_function *function,
				  enum gator_grouping grouping)
{
	const struct gator_library *library = function->library;
	bool whole_library = grouping == GATOR_BY_LIBRARY;
	/* Each process has its own anonymous memory, which would make many rows of one name. */
	bool nowhere = library->kind == GATOR_IMAGE_ANONYMOUS && library->missing;
	struct gator_row *row = row_at(rows, nowhere	   ? UINT32_MAX :
					     whole_library ? library->index :
							     function->index);

	if (row->name)
		return row;
	row->subject = whole_library ? (const void *)library : function;
	row->name = whole_library ? library->name : function->name;
	row->inlined = !whole_library && function->inlined;
	if (whole_library)
		row->place = library->kind == GATOR_IMAGE_FILE ? library->path : "";
	else
		row->place = library->kind == GATOR_IMAGE_UNNAMED || nowhere ? "" : library->name;
	return row;
}

static void add_tally(struct gator_row *row, const struct gator_profile *profile,
		      const int64_t *tally)
{
	for (size_t i = 0; i <= profile->columns.count; i++)
		gator_accumulate(&row->tally[i], tally[i]);
	row->share = row->tally[profile->weight];
}

static const struct gator_call *calls_of(const struct gator_profile *profile)
{
	return (const struct gator_call *)gator_symbols_calls(profile->view->symbols)->data;
}

static void group_code(struct gator_rows *rows, const struct gator_profile *profile,
		       enum gator_grouping grouping)
{
	const struct gator_call *calls = calls_of(profile);
	g_autofree struct gator_row **by_function =
		g_new0(struct gator_row *, gator_symbols_functions(profile->view->symbols)->len);

	for (uint32_t call = 1; call < profile->calls->len; call++) {
		const int64_t *tally = gator_profile_tally(profile, call);
		bool placed = false;

		for (uint32_t at = call; at && tally[0]; at = calls[at].caller) {
			const struct gator_function *function = calls[at].function;
			struct gator_row **row = &by_function[function->index];

			if (function->inlined && !profile->flat)
				continue;
			*row = *row ?: code_row(rows, function, grouping);
			if (!placed)
				add_tally(*row, profile, tally);
			placed = true;
			if (mark_row(*row, call))
				gator_accumulate(&(*row)->total, tally[profile->weight]);
		}
	}
	if (profile->unsampled)
		*row_at(rows, UINT64_MAX) = (struct gator_row){ .name = GATOR_UNSAMPLED_NAME,
								.place = "",
								.share = profile->unsampled,
								.total = profile->unsampled };
}

/* The row for @inlined under @holder, which is that of the function with index @holder_index. */
static struct gator_row *inner_row(struct gator_rows *rows, struct gator_row *holder,
				   uint32_t holder_index, const struct gator_function *inlined)
{
	uint64_t key = (uint64_t)(holder_index + 1) << 32 | inlined->index;
	struct gator_row *row = gator_table_get(&rows->index, key);

	if (row)
		return row;
	row = g_new0(struct gator_row, 1);
	*row = (struct gator_row){ .name = inlined->name, .place = "", .inlined = true };
	holder->inner = holder->inner ?: g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(holder->inner, row);
	gator_table_put(&rows->index, key, row);
	return row;
}

static void inner_sample(void *context, const struct gator_hit *hit)
{
	struct pass *pass = context;
	const struct gator_profile *profile = pass->profile;
	const struct gator_function *inlined;
	const struct gator_call *call;
	struct gator_row *row;
	uint32_t index;

	if (!hit->thread->tid)
		return;
	index = gator_symbols_call(profile->view->symbols, hit->stack);
	for (call = &calls_of(profile)[index]; call->function->inlined;)
		call = &calls_of(profile)[call->caller];
	row = gator_table_get(&pass->rows->index, call->function->index);
	if (!row || row->share < GATOR_INNER_SHARE * pass->rows->whole)
		return;
	inlined = gator_symbols_inlined(profile->view->symbols, hit->stack);
	if (!inlined)
		return;
	row = inner_row(pass->rows, row, call->function->index, inlined);
	gator_profile_add(row->tally, profile, hit);
	row->share = row->tally[profile->weight];
}

void gator_rows_find_inlined(struct gator_rows *rows, const struct gator_profile *profile)
{
	const struct gator_view *view = profile->view;
	struct pass pass = { .rows = rows, .profile = profile };

	/* The symbol tables have done their work, and the debug information is yet to be read. */
	gator_symbols_release(view->symbols);
	gator_each_sample(view->model, &view->filter, &profile->columns, inner_sample, &pass);
	for (size_t i = 0; i < rows->rows->len; i++) {
		struct gator_row *row = rows->rows->pdata[i];

		if (row->inner)
			g_ptr_array_sort(row->inner, compare_rows);
	}
}

static struct gator_row *task_row(const struct pass *pass, const struct gator_identity *thread,
				  const struct gator_identity *process)
{
	bool by_thread = pass->grouping == GATOR_BY_THREAD;
	const struct gator_identity *subject = by_thread ? thread : process;
	struct gator_row *row = row_at(pass->rows, subject->index);

	row->subject = subject;
	row->name = subject->name;
	row->place = by_thread ? process->name : "";
	row->id = by_thread ? thread->tid : thread->pid;
	return row;
}

/* Runs tell the amounts exactly, but for a trigger, which may not have been read at switches. */
static bool from_runs(const struct pass *pass, int column)
{
	return pass->rows->exact && column != pass->profile->columns.trigger;
}

static void task_sample(void *context, const struct gator_hit *hit)
{
	const struct pass *pass = context;
	struct gator_row *row;

	if (!hit->thread->tid)
		return;
	row = task_row(pass, hit->thread, hit->process);
	row->tally[0]++;
	for (size_t i = 0; i < pass->profile->columns.count; i++)
		if (!from_runs(pass, i))
			gator_accumulate(&row->tally[1 + i], hit->amounts[i]);
}

static void task_run(void *context, const struct gator_run *run)
{
	const struct pass *pass = context;
	struct gator_row *row;

	if (!run->thread->tid)
		return;
	row = task_row(pass, run->thread, run->process);
	gator_accumulate(&row->time, run->end - run->start);
	for (size_t i = 0; i < pass->profile->columns.count; i++)
		if (from_runs(pass, i))
			gator_accumulate(&row->tally[1 + i], run->amounts[i]);
}

static void group_tasks(struct gator_rows *rows, const struct gator_profile *profile,
			enum gator_grouping grouping)
{
	const struct gator_view *view = profile->view;
	struct pass pass = { .rows = rows, .profile = profile, .grouping = grouping };
	/* Where samples cover only a part of the time, or none, switches give truer shares. */
	bool by_time = !profile->weight && (profile->unsampled || !profile->usage.samples);

	rows->exact = profile->usage.busy;
	gator_each_sample(view->model, &view->filter, &profile->columns, task_sample, &pass);
	gator_each_run(view->model, &view->filter, &profile->columns, task_run, &pass);
	rows->whole = 0;
	for (size_t i = 0; i < rows->rows->len; i++) {
		struct gator_row *row = rows->rows->pdata[i];

		row->share = row->total = by_time ? row->time : row->tally[profile->weight];
		gator_accumulate(&rows->whole, row->share);
	}
}

void gator_rows_group(struct gator_rows *rows, const struct gator_profile *profile,
		      enum gator_grouping grouping)
{
	start_rows(rows, profile);
	if (grouping == GATOR_BY_PROCESS || grouping == GATOR_BY_THREAD)
		group_tasks(rows, profile, grouping);
	else
		group_code(rows, profile, grouping);
	g_ptr_array_sort(rows->rows, compare_rows);
}

static struct gator_row *neighbour_row(struct gator_rows *rows,
				       const struct gator_function *function, const char *otherwise)
{
	struct gator_row *row;

	if (function)
		return code_row(rows, function, GATOR_BY_FUNCTION);
	row = row_at(rows, UINT64_MAX);
	row->name = otherwise;
	row->place = "";
	return row;
}

void gator_rows_neighbours(struct gator_rows *rows, const struct gator_profile *profile,
			   const bool *chosen, bool callers)
{
	const struct gator_call *calls = calls_of(profile);

	start_rows(rows, profile);
	rows->whole = 0;
	for (uint32_t call = 1; call < profile->calls->len; call++) {
		const int64_t *tally = gator_profile_tally(profile, call);
		bool found = false;

		for (uint32_t at = call, callee = 0; at && tally[0];
		     callee = at, at = calls[at].caller) {
			struct gator_row *row;

			if (!chosen[calls[at].function->index])
				continue;
			row = neighbour_row(rows,
					    calls[callers ? calls[at].caller : callee].function,
					    callers ? "[no caller recorded]" : "[its own code]");
			if (mark_row(row, call))
				add_tally(row, profile, tally);
			found = true;
		}
		if (found)
			gator_accumulate(&rows->whole, tally[profile->weight]);
	}
	g_ptr_array_sort(rows->rows, compare_rows);
}

static struct gator_row *line_row(struct pass *pass, const struct gator_source_frame *frame)
{
	uint64_t file = GPOINTER_TO_UINT(g_hash_table_lookup(pass->files, frame->file));
	struct gator_row *row;

	if (!file) {
		file = g_hash_table_size(pass->files) + 1;
		g_hash_table_insert(pass->files, (void *)frame->file, GUINT_TO_POINTER(file));
	}
	row = row_at(pass->rows, file << 32 | frame->line);
	row->name = frame->file ?: "[no line information]";
	row->place = "";
	row->id = frame->line;
	return row;
}

/* A line has the samples of its own code, and in its total those of what it calls. */
static void line_sample(void *context, const struct gator_hit *hit)
{
	struct pass *pass = context;
	int64_t weight = gator_profile_weight(pass->profile, hit);

	if (!hit->thread->tid)
		return;
	gator_symbols_sites(pass->profile->view->symbols, hit->stack, pass->sites);
	for (size_t i = 0; i < pass->sites->len; i++) {
		const struct gator_site *site = pass->sites->pdata[i];

		for (size_t j = 0; j < site->count; j++) {
			struct gator_row *row;

			if (!pass->chosen[site->frames[j].function->index])
				continue;
			row = line_row(pass, &site->frames[j]);
			gator_accumulate(&row->total, weight);
			gator_accumulate(&pass->rows->whole, weight);
			if (!i && !j) {
				gator_profile_add(row->tally, pass->profile, hit);
				row->share = row->tally[pass->profile->weight];
			}
			return;
		}
	}
}

void gator_rows_lines(struct gator_rows *rows, const struct gator_profile *profile,
		      const bool *chosen)
{
	const struct gator_view *view = profile->view;
	g_autoptr(GPtrArray) sites = g_ptr_array_new();
	g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
	struct pass pass = {
		.rows = rows, .profile = profile, .chosen = chosen, .sites = sites, .files = files
	};

	start_rows(rows, profile);
	rows->whole = 0;
	gator_each_sample(view->model, &view->filter, &profile->columns, line_sample, &pass);
	gator_rows_sort_by_total(rows);
}
