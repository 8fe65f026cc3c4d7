// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/collector.h"

#include <ctype.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "protocol/buffer.h"
#include "protocol/io.h"
#include "protocol/table.h"

#define ITEMS_MAX 262144
#define REASON_MAX 512
#define NAME_SIZE (sizeof(GATOR_APC_SYMBOLS "/") + GATOR_BUILD_ID_TEXT)

enum state {
	IDENTIFYING,
	IDENTIFIED,
	READING,
	STORED,
	MISSING,
};

struct item {
	struct item *next;	  /* of all items, in the order of their making */
	struct item *next_queued; /* an item is in at most one queue */
	struct gator_fetch_request request;
	struct gator_wanted wanted;
	enum state state;
	int32_t cookie; /* 0 if only an unwinder has asked for it */
	bool urgent;	/* read it without waiting for the end */
	char name[NAME_SIZE];
	char path[];
};

struct queue {
	struct item *first;
	struct item *last;
	size_t count;
};

struct gator_collector {
	struct gator_collector_options options;
	struct item *items;
	struct item **items_end;
	size_t item_count;
	struct gator_table urgent; /* by the sum of a gator_file's hash and time */
	struct queue unsent;
	struct queue sent;
	unsigned int unnamed; /* files so far that had no build ID */
	bool finishing;
	/* The content of sent.first, as far as it has come. */
	int part;
	uint64_t part_size;
};

static void enqueue(struct queue *queue, struct item *item)
{
	item->next_queued = NULL;
	if (queue->count++)
		queue->last->next_queued = item;
	else
		queue->first = item;
	queue->last = item;
}

static struct item *dequeue(struct queue *queue)
{
	struct item *item = queue->first;

	queue->first = item->next_queued;
	queue->count--;
	return item;
}

static void ask(struct gator_collector *collector, struct item *item, enum state state)
{
	item->state = state;
	item->request.verb = state == READING ? GATOR_FETCH_READ : GATOR_FETCH_IDENTIFY;
	enqueue(&collector->unsent, item);
}

static struct item *add_item(struct gator_collector *collector, enum gator_fetch_object object,
			     const char *path, enum state state)
{
	size_t size = strlen(path) + 1;
	struct item *item =
		collector->item_count < ITEMS_MAX ? gator_alloc(sizeof(*item) + size) : NULL;

	if (!item)
		return NULL;
	memcpy(item->path, path, size);
	item->request.object = object;
	item->wanted = (struct gator_wanted){ object, item->path, item->name, { 0 } };
	*collector->items_end = item;
	collector->items_end = &item->next;
	collector->item_count++;
	ask(collector, item, state);
	return item;
}

static struct item *add_file(struct gator_collector *collector, const struct gator_file *file)
{
	enum gator_fetch_object object = file->kind == GATOR_MAPPING_MODULE ? GATOR_FETCH_MODULE :
					 file->kind == GATOR_MAPPING_VDSO   ? GATOR_FETCH_VDSO :
									      GATOR_FETCH_FILE;
	struct item *item = add_item(collector, object, file->path, IDENTIFYING);

	if (!item)
		return NULL;
	item->request.major = file->major;
	item->request.minor = file->minor;
	item->request.inode = file->inode;
	item->request.since = file->since;
	/* A module's name becomes a word of the kernel index. */
	for (size_t i = 0;
	     object != GATOR_FETCH_FILE && i < GATOR_FETCH_NAME_SIZE - 1 && file->path[i]; i++)
		item->request.name[i] = isgraph((unsigned char)file->path[i]) ? file->path[i] : '_';
	return item;
}

struct gator_collector *gator_collector_new(const struct gator_collector_options *options)
{
	struct gator_collector *collector = gator_alloc(sizeof(*collector));

	if (!collector)
		return NULL;
	collector->options = *options;
	collector->items_end = &collector->items;
	collector->part = -1;
	if (!add_item(collector, GATOR_FETCH_KERNEL, GATOR_APC_KERNEL_NAME, IDENTIFYING)) {
		free(collector);
		return NULL;
	}
	return collector;
}

static void drop_part(struct gator_collector *collector, const struct item *item)
{
	if (collector->part >= 0)
		gator_apc_drop(collector->options.apc, item->name, collector->part);
	collector->part = -1;
}

void gator_collector_free(struct gator_collector *collector)
{
	if (!collector)
		return;
	drop_part(collector, collector->sent.first);
	while (collector->items) {
		struct item *item = collector->items;

		collector->items = item->next;
		/* It was there only for an unwinder. */
		if (collector->options.identities_only && item->state == STORED)
			unlinkat(gator_apc_folder(collector->options.apc), item->name, 0);
		free(item);
	}
	gator_table_clear(&collector->urgent);
	free(collector);
}

