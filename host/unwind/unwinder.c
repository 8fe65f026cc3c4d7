// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/unwind/unwinder.h"

#include "host/unwind/walk.h"
#include "protocol/buffer.h"

/* Past this, samples go on without the images that they wait for. */
#define QUEUE_LIMIT (256U << 20)
/* Each keeps up to three files mapped. */
#define OBJECTS_MAX 8192
#define NO_OBJECT (-1)
#define SAMPLE_WORDS (sizeof(struct gator_sample) / 8 + GATOR_CARRIED_MAX + 2 * GATOR_DEPTH_MAX)
#define HORIZON_STREAM UINT64_MAX

/* In the queue. The time of a HORIZON_STREAM record is a horizon. */
struct queued {
	uint64_t stream;
	struct gator_record record;
};

struct gator_unwinder {
	struct gator_sink sink;
	struct gator_walker walker;
	struct gator_unwinder_options options;
	struct gator_model *model; /* only names the folder */
	struct gator_search search;
	GPtrArray *objects;  /* a file's cookie is its object's place here, from 1 */
	GHashTable *cookies; /* by ID and path */
	GStringChunk *paths;
	struct gator_tasks *tasks;
	struct gator_stack_delta *delta;
	struct gator_buffer queue;
	bool hurried;
	bool delta_read; /* @stack is that of the first record in the queue */
	struct gator_stack stack;
	uint64_t sample[SAMPLE_WORDS];
};

/* Returns the cookie, or 0 if there are too many. */
static int32_t find_object(struct gator_unwinder *unwinder, const struct gator_file *file,
			   const char *id)
{
	g_autofree char *key = g_strconcat(id ?: "", " ", file->path, NULL);
	int32_t cookie = GPOINTER_TO_INT(g_hash_table_lookup(unwinder->cookies, key));
	struct gator_image image = { 0 };

	if (cookie || unwinder->objects->len == OBJECTS_MAX)
		return cookie;
	/* Without an ID, nothing shows that a file of that name is the one that ran. */
	image.kind = file->kind == GATOR_MAPPING_VDSO ? GATOR_IMAGE_VDSO : GATOR_IMAGE_FILE;
	image.kind = id ? image.kind : GATOR_IMAGE_UNNAMED;
	image.name = g_string_chunk_insert_const(unwinder->paths, file->path);
	g_ptr_array_add(unwinder->objects,
			gator_object_new(&unwinder->search, &image, g_strdup(id)));
	cookie = (int32_t)unwinder->objects->len;
	g_hash_table_insert(unwinder->cookies, g_steal_pointer(&key), GINT_TO_POINTER(cookie));
	return cookie;
}

static int open_object(struct gator_walker *walker, struct gator_file *file,
		       struct gator_object **object)
{
	struct gator_unwinder *unwinder = container_of(walker, struct gator_unwinder, walker);
	const char *id = NULL;

	if (unlikely(!file->cookie)) {
		if (unwinder->options.identify(unwinder->options.context, file, &id) == -EAGAIN)
			return unwinder->hurried ? 0 : -EAGAIN;
		file->cookie = find_object(unwinder, file, id) ?: NO_OBJECT;
		gator_tasks_retain(unwinder->tasks, file);
	}
	if (file->cookie != NO_OBJECT)
		*object = unwinder->objects->pdata[file->cookie - 1];
	return 0;
}

static int unwind(struct gator_unwinder *unwinder, uint32_t stream,
		  const struct gator_sample *packed)
{
	struct gator_sample *sample =
		memcpy(unwinder->sample, packed, gator_user_state_offset(packed));
	int result = 0;

	if (!unwinder->delta_read)
		result = gator_stack_delta_read(unwinder->delta, packed, &unwinder->stack);
	result = result ?:
			  gator_walk(&unwinder->walker,
				     gator_tasks_process(unwinder->tasks, sample->pid),
				     &unwinder->stack, sample);
	unwinder->delta_read = result == -EAGAIN;
	sample->head.words = gator_user_state_offset(sample) / 8;
	return result ?: gator_sink_put(unwinder->options.next, stream, &sample->head);
}

