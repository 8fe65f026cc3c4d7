// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Images by cookie, and the tree of stack entries. */
#include "host/model/store.h"
#include "protocol/frame.h"

#define FIRST_SLOTS 1024
/* Recent stacks are remembered for this many groups of processes. */
#define RECENT 8

/* A stack from its root. The next one of its process mostly starts alike, and skips the hashing. */
struct recent {
	uint32_t pid;
	size_t count;
	struct gator_raw_entry entries[GATOR_STACK_MAX];
};

#define CHAIN_BITS 11
#define CHAIN_KEY_WORDS 6

/* Callers as a frame spells them. Most come again, and are then neither unpacked nor hashed. */
struct chain {
	uint32_t pid;
	uint32_t stack;
	uint32_t size; /* 0 while unused */
	uint8_t bytes[500];
};

struct gator_stacks {
	struct chain chains[1 << CHAIN_BITS];
	struct gator_table images; /* from pid and cookie to the index plus one */
	uint32_t *slots;	   /* open addressing over the entries; 0 is free */
	size_t mask;
	uint64_t seed;
	size_t kept; /* entries after the last collection */
	struct recent recent[RECENT];
};

static size_t entry_hash(const struct gator_stacks *stacks, const struct gator_entry *entry)
{
	uint64_t hash = (entry->offset ^ stacks->seed) * 0x9e3779b97f4a7c15ULL;

	hash = (hash ^ hash >> 32 ^ ((uint64_t)entry->image << 32 | entry->caller)) *
	       0xd6e8feb86659fd93ULL;
	return (hash >> 32) & stacks->mask;
}

static void rehash(struct gator_stacks *stacks, const GArray *entries)
{
	size_t size = FIRST_SLOTS;

	while (size < 2 * (size_t)entries->len + 2)
		size *= 2;
	g_free(stacks->slots);
	stacks->slots = g_new0(uint32_t, size);
	stacks->mask = size - 1;
	for (uint32_t i = 1; i < entries->len; i++) {
		size_t slot = entry_hash(stacks, gator_array_at(entries, struct gator_entry, i));

		while (stacks->slots[slot])
			slot = (slot + 1) & stacks->mask;
		stacks->slots[slot] = i;
	}
}

struct gator_stacks *gator_stacks_new(struct gator_model *model)
{
	struct gator_stacks *stacks = g_new0(struct gator_stacks, 1);

	stacks->seed = (uint64_t)g_random_int() << 32 | g_random_int();
	g_array_set_size(model->entries, 1);
	rehash(stacks, model->entries);
	return stacks;
}

void gator_stacks_free(struct gator_stacks *stacks)
{
	gator_table_clear(&stacks->images);
	g_free(stacks->slots);
	g_free(stacks);
}

static uint64_t image_key(const struct gator_image *image)
{
	return (uint64_t)image->pid << 32 | (uint32_t)image->cookie;
}

static uint32_t image_of(struct gator_store *store, int32_t cookie, uint32_t pid)
{
	struct gator_image image = { .name = "", .cookie = cookie };

	if (cookie == GATOR_COOKIE_UNKNOWN) {
		image.kind = GATOR_IMAGE_ANONYMOUS;
		image.pid = pid;
	} else if (cookie == GATOR_COOKIE_KERNEL) {
		image.kind = GATOR_IMAGE_KERNEL;
	}
	return gator_intern(&store->stacks->images, store->model.images, image_key(&image), &image);
}

void gator_stacks_name(struct gator_store *store, int32_t cookie, struct gator_span name)
{
	g_autofree char *text = g_strndup(name.data, name.size);
	uint32_t known = store->model.images->len;
	uint32_t index = image_of(store, cookie, 0);
	struct gator_image *image = gator_array_at(store->model.images, struct gator_image, index);

	if (image->kind != GATOR_IMAGE_UNNAMED)
		return;
	image->name = g_string_chunk_insert_const(store->strings, text);
	if (text[0] == '/')
		image->kind = GATOR_IMAGE_FILE;
	else
		image->kind = text[0] == '[' ? GATOR_IMAGE_VDSO : GATOR_IMAGE_MODULE;
	if (index < known)
		store->model.generation++;
}

