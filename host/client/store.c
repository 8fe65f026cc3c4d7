// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "host/client/store.h"

#include <fcntl.h>
#include <glib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/io.h"

#define CACHE_MAX (2ULL << 30)

struct entry {
	char *path;
	time_t used;
	uint64_t size;
};

static char *cache_path(const char *name)
{
	return g_build_filename(g_get_user_cache_dir(), GATOR_APC_CACHE, name, NULL);
}

/* A stripped file has the same build ID as its original, and must not stand in for it. */
static bool is_as_good(int fd, uint64_t size, const struct gator_wanted *wanted)
{
	struct gator_build_id id;

	if (wanted->object == GATOR_FETCH_KERNEL || wanted->object == GATOR_FETCH_MODULE)
		return size > 0;
	return size >= wanted->identity.size && gator_build_id_of_elf(fd, &id) &&
	       gator_build_id_equal(&id, &wanted->identity.id);
}

/* Only the cache's files are linked to: others may be overwritten in place by the next build. */
static int supply_from(struct gator_apc *apc, const char *path, bool link,
		       const struct gator_wanted *wanted, struct gator_error *error)
{
	struct stat status;
	int result = 0;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	if (is_as_good(fd, status.st_size, wanted)) {
		if (!link || !gator_apc_link(apc, wanted->name, path))
			result = gator_apc_copy(apc, wanted->name, fd, error);
		result = result ? result : 1;
	}
	close(fd);
	return result;
}

int gator_store_supply(struct gator_apc *apc, const char *sysroot,
		       const struct gator_wanted *wanted, struct gator_error *error)
{
	g_autofree char *cached = cache_path(wanted->name);
	int result = 0;

	if (sysroot && wanted->object == GATOR_FETCH_FILE) {
		g_autofree char *absolute = g_canonicalize_filename(wanted->path, "/");
		g_autofree char *path = g_build_filename(sysroot, absolute, NULL);

		result = supply_from(apc, path, false, wanted, error);
	}
	return result ? result : supply_from(apc, cached, true, wanted, error);
}

static bool copy_out(int folder, const char *name, const char *path)
{
	int source = openat(folder, name, O_RDONLY | O_CLOEXEC);
	int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	bool copied = source >= 0 && copy >= 0 && !gator_copy_all(copy, source);

	if (source >= 0)
		close(source);
	return copy >= 0 && !close(copy) && copied;
}

void gator_store_keep(struct gator_apc *apc, const struct gator_wanted *wanted)
{
	g_autofree char *path = cache_path(wanted->name);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autofree char *part = g_strdup_printf("%s.%08x.part", path, g_random_int());
	int capture = gator_apc_folder(apc);

	if (g_mkdir_with_parents(folder, 0700))
		return;
	/* Another gator may be reading the cache, so a file appears there whole. */
	if ((linkat(capture, wanted->name, AT_FDCWD, part, 0) &&
	     !copy_out(capture, wanted->name, part)) ||
	    rename(part, path))
		unlink(part);
}

void gator_store_sweep(void)
{
	g_autofree char *folder = cache_path(NULL);
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	const char *name;

	while (listing && (name = g_dir_read_name(listing))) {
		g_autofree char *path = cache_path(name);

		if (g_str_has_prefix(name, GATOR_APC_HIDDEN))
			gator_apc_remove_abandoned(path);
	}
}

char *gator_store_scratch(void)
{
	g_autofree char *folder = cache_path(NULL);

	g_mkdir_with_parents(folder, 0700);
	return cache_path("running");
}

static void list_folder(const char *name, GArray *entries)
{
	g_autofree char *folder = cache_path(name);
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	const char *file;

	while (listing && (file = g_dir_read_name(listing))) {
		g_autofree char *path = g_build_filename(folder, file, NULL);
		struct stat status;

		if (!lstat(path, &status)) {
			/* Linking to a file moves the one time, and copying it the other. */
			struct entry entry = { g_steal_pointer(&path),
					       MAX(status.st_ctime, status.st_atime),
					       status.st_size };

			g_array_append_val(entries, entry);
		}
	}
}

static int newest_first(const void *a, const void *b)
{
	time_t first = ((const struct entry *)a)->used;
	time_t second = ((const struct entry *)b)->used;

	return (first < second) - (first > second);
}

void gator_store_trim(void)
{
	g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(struct entry));
	uint64_t total = 0;

	list_folder(GATOR_APC_IMAGES, entries);
	list_folder(GATOR_APC_SYMBOLS, entries);
	g_array_sort(entries, newest_first);
	for (guint i = 0; i < entries->len; i++) {
		struct entry *entry = &g_array_index(entries, struct entry, i);

		total += entry->size;
		if (total > CACHE_MAX)
			unlink(entry->path);
		g_free(entry->path);
	}
}
