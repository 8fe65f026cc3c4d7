// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/log.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>

void gator_log(const char *format, ...)
{
	char text[2048];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	for (char *byte = text; *byte; byte++)
		if (iscntrl((unsigned char)*byte) && *byte != '\n')
			*byte = '?';
	fprintf(stderr, "gatord: %s\n", text);
}

void gator_log_ready(void)
{
	puts("Gator ready");
	fflush(stdout);
}