const char *gator_stacks_cookie_name(const struct gator_store *store, int32_t cookie)
{
	uint32_t found =
		GPOINTER_TO_UINT(gator_table_get(&store->stacks->images, (uint32_t)cookie));
	const char *name;

	if (!found)
		return NULL;
	name = g_array_index(store->model.images, struct gator_image, found - 1).name;
	return name[0] ? name : NULL;
}

static uint32_t intern(struct gator_stacks *stacks, GArray *entries,
		       const struct gator_entry *entry)
{
	size_t slot = entry_hash(stacks, entry);
	uint32_t index;

	for (; (index = stacks->slots[slot]); slot = (slot + 1) & stacks->mask)
		if (!memcmp(gator_array_at(entries, struct gator_entry, index), entry,
			    sizeof(*entry)))
			return index;
	index = entries->len;
	stacks->slots[slot] = index;
	g_array_append_vals(entries, entry, 1);
	if (2 * (size_t)entries->len > stacks->mask)
		rehash(stacks, entries);
	return index;
}

uint32_t gator_stacks_add(struct gator_store *store, uint32_t pid,
			  const struct gator_raw_entry *entries, size_t count)
{
	struct recent *recent = &store->stacks->recent[pid % RECENT];
	size_t shared = recent->pid == pid ? MIN(recent->count, count) : 0;
	struct gator_entry entry = { 0 };
	int32_t cookie = GATOR_COOKIE_END;
	size_t depth;

	for (depth = 0; depth < shared; depth++) {
		const struct gator_raw_entry *raw = &entries[count - 1 - depth];

		if (raw->offset != recent->entries[depth].offset ||
		    raw->cookie != recent->entries[depth].cookie)
			break;
		entry.caller = recent->entries[depth].entry;
	}
	for (; depth < count; depth++) {
		const struct gator_raw_entry *raw = &entries[count - 1 - depth];

		if (raw->cookie != cookie) {
			cookie = raw->cookie;
			entry.image = image_of(store, cookie, pid);
		}
		entry.offset = raw->offset;
		entry.caller = intern(store->stacks, store->model.entries, &entry);
		recent->entries[depth] = *raw;
		recent->entries[depth].entry = entry.caller;
	}
	recent->pid = pid;
	recent->count = count;
	return entry.caller;
}

static struct chain *chain_at(struct gator_stacks *stacks, uint32_t pid,
			      const struct gator_cursor *in)
{
	uint64_t words[CHAIN_KEY_WORDS] = { 0 }, hash = pid;

	/* A short chain's key takes in what follows it, which only makes it harder to find. */
	if (gator_cursor_left(in) >= sizeof(words))
		memcpy(words, in->at, sizeof(words));
	for (size_t i = 0; i < CHAIN_KEY_WORDS; i++)
		hash = (hash ^ hash >> 32 ^ words[i]) * 0x9e3779b97f4a7c15ULL;
	return &stacks->chains[hash >> (64 - CHAIN_BITS)];
}

static uint32_t unpack_callers(struct gator_store *store, uint32_t pid, struct gator_cursor *cursor)
{
	struct gator_raw_entry entries[GATOR_STACK_MAX - 1];
	/* A copy that the compiler can keep in registers. */
	struct gator_cursor in = *cursor;
	size_t count = 0;
	int32_t cookie;

	while ((cookie = gator_cursor_packed(&in)) != GATOR_COOKIE_END && !in.bad) {
		struct gator_raw_entry entry = { gator_cursor_packed(&in), cookie, 0 };

		if (count < G_N_ELEMENTS(entries))
			entries[count++] = entry;
		else
			entries[count - 1] = (struct gator_raw_entry){ 0, GATOR_COOKIE_UNKNOWN, 0 };
	}
	*cursor = in;
	return in.bad ? 0 : gator_stacks_add(store, pid, entries, count);
}

