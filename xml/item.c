// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "xml/item.h"

#include <ctype.h>

#include "xml/tree.h"

#define PERIOD "period="

/* Space is dropped, except between words, where it makes the name unknown. */
static bool is_padding(const char *item, size_t length, size_t at)
{
	return isspace((unsigned char)item[at]) &&
	       !(at && isalnum((unsigned char)item[at - 1]) && at + 1 < length &&
		 isalnum((unsigned char)item[at + 1]));
}

int gator_item_parse(const char *item, size_t length, char name[GATOR_NAME_SIZE], uint64_t *period,
		     struct gator_error *error)
{
	char *modifier = name;
	size_t used = 0;

	for (size_t i = 0; i < length; i++) {
		if (is_padding(item, length, i))
			continue;
		if (used == GATOR_NAME_SIZE - 1)
			return gator_fail(error, -EINVAL, "counter name too long: '%.40s...'",
					  item);
		name[used++] = item[i];
	}
	/* perf closes its modifiers with a slash. */
	if (used && name[used - 1] == '/')
		used--;
	name[used] = '\0';
	*period = 0;
	strsep(&modifier, "/");
	if (!modifier || (*name && !strncasecmp(modifier, PERIOD, strlen(PERIOD)) &&
			  gator_xml_parse_number(modifier + strlen(PERIOD), 10, period) &&
			  *period && *period <= INT64_MAX))
		return 0;
	return gator_fail(error, -EINVAL,
			  "'%.*s': expected NAME/period=N, with a whole number above 0",
			  (int)length, item);
}

int64_t gator_item_event(const char *text)
{
	uint64_t number;

	if (!gator_xml_parse_number(text, 10, &number) &&
	    !gator_xml_parse_number(text, 16, &number))
		return GATOR_NO_EVENT;
	return number > INT64_MAX ? GATOR_NO_EVENT : (int64_t)number;
}