int gator_collector_add(struct gator_collector *collector, const struct gator_file *file)
{
	struct item *item = add_file(collector, file);

	if (item)
		item->cookie = file->cookie;
	/* Past the limit a file goes without its identity, rather than end the capture. */
	return item || collector->item_count == ITEMS_MAX ? 0 : -ENOMEM;
}

int gator_collector_demand(struct gator_collector *collector, const struct gator_file *file,
			   const char **id)
{
	uint64_t key = file->hash + file->since;
	struct item *item = gator_table_get(&collector->urgent, key);

	if (!item) {
		item = add_file(collector, file);
		if (!item || gator_table_set(&collector->urgent, key, item))
			return -ENOMEM;
		item->urgent = true;
	}
	if (item->name[0])
		*id = strchr(item->name, '/') + 1;
	if (item->state != STORED)
		return item->state == MISSING ? -ENOENT : -EAGAIN;
	return 0;
}

int gator_collector_finish(struct gator_collector *collector)
{
	struct item *kernel = collector->items;

	if (collector->options.identities_only)
		return 0;
	collector->finishing = true;
	/* Only now can the agent tell whether the kernel's symbols will be missed. */
	if (kernel->state == MISSING)
		ask(collector, kernel, IDENTIFYING);
	for (struct item *item = collector->items; item; item = item->next)
		if (item->state == IDENTIFIED)
			ask(collector, item, READING);
	if (add_item(collector, GATOR_FETCH_JIT_LIST, "JIT maps", READING))
		return 0;
	return collector->item_count == ITEMS_MAX ? 0 : -ENOMEM;
}

bool gator_collector_busy(const struct gator_collector *collector)
{
	return collector->unsent.count || collector->sent.count;
}

/* Returns 1 if the capture has the item's content without the agent's help. */
static int find_elsewhere(struct gator_collector *collector, const struct item *item,
			  struct gator_error *error)
{
	const struct gator_collector_options *options = &collector->options;

	if (item->state != READING || !item->wanted.identity.id.size)
		return 0;
	if (!faccessat(gator_apc_folder(options->apc), item->name, F_OK, 0))
		return 1;
	return options->supply ? options->supply(options->context, &item->wanted, error) : 0;
}

/* Whether the same content is on its way, for another cookie. */
static bool awaits_twin(const struct gator_collector *collector, const struct item *item)
{
	for (const struct item *sent = collector->sent.first; sent; sent = sent->next_queued)
		if (item->state == READING && sent->state == READING &&
		    !strcmp(sent->name, item->name))
			return true;
	return false;
}

int gator_collector_step(struct gator_collector *collector, struct gator_error *error)
{
	while (collector->unsent.count && collector->sent.count < GATOR_FETCH_WINDOW &&
	       !awaits_twin(collector, collector->unsent.first)) {
		struct item *item = dequeue(&collector->unsent);
		int result = find_elsewhere(collector, item, error);

		if (result < 0)
			return result;
		if (result) {
			item->state = STORED;
			continue;
		}
		enqueue(&collector->sent, item);
		result = collector->options.send(collector->options.context, &item->request);
		if (result)
			return gator_fail(error, result, "cannot ask for symbols: %s",
					  strerror(-result));
	}
	return 0;
}

static int out_of_place(struct gator_error *error)
{
	return gator_fail(error, -EPROTO, "the agent's answer about symbols makes no sense");
}

static void miss(struct gator_collector *collector, struct item *item, const char *reason)
{
	bool will_retry = item == collector->items && !collector->finishing;

	drop_part(collector, item);
	item->state = MISSING;
	if (*reason && !will_retry && collector->options.missed)
		collector->options.missed(collector->options.context, &item->wanted, reason);
}

static bool is_image(const struct item *item)
{
	return item->wanted.object == GATOR_FETCH_FILE || item->wanted.object == GATOR_FETCH_VDSO;
}

static int add_to_index(struct gator_collector *collector, const struct item *item, const char *id,
			struct gator_error *error)
{
	const struct gator_fetch_identity *identity = &item->wanted.identity;
	char line[GATOR_FETCH_NAME_SIZE + GATOR_BUILD_ID_TEXT + 64];
	int size;

	if (is_image(item)) {
		if (!item->cookie)
			return 0;
		size = snprintf(line, sizeof(line), "%" PRId32 " %s\n", item->cookie, id);
		return gator_apc_append(collector->options.apc, GATOR_APC_IMAGE_INDEX, line, size,
					error);
	}
	size = snprintf(line, sizeof(line), "%s %s %" PRIx64 " %" PRIx64 "\n",
			item == collector->items ? GATOR_APC_KERNEL_NAME : item->request.name, id,
			identity->base, identity->size);
	return gator_apc_append(collector->options.apc, GATOR_APC_KERNEL_INDEX, line, size, error);
}

