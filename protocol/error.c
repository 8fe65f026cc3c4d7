// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "protocol/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Formats into a copy, so that a caller can wrap the message that is already there. */
__attribute__((format(printf, 3, 0))) static void
set_text(struct gator_error *error, const char *cause, const char *format, va_list arguments)
{
	struct gator_error formatted;
	int length = vsnprintf(formatted.text, sizeof(formatted.text), format, arguments);

	if (cause && length >= 0 && (size_t)length < sizeof(formatted.text))
		snprintf(formatted.text + length, sizeof(formatted.text) - length, ": %s", cause);
	*error = formatted;
}

int gator_fail(struct gator_error *error, int code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	set_text(error, NULL, format, arguments);
	va_end(arguments);
	return code;
}

int gator_fail_errno(struct gator_error *error, const char *format, ...)
{
	int code = errno ? errno : EIO;
	va_list arguments;

	va_start(arguments, format);
	set_text(error, strerror(code), format, arguments);
	va_end(arguments);
	return -code;
}