static uint32_t read_callers(struct gator_store *store, uint32_t pid, struct gator_cursor *in)
{
	struct chain *chain = chain_at(store->stacks, pid, in);
	const uint8_t *start = in->at;
	uint32_t stack;

	if (chain->size && chain->pid == pid && chain->size <= gator_cursor_left(in) &&
	    !memcmp(chain->bytes, start, chain->size)) {
		in->at += chain->size;
		return chain->stack;
	}
	stack = unpack_callers(store, pid, in);
	if (!in->bad && in->at - start <= (ptrdiff_t)sizeof(chain->bytes)) {
		chain->pid = pid;
		chain->stack = stack;
		chain->size = in->at - start;
		memcpy(chain->bytes, start, chain->size);
	}
	return stack;
}

uint32_t gator_stacks_read(struct gator_store *store, uint32_t pid, struct gator_cursor *in)
{
	int32_t cookie = gator_cursor_packed(in);
	struct gator_entry leaf = { 0 };

	if (cookie == GATOR_COOKIE_END)
		return 0;
	leaf.offset = gator_cursor_packed(in);
	leaf.caller = read_callers(store, pid, in);
	if (in->bad)
		return 0;
	leaf.image = image_of(store, cookie, pid);
	return intern(store->stacks, store->model.entries, &leaf);
}

/* Each process has an image for its anonymous memory, which goes with its last entry. */
static void collect_images(struct gator_stacks *stacks, struct gator_model *model)
{
	g_autoptr(GArray) old = g_array_copy(model->images);
	struct gator_entry *entries = (struct gator_entry *)model->entries->data;

	gator_table_clear(&stacks->images);
	g_array_set_size(model->images, 0);
	for (size_t i = 0; i < old->len; i++) {
		const struct gator_image *image = gator_array_at(old, struct gator_image, i);

		if (image->kind != GATOR_IMAGE_ANONYMOUS)
			gator_intern(&stacks->images, model->images, image_key(image), image);
	}
	for (size_t i = 1; i < model->entries->len; i++) {
		const struct gator_image *image =
			gator_array_at(old, struct gator_image, entries[i].image);

		entries[i].image =
			gator_intern(&stacks->images, model->images, image_key(image), image);
	}
}

void gator_stacks_collect(struct gator_store *store)
{
	struct gator_model *model = &store->model;
	struct gator_stacks *stacks = store->stacks;
	struct gator_entry *entries = (struct gator_entry *)model->entries->data;
	g_autofree uint32_t *moved = NULL;
	uint32_t kept = 1;

	if (model->entries->len < 2 * stacks->kept + FIRST_SLOTS)
		return;

	moved = g_new0(uint32_t, model->entries->len);
	for (size_t i = 0; i < model->cpus->len; i++) {
		const GArray *ticks = ((struct gator_cpu *)model->cpus->pdata[i])->ticks;

		for (size_t j = 0; j < ticks->len; j++)
			for (uint32_t at = g_array_index(ticks, struct gator_tick, j).stack;
			     at && !moved[at]; at = entries[at].caller)
				moved[at] = true;
	}
	for (uint32_t i = 1; i < model->entries->len; i++) {
		if (!moved[i])
			continue;
		entries[kept] = entries[i];
		entries[kept].caller = moved[entries[i].caller];
		moved[i] = kept++;
	}
	for (size_t i = 0; i < model->cpus->len; i++) {
		GArray *ticks = ((struct gator_cpu *)model->cpus->pdata[i])->ticks;

		for (size_t j = 0; j < ticks->len; j++) {
			struct gator_tick *tick = gator_array_at(ticks, struct gator_tick, j);

			tick->stack = moved[tick->stack];
		}
	}

	g_array_set_size(model->entries, kept);
	collect_images(stacks, model);
	rehash(stacks, model->entries);
	for (size_t i = 0; i < RECENT; i++)
		stacks->recent[i].count = 0;
	for (size_t i = 0; i < G_N_ELEMENTS(stacks->chains); i++)
		stacks->chains[i].size = 0;
	stacks->kept = kept;
	model->generation++;
}
