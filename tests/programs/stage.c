// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * usage: stage [ROUNDS]
 * Something to watch: each round decodes, then renders, then rests, with annotations, beside a
 * thread whose name is markup. With 0 rounds it goes on until it is ended.
 */
#include <sys/prctl.h>

#include "gator_annotate.h"
#include "tests/programs/work.h"

#define MARKUP "</script><b>"

static FRAME void decode(void)
{
	spin(200000000);
}

static FRAME void render(void)
{
	spin(100000000);
}

static FRAME void assist(void)
{
	spin(10000000);
}

static void *assistant(void *unused)
{
	prctl(PR_SET_NAME, MARKUP);
	for (;;) {
		assist();
		usleep(20000);
	}
	return unused;
}

int main(int argc, char **argv)
{
	unsigned long rounds = number_argument(argc, argv, 1, 5);
	pthread_t thread;

	if (pthread_create(&thread, NULL, assistant, NULL))
		errx(1, "cannot start a thread");
	for (unsigned long round = 1; !rounds || round <= rounds; round++) {
		gator_annotate_marker("round " MARKUP);
		gator_annotate_counter("rounds \"done\"\\\n", (int64_t)round);
		gator_annotate_begin("decoding");
		decode();
		gator_annotate_end();
		render();
		usleep(100000);
	}
	return 0;
}
