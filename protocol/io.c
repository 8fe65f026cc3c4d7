// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/io.h"

#include <errno.h>
#include <sys/sendfile.h>
#include <unistd.h>

#define COPY_STEP (1 << 30)

int gator_write_all(int fd, const void *data, size_t size)
{
	const char *next = data;

	while (size) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, next, size));

		if (written < 0)
			return -1;
		next += written;
		size -= written;
	}
	return 0;
}

int gator_copy_all(int fd, int source)
{
	off_t offset = 0;
	ssize_t copied;

	do
		copied = TEMP_FAILURE_RETRY(sendfile(fd, source, &offset, COPY_STEP));
	while (copied > 0);
	return (int)copied;
}
