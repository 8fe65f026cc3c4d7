// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Who each thread number was, and when. Links, names and exits come in frames of three types and
 * in any order, so they are kept for each number and replayed by time on settling.
 */
#include "host/model/store.h"

/* In the order in which they take effect at one instant. */
enum change_kind {
	CHANGE_LINK,
	CHANGE_NAME,
	CHANGE_EXIT,
};

struct change {
	int64_t time;
	enum change_kind kind;
	uint32_t pid;
	int32_t program;
	char *name;
};

struct history {
	uint32_t tid;
	uint32_t seen_pid; /* of its latest sample, plus one */
	bool dirty;
	bool named;
	GArray *changes;
	GArray *spans;	       /* struct gator_point: from when, and an index in @identities */
	GPtrArray *identities; /* struct identity, owned */
};

struct identity {
	struct gator_identity public;
	char *name;
};

struct gator_threads {
	struct gator_table histories;
	bool dirty;
	uint32_t lives;
	struct gator_identity idle;
};

/* The state of a replay. */
struct replay {
	struct gator_store *store;
	struct history *history;
	GHashTable *names; /* of this life: from name to the index in identities, plus one */
	size_t first;	   /* the first identity of this life */
	uint32_t life;
	uint32_t pid; /* 0 while unknown */
	int32_t program;
	int64_t exit; /* INT64_MAX while it lives */
};

static void change_clear(void *change)
{
	g_free(((struct change *)change)->name);
}

static void identity_free(void *identity)
{
	g_free(((struct identity *)identity)->name);
	g_free(identity);
}

static void history_free(struct history *history)
{
	g_array_unref(history->changes);
	g_array_unref(history->spans);
	g_ptr_array_unref(history->identities);
	g_free(history);
}

struct gator_threads *gator_threads_new(void)
{
	struct gator_threads *threads = g_new0(struct gator_threads, 1);

	threads->dirty = true;
	threads->idle.name = "[idle]";
	return threads;
}

void gator_threads_free(struct gator_threads *threads)
{
	struct history *history;
	uint32_t cursor = 0;

	while ((history = gator_table_next(&threads->histories, &cursor)))
		history_free(history);
	gator_table_clear(&threads->histories);
	g_free(threads);
}

static struct history *history_of(struct gator_threads *threads, uint32_t tid)
{
	struct history *history = gator_table_get(&threads->histories, tid);

	if (history)
		return history;
	history = g_new0(struct history, 1);
	history->tid = tid;
	history->changes = g_array_new(FALSE, FALSE, sizeof(struct change));
	g_array_set_clear_func(history->changes, change_clear);
	history->spans = g_array_new(FALSE, FALSE, sizeof(struct gator_point));
	history->identities = g_ptr_array_new_with_free_func(identity_free);
	history->dirty = threads->dirty = true;
	gator_table_put(&threads->histories, tid, history);
	return history;
}

static void add_change(struct gator_store *store, uint32_t tid, struct change change)
{
	struct history *history;

	if (!tid) {
		change_clear(&change);
		return;
	}
	history = history_of(store->threads, tid);
	g_array_append_val(history->changes, change);
	history->named |= change.kind == CHANGE_NAME;
	history->dirty = store->threads->dirty = true;
}

void gator_threads_mention(struct gator_store *store, uint32_t tid)
{
	if (tid)
		history_of(store->threads, tid);
}

void gator_threads_link(struct gator_store *store, int64_t time, uint32_t pid, uint32_t tid,
			int32_t program)
{
	gator_threads_mention(store, pid);
	add_change(store, tid,
		   (struct change){
			   .time = time, .kind = CHANGE_LINK, .pid = pid, .program = program });
}

void gator_threads_seen(struct gator_store *store, int64_t time, uint32_t pid, uint32_t tid,
			int32_t program)
{
	struct history *history = tid ? history_of(store->threads, tid) : NULL;

	if (!history || history->seen_pid == pid + 1)
		return;
	history->seen_pid = pid + 1;
	gator_threads_link(store, time, pid, tid, program);
}

void gator_threads_name(struct gator_store *store, int64_t time, uint32_t tid,
			struct gator_span name)
{
	if (name.size)
		add_change(store, tid,
			   (struct change){ .time = time,
					    .kind = CHANGE_NAME,
					    .name = g_utf8_make_valid(name.data, name.size) });
}

bool gator_threads_named(const struct gator_store *store, uint32_t tid)
{
	const struct history *history = gator_table_get(&store->threads->histories, tid);

	return history && history->named;
}

