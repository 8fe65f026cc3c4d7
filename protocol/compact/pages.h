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

/*
 * Memory that is read in order comes into the cache many times faster than at random. These are
 * loads, since a core drops prefetches that come this fast.
 */
static inline void gator_pages_warm(const void *start, size_t size)
{
#pragma GCC unroll 8
	for (size_t at = 0; at < size; at += 64)
		(void)((const volatile char *)start)[at];
}

#endif
