// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "driver/mappings.h"

#include <linux/dcache.h>

#include "driver/backlog.h"
#include "protocol/buffer.h"

#define HISTORIES 64
#define BATCH_SIZE 8192

/* Enough of a mapping to tell that it is the one reported before. */
struct sighting {
	unsigned long start;
	unsigned long end;
	unsigned long page;
	unsigned long inode;
	unsigned long generation;
	unsigned long device;
};

/* The last walk of a process, so that the next reports only what is new. */
struct history {
	pid_t tgid;
	u64 time;
	struct gator_buffer sightings; /* ascending */
};

struct gator_mappings {
	struct history histories[HISTORIES];
	struct gator_buffer sightings; /* of the walk under way */
	struct gator_buffer batch;
	char path[GATOR_PATH_MAX];
};

struct gator_mappings *gator_mappings_new(void)
{
	return gator_alloc(sizeof(struct gator_mappings));
}

void gator_mappings_free(struct gator_mappings *mappings)
{
	for (size_t i = 0; i < HISTORIES; i++)
		gator_buffer_clear(&mappings->histories[i].sightings);
	gator_buffer_clear(&mappings->sightings);
	gator_buffer_clear(&mappings->batch);
	gator_free(mappings);
}

static bool is_vdso(struct vm_area_struct *vma)
{
	const char *name = vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL;

	return name && !strcmp(name, "[vdso]");
}

/* Sets the kind and the file's identity, and returns the path. */
static const char *describe(struct gator_mappings *mappings, struct vm_area_struct *vma,
			    struct gator_mapping *mapping)
{
	struct file *file = vma->vm_file;
	const struct inode *inode;
	const char *path;

	if (!file && is_vdso(vma)) {
		mapping->kind = GATOR_MAPPING_VDSO;
		return IS_ENABLED(CONFIG_64BIT) && vma->vm_start <= U32_MAX ? "[vdso32]" : "[vdso]";
	}
	path = file ? d_path(file_user_path(file), mappings->path, sizeof(mappings->path)) : NULL;
	if (IS_ERR_OR_NULL(path) || path[0] != '/')
		return "";

	inode = file_user_inode(file);
	mapping->kind = file == rcu_access_pointer(vma->vm_mm->exe_file) ? GATOR_MAPPING_PROGRAM :
									   GATOR_MAPPING_FILE;
	mapping->offset = (u64)vma->vm_pgoff << PAGE_SHIFT;
	mapping->inode = inode->i_ino;
	mapping->major = MAJOR(inode->i_sb->s_dev);
	mapping->minor = MINOR(inode->i_sb->s_dev);
	return path;
}

static int flush_batch(struct gator_mappings *mappings)
{
	size_t size = gator_buffer_size(&mappings->batch);
	int result = size ? gator_backlog_add(gator_buffer_front(&mappings->batch), size) : 0;

	gator_buffer_consume(&mappings->batch, size);
	return result;
}

static int report(struct gator_mappings *mappings, const struct gator_request *request,
		  struct vm_area_struct *vma)
{
	struct gator_mapping mapping = {
		.pid = request->tgid,
		.start = vma->vm_start,
		.end = vma->vm_end,
	};
	const char *path = describe(mappings, vma, &mapping);
	size_t size = gator_record_align(sizeof(mapping) + strlen(path) + 1);
	struct gator_mapping *record = gator_buffer_reserve(&mappings->batch, size);

	if (!record)
		return -ENOMEM;
	gator_record_init(&mapping.head, GATOR_RECORD_MAPPING, size, 0, request->time);
	*record = mapping;
	strscpy_pad(record->path, path, size - sizeof(mapping));
	mappings->batch.end += size;
	return gator_buffer_size(&mappings->batch) >= BATCH_SIZE ? flush_batch(mappings) : 0;
}

static struct sighting sight(const struct vm_area_struct *vma)
{
	struct sighting sighting = { vma->vm_start, vma->vm_end };

	if (vma->vm_file) {
		const struct inode *inode = file_inode(vma->vm_file);

		sighting.page = vma->vm_pgoff;
		sighting.inode = inode->i_ino;
		sighting.generation = inode->i_generation;
		sighting.device = inode->i_sb->s_dev;
	}
	return sighting;
}

/* Consumes the old sightings below this one, and says whether the next is the same. */
static bool was_seen(struct gator_buffer *old, const struct sighting *sighting)
{
	while (gator_buffer_size(old)) {
		const struct sighting *front = gator_buffer_front(old);

		if (front->start >= sighting->start)
			return !memcmp(front, sighting, sizeof(*sighting));
		gator_buffer_consume(old, sizeof(*front));
	}
	return false;
}

static int walk(struct gator_mappings *mappings, const struct gator_request *request,
		struct gator_buffer *old)
{
	VMA_ITERATOR(iterator, request->mm, 0);
	struct vm_area_struct *vma;
	int walked = 0;

	for_each_vma(iterator, vma) {
		struct sighting sighting;
		int result;

		walked++;
		if (!(vma->vm_flags & VM_EXEC))
			continue;
		sighting = sight(vma);
		result = gator_buffer_append(&mappings->sightings, &sighting, sizeof(sighting));
		if (!result && !was_seen(old, &sighting))
			result = report(mappings, request, vma);
		if (result)
			return result;
	}
	return walked;
}

int gator_mappings_report(struct gator_mappings *mappings, const struct gator_request *request)
{
	struct history *history = &mappings->histories[(u32)request->tgid % HISTORIES];
	struct gator_buffer *old = &history->sightings;
	int walked, flushed;

	if (request->afresh || history->tgid != request->tgid)
		gator_buffer_consume(old, gator_buffer_size(old));
	else if (request->time < history->time)
		return 0; /* the last walk came after this sample */

	mmap_read_lock(request->mm);
	history->time = gator_clock();
	walked = walk(mappings, request, old);
	mmap_read_unlock(request->mm);
	flushed = flush_batch(mappings);

	gator_buffer_consume(old, gator_buffer_size(old));
	swap(*old, mappings->sightings);
	history->tgid = walked < 0 || flushed ? 0 : request->tgid;
	return flushed ? flushed : walked;
}