void gator_threads_exit(struct gator_store *store, int64_t time, uint32_t tid)
{
	add_change(store, tid, (struct change){ .time = time, .kind = CHANGE_EXIT });
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	return GATOR_COMPARE(a->time, b->time) ?: GATOR_COMPARE(a->kind, b->kind);
}

static void begin_span(struct replay *replay, int64_t time, size_t identity)
{
	struct gator_point span = { .time = time, .value = identity };
	GArray *spans = replay->history->spans;

	if (!spans->len ||
	    g_array_index(spans, struct gator_point, spans->len - 1).value != span.value)
		g_array_append_val(spans, span);
}

static size_t add_identity(struct replay *replay)
{
	g_ptr_array_add(replay->history->identities, g_new0(struct identity, 1));
	return replay->history->identities->len - 1;
}

static void begin_life(struct replay *replay, int64_t time)
{
	g_hash_table_remove_all(replay->names);
	replay->life = ++replay->store->threads->lives;
	replay->pid = 0;
	replay->program = 0;
	replay->exit = INT64_MAX;
	replay->first = add_identity(replay);
	begin_span(replay, time, replay->first);
}

static char *name_by_program(const struct replay *replay)
{
	const char *path = gator_stacks_cookie_name(replay->store, replay->program);
	g_autofree char *base = path ? g_path_get_basename(path) : NULL;

	return g_utf8_make_valid(base ?: "[unknown]", -1);
}

/* What is learnt late in a life, such as its process, holds for all of it. */
static void end_life(struct replay *replay)
{
	const struct history *history = replay->history;

	for (size_t i = replay->first; i < history->identities->len; i++) {
		struct identity *identity = history->identities->pdata[i];

		if (!identity->name)
			identity->name = name_by_program(replay);
		identity->public = (struct gator_identity){ .tid = history->tid,
							    .pid = replay->pid ?: history->tid,
							    .life = replay->life,
							    .exit = replay->exit,
							    .name = identity->name };
	}
}

static void rename_thread(struct replay *replay, const struct change *change)
{
	size_t index = GPOINTER_TO_SIZE(g_hash_table_lookup(replay->names, change->name));
	struct identity *identity;

	if (index) {
		begin_span(replay, change->time, index - 1);
		return;
	}
	/* The first name holds from the start of the life. */
	index = g_hash_table_size(replay->names) ? add_identity(replay) : replay->first;
	identity = replay->history->identities->pdata[index];
	identity->name = g_strdup(change->name);
	g_hash_table_insert(replay->names, identity->name, GSIZE_TO_POINTER(index + 1));
	begin_span(replay, change->time, index);
}

/*
 * A thread still runs for a moment after its exit is recorded, so only a name, or a link to
 * another process, shows that the number has been given out again.
 */
static bool starts_life(const struct replay *replay, const struct change *change)
{
	const GArray *changes = replay->history->changes;
	const struct change *end = gator_array_at(changes, struct change, changes->len);

	if (change->kind != CHANGE_LINK)
		return change->kind == CHANGE_NAME && replay->exit != INT64_MAX;
	if (replay->pid && replay->pid != change->pid)
		return true;
	return replay->exit != INT64_MAX && change + 1 < end && change[1].kind == CHANGE_NAME &&
	       change[1].time == change->time;
}

static void replay_history(struct replay *replay, struct history *history)
{
	uint32_t last_pid = 0;

	replay->history = history;
	g_array_sort(history->changes, compare_changes);
	g_array_set_size(history->spans, 0);
	g_hash_table_remove_all(replay->names);
	g_ptr_array_set_size(history->identities, 0);
	begin_life(replay, INT64_MIN);
	for (size_t i = 0; i < history->changes->len; i++) {
		const struct change *change = gator_array_at(history->changes, struct change, i);

		if (starts_life(replay, change)) {
			last_pid = replay->pid ?: last_pid;
			replay->pid = last_pid;
			end_life(replay);
			begin_life(replay, change->time);
		}
		if (change->kind == CHANGE_LINK) {
			replay->pid = change->pid;
			replay->program = change->program;
		} else if (change->kind == CHANGE_NAME) {
			rename_thread(replay, change);
		} else {
			replay->exit = change->time;
		}
	}
	replay->pid = replay->pid ?: last_pid;
	end_life(replay);
	history->dirty = false;
}

