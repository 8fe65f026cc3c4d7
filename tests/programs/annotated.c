// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* annotated [MARKERS]: uses each call of gator_annotate.h, then sends that many more markers. */
#include <sys/wait.h>

#include "include/gator_annotate.h"
#include "tests/programs/work.h"

static void *in_thread(void *unused)
{
	gator_annotate_marker("from a thread");
	return unused;
}

FRAME static void flood(unsigned long markers)
{
	while (markers--) {
		gator_annotate_marker("one of very many markers, with a text that is not short");
		spin(200);
	}
	while (!gator_annotate_flush())
		usleep(1000);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	gator_annotate_marker("start <&> é");
	gator_annotate_begin("outer");
	for (int i = 1; i <= 3; i++) {
		GATOR_ANNOTATE_SCOPE("inner");

		spin(2000000);
		gator_annotate_counter("level", -i);
		gator_annotate_count("amount", 100);
	}
	gator_annotate_end();
	if (pthread_create(&thread, NULL, in_thread, NULL) || pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
	if (!fork()) {
		gator_annotate_marker("from a child");
		return 0;
	}
	wait(NULL);
	flood(number_argument(argc, argv, 1, 0));
	return 0;
}