static int hand_on(struct gator_unwinder *unwinder, const struct queued *queued)
{
	const struct gator_record *record = &queued->record;
	struct gator_sink *next = unwinder->options.next;

	if (queued->stream == HORIZON_STREAM)
		return next->advance(next, record->time);
	if (gator_has_user_state(record))
		return unwind(unwinder, queued->stream, (const void *)record);
	return gator_tasks_apply(unwinder->tasks, record) ?:
		       gator_sink_put(next, queued->stream, record);
}

int gator_unwinder_resume(struct gator_unwinder *unwinder, bool now)
{
	struct gator_buffer *queue = &unwinder->queue;
	int result = 0;

	while (!result && gator_buffer_size(queue)) {
		const struct queued *queued = gator_buffer_front(queue);

		unwinder->hurried = now || gator_buffer_size(queue) > QUEUE_LIMIT;
		result = hand_on(unwinder, queued);
		if (unwinder->delta_read)
			return 0;
		gator_buffer_consume(queue,
				     sizeof(queued->stream) + gator_record_size(&queued->record));
	}
	return result;
}

bool gator_unwinder_waits(const struct gator_unwinder *unwinder)
{
	return gator_buffer_size(&unwinder->queue);
}

static int enqueue(struct gator_unwinder *unwinder, uint64_t stream,
		   const struct gator_record *record)
{
	size_t size = sizeof(stream) + gator_record_size(record);
	uint64_t *room = gator_buffer_reserve(&unwinder->queue, size);

	if (!room)
		return -ENOMEM;
	room[0] = stream;
	memcpy(room + 1, record, gator_record_size(record));
	unwinder->queue.end += size;
	return 0;
}

static int push(struct gator_sink *sink, uint32_t stream, const void *records, size_t size)
{
	struct gator_unwinder *unwinder = container_of(sink, struct gator_unwinder, sink);
	const struct gator_record *record;

	gator_for_each_record(record, records, size)
		if (enqueue(unwinder, stream, record))
			return -ENOMEM;
	return gator_unwinder_resume(unwinder, false);
}

static int advance(struct gator_sink *sink, uint64_t horizon)
{
	struct gator_unwinder *unwinder = container_of(sink, struct gator_unwinder, sink);
	struct gator_record record;

	gator_record_init(&record, GATOR_RECORD_NONE, sizeof(record), 0, horizon);
	return enqueue(unwinder, HORIZON_STREAM, &record) ?: gator_unwinder_resume(unwinder, false);
}

struct gator_unwinder *gator_unwinder_new(const struct gator_unwinder_options *options)
{
	struct gator_unwinder *unwinder = g_new0(struct gator_unwinder, 1);

	unwinder->sink = (struct gator_sink){ push, advance };
	unwinder->walker = (struct gator_walker){ &unwinder->search, open_object };
	unwinder->options = *options;
	unwinder->model = gator_model_new();
	unwinder->model->folder = g_strdup(options->folder);
	gator_search_init(&unwinder->search, unwinder->model, options->symbols);
	unwinder->objects = g_ptr_array_new_with_free_func((GDestroyNotify)gator_object_free);
	unwinder->cookies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	unwinder->paths = g_string_chunk_new(GATOR_PATH_MAX);
	unwinder->tasks = gator_tasks_new();
	unwinder->delta = gator_stack_delta_new(false);
	if (!unwinder->tasks || !unwinder->delta)
		g_error("out of memory");
	return unwinder;
}

void gator_unwinder_free(struct gator_unwinder *unwinder)
{
	g_ptr_array_unref(unwinder->objects);
	g_hash_table_unref(unwinder->cookies);
	gator_buffer_clear(&unwinder->queue);
	gator_stack_delta_free(unwinder->delta);
	gator_tasks_free(unwinder->tasks);
	g_string_chunk_free(unwinder->paths);
	gator_search_clear(&unwinder->search);
	gator_model_free(unwinder->model);
	g_free(unwinder);
}

struct gator_sink *gator_unwinder_sink(struct gator_unwinder *unwinder)
{
	return &unwinder->sink;
}
