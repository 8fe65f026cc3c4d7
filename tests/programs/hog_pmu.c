// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Takes every PMU counter of every CPU with pinned events, and then becomes a command.
 *
 * usage: hog_pmu COMMAND...
 */
#include <err.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .pinned = 1 };

	if (argc < 2)
		errx(2, "name a command");
	for (long cpu = sysconf(_SC_NPROCESSORS_ONLN); cpu--;)
		for (int i = 0; i < 32; i++)
			if (syscall(SYS_perf_event_open, &attr, -1, (int)cpu, -1, 0) < 0)
				err(1, "perf_event_open");
	execvp(argv[1], argv + 1);
	err(1, "%s", argv[1]);
}
