/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Blocking transfers that finish or fail. Each returns 0, or -1 with errno set. */
#ifndef GATOR_PROTOCOL_IO_H
#define GATOR_PROTOCOL_IO_H

#include <stddef.h>

int gator_write_all(int fd, const void *data, size_t size);

/* Appends the whole of the regular file @source, whose position stays as it is. */
int gator_copy_all(int fd, int source);

#endif
