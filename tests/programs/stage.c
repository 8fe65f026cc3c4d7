// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Something to watch, which takes cues. One thread keeps rehearse() busy for a part of the time.
 * For each line of input the other emits a marker with that text, causes exactly PAGES page faults
 * and answers "done". It ends with its input.
 */
#include <stdio.h>
#include <sys/mman.h>

#include "include/gator_annotate.h"
#include "tests/programs/work.h"

#define PAGES 10000

static FRAME void rehearse(void)
{
	spin(10000000);
}

static void *company(void *unused)
{
	for (;;) {
		gator_annotate_enabled();
		rehearse();
		usleep(20000);
	}
	return unused;
}

static FRAME void touch_pages(void)
{
	size_t page = (size_t)getpagesize();
	char *pages = mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			   -1, 0);

	if (pages == MAP_FAILED)
		err(1, "cannot map pages");
	madvise(pages, PAGES * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < PAGES; i++)
		((volatile char *)pages)[i * page] = 1;
	munmap(pages, PAGES * page);
}

int main(void)
{
	char line[256];
	pthread_t thread;

	if (pthread_create(&thread, NULL, company, NULL))
		errx(1, "cannot start a thread");
	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		gator_annotate_marker(line);
		touch_pages();
		puts("done");
		fflush(stdout);
	}
	return 0;
}
