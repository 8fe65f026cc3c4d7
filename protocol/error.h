/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The message that travels up with a negative errno. */
#ifndef GATOR_PROTOCOL_ERROR_H
#define GATOR_PROTOCOL_ERROR_H

#include <errno.h>

struct gator_error {
	char text[1024];
};

/* Sets the message and returns @code, a negative errno. An argument may be error->text itself. */
int gator_fail(struct gator_error *error, int code, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* The same for a failed system call: appends ": " and strerror(errno), and returns -errno. */
int gator_fail_errno(struct gator_error *error, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

static inline int gator_no_memory(struct gator_error *error)
{
	gator_fail(error, -ENOMEM, "out of memory");
	return -ENOMEM;
}

#endif
