// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/space.h"

#define FIRST_CAPACITY 8

static uint64_t file_hash(const struct gator_mapping *mapping)
{
	uint64_t hash = mapping->inode;

	for (const char *c = mapping->path; *c; c++)
		hash = (hash ^ (uint8_t)*c) * 0x100000001b3ULL;
	return hash;
}

struct gator_file *gator_file_get(struct gator_table *files, const struct gator_mapping *mapping)
{
	uint32_t kind = mapping->kind == GATOR_MAPPING_PROGRAM ? GATOR_MAPPING_FILE : mapping->kind;
	uint64_t hash = file_hash(mapping);
	struct gator_file *first = gator_table_get(files, hash);
	size_t path_size = strlen(mapping->path) + 1;
	struct gator_file *file;

	for (file = first; file; file = file->same_hash)
		if (file->inode == mapping->inode && file->major == mapping->major &&
		    file->minor == mapping->minor && file->kind == kind &&
		    !strcmp(file->path, mapping->path))
			return gator_file_hold(file);

	file = gator_alloc(sizeof(*file) + path_size);
	if (!file || gator_table_set(files, hash, file)) {
		gator_free(file);
		return NULL;
	}
	file->inode = mapping->inode;
	file->major = mapping->major;
	file->minor = mapping->minor;
	file->kind = kind;
	file->since = mapping->head.time;
	file->hash = hash;
	file->same_hash = first;
	memcpy(file->path, mapping->path, path_size);
	return gator_file_hold(file);
}

struct gator_file *gator_file_hold(struct gator_file *file)
{
	if (file)
		file->references++;
	return file;
}

void gator_file_put(struct gator_table *files, struct gator_file *file)
{
	struct gator_file *before;

	if (!file || --file->references)
		return;

	before = gator_table_get(files, file->hash);
	if (before != file) {
		while (before->same_hash != file)
			before = before->same_hash;
		before->same_hash = file->same_hash;
	} else if (file->same_hash) {
		gator_table_set(files, file->hash, file->same_hash);
	} else {
		gator_table_remove(files, file->hash);
	}
	gator_free(file);
}

struct gator_space *gator_space_hold(struct gator_space *space)
{
	if (space)
		space->references++;
	return space;
}

void gator_space_put(struct gator_table *files, struct gator_space *space)
{
	if (!space || --space->references)
		return;
	for (uint32_t i = 0; i < space->count; i++)
		gator_file_put(files, space->ranges[i].file);
	gator_free(space);
}

/* The index of the first range that ends above @address. */
static uint32_t first_above(const struct gator_space *space, uint64_t address)
{
	uint32_t low = 0;
	uint32_t high = space->count;

	while (low < high) {
		uint32_t middle = low + (high - low) / 2;

		if (space->ranges[middle].end > address)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}

const struct gator_range *gator_space_find(const struct gator_space *space, uint64_t address)
{
	uint32_t index;

	if (!space)
		return NULL;
	index = first_above(space, address);
	if (index == space->count || space->ranges[index].start > address)
		return NULL;
	return &space->ranges[index];
}

static bool already_mapped(const struct gator_space *space, const struct gator_range *range)
{
	const struct gator_range *old = gator_space_find(space, range->start);

	return old && old->end >= range->end && old->file == range->file &&
	       (!old->file || old->offset + (range->start - old->start) == range->offset);
}

/* Makes the space the caller's own, with room for the two ranges that one mapping can add. */
static int make_writable(struct gator_table *files, struct gator_space **space)
{
	struct gator_space *old = *space;
	uint32_t count = old ? old->count : 0;
	uint32_t capacity = FIRST_CAPACITY + count + count / 2;
	struct gator_space *own;

	if (old && old->references == 1 && old->capacity >= count + 2)
		return 0;
	own = gator_alloc(sizeof(*own) + (size_t)capacity * sizeof(*own->ranges));
	if (!own)
		return -ENOMEM;
	own->references = 1;
	own->count = count;
	own->capacity = capacity;
	for (uint32_t i = 0; i < count; i++) {
		own->ranges[i] = old->ranges[i];
		gator_file_hold(own->ranges[i].file);
	}
	gator_space_put(files, old);
	*space = own;
	return 0;
}

int gator_space_map(struct gator_table *files, struct gator_space **space,
		    const struct gator_range *range)
{
	struct gator_range pieces[3]; /* what is left below, the new range, what is left above */
	struct gator_range *ranges;
	uint32_t count = 0;
	uint32_t first, last;

	if (already_mapped(*space, range))
		return 0;
	if (make_writable(files, space))
		return -ENOMEM;

	ranges = (*space)->ranges;
	first = first_above(*space, range->start);
	last = first;
	while (last < (*space)->count && ranges[last].start < range->end)
		last++;

	if (first < last && ranges[first].start < range->start) {
		pieces[count] = ranges[first];
		pieces[count++].end = range->start;
	}
	pieces[count++] = *range;
	if (first < last && ranges[last - 1].end > range->end) {
		pieces[count] = ranges[last - 1];
		pieces[count].offset += range->end - pieces[count].start;
		pieces[count++].start = range->end;
	}

	for (uint32_t i = 0; i < count; i++)
		gator_file_hold(pieces[i].file);
	for (uint32_t i = first; i < last; i++)
		gator_file_put(files, ranges[i].file);
	memmove(&ranges[first + count], &ranges[last], ((*space)->count - last) * sizeof(*ranges));
	memcpy(&ranges[first], pieces, count * sizeof(*ranges));
	(*space)->count += count - (last - first);
	return 1;
}