void gator_threads_settle(struct gator_store *store)
{
	struct gator_threads *threads = store->threads;
	struct replay replay = { .store = store };
	GPtrArray *all = store->model.threads;
	struct history *history;
	uint32_t cursor = 0;

	threads->idle.name = store->model.process_scope ? "[other]" : "[idle]";
	if (!threads->dirty)
		return;
	replay.names = g_hash_table_new(g_str_hash, g_str_equal);
	g_ptr_array_set_size(all, 0);
	g_ptr_array_add(all, &threads->idle);
	while ((history = gator_table_next(&threads->histories, &cursor))) {
		if (history->dirty)
			replay_history(&replay, history);
		for (size_t i = 0; i < history->identities->len; i++) {
			struct gator_identity *identity = history->identities->pdata[i];

			identity->index = all->len;
			g_ptr_array_add(all, identity);
		}
	}
	g_hash_table_unref(replay.names);
	threads->dirty = false;
}

/* Keeps, of the changes before @time, the last link and name, and an exit that follows them. */
static void trim_history(struct history *history, int64_t time)
{
	struct change *changes = (struct change *)history->changes->data;
	bool found[CHANGE_EXIT + 1] = { false };
	size_t old = 0, kept;

	while (old < history->changes->len && changes[old].time < time)
		old++;
	kept = old;
	for (size_t i = old; i--;) {
		struct change change = changes[i];

		if (found[change.kind])
			continue;
		found[change.kind] = true;
		found[CHANGE_EXIT] |= change.kind == CHANGE_NAME;
		changes[i] = changes[--kept];
		changes[kept] = change;
	}
	if (kept) {
		g_array_remove_range(history->changes, 0, kept);
		history->dirty = true;
	}
}

static bool gone_before(const struct history *history, int64_t time)
{
	const GArray *changes = history->changes;

	for (size_t i = changes->len; i--;) {
		const struct change *change = gator_array_at(changes, struct change, i);

		if (change->time >= time || change->kind == CHANGE_NAME)
			return false;
		if (change->kind == CHANGE_EXIT)
			return true;
	}
	return false;
}

void gator_threads_drop(struct gator_store *store, int64_t time)
{
	struct gator_threads *threads = store->threads;
	g_autoptr(GHashTable) needed = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) gone = g_ptr_array_new();
	struct history *history;
	uint32_t cursor = 0;

	while ((history = gator_table_next(&threads->histories, &cursor))) {
		uint32_t pid = gator_model_thread(&store->model, history->tid, INT64_MAX)->pid;

		/* The margin covers a thread's last moments, after its exit was recorded. */
		if (gone_before(history, time - (int64_t)GATOR_NS_PER_S)) {
			g_ptr_array_add(gone, history);
			continue;
		}
		g_hash_table_add(needed, GUINT_TO_POINTER(pid));
		trim_history(history, time);
	}
	for (size_t i = 0; i < gone->len; i++) {
		history = gone->pdata[i];
		if (!g_hash_table_contains(needed, GUINT_TO_POINTER(history->tid)))
			history_free(gator_table_remove(&threads->histories, history->tid));
	}
	threads->dirty = true;
	gator_threads_settle(store);
}

/* The first span starts before all time, so the result is never 0. */
static size_t span_after(const struct history *history, int64_t time)
{
	return gator_timeline_find(history->spans, CLAMP(time, 0, INT64_MAX - 1) + 1);
}

int64_t gator_model_thread_until(const struct gator_model *model, uint32_t tid, int64_t time)
{
	const struct history *history =
		gator_table_get(&gator_store_of(model)->threads->histories, tid);
	size_t next = history ? span_after(history, time) : 0;

	if (!history || next == history->spans->len)
		return INT64_MAX;
	return g_array_index(history->spans, struct gator_point, next).time;
}

const struct gator_identity *gator_model_thread(const struct gator_model *model, uint32_t tid,
						int64_t time)
{
	const struct gator_threads *threads = gator_store_of(model)->threads;
	const struct history *history = gator_table_get(&threads->histories, tid);
	size_t span;

	if (!history)
		return &threads->idle;
	span = span_after(history, time) - 1;
	return history->identities
		->pdata[g_array_index(history->spans, struct gator_point, span).value];
}

const struct gator_identity *gator_model_process(const struct gator_model *model,
						 const struct gator_identity *thread, int64_t time)
{
	const struct gator_identity *leader;

	if (thread->pid == thread->tid)
		return thread;
	leader = gator_model_thread(model, thread->pid, time);
	return leader->tid ? leader : thread;
}
