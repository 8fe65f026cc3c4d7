/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the module cannot do here, and why the last start failed. Process context only. */
#ifndef GATOR_DRIVER_NOTICES_H
#define GATOR_DRIVER_NOTICES_H

#include <linux/types.h>

/* Adds the line "ability: cause" to the file `notices` and the kernel log, unless it is there. */
__printf(1, 2) void gator_notice(const char *format, ...);

/* Puts the cause in the file `error` and the kernel log, and returns @code. */
__printf(2, 3) int gator_refuse(int code, const char *format, ...);
void gator_refusal_clear(void);

ssize_t gator_notices_read(char __user *buffer, size_t size, loff_t *position);
ssize_t gator_refusal_read(char __user *buffer, size_t size, loff_t *position);

#endif
