// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Lives in the kernel, as tar and find do: fills a folder in /tmp, lists it, reads it, empties it.
 *
 * usage: syscalls [MILLIONS], roughly of instructions
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/programs/work.h"

#define FILES 24

static char contents[6000];

static FRAME void fill(int folder)
{
	for (int index = 0; index < FILES; index++) {
		char name[32];
		int fd;

		snprintf(name, sizeof(name), "file-%d", index);
		fd = openat(folder, name, O_WRONLY | O_CREAT, 0600);
		if (fd < 0 || write(fd, contents, sizeof(contents) * (index + 1) / FILES) < 0)
			err(1, "cannot write %s", name);
		close(fd);
	}
}

static FRAME void consume(int folder, const char *name)
{
	int fd = openat(folder, name, O_RDONLY);
	struct stat status;

	if (fd < 0 || fstat(fd, &status) || read(fd, contents, status.st_size) < 0 || close(fd) ||
	    unlinkat(folder, name, 0))
		err(1, "cannot consume %s", name);
}

static FRAME void drain(DIR *folder)
{
	const struct dirent *entry;

	rewinddir(folder);
	while ((entry = readdir(folder))) {
		if (entry->d_name[0] != '.')
			consume(dirfd(folder), entry->d_name);
	}
}

int main(int argc, char **argv)
{
	unsigned long rounds = number_argument(argc, argv, 1, 1000);
	char path[] = "/tmp/syscalls-XXXXXX";
	DIR *folder;

	if (!mkdtemp(path) || !(folder = opendir(path)))
		err(1, "cannot make a folder in /tmp");
	while (rounds--) {
		fill(dirfd(folder));
		drain(folder);
	}
	closedir(folder);
	return rmdir(path) ? 1 : 0;
}
