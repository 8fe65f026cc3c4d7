/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Zeroed memory of which only the pages in use are resident. calloc() does not promise that: it
 * clears memory that it reuses, and the kernel may back a large block with huge pages.
 */
#ifndef GATOR_PROTOCOL_COMPACT_PAGES_H
#define GATOR_PROTOCOL_COMPACT_PAGES_H

#include <stddef.h>
#include <sys/mman.h>

/* Returns NULL when out of memory. munmap() frees it. */
static inline void *gator_pages_map(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		return NULL;
	madvise(pages, size, MADV_NOHUGEPAGE);
	return pages;
}

#endif
