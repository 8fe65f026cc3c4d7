// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/serve/history.h"

#include <stdbool.h>

#define READ_WAIT_US (G_USEC_PER_SEC / 2)
#define SILENCE_US (3 * (int64_t)G_USEC_PER_SEC)
#define END_WAIT_US (5 * (int64_t)G_USEC_PER_SEC)

struct entry {
	GBytes *chunk;
	int64_t time;
};

struct gator_history {
	int64_t time_max;
	size_t size_max;

	GMutex lock; /* guards all below */
	GCond changed;
	GQueue entries;
	size_t size;
	uint64_t added;
	int64_t add_time; /* monotonic, like the next */
	int64_t read_time;
	const char *final_state;
	bool final_read;
};

static void entry_free(void *data)
{
	g_bytes_unref(((struct entry *)data)->chunk);
	g_free(data);
}

struct gator_history *gator_history_new(int64_t time, size_t size)
{
	struct gator_history *history = g_new0(struct gator_history, 1);

	history->time_max = time;
	history->size_max = size;
	g_mutex_init(&history->lock);
	g_cond_init(&history->changed);
	return history;
}

void gator_history_free(struct gator_history *history)
{
	g_queue_clear_full(&history->entries, entry_free);
	g_cond_clear(&history->changed);
	g_mutex_clear(&history->lock);
	g_free(history);
}

void gator_history_add(struct gator_history *history, GBytes *chunk, int64_t time)
{
	const struct entry entry = { chunk, time };

	g_mutex_lock(&history->lock);
	history->size += g_bytes_get_size(chunk);
	while (history->entries.length) {
		const struct entry *oldest = g_queue_peek_head(&history->entries);

		if (history->size <= history->size_max && time - oldest->time <= history->time_max)
			break;
		history->size -= g_bytes_get_size(oldest->chunk);
		entry_free(g_queue_pop_head(&history->entries));
	}
	g_queue_push_tail(&history->entries, g_memdup2(&entry, sizeof(entry)));
	history->added++;
	history->add_time = g_get_monotonic_time();
	g_cond_broadcast(&history->changed);
	g_mutex_unlock(&history->lock);
}

void gator_history_end(struct gator_history *history, const char *state)
{
	g_mutex_lock(&history->lock);
	history->final_state = state;
	g_cond_broadcast(&history->changed);
	while (history->read_time && !history->final_read &&
	       g_cond_wait_until(&history->changed, &history->lock,
				 history->read_time + END_WAIT_US))
		;
	g_mutex_unlock(&history->lock);
}

static const char *state_of(const struct gator_history *history)
{
	if (history->final_state)
		return history->final_state;
	if (!history->added)
		return "waiting";
	return g_get_monotonic_time() - history->add_time > SILENCE_US ? "silent" : "live";
}

const char *gator_history_read(struct gator_history *history, uint64_t *next, GByteArray *out)
{
	int64_t now = g_get_monotonic_time();
	const char *state;
	uint64_t count;

	g_mutex_lock(&history->lock);
	history->read_time = now;
	while (*next >= history->added && !history->final_state &&
	       g_cond_wait_until(&history->changed, &history->lock, now + READ_WAIT_US))
		;
	count = MIN(history->added - MIN(*next, history->added), history->entries.length);
	for (const GList *link =
		     g_queue_peek_nth_link(&history->entries, history->entries.length - count);
	     link; link = link->next) {
		GBytes *chunk = ((const struct entry *)link->data)->chunk;
		uint32_t size = GUINT32_TO_LE(g_bytes_get_size(chunk));

		g_byte_array_append(out, (const uint8_t *)&size, sizeof(size));
		g_byte_array_append(out, g_bytes_get_data(chunk, NULL), g_bytes_get_size(chunk));
	}
	*next = history->added;
	state = state_of(history);
	g_mutex_unlock(&history->lock);
	return state;
}

void gator_history_delivered(struct gator_history *history, const char *state)
{
	g_mutex_lock(&history->lock);
	history->final_read |= state == history->final_state;
	g_cond_broadcast(&history->changed);
	g_mutex_unlock(&history->lock);
}