static int take_identity(struct gator_collector *collector, struct item *item, const uint8_t *body,
			 size_t size, struct gator_error *error)
{
	struct gator_fetch_identity *identity = &item->wanted.identity;
	char id[GATOR_BUILD_ID_TEXT];

	if (item->state != IDENTIFYING || size != sizeof(*identity))
		return out_of_place(error);
	memcpy(identity, body, size);
	if (identity->id.size > GATOR_BUILD_ID_MAX)
		return out_of_place(error);
	if (identity->id.size)
		gator_build_id_format(&identity->id, id);
	else
		snprintf(id, sizeof(id), GATOR_APC_NO_ID "%u", ++collector->unnamed);
	snprintf(item->name, sizeof(item->name), "%s/%s",
		 is_image(item) ? GATOR_APC_IMAGES : GATOR_APC_SYMBOLS, id);
	item->state = IDENTIFIED;
	if (item->urgent || collector->options.eager || collector->finishing)
		ask(collector, item, READING);
	return add_to_index(collector, item, id, error);
}

static int take_pids(struct gator_collector *collector, const uint8_t *body, size_t size,
		     struct gator_error *error)
{
	uint32_t pid;

	for (size_t at = 0; at + sizeof(pid) <= size; at += sizeof(pid)) {
		char map[sizeof("perf-4294967295.map")];
		struct item *item;

		memcpy(&pid, body + at, sizeof(pid));
		snprintf(map, sizeof(map), "perf-%" PRIu32 ".map", pid);
		item = add_item(collector, GATOR_FETCH_JIT_MAP, map, READING);
		if (!item)
			return gator_fail(error, -ENOMEM, "there are too many JIT maps");
		item->request.pid = pid;
		snprintf(item->name, sizeof(item->name), GATOR_APC_JIT "/%s", map);
	}
	return 0;
}

static int take_data(struct gator_collector *collector, const struct item *item,
		     const uint8_t *body, size_t size, struct gator_error *error)
{
	struct gator_apc *apc = collector->options.apc;

	if (item->state != READING)
		return out_of_place(error);
	if (item->wanted.object == GATOR_FETCH_JIT_LIST)
		return take_pids(collector, body, size, error);
	if (collector->part < 0) {
		collector->part_size = 0;
		collector->part = gator_apc_begin(apc, item->name, error);
		if (collector->part < 0)
			return collector->part;
	}
	collector->part_size += size;
	if (collector->part_size > GATOR_FETCH_SIZE_MAX)
		return gator_fail(error, -EFBIG, "the agent sends more than 4 GiB for %s",
				  item->path);
	if (gator_write_all(collector->part, body, size))
		return gator_fail_errno(error, "cannot write %s/%s", gator_apc_path(apc),
					item->name);
	return 0;
}

static bool is_what_was_identified(const struct gator_collector *collector, const struct item *item)
{
	struct gator_build_id id;

	return collector->part_size == item->wanted.identity.size &&
	       gator_build_id_of_elf(collector->part, &id) &&
	       gator_build_id_equal(&id, &item->wanted.identity.id);
}

static int take_end(struct gator_collector *collector, struct item *item, struct gator_error *error)
{
	const struct gator_collector_options *options = &collector->options;
	int part = collector->part;
	int result;

	if (item->state != READING)
		return out_of_place(error);
	if (part < 0) {
		miss(collector, item, "");
		return 0;
	}
	if (is_image(item) && !is_what_was_identified(collector, item)) {
		miss(collector, item, "it was overwritten during the capture");
		return 0;
	}
	collector->part = -1;
	result = gator_apc_keep(options->apc, item->name, part, error);
	item->state = result ? MISSING : STORED;
	if (!result && item->wanted.identity.id.size && options->fetched)
		options->fetched(options->context, &item->wanted);
	return result;
}

int gator_collector_receive(struct gator_collector *collector, const uint8_t *reply, size_t size,
			    struct gator_error *error)
{
	const uint8_t *body = reply + 1;
	char reason[REASON_MAX];
	struct item *item;
	int result = 0;

	if (!size-- || !collector->sent.count)
		return out_of_place(error);
	if (reply[0] == GATOR_FETCH_DATA)
		return take_data(collector, collector->sent.first, body, size, error);

	item = dequeue(&collector->sent);
	if (reply[0] == GATOR_FETCH_IDENTITY) {
		result = take_identity(collector, item, body, size, error);
	} else if (reply[0] == GATOR_FETCH_DONE) {
		result = take_end(collector, item, error);
	} else if (reply[0] == GATOR_FETCH_FAILED) {
		size = size < REASON_MAX ? size : REASON_MAX - 1;
		memcpy(reason, body, size);
		reason[size] = '\0';
		miss(collector, item, reason);
	} else {
		result = out_of_place(error);
	}
	drop_part(collector, item);
	return result;
}
