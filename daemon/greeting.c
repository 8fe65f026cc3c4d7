// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "daemon/greeting.h"

#include <stdio.h>

#include "daemon/access.h"
#include "daemon/log.h"
#include "protocol/frame.h"

#define LINES_MAX 64

static int answer(const struct gator_greeting *greeting, struct gator_link *link,
		  struct gator_error *error)
{
	char accepted[GATOR_LINE_MAX] = "", line[2 * GATOR_LINE_MAX];
	int length;

	if (greeting->features)
		gator_features_format(greeting->features, accepted);
	length = snprintf(line, sizeof(line), "GATOR %d%s%s\n", GATOR_PROTOCOL_VERSION,
			  greeting->features ? " " : "", accepted);
	return gator_buffer_append(&link->output, line, length) ? gator_no_memory(error) : 1;
}

int gator_greeting_read(struct gator_greeting *greeting, struct gator_link *link,
			struct gator_error *error)
{
	int result = gator_link_receive(link, error);
	char line[GATOR_LINE_MAX];

	if (result < 0)
		return result;
	while (gator_link_line(link, line)) {
		if (gator_access_is_web(line))
			return gator_fail(error, -EACCES, "it opened like an HTTP request");
		if (!strcmp(line, "STREAMLINE"))
			return answer(greeting, link, error);
		if (++greeting->lines > LINES_MAX)
			return gator_fail(error, -EACCES, "it sent %d lines and no greeting",
					  LINES_MAX);
		greeting->features |= gator_features_parse(line);
	}
	return 0;
}
