/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* gatord's messages. */
#ifndef GATOR_DAEMON_LOG_H
#define GATOR_DAEMON_LOG_H

#include <errno.h>

#include "protocol/error.h"

/* Writes "gatord: " and a line to standard error. Control codes other than LF become '?'. */
void gator_log(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Writes the line that scripts wait for to standard output. */
void gator_log_ready(void);

#endif
